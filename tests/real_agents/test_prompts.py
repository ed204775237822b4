"""Guarded prompts against the input boxes of the real agents."""

import json

import pytest

from tests.real_agents.harness import DEADLINE_SECONDS, only
from tests.real_agents.mock_model import Fail, Say

pytestmark = pytest.mark.real_agent


def ask(pane, text, answer):
    """Start `agent prompt --wait`, and script the model's answer to the first line of `text`."""
    pane.model.script(text.partition("\n")[0], Say(answer))
    arguments = ("--pane", pane.id, "--text", text, "--wait", "--timeout", 2 * DEADLINE_SECONDS)
    return pane.home.spawn("--json", "agent", "prompt", *arguments)


def item_of(pane, caller):
    reply = json.loads(caller.communicate()[0])
    assert reply["ok"], pane.describe(reply)
    return reply["result"]


def wait_until_held_by_a_draft(pane):
    pane.wait(lambda: "half-typed" in pane.home.run("queue", "list").stdout, "a draft hold")


def test_wait_gives_each_prompt_its_own_answer_and_spares_a_draft(pane):
    long = "Review this list\n" + "".join(f"item {n}: 한글 text\n" for n in range(60)) + "The end"
    callers = [ask(pane, "Name a tea", "Oolong."), ask(pane, long, "All 60 are fine.")]
    short_item, long_item = (item_of(pane, caller) for caller in callers)
    assert (short_item["text"], long_item["text"]) == ("Oolong.", "All 60 are fine.")

    pane.home.json("terminal", "send", "--pane", pane.id, "--text", "half a thought")
    pane.wait_screen("half a thought")
    caller = ask(pane, "Name another", "Sencha.")
    wait_until_held_by_a_draft(pane)
    pane.press("ctrl+u")
    item = item_of(pane, caller)
    assert (item["prompt"], item["text"]) == ("Name another", "Sencha.")

    pane.press("up")
    pane.wait_screen(r"(?s)Name another.*Sencha\..*Name another")
    caller = ask(pane, "One more please", "Assam.")
    wait_until_held_by_a_draft(pane)
    pane.press("ctrl+e", "ctrl+u")
    assert item_of(pane, caller)["prompt"] == "One more please"


def test_a_draft_is_told_from_an_empty_box_after_the_pane_has_lost_the_focus(pane):
    def report_focus(*, gained):
        report = "\x1b[I" if gained else "\x1b[O"
        pane.home.json("terminal", "send", "--pane", pane.id, "--text", report)

    pane.converse("Name a tea", "Oolong.")
    pane.press("up")
    pane.wait_screen(r"(?s)Name a tea.*Oolong\..*Name a tea")
    report_focus(gained=False)
    caller = ask(pane, "Name another", "Sencha.")
    wait_until_held_by_a_draft(pane)
    report_focus(gained=True)
    pane.press("ctrl+e", "ctrl+u")
    report_focus(gained=False)
    assert item_of(pane, caller)["prompt"] == "Name another"


@only("claude")
def test_a_prompt_that_claude_put_back_after_an_early_escape_is_a_draft(pane):
    turn = pane.begin("Think for a long time", Fail())  # held before its first byte
    pane.press("escape")
    pane.wait_state("idle")
    turn.release()
    caller = ask(pane, "Name a tea", "Oolong.")
    wait_until_held_by_a_draft(pane)
    pane.press("ctrl+c")
    assert item_of(pane, caller)["prompt"] == "Name a tea"
