"""`agent prompt --wait` gives the answer of the very turn that it started, or fails clearly."""

import json
import subprocess

import pytest

from tests.support import wait_until


def outcome(process):
    reply = json.loads(process.communicate()[0])
    return reply["result"]["text"] if reply["ok"] else reply["error"]["code"]


def test_each_caller_gets_its_own_answer(agent):
    agent.type("!hold\r")
    agent.wait_for_state("working")
    callers = [agent.ask(f"question {number}") for number in range(3)]
    agent.signal()
    assert [outcome(caller) for caller in callers] == [f"echo: question {n}" for n in range(3)]


def test_people_get_the_bare_answer_and_the_prompt_may_come_from_stdin(agent, server):
    arguments = ("agent", "prompt", "--pane", agent.id, "--wait", "--text", "-")
    assert server.run(*arguments, input="!say Done.\n").stdout == "Done.\n"


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (lambda agent: agent.type("\x1b"), "conflict"),
        (lambda agent: agent.signal(), "stale_target"),
        (lambda agent: agent.server.json("terminal", "close", "--pane", agent.id), "stale_target"),
        (lambda agent: agent.server.json("server", "stop"), "unavailable_runtime"),
    ],
    ids=["interrupted", "exited", "closed", "server stopped"],
)
def test_a_turn_that_is_cut_short_fails(agent, end, code):
    caller = agent.ask("!hold\n!exit")
    agent.wait_for_state("working")
    end(agent)
    assert outcome(caller) == code


def test_a_queued_caller_learns_of_a_cancellation_and_of_the_panes_death(agent, server):
    agent.prompt("!hold\n!exit")
    cancelled, stranded = agent.ask("one"), agent.ask("two")
    server.json("queue", "cancel", agent.queue[0]["id"])
    agent.signal()
    assert (outcome(cancelled), outcome(stranded)) == ("conflict", "stale_target")


def test_a_timeout_says_that_the_prompt_is_still_queued(agent, server):
    agent.prompt("!hold")
    error = server.error(
        "agent", "prompt", "--pane", agent.id, "--text", "later", "--wait", "--timeout", "1"
    )
    assert (error["code"], "is queued" in error["message"]) == ("timeout", True)
    agent.signal()
    agent.wait_for_prompts("!hold", "later")


def test_an_agent_that_reports_only_answers_confirms_by_answering(start_agent):
    agent = start_agent("--only-complete")
    slow = agent.ask("!hold\n!say slow")
    agent.wait_for_reason("did not report")
    quick = agent.ask("!say quick")
    agent.signal()
    assert (outcome(slow), outcome(quick)) == ("slow", "quick")
    assert agent.queue == []


def test_a_turn_with_another_prompt_is_not_ours(agent, server):
    agent.signal("deaf")
    caller = agent.ask("fix the test")
    wait_until(lambda: "\r" in agent.reads)
    pane = agent.pane
    for prompt in ("<task-notification> the build is done", "fix the test"):
        server.report(pane, "working", "fake", {"prompt": prompt})
        server.report(pane, "complete", "fake", {"vibelinkFinalResponse": f"re: {prompt}"})
    assert outcome(caller) == "re: fix the test"


def test_the_next_prompt_waits_for_the_end_snapshot(start_agent, server):
    subprocess.run(["git", "init", "-q"], cwd=server.project, env=server.env, check=True)
    agent = start_agent(cwd=server.project)
    callers = [agent.ask(f"!write {name}.txt {name}") for name in ("first", "second")]
    items = [json.loads(caller.communicate()[0])["result"] for caller in callers]
    patches = [server.json("review", "diff", item["id"])["patch"] for item in items]
    assert [("first" in patch, "second" in patch) for patch in patches] == [
        (True, False),
        (False, True),
    ]


BARE_AGENT = """
report() { "$VIBELINK_CLI_EXE" terminal "$@" --agent-id bare; }
report state --state idle
while read -r line; do
    %s
done
"""
ANSWER = "echo Done. | report complete --hook-stdin"


@pytest.mark.parametrize("turn", [ANSWER, f"report state --state working; {ANSWER}"])
def test_an_item_has_the_delivered_prompt_though_no_hook_names_it(server, turn):
    pane = server.create("sh", "-c", BARE_AGENT % turn)
    server.wait(pane, "--state", "idle")
    server.json("agent", "prompt", "--pane", pane["id"], "--text", "Fix it", "--wait")
    server.send(pane, "typed by hand")
    wait_until(lambda: len(server.json("review", "list")) == 2)
    assert [item["prompt"] for item in server.json("review", "list")] == ["", "Fix it"]


def test_an_answer_that_outlives_its_agent_still_reaches_the_caller(server):
    until_gone = f"while kill -0 $$; do sleep 0.05; done; {ANSWER}"
    pane = server.create("sh", "-c", BARE_AGENT % f"trap '' HUP; ({until_gone}) & exit 1")
    server.wait(pane, "--state", "idle")
    item = server.json("agent", "prompt", "--pane", pane["id"], "--text", "Go", "--wait")
    assert item["text"].strip() == "Done."
