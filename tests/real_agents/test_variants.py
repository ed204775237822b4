"""Ways of using particular agents that take their own path through an adapter."""

import subprocess
from dataclasses import replace

import pytest

from tests.real_agents.agents import CHOICE, QUESTION
from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Fail, Say

pytestmark = pytest.mark.real_agent


@only("hermes")
def test_the_full_screen_hermes(rig):
    rig.agent = replace(rig.agent, args=("--tui",), ready="ready")
    pane = rig.install_hooks().start_in_shell()
    pane.converse("Warm up", "Warm.")
    pane.prompt("Tidy up", rig.agent.shell("rm -rf ./build"), Say("All tidy."))
    pane.answer_dialog(rig.agent.dialog, *rig.agent.approve)
    assert pane.wait_items(2)[1:] == [("answer", "Tidy up", "All tidy.")]

    pane.type("!")
    pane.assert_held_until("shell mode", "backspace")
    pane.command("/model")
    pane.wait_screen("Select provider")
    pane.assert_held_until("menu", "escape")
    pane.model.script("in a prompt", Say("Not run."))
    pane.send("!touch ran; echo {!touch ran} in a prompt")
    pane.wait(lambda: pane.items[-1][2] == "Not run.", "the answer")
    assert not (rig.home.project / "ran").exists()


@only("hermes")
def test_hooks_go_into_the_profile_that_hermes_uses(rig):
    hermes = [rig.agent.pin.bin_folder / "hermes", "profile"]
    for action in (["create", "work", "--clone"], ["use", "work"]):
        subprocess.run([*hermes, *action], env=rig.home.env, check=True)
    rig.install_hooks().start().converse("Warm up", "Warm.")
    assert not (rig.home.path / ".hermes/plugins/vibelink").exists()


@only("codex")
def test_a_question_in_codexs_plan_mode(pane):
    pane.converse("Warm up", "Warm.")  # a mode that is chosen while it starts does not last
    pane.press("shift+tab")
    pane.wait_screen("Plan mode")
    questions = {"questions": [{"id": "colour", **CHOICE}]}
    ask = Call("request_user_input", questions, {"namespace": "message_user"})
    pane.prompt("Paint the shed", ask, Say("It is red now."))
    pane.answer_dialog(QUESTION, "enter")
    assert pane.wait_items(2)[1:] == [("answer", "Paint the shed", "It is red now.")]


@only("hermes", "omp", "opencode", "opencode2")
def test_an_interrupt_between_retries(pane):
    script = pane.prompt("Keep trying", Fail(500))
    pane.wait(lambda: len(script.requests) > 1, "a retry")
    pane.press(*pane.agent.interrupt)
    pane.wait_state("idle")
    pane.converse("Carry on", "Carried on.")
    assert pane.items == [("answer", "Carry on", "Carried on.")]


@only("opencode2")
def test_a_dialog_in_one_opencode_does_not_show_in_the_other(rig):
    asking, other = rig.install_hooks().start(), rig.start()
    other.converse("Warm up", "Warm.")
    asking.prompt("Tidy up", rig.agent.shell("rm -rf ./build"), Say("All tidy."))
    asking.wait_state("waiting")
    other.converse("Carry on", "Carried on.")
    assert (asking.state, asking.items) == ("waiting", [])
