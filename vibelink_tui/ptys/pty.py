"""One process on a pseudo-terminal, read and written without ever blocking the loop."""

import array
import asyncio
import errno
import fcntl
import os
import shutil
import signal
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil
from ptyprocess import PtyProcess

from vibelink_tui.ptys import processes
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound

MAX_UNSENT_BYTES = 64 * 1024 * 1024
LAST_OUTPUT_BYTES = 256 * 1024
# A read this full means that more is coming. The emulator is far faster on large pieces, and a
# Linux pty hands out 4 KB at a time, so such output is gathered for a moment.
STREAMING_BYTES = 1024
GATHER_SECONDS = 0.004
ESCALATION = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), (signal.SIGKILL, 2.0))
_POLL_SECONDS = 0.01
_IUTF8 = 0o40000  # the same on Linux and macOS; termios names it only from Python 3.13


class Pty:
    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        size: Size,
        on_output: Callable[[bytes], None],
        read_budget: Callable[[], int],
    ) -> None:
        self._process = _spawn(argv, cwd, env, size)
        self.pid: int = self._process.pid
        self.exit_code: int | None = None  # negative for a signal
        self._fd: int | None = self._process.fd
        self._on_output = on_output
        self._read_budget = read_budget
        self._gathered = bytearray()
        self._gather_timer: asyncio.TimerHandle | None = None
        self._unsent = bytearray()
        self._left_behind: list[psutil.Process] = []
        self._loop = asyncio.get_running_loop()
        os.set_blocking(self._process.fd, False)
        os.set_inheritable(self._process.fd, False)
        self._loop.add_reader(self._process.fd, self._on_readable)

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
            self._hand_over()  # what was written for the old size is parsed at the old size
            self._process.setwinsize(size.rows, size.cols)

    def reap(self) -> bool:
        """True, once, when the process has exited and its last output has been handed over."""
        if self.exit_code is not None or self._process.isalive():
            return False
        self.exit_code = os.waitstatus_to_exitcode(self._process.status)
        self._left_behind = processes.session_members(self.pid)
        self._read(LAST_OUTPUT_BYTES)
        self._hand_over()
        self.hang_up()
        return True

    def hang_up(self) -> None:
        """Close our side. Nothing is read or written after this."""
        if self._fd is None:
            return
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        self._fd = None
        self._gathered.clear()
        self._unsent.clear()
        self._process.fileobj.close()
        self._process.closed = True  # its own close() sleeps, and signals whatever it finds

    async def end(self) -> None:
        """End the pane's own session, politely at first. What has left that session is not ours."""
        self.hang_up()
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
        # A process looks like a zombie once its main thread is gone, but cannot be reaped until
        # its other threads are. Nobody would come back for it.
        self.reap()
        return self.exit_code is not None and not any(map(processes.is_running, members))

    def _members(self) -> list[psutil.Process]:
        # A session's id can be reused once it is empty, so look it up only while we know it is not.
        if self.exit_code is None or any(map(processes.is_running, self._left_behind)):
            return processes.session_members(self.pid)
        return []

    def _on_readable(self) -> None:
        budget = self._read_budget()
        self._read(budget)
        if not STREAMING_BYTES <= len(self._gathered) < budget:
            self._hand_over()
        elif self._gather_timer is None:
            self._gather_timer = self._loop.call_later(GATHER_SECONDS, self._hand_over)

    def _read(self, budget: int) -> None:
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
            self._gathered += data

    def _hand_over(self) -> None:
        if self._gather_timer is not None:
            self._gather_timer.cancel()
            self._gather_timer = None
        if self._gathered:
            data = bytes(self._gathered)
            self._gathered.clear()
            self._on_output(data)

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


def _spawn(argv: Sequence[str], cwd: str, env: Mapping[str, str], size: Size) -> PtyProcess:
    if not os.path.isdir(cwd):
        raise NotFound(f"The folder {cwd} does not exist.")
    # Checked here, because ptyprocess would let such an error escape in the forked child.
    if any("\0" in word for word in (*argv, *env, *env.values())) or any("=" in n for n in env):
        raise InvalidArguments("An argument or a variable holds a character that cannot be passed.")
    program = find_program(argv[0], cwd, env)
    try:
        return PtyProcess.spawn(
            [program, *argv[1:]],
            env=dict(env),
            dimensions=(size.rows, size.cols),
            preexec_fn=lambda: _prepare_child(cwd),
        )
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) else error
        # The file is there, so these two are about its interpreter.
        script = isinstance(error, OSError) and error.errno in (errno.ENOENT, errno.ENOEXEC)
        advice = " If it is a script, check its #! line." if script else ""
        raise InvalidArguments(f"Cannot run {program}: {cause}.{advice}") from None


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


def _prepare_child(cwd: str) -> None:
    os.chdir(cwd)
    # An ignored signal stays ignored across exec, and Python ignores SIGPIPE.
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8  # so that Backspace erases a whole character in cooked mode
    termios.tcsetattr(0, termios.TCSANOW, attributes)
