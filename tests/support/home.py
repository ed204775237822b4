import glob
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.outer import OuterTerminal
from tests.support.waiting import wait_until
from vibelink_tui.wire import daemon
from vibelink_tui.wire.paths import Paths

VIBELINK = Path(sys.executable).with_name("vibelink")
COMMAND_SECONDS = 90


class Home:
    """A scratch HOME and VIBELINK_HOME, with an environment built from nothing."""

    def __init__(self, root, executable=VIBELINK):
        self.root = Path(root).resolve()
        self.executable = executable
        self.path = self.root / "home"
        self.data = self.root / "vibelink"
        self.project = self.root / "project"
        for folder in (self.path, self.project):
            folder.mkdir(parents=True, exist_ok=True)
        (self.path / ".bashrc").write_text("PS1='$ '\nunset PROMPT_COMMAND\n")
        self.env = {
            "HOME": str(self.path),
            "VIBELINK_HOME": str(self.data),
            "VIBELINK_BRIDGE_PORT": "0",
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
        }
        self.expects_failures = False  # else an internal error in the log fails the test
        self._terminals = []

    @property
    def paths(self):
        return Paths.from_environment(self.env)

    @property
    def pid(self):
        return daemon.running_pid(self.paths)

    @property
    def log(self):
        path = Path(self.paths.log)
        return path.read_text() if path.exists() else ""

    def run(self, *args, input=None, env=None, cwd=None, check=False, timeout=COMMAND_SECONDS):
        """Run `vibelink`. Output is text, unless `input` is bytes."""
        result = subprocess.run(
            [str(self.executable), *map(str, args)],
            input="" if input is None else input,
            env={**self.env, **(env or {})},
            cwd=cwd or self.project,
            capture_output=True,
            encoding=None if isinstance(input, bytes) else "utf-8",
            timeout=timeout,
            check=False,
        )
        assert not check or result.returncode == 0, (args, result.stdout, result.stderr)
        return result

    def spawn(self, *args, env=None, **options):
        """Start `vibelink` without waiting for it."""
        return subprocess.Popen(
            [str(self.executable), *map(str, args)],
            env={**self.env, **(env or {})},
            **{"cwd": self.project, "stdout": subprocess.PIPE, "text": True, **options},
        )

    def json(self, *args, **options):
        """The result of a command that must succeed."""
        reply = json.loads(self.run("--json", *args, **options).stdout)
        assert reply["ok"], (args, reply)
        return reply["result"]

    def error(self, *args, **options):
        """`{code, message, exit}` of a command that must fail."""
        result = self.run("--json", *args, **options)
        reply = json.loads(result.stdout)
        assert not reply["ok"], (args, reply)
        return {**reply["error"], "exit": result.returncode}

    def configure(self, text):
        self.data.mkdir(exist_ok=True, mode=0o700)
        (self.data / "config.toml").write_text(text)

    def start(self):
        self.json("server", "start")
        return self

    def kill(self, number=signal.SIGKILL):
        pid = self.pid
        os.kill(pid, number)
        wait_until(lambda: self.pid != pid)

    @property
    def holders(self):
        """The holders of this data folder, whether or not a server runs."""
        named = ((p, p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))
        return [p for p, argv in named if any(w.startswith(f"{self.data}/holder-") for w in argv)]

    def power_cut(self, number=signal.SIGKILL):
        """End the holder and its programs too, so that the next start makes new instances."""
        if pid := self.pid:
            os.kill(pid, signal.SIGSTOP)
        _kill(self._held())
        if pid:
            os.kill(pid, number)
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)
            wait_until(lambda: self.pid != pid)
        _kill(self._held())

    def _held(self):
        processes = []
        for holder in self.holders:
            with suppress(psutil.Error):
                processes += [holder, *holder.children(recursive=True)]
        return processes

    def create(self, *argv, flags=(), **options):
        """A new pane running `argv`, or a shell."""
        program = ["--program", argv[0], "--", *argv[1:]] if argv else []
        return self.json("terminal", "create", *flags, *program, **options)

    def pane(self, pane):
        return self.json("terminal", "show", "--pane", _id(pane))

    def set_aside(self):
        """The files that were found damaged. Unlike `rglob`, this bears with folders that go."""
        return glob.glob("**/*.damaged-*", root_dir=self.data, recursive=True)

    def panes(self):
        return self.json("terminal", "list")

    def read(self, pane, *flags):
        return self.json("terminal", "read", "--pane", _id(pane), *flags)["text"]

    def send(self, pane, line):
        self.json("terminal", "send", "--pane", _id(pane), f"--text={line}", "--enter")

    def wait(self, pane, *flags):
        result = self.run("terminal", "wait", "--pane", _id(pane), "--timeout", 30, *flags)
        assert result.returncode == 0, f"{result.stderr}\n{self.read(pane)}"

    def report(self, pane, state, agent="bot", payload=None):
        """Report as a hook would. The state `complete` files `payload`."""
        action = ["complete"] if state == "complete" else ["state", "--state", state]
        stdin = [] if payload is None else ["--hook-stdin"]
        return self.json(
            *("terminal", *action, "--agent-id", agent, *stdin, "--timeout", 30),
            input=json.dumps(payload),
            env=self.variables(pane),
        )

    @staticmethod
    def variables(pane):
        return {
            "VIBELINK_SESSION_ID": pane["workspaceId"],
            "VIBELINK_PANE_ID": pane["id"],
            "VIBELINK_PANE_INSTANCE_ID": pane["instanceId"],
        }

    def attach(self, cols=100, rows=30, *, args=(), env=None, cwd=None, ready=True, **options):
        """Run `vibelink` in a terminal. With `ready`, return once it has drawn its first frame."""
        argv = [str(self.executable), *map(str, args)]
        env = {name: value for name, value in {**self.env, **(env or {})}.items() if value}
        terminal = OuterTerminal(argv, env, cwd or self.project, cols, rows, **options)
        self._terminals.append(terminal)
        if ready:
            terminal.wait_for("Review")
        return terminal

    def close(self):
        for terminal in self._terminals:
            terminal.close()
        descendants = self._held()
        if pid := self.pid:
            with suppress(psutil.Error):
                descendants += psutil.Process(pid).children(recursive=True)
            daemon.stop(self.paths)
        _kill(descendants)


def _kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _id(pane):
    return pane if isinstance(pane, str) else pane["id"]
