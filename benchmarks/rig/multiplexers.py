"""VibeLink and its peers behind one interface, each with a scratch home and its own server."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

import psutil

from benchmarks.rig.outer import COLS, ROWS, Outer

PEERS = Path(__file__).resolve().parents[2] / ".tools" / "peers" / "bin"
SCROLLBACK = 10_000


class Multiplexer(ABC):
    name: ClassVar[str]
    version_flag: ClassVar[str] = "--version"

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="vlbench-"))
        self.env = {
            "HOME": str(self.home),
            "PATH": os.defpath,
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "VIBELINK_HOME": str(self.home / "vibelink"),
            "VIBELINK_BRIDGE_PORT": "0",
            "ZELLIJ_SOCKET_DIR": str(self.home / "zellij"),
            "TMPDIR": str(self.home),
            "TMUX_TMPDIR": str(self.home),
        }
        self._server: psutil.Process | None = None
        self._outer: Outer | None = None

    @classmethod
    def executable(cls) -> str | None:
        path = os.pathsep.join([str(Path(sys.executable).parent), str(PEERS), *os.get_exec_path()])
        return shutil.which(cls.name.lower(), path=path)

    @classmethod
    def label(cls) -> str:
        with cls() as multiplexer:
            return f"{cls.name} {multiplexer.run(cls.version_flag).split()[-1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()
        if self._server is not None:
            with suppress(psutil.NoSuchProcess):
                for process in [self._server, *self._server.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def argv(self, *arguments: str) -> list[str]:
        return [str(self.executable()), *arguments]

    def run(self, *arguments: str) -> str:
        argv = self.argv(*arguments)
        return subprocess.check_output(argv, env=self.env, cwd=self.home, text=True, timeout=60)

    @abstractmethod
    def start(self, tabs: Sequence[Sequence[str]]) -> Outer:
        """Open tabs of panes side by side, each a shell script, and attach to the last pane."""

    @abstractmethod
    def attach(self) -> Outer: ...

    @abstractmethod
    def quick_command(self) -> list[str]:
        """A command that lists the panes."""

    def history(self) -> str | None:
        """The focused pane's scrollback, where it is checked."""
        return None

    def detach(self) -> None:
        if self._outer is not None:
            self._outer.close()
            self._outer = None

    def cpu_seconds(self) -> float:
        """Of the server and the client together, without the programs in the panes."""
        assert self._server
        assert self._outer
        return sum(sum(p.cpu_times()[:2]) for p in (self._server, psutil.Process(self._outer.pid)))

    def server_megabytes(self) -> float:
        assert self._server
        return self._server.memory_info().rss / 1e6

    def _open_outer(self, *arguments: str) -> Outer:
        self._outer = Outer(self.argv(*arguments), self.env)
        return self._outer


class VibeLink(Multiplexer):
    name = "VibeLink"

    def start(self, tabs: Sequence[Sequence[str]]) -> Outer:
        self.run("server", "start")
        self._server = psutil.Process(int(self._ask("status")["pid"]))
        for first, *others in tabs:
            size = ("--cols", str(COLS), "--rows", str(ROWS - 2))
            self.pane = self._ask("terminal", "create", *size, *self._script(first))
            for script in others:
                beside = ("--pane", self.pane["id"], "--direction", "right")
                self.pane = self._ask("terminal", "split", *beside, *self._script(script))
        self.run("terminal", "focus", "--pane", self.pane["id"])
        return self.attach()

    def attach(self) -> Outer:
        return self._open_outer()

    def quick_command(self) -> list[str]:
        return self.argv("terminal", "list")

    def state_command(self) -> list[str]:
        ids = {"workspace": "workspaceId", "pane": "id", "pane-instance-id": "instanceId"}
        flags = [f"--{flag}={self.pane[field]}" for flag, field in ids.items()]
        return self.argv("terminal", "state", *flags, "--agent-id=bench", "--state=working")

    def history(self) -> str:
        return self.run("terminal", "read", "--pane", self.pane["id"], "--source", "history")

    def _ask(self, *arguments: str) -> dict[str, str]:
        return dict(json.loads(self.run("--json", *arguments))["result"])

    @staticmethod
    def _script(script: str) -> tuple[str, ...]:
        return "--program", "sh", "--", "-c", script


class Tmux(Multiplexer):
    name = "tmux"
    version_flag = "-V"

    def start(self, tabs: Sequence[Sequence[str]]) -> Outer:
        config = self.home / "tmux.conf"
        config.write_text(f"set -g history-limit {SCROLLBACK}\n")
        opening = ["-f", str(config), "new-session", "-d", f"-x{COLS}", f"-y{ROWS - 1}"]
        for first, *others in tabs:
            self._server = psutil.Process(int(self.run(*opening, "-PF#{pid}", first)))
            opening = ["new-window"]
            for script in others:
                self.run("split-window", "-h", script)
        return self.attach()

    def attach(self) -> Outer:
        return self._open_outer("attach")

    def quick_command(self) -> list[str]:
        return self.argv("list-panes", "-a")


class Zellij(Multiplexer):
    name = "zellij"

    def start(self, tabs: Sequence[Sequence[str]]) -> Outer:
        config = self.home / ".config" / "zellij" / "config.kdl"
        config.parent.mkdir(parents=True)
        config.write_text("show_startup_tips false\nshow_release_notes false\n")
        layout = self.home / "layout.kdl"
        layout.write_text(f"layout {{\n{_kdl_tabs(tabs)}}}\n")
        outer = self._open_outer("--session", "bench", "--new-session-with-layout", str(layout))
        for _ in range(600):
            outer.drain(0.1)
            self._server = next(filter(self._is_server, psutil.process_iter()), None)
            if self._server is not None:
                return outer
        raise TimeoutError("zellij did not start")

    def _is_server(self, process: psutil.Process) -> bool:
        """It names no pid. Of the forks that are given our socket, the server runs the panes."""
        with suppress(psutil.Error):
            argv = process.cmdline()
            if any(word.startswith(self.env["ZELLIJ_SOCKET_DIR"]) for word in argv):
                return any(child.cmdline() not in (argv, []) for child in process.children())
        return False

    def attach(self) -> Outer:
        return self._open_outer("attach", "bench")

    def quick_command(self) -> list[str]:
        return self.argv("--session", "bench", "action", "query-tab-names")


def _kdl_tabs(tabs: Sequence[Sequence[str]]) -> str:
    def focus(last: bool) -> str:
        return " focus=true" if last else ""

    text = ""
    for number, scripts in enumerate(tabs, 1):
        text += f'tab split_direction="vertical"{focus(number == len(tabs))} {{\n'
        for index, script in enumerate(scripts, 1):
            text += f'pane name="sh" command="sh"{focus(index == len(scripts))} {{\n'
            text += f'args "-c" {json.dumps(script)}\n}}\n'
        text += "}\n"
    return text
