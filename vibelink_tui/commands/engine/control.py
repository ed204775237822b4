"""A connection to the control socket: reads its request, and runs it or hands it to the UI."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, cast

from vibelink_tui import __version__
from vibelink_tui.base.background import spawn
from vibelink_tui.commands.engine.dispatch import Reply, failure
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.ptys.peer import pid_and_uid
from vibelink_tui.wire import frames
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError
from vibelink_tui.wire.request import Request

FIRST_FRAME_SECONDS = 60.0
_READ_BYTES = 32 * 1024
_PIECE_BYTES = 1024 * 1024
_WELCOME = f"{frames.PROTOCOL} {__version__} {os.getpid()} {frames.HAS_HOLDER}".encode()


class Attachment(Protocol):
    """The UI's side of an attached connection."""

    def receive(self, kind: bytes, body: bytes) -> None: ...

    def drained(self) -> None: ...

    def closed(self) -> None: ...


Attach = Callable[["Peer", Request, tuple[int, int]], Attachment]


class Peer(asyncio.Protocol):
    """One connection."""

    _transport: asyncio.Transport

    def __init__(self, dispatcher: Dispatcher, attach: Attach) -> None:
        self._dispatcher = dispatcher
        self._attach = attach
        self._reader = frames.FrameReader()
        self._pid = 0
        self._is_connected = False
        self._attachment: Attachment | None = None
        self._command: asyncio.Task[None] | None = None
        self._abandon_on_close = False
        self._stdin: asyncio.Future[bytes] | None = None
        self._typed: asyncio.Queue[tuple[bytes, bytes]] = asyncio.Queue()
        self._writable = asyncio.Event()
        self._writable.set()

    @property
    def stalled(self) -> bool:
        return not self._writable.is_set()

    def send(self, kind: bytes, body: bytes = b"") -> None:
        if not self._transport.is_closing():
            self._transport.write(frames.frame(kind, body))

    def print(self, output: bytes) -> None:
        for start in range(0, len(output), _PIECE_BYTES):
            self.send(frames.STDOUT, output[start : start + _PIECE_BYTES])

    def finish(self, reply: Reply) -> None:
        self.print(reply.stdout)
        if reply.stderr:
            self.send(frames.STDERR, reply.stderr[:_PIECE_BYTES])
        self.send(frames.EXIT, bytes([reply.status]))
        self._transport.close()

    def pass_to_the_next_server(self) -> None:
        """Hang up with no verdict, so that a terminal or a waiting script comes back."""
        if self._is_connected:
            self.send(frames.RESTARTING)
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # asyncio allocates this much for every read, even of one key. Its default is 256 KB.
        transport.max_size = _READ_BYTES  # type: ignore[attr-defined]
        self._is_connected = True
        self._idle_timer = asyncio.get_running_loop().call_later(
            FIRST_FRAME_SECONDS, self._transport.abort
        )
        connection = transport.get_extra_info("socket")
        try:
            self._pid, uid = pid_and_uid(connection)
        except OSError:
            uid = None
        if uid != os.getuid():
            self._transport.abort()
            return
        # Past the transport, which would close, unread, the report of a hook that has left.
        with suppress(OSError):
            os.write(connection.fileno(), frames.frame(frames.WELCOME, _WELCOME))

    def connection_lost(self, error: Exception | None) -> None:
        self._idle_timer.cancel()
        self._writable.set()
        if self._attachment is not None:
            self._attachment.closed()
        if self._command is not None and self._abandon_on_close:
            self._command.cancel()

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()
        if self._attachment is not None:
            self._attachment.drained()

    def data_received(self, data: bytes) -> None:
        try:
            for kind, body in self._reader.feed(data):
                self._receive(kind, body)
        except VibeLinkError as error:
            self.finish(failure(error, as_json=False))

    def _receive(self, kind: bytes, body: bytes) -> None:
        if self._attachment is not None:
            self._attachment.receive(kind, body)
            return
        self._idle_timer.cancel()
        if kind == frames.STDIN and self._stdin is not None and not self._stdin.done():
            self._stdin.set_result(body)
        elif kind in (frames.KEYS, frames.RESIZE) and self._command is not None:
            self._typed.put_nowait((kind, body))
        elif kind == frames.REQUEST and self._command is None:
            request = self._request(body)
            self._abandon_on_close = not CommandLine(request.argv).is_report
            self._command = spawn(self._serve(request))
        elif kind == frames.ATTACH and self._command is None:
            request = self._request(body[frames.SIZE_LENGTH :])
            self._attachment = self._attach(self, request, frames.decode_size(body))
        else:
            raise InvalidArguments(f"Unexpected frame of kind {kind!r}.")

    def _request(self, body: bytes) -> Request:
        request = Request.decode(body)
        request.pid = self._pid or request.pid  # as our own pid namespace knows it
        request.env["PWD"] = request.cwd  # which only a shell keeps up to date
        return request

    async def _serve(self, request: Request) -> None:
        reply = await self._dispatcher.serve(
            request, read_stdin=self._read_stdin, stream=self._stream, receive=self._typed.get
        )
        self._command = None
        self.finish(reply)

    async def _read_stdin(self) -> bytes:
        self._stdin = asyncio.get_running_loop().create_future()
        self._abandon_on_close = True
        self.send(frames.WANT_STDIN)
        return await self._stdin

    async def _stream(self, text: str) -> None:
        self.print(text.encode(errors="replace"))
        await self._writable.wait()
