"""The main job, end to end: the installed wheel, the real Claude Code and a real terminal."""

import re

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Hold, Say

pytestmark = pytest.mark.real_agent

PROMPT = "Remove the build folder"
ANSWER = "Removed `build`, which held **nothing** you need. 완료 ✅"
CLAUDE_IS_SHOWN = "? for shortcuts"
RENDERED = "Removed build, which held nothing you need."


def wait_for_tab(terminal, state):
    terminal.wait_until(lambda: re.search(rf"claude.* {state}", terminal.lines[0]))


def read_the_answer_in_review(terminal):
    terminal.prefix("r")
    terminal.wait_gone(CLAUDE_IS_SHOWN)
    terminal.wait_for(PROMPT)
    terminal.wait_for(RENDERED)
    terminal.escape()
    terminal.wait_for(CLAUDE_IS_SHOWN)


@only("claude")
def test_a_turn_with_an_approval_reaches_review_and_survives_a_detach(rig, installed_vibelink):
    home = rig.home
    home.executable = installed_vibelink
    rig.install_hooks()
    (home.project / "build").mkdir()
    script = rig.model.script(PROMPT, Hold(), rig.agent.shell("rm -rf ./build"), Say(ANSWER))

    terminal = home.attach(120, 36, args=["--", "claude"])
    terminal.wait_for(CLAUDE_IS_SHOWN)
    wait_for_tab(terminal, "idle")
    terminal.type(PROMPT)
    terminal.wait_for(PROMPT)
    terminal.type("\r")
    wait_for_tab(terminal, "working")

    script.release()
    terminal.wait_for(rig.agent.dialog)
    wait_for_tab(terminal, "waiting")
    terminal.type("\r")
    wait_for_tab(terminal, "idle")
    assert not (home.project / "build").exists()

    [item] = terminal.wait_until(lambda: home.json("review", "list"))
    assert item["prompt"] == PROMPT
    assert home.json("review", "show", item["id"])["text"] == ANSWER

    read_the_answer_in_review(terminal)

    [pane] = home.panes()
    terminal.prefix("d")
    assert terminal.wait_exit() == 0
    terminal = home.attach(110, 30)
    wait_for_tab(terminal, "idle")
    terminal.wait_for(RENDERED)
    read_the_answer_in_review(terminal)
    assert home.pane(pane)["pid"] == pane["pid"]
