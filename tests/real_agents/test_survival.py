"""Real agents go on with a turn while their server is dead."""

import json
import subprocess

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Say
from tests.support import wait_until

pytestmark = pytest.mark.real_agent


def harmless(pane, command):
    """A tool call that needs no approval."""
    is_codex = pane.agent.id == "codex"
    return Call("exec_command", {"cmd": command}) if is_codex else pane.agent.shell(command)


@only("claude", "codex")
def test_a_turn_with_tool_calls_goes_on_across_a_kill(pane):
    home, tools = pane.home, [harmless(pane, f"echo step-{number}") for number in range(4)]
    script = pane.begin("Take four steps", *tools, Say("All four are done."))
    before = home.pane(pane.id)
    home.kill()
    script.release()
    wait_until(lambda: "step-3" in str(script.requests[-1]), timeout=80)
    home.start()
    assert pane.wait_items(1) == [("answer", "Take four steps", "All four are done.")]
    after = home.pane(pane.id)
    assert (after["pid"], after["instanceId"]) == (before["pid"], before["instanceId"])
    pane.wait_screen("All four are done")

    pane.model.script("line two", Say("Two lines."))
    pane.type("line one")
    pane.wait_screen("line one")
    pane.press("shift+enter")
    pane.command("line two")
    assert pane.wait_items(2)[1:] == [("answer", "line one\nline two", "Two lines.")]


@only("claude")
def test_an_agent_that_made_its_own_worktree_resumes_in_it(rig):
    home = rig.install_hooks().home.start()
    commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first"
    subprocess.run(commit.split(), cwd=home.project, env=home.env, check=True)
    pane = rig.adopt(home.json("agent", "start", "claude", "--", *rig.agent.args, "-w", "auth"))
    pane.converse("Remember the walrus", "Noted.")
    home.json("server", "stop")
    home.start()
    assert "the walrus" in json.dumps(pane.converse("Go on", "Went on.").requests[0])
    folders = {item["cwd"] for item in home.json("review", "list")}
    assert folders == {str(home.project / ".claude/worktrees/auth")}
    assert [path.name for path in home.project.glob(".git/worktrees/*")] == ["auth"]
