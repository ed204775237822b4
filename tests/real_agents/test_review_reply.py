"""A reply with comments, written in Review, reaches a real agent's model."""

import pytest

from tests.real_agents.harness import only, repeat_until_gone
from tests.real_agents.mock_model import Say

pytestmark = pytest.mark.real_agent


@only("claude", "codex")
def test_a_commented_reply_reaches_the_agent(home, pane):
    first = pane.begin("Fix the login", Say("Fixed the race.\n\nI also removed the retry loop."))
    (home.project / "session.py").write_text("timeout = 5\n")
    first.release()
    pane.wait_items(1)
    second = pane.model.script("Read this from the settings", Say("The retry is back."))

    outer = home.attach(100, 40)
    outer.prefix("r")
    outer.wait_for("I also removed the retry loop.")
    outer.type("\rjcKeep the retry, it covers the proxy.\rd")
    outer.wait_for("timeout = 5")
    outer.type("GcRead this from the settings.\rrNearly there.\r")

    reply = (
        "Nearly there.\n\nPlease address these review comments.\n\n"
        "1. On your answer, line 3:\n> I also removed the retry loop.\n\n"
        "Keep the retry, it covers the proxy.\n\n"
        "2. On session.py:1:\n> +timeout = 5\n\nRead this from the settings."
    )
    kind, prompt, text = pane.wait_items(2)[1]
    assert (kind, text) == ("answer", "The retry is back.")
    assert reply in prompt
    assert second.requests
    assert home.json("queue", "list") == []


@only("claude", "codex")
def test_a_real_dialog_is_answered_in_place(home, pane):
    (home.project / "build").mkdir()
    pane.prompt("Clean up", pane.agent.shell("rm -rf ./build"), Say("It is gone."))
    pane.wait_state("waiting")
    outer = home.attach(80, 24)
    outer.prefix("r")
    outer.wait_for("enter answer")
    outer.type("\r")
    outer.wait_for("Your keys go to")
    outer.wait_for("rm -rf ./build")
    outer.wait_for("1. Yes")
    repeat_until_gone(lambda: outer.type("\r"), lambda: pane.state == "waiting")
    outer.wait_for("It is gone.")
    outer.wait_for("enter read")
    assert not (home.project / "build").exists()
