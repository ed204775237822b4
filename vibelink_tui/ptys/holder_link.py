"""The server's side of the holder: starts programs through it, and hears of their ends."""

import asyncio
import errno
import select
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from vibelink_tui.base.background import report_failure
from vibelink_tui.ptys import holder_socket, processes
from vibelink_tui.ptys.held_program import UNKNOWN_STATUS, HeldProgram, Notes
from vibelink_tui.ptys.holder_protocol import PROTOCOL, Channel, Packet
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import InvalidArguments, Unavailable, VibeLinkError

ANSWER_SECONDS = 20.0
ORPHAN_POLL_SECONDS = 0.25


class HolderLink:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._channel: Channel | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._programs: dict[str, HeldProgram] = {}  # those that run
        self._awaited: dict[str, Packet | None] = {}  # answers to `start`, by key
        self._ready = False
        self._orphan_timer: asyncio.TimerHandle | None = None
        self.pid: int | None = None
        self.inherited: list[HeldProgram] = []  # from earlier servers, oldest first
        self.on_exit: Callable[[], None] = lambda: None

    async def start(self) -> None:
        if not self.find():
            self._start_holder()

    def find(self) -> bool:
        """Connect to a holder that is already there, and learn what it holds."""
        if channel := holder_socket.find(self._data_dir):
            self._use(channel)
            self._wait_until(lambda: self._ready)
        for message in holder_socket.last_words(self._data_dir):
            self._inherit(message)
        return self._channel is not None

    def forget_last_words(self) -> None:
        holder_socket.forget_last_words(self._data_dir)

    async def stop(self) -> None:
        """Leave the programs to the holder."""
        try:
            self._wait_until(lambda: not (self._channel and self._channel.has_unsent))
        finally:
            self._programs.clear()
            self._disconnect()

    def run(
        self,
        key: str,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        size: Size,
        notes: dict[str, Any],
    ) -> HeldProgram:
        """Start a program. This blocks for a few milliseconds, as forking it here would."""
        order = {"argv": argv, "cwd": cwd, "env": dict(env), "rows": size.rows, "cols": size.cols}
        self._receive()
        if self._channel is None:
            self._start_holder()
        self._awaited[key] = None
        try:
            self._send(Packet("start", key=key, notes=notes, **order))
            self._wait_until(lambda: self._awaited[key] is not None)
        finally:
            answer = self._awaited.pop(key)
        if answer is None:
            raise Unavailable("The holder ended just as it was to start the program. Try again.")
        if answer.kind == "failed":
            raise _cannot_run(argv[0], answer)
        program = answer.fields["program"]
        assert isinstance(program, HeldProgram)
        program.notes.values.update(notes)
        if program.fd is None:
            program.hang_up()
            raise VibeLinkError("The server has too many open files. Close some panes.")
        return program

    def _start_holder(self) -> None:
        try:
            channel, self._child = holder_socket.start(self._data_dir)
        except OSError as error:
            raise VibeLinkError(f"The holder could not start: {error}.") from None
        self._use(channel)
        self.pid = self._child.pid
        for program in self._programs.values():
            if program.fd is not None:
                known = {"pid": program.pid, "started": program.started}
                notes = program.notes.values
                self._send(Packet("keep", b"", program.fd, key=program.key, notes=notes, **known))

    def _use(self, channel: Channel) -> None:
        self._channel, self._ready = channel, False
        asyncio.get_running_loop().add_reader(channel.fileno(), self._receive)

    def _disconnect(self) -> None:
        if channel := self._channel:
            self._channel = self.pid = None
            asyncio.get_running_loop().remove_reader(channel.fileno())
            asyncio.get_running_loop().remove_writer(channel.fileno())
            channel.close()

    def _send(self, message: Packet) -> None:
        if self._channel:
            self._channel.send(message)
            if self._channel.has_unsent:
                asyncio.get_running_loop().add_writer(self._channel.fileno(), self._flush)

    def _flush(self) -> None:
        if self._channel:
            self._channel.flush()
            if not self._channel.has_unsent:
                asyncio.get_running_loop().remove_writer(self._channel.fileno())

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        """It also returns if the holder dies."""
        deadline, channel = time.monotonic() + ANSWER_SECONDS, self._channel
        while channel and channel is self._channel and not condition():
            if (remaining := deadline - time.monotonic()) <= 0:
                raise Unavailable(
                    "The holder does not answer. If it was suspended, continue it: "
                    "`pkill -CONT -f vibelink_tui.ptys.holder`."
                )
            poll = select.poll()
            poll.register(channel, select.POLLIN | select.POLLOUT * channel.has_unsent)
            poll.poll(remaining * 1000)
            self._flush()
            self._receive()

    def _receive(self) -> None:
        if self._channel is None:
            return
        if (messages := self._channel.receive()) is None:
            self._lose_holder()
        for message in messages or ():
            self._hear(message)

    def _hear(self, message: Packet) -> None:
        fields = message.fields
        match message.kind:
            case "hello" if fields["protocol"] > PROTOCOL:
                raise Unavailable("A later VibeLink's holder keeps the panes. Upgrade VibeLink.")
            case "hello":
                self.pid = fields["pid"]
            case "program":
                self._inherit(message)
            case "ready":
                self._ready = True
            case "started" | "failed":
                self._hear_answer(message)
            case "exited" if fields["key"] in self._programs:
                self._ended(self._programs[fields["key"]], fields["status"])

    def _hear_answer(self, answer: Packet) -> None:
        key = answer.fields["key"]
        if answer.kind == "started":  # tracked at once, since its end may be the next message
            program = answer.fields["program"] = self._track(answer, {})
            if key not in self._awaited:
                program.hang_up()  # we had given up on it
        if key in self._awaited:
            self._awaited[key] = answer

    def _inherit(self, message: Packet) -> None:
        fields = message.fields
        program = self._track(message, fields["notes"])
        program.drained, program.drained_before = message.data, fields["drainedBefore"]
        program.started = fields["started"]
        if program.started is not None and not processes.runs(program.pid, program.started):
            # It and its first holder are both gone, as after a logout, so its pane is restored.
            self._programs.pop(program.key).hang_up()
            return
        self.inherited.append(program)
        if fields["status"] is not None:
            self._ended(program, fields["status"])
        elif program.started is not None:
            self._watch_orphans()
        elif program.fd is None:
            raise VibeLinkError("The server has too many open files to take over its panes.")

    def _track(self, message: Packet, values: dict[str, Any]) -> HeldProgram:
        key = message.fields["key"]
        notes = Notes(
            values, lambda name, value: self._send(Packet("note", key=key, name=name, value=value))
        )
        self._programs[key] = HeldProgram(key, message.fields["pid"], message.fd, self._send, notes)
        return self._programs[key]

    def _ended(self, program: HeldProgram, status: int) -> None:
        program.status = status
        del self._programs[program.key]
        asyncio.get_running_loop().call_soon(self.on_exit)

    def _lose_holder(self) -> None:
        """Our copies of the ptys keep the programs going. A new holder gets copies of those."""
        had_worked = self._ready
        self._disconnect()
        if self._child:
            asyncio.get_running_loop().run_in_executor(None, self._child.wait)
        for program in self._programs.values():
            program.started = program.started or processes.started_at(program.pid) or -1.0
        self._watch_orphans()
        if had_worked and self._programs:  # one that cannot load must not be started in a loop
            try:
                self._start_holder()
            except VibeLinkError as error:
                report_failure("replacing the holder", error)

    def _watch_orphans(self) -> None:
        if self._orphan_timer:
            self._orphan_timer.cancel()
        for program in list(self._programs.values()):
            if program.started is not None and not processes.runs(program.pid, program.started):
                self._ended(program, UNKNOWN_STATUS)
        if any(program.started is not None for program in self._programs.values()):
            loop = asyncio.get_running_loop()
            self._orphan_timer = loop.call_later(ORPHAN_POLL_SECONDS, self._watch_orphans)


def _cannot_run(program: str, failure: Packet) -> InvalidArguments:
    # The file is there, so these two are about its interpreter.
    script = failure.fields["errno"] in (errno.ENOENT, errno.ENOEXEC)
    advice = " If it is a script, check its #! line." if script else ""
    return InvalidArguments(f"Cannot run {program}: {failure.fields['message']}.{advice}")
