"""Requests and replies over the socket of one admitted extension."""

import asyncio
import itertools
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from vibelink_tui.browser import failures
from vibelink_tui.browser.frames import MAX_REPLY_BYTES, Frame, Hello
from vibelink_tui.wire.errors import Unavailable, VibeLinkError

# A frame this small parses in about a millisecond.
_PARSE_INLINE_BYTES = 128 * 1024

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Pending:
    reply: asyncio.Future[Frame]
    tab_id: int | None
    max_bytes: int


class Link:
    def __init__(self, socket: ServerConnection, hello: Hello) -> None:
        self.hello = hello
        self.malformed_frames = 0
        self._socket = socket
        self._ids = itertools.count(1)
        self._pending: dict[int, _Pending] = {}

    def offers(self, feature: str) -> bool:
        return feature in self.hello.features

    async def request(self, op: str, *, max_bytes: int = MAX_REPLY_BYTES, **fields: Any) -> Frame:
        """Ask the extension for something. The deadline is the caller's business."""
        request_id = next(self._ids)
        frame = {"v": 1, "id": request_id, "op": op, "maxBytes": max_bytes}
        frame |= {name: value for name, value in fields.items() if value is not None}
        reply: asyncio.Future[Frame] = asyncio.get_running_loop().create_future()
        self._pending[request_id] = _Pending(reply, fields.get("tabId"), max_bytes)
        try:
            await self._socket.send(json.dumps(frame))
            return await reply
        except ConnectionClosed:
            raise Unavailable(failures.DISCONNECTED) from None
        finally:
            del self._pending[request_id]

    def interrupt(self, error: VibeLinkError, tab_id: int | None = None) -> None:
        """Fail the requests in flight: all of them, or those about one tab."""
        for pending in self._pending.values():
            if tab_id in (None, pending.tab_id) and not pending.reply.done():
                pending.reply.set_exception(error)

    async def serve(self, on_notice: Callable[[Frame], None]) -> None:
        """Read until the socket closes. Frames that are not replies go to `on_notice`."""
        try:
            async for message in self._socket:
                try:
                    self._dispatch(await _parse(message), len(message), on_notice)
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as bad:
                    self._note_malformed(bad)
                # Buffered frames come with no wait between them, and a burst would hold the loop.
                await asyncio.sleep(0)
        except ConnectionClosed:
            pass
        finally:
            self.interrupt(Unavailable(failures.DISCONNECTED))

    async def close(self, code: int, reason: str) -> None:
        await self._socket.close(code, reason)

    def _dispatch(self, frame: Frame, size: int, on_notice: Callable[[Frame], None]) -> None:
        if frame["type"] != "result":
            on_notice(frame)
            return
        pending = self._pending.get(frame["id"])
        if pending is None or pending.reply.done():
            return
        result = frame.get("result") or {}
        if size > pending.max_bytes:
            pending.reply.set_exception(failures.too_large(size, pending.max_bytes))
        elif not frame.get("ok"):
            pending.reply.set_exception(failures.interpret(frame.get("error"), pending.max_bytes))
        else:
            pending.reply.set_result(result if isinstance(result, dict) else {})

    def _note_malformed(self, error: Exception) -> None:
        self.malformed_frames += 1
        if self.malformed_frames == 1:
            log.warning("Ignoring malformed frames from the extension (%s)", type(error).__name__)


async def _parse(message: str | bytes) -> Any:
    if len(message) <= _PARSE_INLINE_BYTES:
        return json.loads(message)
    # The C parser never lets go of the GIL by itself, so a thread alone would not help. A hook
    # written in Python gives the interpreter a place to switch threads, after every object.
    return await asyncio.to_thread(json.loads, message, object_hook=lambda parsed: parsed)
