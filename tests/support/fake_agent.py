"""A test's handle on `fake_program.py` running in a pane."""

import json
import shlex
import sys
import tempfile
from pathlib import Path

from tests.support import wait_until

PROGRAM = Path(__file__).with_name("fake_program.py")


class FakeAgent:
    """`options` are the program's flags. With `in_shell`, it is typed into an interactive shell."""

    def __init__(self, server, folder, *options, cwd=None, workspace=None, in_shell=False):
        self.server = server
        self.folder = Path(tempfile.mkdtemp(prefix="agent-", dir=folder))
        self.argv = [sys.executable, "-IS", str(PROGRAM), str(self.folder), *options]
        program, *args = ["sh", "-i"] if in_shell else self.argv
        create = ["terminal", "create", "--program", program, "--cwd", str(cwd or self.folder)]
        create += ["--workspace", workspace] if workspace else []
        self.id = server.json(*create, "--", *args)["id"]
        if in_shell:
            self.type(shlex.join(self.argv) + "\r")
        if "--slow-start" not in options:
            wait_until(lambda: self.logged("ready"))

    def logged(self, key):
        log = self.folder / "log.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [entry[key] for entry in map(json.loads, lines) if key in entry]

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
