"""Each real agent through each kind of turn: the pane's state, and what reaches Review.

A test that expects no item ends with a plain turn, which gives a stray one the time to arrive and
shows that the pane takes prompts again.
"""

import json
import os
import signal

import psutil
import pytest

from tests.real_agents.agents import QUESTION
from tests.real_agents.harness import only
from tests.real_agents.mock_model import ERROR_MESSAGE, Fail, Hold, Say

pytestmark = pytest.mark.real_agent

ANSWER = "Fixed **the race** in `auth.py`.\n\n- 완료 ✅\n- [bold]not markup[/]"
NEXT_TURN = ("answer", "Carry on", "Carried on.")


def ask_to_remove_build(pane, prompt, *then):
    build = pane.home.project / "build"
    build.mkdir()
    script = pane.prompt(prompt, pane.agent.shell("rm -rf ./build"), *then)
    return script, build


def test_plain_turn(pane):
    pane.wait_state("idle")
    script = pane.begin("Fix the login test", Say(ANSWER))
    assert pane.home.pane(pane.id)["agent"] == pane.agent.id
    script.release()
    assert pane.wait_items(1) == [("answer", "Fix the login test", ANSWER)]

    def tokens():
        usage = pane.whole_items[0]["usage"] or {}
        return usage.get("model") and (usage["inputTokens"], usage["outputTokens"])

    pane.wait(lambda: tokens() == (10, 5), "the tokens that the mock model reported")


def test_approve_deny_and_a_question(pane):
    script, build = ask_to_remove_build(pane, "Tidy up", Hold(), Say("All tidy."))
    pane.answer_dialog(pane.agent.dialog, *pane.agent.approve)
    pane.wait(lambda: script.holding, "the command to run")
    pane.wait_state("working")
    script.release()
    assert pane.wait_items(1) == [("answer", "Tidy up", "All tidy.")]
    assert not build.exists()

    ask_to_remove_build(pane, "Tidy again", Say("Left it alone."))
    pane.answer_dialog(pane.agent.dialog, *pane.agent.deny)
    _, denied = pane.wait_items(2)
    assert denied[:2] == ("denied" if pane.agent.denial_ends_turn else "answer", "Tidy again")

    if pane.agent.question:  # Pi has no tool for that
        pane.prompt("Paint the shed", pane.agent.question, Say("It is red now."))
        pane.answer_dialog(rf"(?s){QUESTION}.*Blue", *pane.agent.answer)
    else:
        pane.converse("Paint the shed", "It is red now.")
    assert pane.wait_items(3)[1:] == [denied, ("answer", "Paint the shed", "It is red now.")]
    assert build.exists()


def test_interrupt(pane):
    pane.converse("Warm up", "Warm.")
    pane.begin("Write an essay", Say("It was a dark and stormy night.\n\nThe rain fell.\n\nAnd"))
    pane.wait_screen("stormy night")
    pane.press(*pane.agent.interrupt)
    pane.wait_state("idle")
    if pane.agent.id == "qwen":  # which puts the prompt back
        pane.wait_screen("─\n> Write an essay")
        pane.press("ctrl+u")
    pane.converse(*NEXT_TURN[1:])
    assert pane.items == [("answer", "Warm up", "Warm."), NEXT_TURN]


def test_a_retry_and_an_api_error(pane):
    pane.prompt("Try twice", Fail(500), Say("Second time lucky."))
    assert pane.wait_items(1) == [("answer", "Try twice", "Second time lucky.")]
    pane.prompt("Break it", Fail(400))
    pane.wait_items(2)
    pane.converse(*NEXT_TURN[1:])
    _, (kind, prompt, text), last = pane.items
    assert (kind, prompt, last) == ("failed", "Break it", NEXT_TURN)
    assert ERROR_MESSAGE in text


def test_two_panes_and_an_exit_to_a_shell(rig):
    first, second = rig.install_hooks().start_in_shell(), rig.start_in_shell()
    slow = first.begin("Take your time", Say("The slow answer."))
    quick = second.begin("Be quick", Say("The quick answer."))
    quick.release()
    assert second.wait_items(1) == [("answer", "Be quick", "The quick answer.")]
    assert (first.state, first.items) == ("working", [])
    slow.release()
    assert first.wait_items(1) == [("answer", "Take your time", "The slow answer.")]
    assert (second.state, len(second.items)) == ("idle", 1)

    first.command(rig.agent.leave)
    first.wait(lambda: first.state is None, "the pane to be a plain shell again")
    assert (len(first.items), second.state) == (1, "idle")


def test_first_prompt_and_resume_after_a_stop(rig):
    first = rig.model.script("Remember the walrus", Say("Noted."))
    pane = rig.install_hooks().start("--prompt", "Remember the walrus")
    pane.wait_items(1)
    asked = len(first.requests)
    rig.home.json("server", "stop")
    rig.home.start()
    script = pane.converse(*NEXT_TURN[1:])
    assert "Remember the walrus" in json.dumps(script.requests[0])
    assert len(first.requests) == asked
    assert pane.items == [("answer", "Remember the walrus", "Noted."), NEXT_TURN]


def test_a_prompt_queued_behind_a_new_conversation_goes_in_and_that_one_resumes(rig, pane):
    first = pane.begin("Remember the walrus", Say("Noted."))
    pane.model.script("Remember the otter", Say("Noted too."))
    pane.send(pane.agent.new_conversation)
    pane.send("Remember the otter")
    first.release()
    assert pane.wait_items(2)[1] == ("answer", "Remember the otter", "Noted too.")
    rig.home.json("server", "stop")
    rig.home.start()
    asked = json.dumps(pane.converse(*NEXT_TURN[1:]).requests[0])
    assert ("the otter" in asked, "the walrus" in asked) == (True, False)
    assert [text for _, _, text in pane.items] == ["Noted.", "Noted too.", "Carried on."]


def test_crash_in_a_shell(rig):
    pane = rig.install_hooks().start_in_shell()
    pane.begin("Write an essay", Say("It was a dark and stormy night."))
    [job] = psutil.Process(rig.home.pane(pane.id)["pid"]).children()
    os.killpg(job.pid, signal.SIGKILL)
    pane.wait(lambda: pane.state is None, "the pane to be a plain shell again")
    pane.wait(lambda: pane.items, "the turn to be filed")
    assert [item[:2] for item in pane.items] == [("exited", "Write an essay")]


@only("claude", "codex", "gemini", "opencode2", "pi", "omp", "qwen", "copilot")
def test_state_without_hooks(rig):
    pane = rig.start_in_shell()
    pane.wait_state("idle")
    script = pane.begin("Tidy up", rig.agent.shell("rm -rf ./build"), Say("All tidy."))
    script.release()
    pane.answer_dialog(rig.agent.dialog, *rig.agent.approve)
    pane.wait_screen("All tidy")
    pane.wait_state("idle")
    assert rig.home.pane(pane.id)["agent"] == rig.agent.id
