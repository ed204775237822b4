"""The demo's stand-in agent in tests: in a pane of its own, or installed under an agent's name."""

import json
import shlex
import sys
import tempfile
from pathlib import Path

from tests.support import wait_until
from vibelink_tui.commands.demo import agent

COMMAND = (sys.executable, "-IS", agent.__file__)


def logged(folder, key):
    log = folder / "log.jsonl"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [entry[key] for entry in map(json.loads, lines) if key in entry]


def install_stand_in(home, name, *options):
    """Put it first on the PATH as `name`, so that no real agent of this machine can start.

    All installed ones share a folder, `home.root`, for their log and their signals.
    """
    program = home.root / "bin" / name
    program.parent.mkdir(exist_ok=True)
    own = ["--folder", str(home.root), "--agent-id", name, *options]
    program.write_text(
        f"#!{sys.executable} -IS\nimport runpy, sys\n"
        f"runpy.run_path({agent.__file__!r})['main']({own!r}, sys.argv[1:])\n"
    )
    program.chmod(0o755)
    home.env["PATH"] = f"{program.parent}:{home.env['PATH']}"


def wait_for_launches(home, count):
    """`[name, folder, *arguments]` for each run of an installed one, once there are `count`."""
    wait_until(lambda: len(logged(home.root, "launch")) >= count)
    return logged(home.root, "launch")


class FakeAgent:
    """`options` are the program's flags. With `in_shell`, it is typed into an interactive shell."""

    def __init__(self, server, folder, *options, cwd=None, workspace=None, in_shell=False):
        self.server = server
        self.folder = Path(tempfile.mkdtemp(prefix="agent-", dir=folder))
        self.argv = [*COMMAND, "--folder", str(self.folder), *options]
        program, *args = ["sh", "-i"] if in_shell else self.argv
        create = ["terminal", "create", "--program", program, "--cwd", str(cwd or self.folder)]
        create += ["--workspace", workspace] if workspace else []
        self.id = server.json(*create, "--", *args)["id"]
        if in_shell:
            self.type(shlex.join(self.argv) + "\r")
        if "--slow-start" not in options:
            wait_until(lambda: self.logged("ready"))

    def logged(self, key):
        return logged(self.folder, key)

    @property
    def reads(self):
        """What each read from the terminal gave."""
        return self.logged("read")

    @property
    def prompts(self):
        """The prompts that it took."""
        return self.logged("prompt")

    @property
    def pane(self):
        return self.server.json("terminal", "show", "--pane", self.id)

    @property
    def queue(self):
        return [p for p in self.server.json("queue", "list") if p["paneId"] == self.id]

    @property
    def screen(self):
        return self.server.json("terminal", "read", "--pane", self.id)["text"]

    def prompt(self, text, *flags):
        return self.server.json("agent", "prompt", "--pane", self.id, f"--text={text}", *flags)

    def ask(self, text):
        """Start `agent prompt --wait`, and return once its prompt is queued or taken."""
        process = self.server.spawn(
            "--json", "agent", "prompt", "--pane", self.id, f"--text={text}", "--wait"
        )
        wait_until(lambda: text in [p["text"] for p in self.queue] + self.prompts)
        return process

    def wait_for_reason(self, words):
        """Return the first queued prompt, once it is held for a reason with these words."""
        return wait_until(
            lambda: next((p for p in self.queue[:1] if words in (p["reason"] or "")), None),
            describe=lambda: f"{self.queue}\n{self.screen}",
        )

    def wait_for_prompts(self, *prompts):
        wait_until(
            lambda: self.prompts == list(prompts),
            describe=lambda: f"{self.prompts}\n{self.queue}\n{self.screen}",
        )

    def type(self, text):
        self.server.json("terminal", "send", "--pane", self.id, f"--text={text}")

    def wait_for_state(self, state):
        wait_until(lambda: self.pane["state"] == state)

    def signal(self, name="go"):
        """`go` ends a `!hold`, and `start` a `--slow-start`. After `deaf` it ignores Enter.

        After `stall` it leaves its next input unread, until `go`.
        """
        (self.folder / name).touch()
