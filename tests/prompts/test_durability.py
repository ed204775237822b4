"""A prompt is never lost, and never sent twice."""

import random
import time

import pytest

from tests.support import wait_until


def bring_back(agent):
    """A program with no adapter waits for a word before it runs again."""
    starts = len(agent.logged("ready"))
    agent.server.start()
    agent.server.json("terminal", "restart", "--pane", agent.id)
    wait_until(lambda: len(agent.logged("ready")) > starts)


@pytest.mark.parametrize("stop", ["kill", "stop"])
def test_queued_prompts_go_in_once_after_a_restart(agent, server, stop):
    agent.prompt("!hold")
    agent.prompt("one")
    agent.prompt("two")
    server.power_cut() if stop == "kill" else server.json("server", "stop")
    bring_back(agent)
    agent.wait_for_prompts("!hold", "one", "two")


def test_a_crash_between_paste_and_confirmation_leaves_it_unconfirmed(agent, server):
    agent.signal("stall")
    sender = server.spawn("agent", "prompt", "--pane", agent.id, "--text", "deploy")
    wait_until(lambda: agent.logged("stalled"))
    server.power_cut()
    sender.communicate()
    bring_back(agent)
    assert agent.prompt("ping", "--wait")["text"] == "echo: ping"
    assert agent.prompts == ["ping"]
    assert [(p["text"], p["status"]) for p in agent.queue] == [("deploy", "unconfirmed")]


def test_a_pause_survives_a_crash(agent, server):
    agent.prompt("!hold")
    agent.prompt("next")
    agent.type("\x1b")
    agent.wait_for_reason("interrupted")
    agent.prompt("saved after the pause")
    server.power_cut()
    bring_back(agent)
    assert agent.wait_for_reason("interrupted")["paused"]


def test_a_closed_panes_prompts_are_kept_and_can_go_to_another(start_agent, server):
    closed, other = start_agent(), start_agent()
    closed.prompt("!hold")
    prompt_id = closed.prompt("precious words")["promptId"]
    server.json("terminal", "close", "--pane", closed.id)
    assert closed.queue[0]["reason"] == "its pane was closed"
    assert "--pane" in server.error("queue", "resend", prompt_id)["message"]
    server.json("queue", "resend", prompt_id, "--pane", other.id)
    other.wait_for_prompts("precious words")


def test_a_prompt_that_cannot_be_saved_is_refused_and_not_sent(agent, server):
    obstacle = server.data / "prompts.json"
    obstacle.mkdir()
    error = server.error("agent", "prompt", "--pane", agent.id, "--text", "lost?")
    assert "cannot be saved" in error["message"]
    obstacle.rmdir()
    agent.prompt("now")
    assert agent.prompts == ["now"]


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_no_moment_of_a_crash_loses_or_doubles_a_prompt(agent, server):
    moments = random.Random(5)
    accepted = []
    for number in range(25):
        server.report(agent.pane, "working", "fake")
        for text in (f"first {number}", f"second {number}"):
            agent.prompt(text)
            accepted.append(text)
        server.report(agent.pane, "complete", "fake", {"vibelinkFinalResponse": "Next."})
        time.sleep(moments.uniform(0.2, 1.6))  # The moment is the test's input, not a wait.
        server.power_cut()
        bring_back(agent)
        assert agent.prompt(f"ping {number}", "--wait")["text"] == f"echo: ping {number}"
    unconfirmed = [prompt["text"] for prompt in agent.queue]
    assert len(agent.prompts) == len(set(agent.prompts))
    assert set(accepted) <= {*agent.prompts, *unconfirmed}
