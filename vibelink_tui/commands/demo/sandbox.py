"""A throwaway home, repository and server with the scripted agents in it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vibelink_tui.commands.demo import story
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.wire.errors import Unavailable
from vibelink_tui.worktrees.project_file import APPROVALS, ProjectCommand

WORKSPACE = "demo"
CLI = (sys.executable, "-P", "-c", "from vibelink_tui.cli import main; raise SystemExit(main())")
CONFIG = "[notifications]\nbell = false\ndesktop = false\n"
# All that is taken from the user's environment: what describes the terminal and finds programs.
_INHERITED = ("PATH", "PYTHONPATH", "TERM", "TERMINFO", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL")
_QUEUED_PROFILE = (
    f"[profiles.{story.TIPBOT.name}]\n"
    f"command = {json.dumps(story.TIPBOT.program, ensure_ascii=False)}\n"
)
_GIT_CONFIG = "[user]\nname = Scripted demo\nemail = demo@example.invalid\n"


def _module(name: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"{__package__}.{name}"]


class Sandbox:
    def __init__(self, root: Path, outer_env: Mapping[str, str]) -> None:
        self.root = root
        self.project = root / "teapot"
        self.data_dir = root / ".vibelink"
        self.env = {name: outer_env[name] for name in _INHERITED if name in outer_env} | {
            "HOME": str(root),
            "SHELL": shutil.which("bash") or "/bin/sh",
            "GIT_CONFIG_NOSYSTEM": "1",
            "VIBELINK_HOME": str(self.data_dir),
            "VIBELINK_BRIDGE_PORT": "0",
        }
        self._janitor = subprocess.Popen(
            [*_module("janitor"), str(root), str(self.data_dir)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def vibelink(self, *words: str) -> Any:
        return json.loads(self._run(*CLI, "--json", *words))["result"]

    def start(self, config: str = CONFIG) -> None:
        self.data_dir.mkdir(0o700)
        (self.data_dir / "config.toml").write_text(config + _QUEUED_PROFILE)
        self._make_project()
        self.vibelink("server", "start")
        self.vibelink("workspace", "create", "--name", WORKSPACE, "--folder", str(self.project))

    def open_demo(self, *, nested: bool = False) -> None:
        guide = [*_module("guide"), *(["--nested"] if nested else [])]
        guide_id = self.open(guide, self.project, "--title", "guide")
        for role in story.ROLES.values():
            self.open(role.command, self.make_task(role))
        self.queue_tip()
        self.vibelink("terminal", "focus", "--pane", guide_id)

    def make_task(self, role: story.Role) -> Path:
        flags = ("--workspace", WORKSPACE, "--branch", role.branch, "--title", role.title)
        return Path(self.vibelink("worktree", "create", *flags)["path"])

    def queue_tip(self) -> None:
        role = story.TIPBOT
        self.vibelink(
            *("task", "add", "--workspace", WORKSPACE, "--after", story.BUGBOT.branch),
            *("--agent", role.name, "--branch", role.branch),
            *("--title", role.title, "--prompt", role.prompt),
        )

    def open(
        self,
        argv: list[str],
        cwd: Path,
        *flags: str,
        action: str = "create",
        workspace: str = WORKSPACE,
    ) -> str:
        create = ["terminal", action, "--workspace", workspace, "--cwd", str(cwd), *flags]
        return str(self.vibelink(*create, "--program", argv[0], "--", *argv[1:])["id"])

    def remove(self) -> None:
        self._janitor.communicate()

    def _make_project(self) -> None:
        (self.root / ".bashrc").write_text("PS1='\\W $ '\n")
        (self.root / ".gitconfig").write_text(_GIT_CONFIG)
        for name, content in story.PROJECT.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(content)
        self._run("git", "init", "--initial-branch=main")
        self._run("git", "add", ".")
        self._run("git", "commit", "--message=Put the kettle on")
        checkout = Checkout.at(self.project)
        if check := checkout and ProjectCommand.of(checkout, "check", self.data_dir / APPROVALS):
            check.approve()  # it is our own

    def _run(self, *argv: str) -> str:
        assert self._janitor.stdin is not None
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            # The janitor waits for this child too, which may be about to start the server.
            pass_fds=[self._janitor.stdin.fileno()],
        )
        if done.returncode:
            raise Unavailable(f"The demo could not be set up. {done.stderr or done.stdout}".strip())
        return done.stdout


@contextmanager
def sandbox(outer_env: Mapping[str, str]) -> Iterator[Sandbox]:
    if shutil.which("git", path=outer_env.get("PATH")) is None:
        raise Unavailable("The demo needs git, to show diffs. Install it and try again.")
    box = Sandbox(Path(os.path.realpath(tempfile.mkdtemp(prefix="vibelink-demo-"))), outer_env)
    try:
        yield box
    finally:
        box.remove()
