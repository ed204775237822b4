"""The holder: the parent of the panes' programs, which keeps their ptys open while servers change.

A server reads and writes its own copy of each pty, so no key passes through here. The holder reads
only while there is no server, because some agents stop working on a full pty. It imports all that
it needs at once, since an upgrade will replace the package under it.
"""

import os
import select
import signal
import socket
import termios
from contextlib import suppress

from ptyprocess import PtyProcess

from vibelink_tui.ptys.holder_protocol import PROTOCOL, Channel, Packet
from vibelink_tui.ptys.peer import pid_and_uid
from vibelink_tui.wire.client import ShortAddress
from vibelink_tui.wire.files import write_atomically

# At this much a program is left to block. To drop old output would drop the modes that it set.
MAX_DRAINED_BYTES = 4 * 1024 * 1024
CHECK_SECONDS = 2.0  # with no server: how often to see that one could still find us
LAST_WORDS = ".last"  # after the socket's name
_IUTF8 = 0o40000  # the same on Linux and macOS; termios names it only from Python 3.13


class _Program:
    def __init__(self, pid: int, fd: int, notes: dict[str, object], started: float | None) -> None:
        self.pid = pid
        self.fd = fd
        self.notes = notes
        self.started = started  # only for one that is not our child, which a server must watch
        self.status: int | None = None
        self.drained = bytearray()
        self.drained_before = 0  # lets a server that died while taking output tell what it has
        self.silent = False  # nothing has the pty's other end open

    @property
    def has_ended(self) -> bool:
        return self.silent if self.started is not None else self.status is not None

    @property
    def needs_draining(self) -> bool:
        return not self.silent and len(self.drained) < MAX_DRAINED_BYTES

    def drain(self) -> None:
        while self.needs_draining:
            try:
                data = os.read(self.fd, 1 << 16)
            except BlockingIOError:
                return
            except OSError:  # EIO is Linux's way to say that the other end is closed
                data = b""
            self.drained += data
            self.silent = not data

    def describe(self, key: str, *, with_pty: bool) -> Packet:
        return Packet(
            *("program", bytes(self.drained), self.fd if with_pty else None),
            key=key,
            pid=self.pid,
            started=self.started,
            status=self.status,
            notes=self.notes,
            drainedBefore=self.drained_before,
        )


class Holder:
    def __init__(self, listener: socket.socket, path: str) -> None:
        self._listener = listener
        self._path = path
        self._server: Channel | None = None
        self._programs: dict[str, _Program] = {}
        self._children: dict[int, str] = {}  # those not yet reaped, released or not

    def run(self) -> None:
        child_ended, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._accept()  # whoever starts us has connected already
        while self._server or self._is_needed():
            if self._server:
                ready = self._serve(self._server, child_ended)
            else:
                ready = self._drain(child_ended)
            if child_ended in ready:
                os.read(child_ended, 1 << 12)
                self._reap()
        with suppress(OSError):
            os.unlink(self._path)

    def _serve(self, server: Channel, child_ended: int) -> list[int]:
        fd = server.fileno()
        ready, _, _ = select.select([fd, child_ended], [fd] * server.has_unsent, [])
        server.flush()
        if (messages := server.receive()) is None:
            server.close()
            self._server = None
        for message in messages or ():
            with suppress(KeyError, OSError):  # no one message is worth every program
                self._obey(server, message)
        return ready

    def _drain(self, child_ended: int) -> list[int]:
        ptys = {p.fd: p for p in self._programs.values() if p.needs_draining}
        listener = self._listener.fileno()
        ready, _, _ = select.select([listener, child_ended, *ptys], [], [], CHECK_SECONDS)
        for fd in ptys.keys() & ready:
            ptys[fd].drain()
        if listener in ready:
            self._accept()
        return ready

    def _accept(self) -> None:
        """One server at a time. The next waits in the backlog until this one has gone."""
        with suppress(OSError):
            connection, _ = self._listener.accept()
            if pid_and_uid(connection)[1] != os.getuid():
                connection.close()
                return
            server = self._server = Channel(connection)
            server.send(Packet("hello", protocol=PROTOCOL, pid=os.getpid()))
            for key, program in self._programs.items():
                server.send(program.describe(key, with_pty=True))
            server.send(Packet("ready"))

    def _obey(self, server: Channel, message: Packet) -> None:
        fields, key = message.fields, message.fields["key"]
        match message.kind:
            case "start":
                server.send(self._start(key, message))
            case "keep" if message.fd is not None:
                program = _Program(fields["pid"], message.fd, fields["notes"], fields["started"])
                self._programs[key] = program
            case "note":
                self._programs[key].notes[fields["name"]] = fields["value"]
            case "taken":
                program = self._programs[key]
                program.drained_before += len(program.drained)
                program.drained = bytearray()
            case "release":
                os.close(self._programs.pop(key).fd)

    def _start(self, key: str, order: Packet) -> Packet:
        fields = order.fields
        try:
            process = PtyProcess.spawn(
                fields["argv"],
                env=fields["env"],
                dimensions=(fields["rows"], fields["cols"]),
                preexec_fn=lambda: _prepare_child(fields["cwd"]),
            )
            fd = os.dup(process.fd)
        except Exception as error:
            cause = getattr(error, "strerror", None) or str(error)
            return Packet("failed", key=key, errno=getattr(error, "errno", None), message=cause)
        process.fileobj.close()
        process.closed = True  # or dropping it would kill the program
        os.set_blocking(fd, False)
        self._programs[key] = _Program(process.pid, fd, fields["notes"], None)
        self._children[process.pid] = key
        return Packet("started", b"", fd, key=key, pid=process.pid)

    def _reap(self) -> None:
        for pid, key in list(self._children.items()):
            reaped, wait_status = os.waitpid(pid, os.WNOHANG)
            if reaped:
                del self._children[pid]
                status = os.waitstatus_to_exitcode(wait_status)
                if key in self._programs:
                    self._programs[key].status = status
                if self._server:
                    self._server.send(Packet("exited", key=key, status=status))

    def _is_needed(self) -> bool:
        """With no server: whether there is anything to hold that a server could come back for."""
        if not self._programs:
            return False
        if all(program.has_ended for program in self._programs.values()):
            with suppress(OSError):
                self._leave_last_words()
                return False
        if not os.path.exists(self._path):
            try:
                listener = listen(self._path)
            except OSError:
                return os.path.isdir(os.path.dirname(self._path))
            self._listener.close()
            self._listener = listener
        return True

    def _leave_last_words(self) -> None:
        """Write down what the next server would have been told."""
        for program in self._programs.values():
            program.drain()
        told = (program.describe(key, with_pty=False) for key, program in self._programs.items())
        write_atomically(self._path + LAST_WORDS, b"".join(map(Packet.encode, told)))


def listen(path: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    with ShortAddress(path) as address:
        listener.bind(address)
    os.chmod(path, 0o600)
    listener.listen()
    return listener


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


def main(listener: str, path: str) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    Holder(socket.socket(fileno=int(listener)), path).run()
