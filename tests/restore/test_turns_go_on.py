"""A turn, a queue and a waiting script all carry on across the loss of their server."""

import json

import pytest

from tests.support import wait_until
from tests.support.repos import Repo


def answers(home):
    return [(item["prompt"], item["summary"]) for item in reversed(home.json("review", "list"))]


def answer_of(script):
    return json.loads(script.communicate(timeout=60)[0])["result"]["text"]


def wait_for_spooled_answer(home):
    reports = (home.data / "spool").glob
    wait_until(lambda: any(b"\0complete\0" in path.read_bytes() for path in reports("*.report")))


@pytest.mark.parametrize("ends", ["in the gap", "afterwards"])
@pytest.mark.parametrize("in_shell", [False, True])
def test_a_turn_that_spans_the_gap_is_filed_once_with_its_prompt_and_diff(
    server, start_agent, ends, in_shell
):
    Repo.create(server.project, {"a.txt": "one\n"})
    agent = start_agent(cwd=server.project, in_shell=in_shell)
    prompt = "!write a.txt two\\n\n!hold\n!write b.txt new\\n\n!say Done."
    agent.prompt(prompt)
    wait_until(lambda: (server.project / "a.txt").read_text() == "two\n")
    before = agent.pane
    server.kill()
    if ends == "in the gap":
        agent.signal()
        wait_for_spooled_answer(server)
    server.start()
    if ends == "afterwards":
        assert (agent.pane["state"], agent.pane["agent"]) == ("working", before["agent"])
        agent.signal()
    agent.wait_for_state("idle")
    assert wait_until(lambda: answers(server)) == [(prompt, "Done.")]
    patch = server.json("review", "diff", server.json("review", "list")[0]["id"])["patch"]
    assert ("+two" in patch, "+new" in patch) == (True, True)


def test_a_question_asked_in_the_gap_is_known_at_once(server, agent):
    agent.prompt("!hold\n!ask Delete it?")
    server.kill()
    agent.signal()
    wait_until(lambda: list(server.data.glob("spool/*.report")))
    server.start()
    assert agent.pane["state"] == "waiting"


@pytest.mark.parametrize("how", ["restart", "kill", "kill, and nobody starts it"])
def test_waiting_scripts_get_their_answers_and_each_prompt_goes_in_once(server, agent, how):
    first = agent.ask("!hold\n!say First.")
    agent.wait_for_state("working")
    second = agent.ask("!say Second.")
    server.json("server", "restart") if how == "restart" else server.kill()
    agent.signal()
    if how == "kill":
        wait_for_spooled_answer(server)
        server.start()
    assert (answer_of(first), answer_of(second)) == ("First.", "Second.")
    assert agent.prompts == ["!hold\n!say First.", "!say Second."]


def test_a_prompt_that_was_pasted_gets_its_enter_from_the_next_server(server, agent):
    agent.signal("stall")
    script = agent.ask("deploy")
    wait_until(lambda: agent.logged("stalled"))
    server.kill()
    agent.signal()
    server.start()
    assert (answer_of(script), agent.prompts) == ("echo: deploy", ["deploy"])


def test_a_half_typed_draft_still_holds_a_prompt_back(server, agent):
    agent.type("half a thou")
    wait_until(lambda: "half a thou" in agent.screen)
    server.json("server", "restart")
    agent.prompt("later")
    assert agent.wait_for_reason("draft")


def test_stop_ends_the_wait_of_a_script(server, agent):
    script = agent.ask("!hold")
    server.json("server", "stop")
    script.communicate(timeout=60)
    assert (script.returncode, server.pid) == (3, None)
