"""One process on a pseudo-terminal, read and written without ever blocking the loop."""

import array
import asyncio
import fcntl
import os
import shutil
import signal
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

from vibelink_tui.ptys import processes
from vibelink_tui.ptys.held_program import HeldProgram
from vibelink_tui.ptys.output_log import OutputLog
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound

MAX_UNSENT_BYTES = 64 * 1024 * 1024
LAST_OUTPUT_BYTES = 256 * 1024
# The emulator is far faster on large pieces, and a Linux pty hands out 4 KB at a time. So output
# is gathered for a moment when it is streaming: a read this full, hard on the heels of another.
STREAMING_BYTES = 1024
GATHER_SECONDS = 0.004
FULL_READ_BYTES = 4095  # after a pause, a shorter read has emptied the pty
ESCALATION = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), (signal.SIGKILL, 2.0))
_POLL_SECONDS = 0.01


class Pty:
    def __init__(
        self,
        program: HeldProgram,
        on_output: Callable[[bytes], None],
        read_budget: Callable[[], int],
    ) -> None:
        self._program = program
        self.pid = program.pid
        self.notes = program.notes
        self.log: OutputLog | None = None
        self.exit_code: int | None = None  # negative for a signal
        self.is_hung_up = False
        self._fd = program.fd
        self._on_output = on_output
        self._read_budget = read_budget
        self._reading = False
        self._ended_long_ago = program.status is not None  # so its pid may be another's by now
        self._gathered = bytearray()
        self._gather_timer: asyncio.TimerHandle | None = None
        self._handed_over_at = 0.0
        self._unsent = bytearray()
        self._left_behind: list[psutil.Process] = []
        self._loop = asyncio.get_running_loop()

    def start_reading(self) -> None:
        self._reading = True
        if self._fd is not None:
            self._loop.add_reader(self._fd, self._on_readable)

    def stop_reading(self) -> None:
        """What comes next is for the holder to drain, and for another server to show."""
        self._reading = False
        if self._fd is not None:
            self._loop.remove_reader(self._fd)
            self.hand_over()

    @property
    def drained_bytes(self) -> int:
        """How much of its output has come by way of the holder."""
        return self._program.drained_before

    @property
    def unsent_bytes(self) -> int:
        return len(self._unsent)

    def foreground_pid(self) -> int | None:
        """The leader of the job that has the terminal."""
        try:
            return None if self._fd is None else os.tcgetpgrp(self._fd) or None
        except OSError:
            return None

    def unread_bytes(self) -> int:
        """What was written and the program has yet to read, as far as can be told."""
        queued = array.array("i", [0])
        if self._fd is not None:
            with suppress(OSError):
                far_end = os.open(processes.terminal_path(self._fd), os.O_RDONLY | os.O_NOCTTY)
                try:
                    fcntl.ioctl(far_end, termios.FIONREAD, queued)
                finally:
                    os.close(far_end)
        return len(self._unsent) + queued[0]

    def reads_by_line(self) -> bool:
        """Whether the terminal is in cooked mode, which silently cuts a long line."""
        try:
            return self._fd is not None and bool(termios.tcgetattr(self._fd)[3] & termios.ICANON)
        except termios.error:
            return False

    def write(self, data: bytes) -> None:
        if self._fd is None:
            return
        if len(self._unsent) + len(data) > MAX_UNSENT_BYTES:
            raise Conflict("The program is not reading its input, so this was not sent.")
        waiting = bool(self._unsent)
        self._unsent += data
        if not waiting and not self._send(self._fd):
            self._loop.add_writer(self._fd, self._on_writable, self._fd)

    def resize(self, size: Size) -> None:
        if self._fd is not None:
            self.hand_over()  # what was written for the old size is parsed at the old size
            if self.log:
                self.log.resize(size)
            self.tell_size(size)

    def tell_size(self, size: Size) -> None:
        if self._fd is not None:
            with suppress(termios.error):
                termios.tcsetwinsize(self._fd, (size.rows, size.cols))

    def reap(self) -> bool:
        """True, once, when the process has exited and its last output has been handed over."""
        if self.exit_code is not None or self._program.status is None:
            return False
        if not (self._reading or self.is_hung_up):
            return False
        self.exit_code = self._program.status
        self._left_behind = [] if self._ended_long_ago else processes.session_members(self.pid)
        self._read(LAST_OUTPUT_BYTES)
        self.hand_over()
        self.hang_up()
        return True

    def hang_up(self) -> None:
        """Close the pty. Nothing is read or written after this."""
        if self.is_hung_up:
            return
        if self._fd is not None:
            self._loop.remove_reader(self._fd)
            self._loop.remove_writer(self._fd)
        self._fd, self.is_hung_up = None, True
        self._gathered.clear()
        self._unsent.clear()
        self._program.hang_up()

    async def end(self) -> None:
        """End the pane's own session, politely at first. What has left that session is not ours."""
        self.hang_up()
        self.reap()
        for number, seconds in ESCALATION:
            members = self._members()
            for member in members:
                with suppress(psutil.Error):
                    member.send_signal(number)
                    member.send_signal(signal.SIGCONT)
            deadline = self._loop.time() + seconds
            while not self._has_ended(members) and self._loop.time() < deadline:
                await asyncio.sleep(_POLL_SECONDS)

    def _has_ended(self, members: list[psutil.Process]) -> bool:
        self.reap()
        return self.exit_code is not None and not any(map(processes.is_running, members))

    def _members(self) -> list[psutil.Process]:
        # A session's id can be reused once it is empty, so look it up only while we know it is not.
        if self.exit_code is None or any(map(processes.is_running, self._left_behind)):
            return processes.session_members(self.pid)
        return []

    def _on_readable(self) -> None:
        budget = self._read_budget()
        gathering = self._gather_timer is not None
        streaming = gathering or self._loop.time() - self._handed_over_at < GATHER_SECONDS
        self._read(budget, enough=STREAMING_BYTES if streaming else FULL_READ_BYTES)
        if not (streaming and STREAMING_BYTES <= len(self._gathered) < budget):
            self.hand_over()
        elif not gathering:
            self._gather_timer = self._loop.call_later(GATHER_SECONDS, self.hand_over)

    def _read(self, budget: int, enough: int = 0) -> None:
        """A first read of less than `enough` is taken to be all, so an echo costs one call."""
        while self._fd is not None and len(self._gathered) < budget:
            try:
                data = os.read(self._fd, budget - len(self._gathered))
            except BlockingIOError:
                return
            except OSError:  # EIO is Linux's way to say that the other side is closed
                data = b""
            if not data:
                self._loop.remove_reader(self._fd)
                return
            if self.log:
                self.log.output(data)
            self._gathered += data
            if len(self._gathered) < enough:
                return

    def hand_over(self) -> None:
        """Pass on what has been read and gathered."""
        if self._gather_timer is not None:
            self._gather_timer.cancel()
            self._gather_timer = None
        if self._gathered:
            data = bytes(self._gathered)
            self._gathered.clear()
            self._on_output(data)
            self._handed_over_at = self._loop.time()

    def _on_writable(self, fd: int) -> None:
        if self._send(fd):
            self._loop.remove_writer(fd)

    def _send(self, fd: int) -> bool:
        """Write what fits, and say whether that was all."""
        try:
            del self._unsent[: os.write(fd, self._unsent[: 1 << 16])]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
        return not self._unsent


def runnable(argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> list[str]:
    """`argv` with its program's whole path, or an error that says why it could not start."""
    if not os.path.isdir(cwd):
        raise NotFound(f"The folder {cwd} does not exist.")
    # Checked here, because ptyprocess would let such an error escape in the forked child.
    if any("\0" in word for word in (*argv, *env, *env.values())) or any("=" in n for n in env):
        raise InvalidArguments("An argument or a variable holds a character that cannot be passed.")
    return [find_program(argv[0], cwd, env), *argv[1:]]


def find_program(name: str, cwd: str, env: Mapping[str, str]) -> str:
    if "/" not in name:
        if found := shutil.which(name, path=env.get("PATH", os.defpath)):
            return os.path.abspath(found)
        raise NotFound(f"The program {name!r} is not on the PATH.")
    path = os.path.join(cwd, name)
    if not os.path.exists(path):
        raise NotFound(f"The program {path} does not exist.")
    if os.path.isdir(path) or not os.access(path, os.X_OK):
        raise InvalidArguments(f"{path} is not an executable file.")
    return path
