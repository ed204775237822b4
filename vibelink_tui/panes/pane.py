"""A place in the layout, with its screen and the instance that now runs in it."""

import asyncio
import os
import re
import secrets
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

from vibelink_tui.base.background import report_failure
from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.agent_status import AgentStatus, OpenTurn
from vibelink_tui.panes.history_packer import HistoryPacker
from vibelink_tui.panes.jobs.command_line import runs_parent
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.read_budget import ReadBudget
from vibelink_tui.panes.resumption import Resumption
from vibelink_tui.ptys import processes
from vibelink_tui.ptys.held_program import HeldProgram, Notes
from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.ptys.pty import Pty, runnable
from vibelink_tui.terminal import Colours, DirectoryChanged, QueryResponse, Signal, Terminal
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import Conflict

InputSource: TypeAlias = Literal["user", "script", "delivery"]

PANE_NOTE = "pane.v1"  # enough to give a program a tab, if the saved layout lacks it
FOREGROUND_CHECK_SECONDS = 0.25
STREAMING_CHECK_SECONDS = 1.0  # while it prints on and on, and nobody types
UNATTENDED_SECONDS = 2.0  # since its start or its last input
MAX_UNREAD_REPLIES = 1024 * 1024  # bytes; a program that asks and never reads gets no more
CONTINUE_SECONDS = (0.3, 3.0)  # after Ctrl+Z; the second is for a program that was busy
_SUSPEND_KEYS = (b"\x1a", b"\x1b[122;5u", b"\x1b[27;5;122~")  # plain, kitty, modifyOtherKeys
_END_OF_FRAME = b"\x1b[?2026l"
_PROMPT_TITLE = re.compile(r"[\w.-]+@[\w.-]+:")  # the "user@host: folder" that shells set


