"""Subagents and nested runs inherit the pane's ids, but only the pane's own agent counts."""

import shlex

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Hold, Say

pytestmark = pytest.mark.real_agent

HEADLESS = {
    "claude": ["-p"],
    "codex": ["exec"],
    "gemini": ["-p"],
    "kimi": ["-p"],
    "opencode": ["run"],
    "opencode2": ["run"],
    "pi": ["-p"],
    "omp": ["-p"],
    "hermes": ["chat", "-q"],
    "qwen": ["-p"],
    "copilot": ["-p"],
    "cline": [],
    "kilo": ["run"],
}


@only("codex", "gemini", "kimi", "opencode", "opencode2", "qwen", "copilot", "cline", "kilo")
def test_subagent(pane):
    ending = Say("The child's answer.")
    if pane.agent.id == "gemini":
        ending = Call("complete_task", {"result": {"response": ending.text}})
    child = pane.model.script("Count the files", ending)
    parent = pane.prompt("Get help", pane.agent.subagent("Count the files"), Hold(), Say("Done."))
    if pane.agent.id in ("cline", "qwen"):
        pane.answer_dialog("Approve tool call|Yes, allow once", *pane.agent.approve)
    pane.wait(lambda: child.requests and parent.holding, "the subagent to answer")
    assert (pane.state, pane.items) == ("working", [])
    parent.release()
    assert pane.wait_items(1) == [("answer", "Get help", "Done.")]


@only("claude", "omp")
def test_background_subagent(pane):
    ending = Call("yield", {"data": "Seven."}) if pane.agent.id == "omp" else Say("Seven.")
    child = pane.model.script("Count the files", Hold(), ending)
    steps = [pane.agent.subagent("Count the files"), Say("It has begun."), Say("Done.")]
    pane.prompt("Get help", *steps)
    if pane.agent.id == "omp":
        pane.answer_dialog(pane.agent.dialog, *pane.agent.approve)
    pane.wait_screen("It has begun")
    pane.wait(lambda: child.holding, "the subagent to start")
    early = [("answer", "Get help", "It has begun.")] if pane.agent.id == "claude" else []
    pane.wait(lambda: (pane.state, pane.items) == ("working", early), "its first answer")
    child.release()
    assert pane.wait_items(len(early) + 1) == [*early, ("answer", "Get help", "Done.")]


@only("hermes")
def test_a_subagent_that_wakes_its_parent_starts_a_new_turn(pane):
    child = pane.model.script("Count the files", Hold(), Say("The child's answer."))
    pane.prompt("Get help", pane.agent.subagent("Count the files"), Say("It has begun."))
    assert pane.wait_items(1) == [("answer", "Get help", "It has begun.")]
    pane.wait(lambda: child.holding, "the subagent to start")
    pane.model.script("The child's answer.", Say("Done."))
    child.release()
    assert [text for _, _, text in pane.wait_items(2)] == ["It has begun.", "Done."]


@only(*HEADLESS)
def test_nested_headless_run(rig, pane):
    # Some agents keep these from the commands that they run.
    needed = {**rig.variables, "PATH": rig.home.env["PATH"]}
    command = ["env", *map("=".join, needed.items()), rig.agent.pin.program]
    command += [*HEADLESS[rig.agent.name], "Work alone"]
    nested = rig.model.script("Work alone", Say("The nested answer."))
    call = rig.agent.shell(f"rm -rf ./build; {shlex.join(command)} </dev/null")
    outer = pane.prompt("Call yourself", call, Hold(), Say("Done."))
    pane.answer_dialog(rig.agent.dialog, *rig.agent.approve)
    pane.wait(lambda: nested.requests and outer.holding, "the nested run to end")
    assert (pane.state, pane.items) == ("working", [])
    outer.release()
    assert pane.wait_items(1) == [("answer", "Call yourself", "Done.")]
