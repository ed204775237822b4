"""Claude Code and Codex take three tasks, two of which collide. Keys alone finish all three."""

import pytest

from tests.real_agents.harness import DEADLINE_SECONDS, Rig
from tests.real_agents.mock_model import Call, Say
from tests.support import wait_until

pytestmark = [pytest.mark.real_agent, pytest.mark.timeout(400)]

CONFIG = """\
[notifications]
toast = false
[profiles.claude]
agent = "claude"
[profiles.codex]
agent = "codex"
args = ["--sandbox", "danger-full-access", "--ask-for-approval", "never"]
"""
RESOLVE = (
    "git commit -qam Mine; git rebase main; printf 'hot and strong\\n' > a.txt; git add a.txt; "
    "GIT_EDITOR=true git rebase --continue"
)


def in_codex(command):
    return Call("exec_command", {"cmd": command})


def test_three_tasks_from_prompt_to_merged(home, project, git_identity):
    home.configure(CONFIG)
    with Rig(home, "claude") as claude, Rig(home, "codex") as codex:
        permissions = {"defaultMode": "default", "allow": ["Bash"]}
        claude.site.write(".claude/settings.json", {"permissions": permissions})
        claude.install_hooks()
        home.json("terminal", "close", "--pane", codex.install_hooks().start().id)
        claude.model.script("Make it hot", claude.agent.shell("echo hot > a.txt"), Say("Hot."))
        claude.model.script(
            "Add a logo", claude.agent.shell("printf '\\0\\1' > logo"), Say("Drawn.")
        )
        codex.model.script("Make it strong", in_codex("echo strong > a.txt"), Say("Strong."))
        codex.model.script("conflict", in_codex(RESOLVE), Say("Resolved."))

        outer = home.attach(120, 30)
        outer.prefix("tn")
        outer.wait_for("claude  codex")
        outer.type("Make it hot\rAdd a logo\r\tMake it strong\r")
        outer.escape()
        outer.wait_for("3 ready", DEADLINE_SECONDS)
        outer.wait_for("clashes with make-it-hot")

        def press(title, key):
            outer.type(f"/\x15{title}\r")
            outer.wait_for(f"▌✓ {title}" if key != "U" else f"▌× {title}", DEADLINE_SECONDS)
            outer.type(key)

        press("Make it hot", "L")
        outer.wait_for("Landed Make it hot on main.")
        assert (project.path / "a.txt").read_text() == "hot\n"

        outer.type("/\x15Make it strong\rL")
        outer.wait_for("▌✗ Make it strong")
        assert (project.path / "a.txt").read_text() == "hot\n"
        outer.type("F")
        outer.wait_for("Resolved.", DEADLINE_SECONDS)
        press("Make it strong", "L")
        outer.wait_for("Landed Make it strong on main.")
        assert (project.path / "a.txt").read_text() == "hot and strong\n"

        press("Add a logo", "X")
        outer.wait_for("y discard")
        outer.type("y")
        press("Add a logo", "U")
        outer.wait_for("Restored Add a logo.")
        tasks = {task["title"]: task for task in home.json("task", "list")}
        assert [task["status"] for task in tasks.values()] == ["landed", "open", "landed"]
        with open(f"{tasks['Add a logo']['path']}/logo", "rb") as logo:
            assert logo.read() == b"\0\1"
        wait_until(lambda: project.git("status", "--porcelain") == "")
