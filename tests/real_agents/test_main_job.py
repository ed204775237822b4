"""The main job, end to end: the installed wheel, the real Claude Code and a real terminal."""

import re
import subprocess
import sys
import sysconfig

import pytest

from tests.real_agents.harness import only, repeat_until_gone
from tests.real_agents.mock_model import Hold, Say
from tests.support.installed import UV, build_wheel

pytestmark = pytest.mark.real_agent

PROMPT = "Remove the build folder"
ANSWER = "Removed `build`, which held **nothing** you need. 완료 ✅"
CLAUDE_IS_SHOWN = "? for shortcuts"
RENDERED = "Removed build, which held nothing you need."


@pytest.fixture
def wheel_executable(tmp_path):
    """`vibelink` from a fresh wheel. There is no network here, so it borrows our dependencies."""
    venv, wheel = tmp_path / "venv", build_wheel(tmp_path / "dist")
    for command in (
        ["venv", "--python", sys.executable, venv],
        ["pip", "install", "--no-deps", "--python", venv, wheel],
    ):
        subprocess.run([UV, "--offline", "--no-cache", *command], check=True)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays unseen.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return venv / "bin" / "vibelink"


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
def test_a_turn_with_an_approval_reaches_review_and_survives_a_detach(rig, wheel_executable):
    home = rig.home
    home.executable = wheel_executable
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
    repeat_until_gone(lambda: terminal.type("\r"), lambda: rig.agent.dialog in terminal.text)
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