class Pane:
    def __init__(
        self,
        pane_id: str,
        workspace_id: str,
        launch: Launch,
        terminal: Terminal,
        events: EventBus,
        budget: ReadBudget,
    ) -> None:
        self._events = events
        self._budget = budget
        self.id = pane_id
        self.workspace_id = workspace_id
        self.launch = launch
        self.name = launch.title  # given by the user, where `title` may be the program's
        self.instance_id = secrets.token_hex(16)
        self.terminal = terminal
        self.first_own_line = 0  # a bookmark; lines above it are an earlier instance's
        self.pty: Pty | None = None
        self.status: AgentStatus | None = None
        self.turn: OpenTurn | None = None
        self.crashed: AgentStatus | None = None  # the last status of an agent that died mid-turn
        self.resumption: Resumption | None = None  # of an agent that died, or is yet to be used
        self.agent_pid: int | None = None  # its folder counts before that of a script around it
        self.cwd = launch.cwd
        self.job = launch.program  # the name of the foreground process
        self.last_keys = b""  # what the user last typed into this instance
        self.rang = False  # its bell, since it was last on show
        self.alive = False
        self._held_input: list[tuple[bytes, InputSource]] | None = None
        self._told_folder: tuple[tuple[str, str] | None, str] | None = None
        self._foreground_check: asyncio.TimerHandle | None = None
        self._input_at = self._checked_at = 0.0
        self._packer = HistoryPacker(terminal)

    @property
    def pid(self) -> int | None:
        return self.pty.pid if self.pty and self.alive else None

    @property
    def notes(self) -> Notes:
        """What the holder keeps with this instance, for the server that adopts it."""
        return self.pty.notes if self.pty else Notes({})

    @property
    def size(self) -> Size:
        return Size(self.terminal.cols, self.terminal.rows)

    @property
    def title(self) -> str:
        if self.name:
            return self.name
        own = self.terminal.title.strip()
        return own if own and not _PROMPT_TITLE.match(own) else self.job

    @property
    def exit_code(self) -> int | None:
        """As a shell gives it: 128 plus the number, for a signal."""
        code = self.pty.exit_code if self.pty else None
        return 128 - code if code is not None and code < 0 else code

    @property
    def ending(self) -> str:
        """In words, why nothing runs here."""
        code = self.pty.exit_code if self.pty else None
        if code is None:
            return "not running"
        if code < 0:
            return f"killed by signal {-code} ({signal.strsignal(-code)}), status {self.exit_code}"
        return f"exited with status {code}"

    def foreground_pid(self) -> int | None:
        return self.pty.foreground_pid() if self.pty else None

    def spawn(
        self, holder: HolderLink, argv: tuple[str, ...], cwd: str, env: Mapping[str, str]
    ) -> HeldProgram:
        """Start a process for this pane, with a new instance id. `adopt` then makes it current."""
        instance_id = secrets.token_hex(16)
        own = {
            "PWD": cwd,
            "VIBELINK_SESSION_ID": self.workspace_id,
            "VIBELINK_PANE_ID": self.id,
            "VIBELINK_PANE_INSTANCE_ID": instance_id,
        }
        env = {**env, **self.launch.env, **own}
        note = {
            "id": self.id,
            "workspaceId": self.workspace_id,
            "argv": self.launch.rerun_argv or self.launch.argv,
            "cwd": self.launch.cwd,
            "env": dict(self.launch.env),
            "title": self.name,
        }
        command = runnable(argv, cwd, env)
        return holder.run(instance_id, command, cwd, env, self.size, {PANE_NOTE: note})

    def adopt(self, program: HeldProgram, cwd: str) -> Pty:
        pty = self.pty = Pty(program, self.show, self._budget.bytes_now)
        self.instance_id, self.cwd = program.key, cwd
        self.job, self.last_keys, self.alive = self.launch.program, b"", True
        self.agent_pid = self._told_folder = None
        self._input_at = time.monotonic()
        self._check_foreground_soon()
        return pty

    def set_status(self, status: AgentStatus | None) -> None:
        if status != self.status:
            previous, self.status = self.status, status
            self._events.publish(StatusChanged(self, previous))

    def write(self, data: bytes, source: InputSource) -> None:
        """Type into the pane."""
        if self.pty is None or not self.alive:
            raise Conflict(f"Nothing runs in pane {self.id}: {self.ending}. Restart it first.")
        if self._held_input is not None and source != "delivery":
            self._held_input.append((data, source))
            return
        self.pty.write(data)
        self._input_at = time.monotonic()
        if data.endswith(_SUSPEND_KEYS) and not self.launch.is_shell:
            self._continue_soon(self.pty.pid)
        if source == "user":
            self.last_keys = data[-16:]
            self._budget.note_typing()
        self._events.publish(PaneInput(self, data, source))

    @contextmanager
    def exclusive_input(self) -> Iterator[None]:
        """Hold back other typing, so that no key lands between a prompt and its Enter."""
        instance_id = self.instance_id
        held = self._held_input = []
        try:
            yield
        finally:
            self._held_input = None
            for data, source in held:
                if self.alive and self.instance_id == instance_id:
                    self.write(data, source)

    def unread_input(self) -> int:
        return self.pty.unread_bytes() if self.pty else 0

    def reads_by_line(self) -> bool:
        return self.pty is not None and self.pty.reads_by_line()

    def report(self, data: bytes) -> None:
        """Send what a terminal says by itself: replies, and mouse and focus reports."""
        if data and self.pty and self.pty.unsent_bytes < MAX_UNREAD_REPLIES:
            self.pty.write(data)

    def resize(self, size: Size) -> None:
        if size != self.size:
            if self.pty:
                self.pty.resize(size)
            self.terminal.resize(size.cols, size.rows)
            self._events.publish(PaneOutput(self))

    def set_colours(self, colours: Colours) -> None:
        self._act_on(self.terminal.set_colours(colours))

    def show(self, output: bytes) -> None:
        # A program that redraws without pause is nearly always mid-frame at the end of a read.
        # Stopping after its last whole frame gives the painter one that it can show.
        whole, end, rest = output.rpartition(_END_OF_FRAME)
        if end and rest:
            self._feed(whole + end)
            output = rest
        self._feed(output)

    def _feed(self, output: bytes) -> None:
        try:
            signals = self.terminal.feed(output)
        except Exception as error:
            report_failure(f"drawing pane {self.id}", error)
            signals = []
        self._act_on(signals)
        asked = signals and any(isinstance(raised, QueryResponse) for raised in signals)
        self._events.publish(PaneOutput(self, None if asked else output, output))
        self._check_foreground_soon()
        self._packer.note_output()

    def clear_for_new_instance(self) -> None:
        """Move what is on screen into the scrollback, and forget the old program's modes."""
        terminal = self.terminal
        terminal.reset_modes()
        used = len(terminal.screen_text().rstrip().splitlines())
        self.show(b"\x1b[%dH%s\x1b[H\x1b]2;\x07" % (terminal.rows, b"\n" * used))
        self.first_own_line = terminal.bookmark(terminal.screen_top)

    def check_foreground(self) -> None:
        """Look at which job has the terminal and where it works."""
        if self._foreground_check is not None:
            self._foreground_check.cancel()
            self._foreground_check = None
        self._checked_at = time.monotonic()
        if (foreground := self._foreground()) is None:
            return
        job, cwd = foreground
        if self.agent_pid and (agent := processes.name_and_folder(self.agent_pid)):
            cwd = agent[1]
        elif self._told_folder and self._told_folder[0] == foreground:
            cwd = self._told_folder[1]
        if not os.path.isdir(cwd):
            cwd = self.cwd
        if (job, cwd) != (self.job, self.cwd):
            self.job, self.cwd = job, cwd
            self._events.publish(ForegroundChanged(self))

    def _foreground(self) -> tuple[str, str] | None:
        """The name and the folder of the job that has the terminal."""
        pids = filter(None, (self.foreground_pid(), self.pid))
        job = next(filter(None, map(processes.name_and_folder, pids)), None)
        return (self.launch.program, job[1]) if job and self.awaits_setup else job

    @property
    def awaits_setup(self) -> bool:
        """Whether its program is yet to start, as the shell's set-up is still being read."""
        return runs_parent(self.foreground_pid() or self.pid)

    def _continue_soon(self, pid: int) -> None:
        """No shell could continue the pane's own program, so it must not stay suspended."""

        def continue_() -> None:
            if self.pid == pid:
                with suppress(OSError):
                    os.killpg(pid, signal.SIGCONT)

        for seconds in CONTINUE_SECONDS:
            asyncio.get_running_loop().call_later(seconds, continue_)

    def _take_folder(self, told: DirectoryChanged) -> None:
        """OSC 7 sees through a pty wrapper. It holds until the job or its own folder changes."""
        this_machine = ("", "localhost", os.uname().nodename.partition(".")[0].lower())
        if told.host.partition(".")[0].lower() in this_machine and os.path.isdir(told.path):
            self._told_folder = (self._foreground(), os.path.realpath(told.path))

    def _check_foreground_soon(self) -> None:
        # Output is the cue, so that an idle pane costs nothing.
        if self._foreground_check is None and self.alive:
            now = time.monotonic()
            streams = now - self._checked_at < FOREGROUND_CHECK_SECONDS
            streams = streams and now - self._input_at > UNATTENDED_SECONDS
            delay = STREAMING_CHECK_SECONDS if streams else FOREGROUND_CHECK_SECONDS
            loop = asyncio.get_running_loop()
            self._foreground_check = loop.call_later(delay, self.check_foreground)

    def _act_on(self, signals: list[Signal]) -> None:
        for raised in signals:
            if isinstance(raised, QueryResponse):
                self.report(raised.data)
            elif isinstance(raised, DirectoryChanged):
                self._take_folder(raised)
            else:
                self._events.publish(PaneSignal(self, raised))


@dataclass(slots=True)  # not frozen, which would triple the cost of making one
class PaneOutput:
    """Its screen may have changed. This is frequent: note it, and do the work later."""

    pane: Pane
    # What changed it, if another terminal could be shown the same bytes. One must not see a
    # query, or the program would get two answers.
    data: bytes | None = None
    written: bytes = b""  # by the program, queries and all


@dataclass(frozen=True, slots=True)
class PaneInput:
    """Keys or a paste went in. Mouse reports and replies to queries are not input."""

    pane: Pane
    data: bytes
    source: InputSource


@dataclass(frozen=True, slots=True)
class PaneSignal:
    pane: Pane
    signal: Signal


@dataclass(frozen=True, slots=True)
class ForegroundChanged:
    """Another job has the pane's terminal, or the job changed its folder."""

    pane: Pane


@dataclass(frozen=True, slots=True)
class StatusChanged:
    pane: Pane
    previous: AgentStatus | None
