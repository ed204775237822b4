"""VibeLink and its peers behind one interface, each with a scratch home and its own server."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

import psutil

from benchmarks.rig.outer import COLS, ROWS, Outer
from vibelink_tui.terminal.compiled import PLAIN_PYTHON_VARIABLE

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
PEER_FOLDERS = (Path(sys.executable).parent, TOOLS / "peers" / "bin", TOOLS / "cmux" / "bin")
IN_PANE = "BENCHMARK_PANE"  # set for the programs in the panes, whose CPU is not counted
SCROLLBACK = 10_000


class Multiplexer(ABC):
    name: ClassVar[str]
    version_flag: ClassVar[str] = "--version"
    share: ClassVar[float] = 1  # of each workload's size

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
            PLAIN_PYTHON_VARIABLE: os.environ.get(PLAIN_PYTHON_VARIABLE, ""),
            "XDG_RUNTIME_DIR": str(self.home),
            "TMUX_TMPDIR": str(self.home),
        }
        self._outer: Outer | None = None

    @classmethod
    def executable(cls) -> str | None:
        path = os.pathsep.join([*map(str, PEER_FOLDERS), *os.get_exec_path()])
        return shutil.which(cls.name.lower(), path=path)

    @classmethod
    def label(cls) -> str:
        with cls() as multiplexer:
            return f"{cls.name} {multiplexer.run(cls.version_flag).split()[-1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()
        for process, _in_pane in self._processes():
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def argv(self, *arguments: str) -> list[str]:
        return [str(self.executable()), *arguments]

    def run(self, *arguments: str) -> str:
        argv = self.argv(*arguments)
        return subprocess.check_output(argv, env=self.env, cwd=self.home, text=True, timeout=60)

    def start(self, tabs: Sequence[Sequence[str]]) -> Outer:
        """Open tabs of panes side by side, each a shell script, and attach to the last pane."""
        marked = f"exec env {IN_PANE}=1 sh -c "
        return self._open_tabs([[marked + shlex.quote(script) for script in tab] for tab in tabs])

    @abstractmethod
    def _open_tabs(self, tabs: Sequence[Sequence[str]]) -> Outer: ...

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
        """Of all its processes, the client included, without the programs in the panes."""
        return sum(sum(process.cpu_times()[:2]) for process in self._own_processes())

    def server_megabytes(self) -> float:
        """Of all its processes but the client."""
        assert self._outer
        behind = (process for process in self._own_processes() if process.pid != self._outer.pid)
        return sum(process.memory_info().rss for process in behind) / 1e6

    def _own_processes(self) -> list[psutil.Process]:
        return [process for process, in_pane in self._processes() if not in_pane]

    def _processes(self) -> list[tuple[psutil.Process, bool]]:
        """What was started with our scratch home, and whether it runs in a pane."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if (env := process.environ()).get("HOME") == str(self.home):
                    found.append((process, IN_PANE in env))
        return found

    def _open_outer(self, *arguments: str) -> Outer:
        self._outer = Outer(self.argv(*arguments), self.env)
        return self._outer


class VibeLink(Multiplexer):
    name = "VibeLink"

    def _open_tabs(self, tabs: Sequence[Sequence[str]]) -> Outer:
        self.run("server", "start")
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


class Release(VibeLink):
    """An earlier VibeLink, to show what a change has cost."""

    name = "release"

    @classmethod
    def executable(cls) -> str | None:
        return shutil.which("vibelink", path=TOOLS / "release" / "bin")


class Tmux(Multiplexer):
    name = "tmux"
    version_flag = "-V"

    def _open_tabs(self, tabs: Sequence[Sequence[str]]) -> Outer:
        config = self.home / "tmux.conf"
        config.write_text(f"set -g history-limit {SCROLLBACK}\n")
        opening = ["-f", str(config), "new-session", "-d", f"-x{COLS}", f"-y{ROWS - 1}"]
        for first, *others in tabs:
            self.run(*opening, first)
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

    def _open_tabs(self, tabs: Sequence[Sequence[str]]) -> Outer:
        config = self.home / ".config" / "zellij" / "config.kdl"
        config.parent.mkdir(parents=True)
        config.write_text("show_startup_tips false\nshow_release_notes false\n")
        layout = self.home / "layout.kdl"
        layout.write_text(f"layout {{\n{_kdl_tabs(tabs)}}}\n")
        outer = self._open_outer("--session", "bench", "--new-session-with-layout", str(layout))
        for _ in range(600):
            time.sleep(0.1)  # not drained, or the first frame could be missed
            if any(in_pane for _, in_pane in self._processes()):
                return outer
        raise TimeoutError("zellij did not start")

    def attach(self) -> Outer:
        return self._open_outer("attach", "bench")

    def quick_command(self) -> list[str]:
        return self.argv("--session", "bench", "action", "query-tab-names")


class Cmux(Multiplexer):
    name = "cmux"
    share = 0.25  # at full size it would take most of the benchmark's time

    @classmethod
    def label(cls) -> str:
        """Its own `--version` is the same in every release, so ask its package."""
        python = Path(str(cls.executable())).with_name("python")
        ask = "import importlib.metadata as m; print(m.version('cmux'))"
        return f"cmux-tui {subprocess.check_output([python, '-c', ask], text=True).strip()}"

    def _open_tabs(self, tabs: Sequence[Sequence[str]]) -> Outer:
        self.run("server", "ensure")
        self.run("workspace", "create", "--empty")
        for first, *others in tabs:
            self.run("workspace", "current", "run", "--", "sh", "-c", first)
            for script in others:
                self.run("pane", "current", "split", "--right")
                self.run("pane", "current", "run", "--", "sh", "-c", script)
        return self.attach()

    def attach(self) -> Outer:
        return self._open_outer("attach")

    def quick_command(self) -> list[str]:
        return self.argv("pane", "list")


def _kdl_tabs(tabs: Sequence[Sequence[str]]) -> str:
    def focus(last: bool) -> str:
        return " focus=true" if last else ""

    text = ""
    for number, scripts in enumerate(tabs, 1):
        text += f'tab split_direction="vertical"{focus(number == len(tabs))} {{\n'
        for index, script in enumerate(scripts, 1):
            text += f'pane name="sh" command="sh"{focus(index == len(scripts))} {{\n'
            text += f'args "-c" {json.dumps(script, ensure_ascii=False)}\n}}\n'
        text += "}\n"
    return text
