"""The WebSocket server, and the checks between a connection and its admission."""

import asyncio
import json
import logging
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Any, Protocol

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from vibelink_tui.browser.frames import CLOSE_REFUSED, MAX_FRAME_BYTES, Hello
from vibelink_tui.browser.link import Link
from vibelink_tui.browser.pairing import Exchange, extension_id_of, new_secret
from vibelink_tui.wire.errors import Denied, VibeLinkError

HANDSHAKE_SECONDS = 5
MAX_STRANGER_BYTES = 64 * 1024
MAX_STRANGERS = 16
"""Connections that are not admitted yet. One more drops the oldest, so none can block the door."""

# Any web page can knock on the port, and must not be able to fill the log by doing so.
_quiet = logging.getLogger(f"{__name__}.websockets")
_quiet.setLevel(logging.CRITICAL)

log = logging.getLogger(__name__)


class Admissions(Protocol):
    """Decides who is let in, and takes over those who are. A refusal is raised as `Denied`."""

    def check_origin(self, origin: str) -> str: ...
    def secret_for(self, hello: Hello) -> str: ...
    def note_refusal(self, origin: str, reason: str) -> None: ...
    async def admit(self, origin: str, link: Link) -> None: ...
    async def run(self, link: Link) -> None: ...


class Doorkeeper:
    def __init__(self, admissions: Admissions) -> None:
        self._admissions = admissions
        self._strangers: list[ServerConnection] = []

    async def serve(self, listener: socket.socket) -> Server:
        strangers = self._strangers

        class Counted(ServerConnection):
            received = 0

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                strangers.append(self)
                if len(strangers) > MAX_STRANGERS:
                    strangers.pop(0).transport.abort()

            def data_received(self, data: bytes) -> None:
                self.received += len(data)
                if self.received > MAX_STRANGER_BYTES and self in strangers:
                    self.transport.abort()
                else:
                    super().data_received(data)

            def connection_lost(self, exc: Exception | None) -> None:
                super().connection_lost(exc)
                with suppress(ValueError):
                    strangers.remove(self)

        return await serve(
            self._converse,
            sock=listener,
            create_connection=Counted,
            process_request=self._check_origin,
            compression=None,
            max_size=MAX_FRAME_BYTES,
            open_timeout=HANDSHAKE_SECONDS,
            close_timeout=1,
            ping_interval=None,
            server_header=None,
            logger=_quiet,
        )

    def turn_away_strangers(self) -> None:
        for stranger in self._strangers:
            stranger.transport.abort()

    def _check_origin(self, connection: ServerConnection, request: Request) -> Response | None:
        origin = _origin_of(request)
        try:
            self._admissions.check_origin(origin)
        except Denied as refusal:
            self._admissions.note_refusal(origin, str(refusal))
            return connection.respond(HTTPStatus.FORBIDDEN, "Refused.\n")
        return None

    async def _converse(self, connection: ServerConnection) -> None:
        assert connection.request is not None
        origin = _origin_of(connection.request)
        try:
            link = Link(connection, await self._identify(connection, origin))
            with suppress(ValueError):
                self._strangers.remove(connection)
            await self._admissions.admit(origin, link)
        except VibeLinkError as refusal:
            self._admissions.note_refusal(origin, str(refusal))
            await connection.close(
                CLOSE_REFUSED, str(refusal).encode()[:120].decode(errors="ignore")
            )
            return
        try:
            if link.hello.nonce is not None:
                with suppress(ConnectionClosed):
                    await _send(connection, type="welcome")
            await self._admissions.run(link)
        except Exception:
            log.exception("The connection to Chrome failed")

    async def _identify(self, connection: ServerConnection, origin: str) -> Hello:
        """Read the hello and, if it has a nonce, exchange proofs."""
        failure = "It sent no valid hello."
        with suppress(TimeoutError, ConnectionClosed, ValueError, RecursionError):
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                if hello := Hello.parse(json.loads(await connection.recv())):
                    failure = "It did not prove the secret."
                    if hello.nonce is None or await self._prove(connection, origin, hello):
                        return hello
        raise Denied(failure)

    async def _prove(self, connection: ServerConnection, origin: str, hello: Hello) -> bool:
        exchange = Exchange(
            secret=self._admissions.secret_for(hello),
            port=connection.local_address[1],
            extension_id=extension_id_of(origin) or "",
            extension_nonce=hello.nonce or "",
            server_nonce=new_secret(),
        )
        proof = exchange.proof("server")
        await _send(connection, type="challenge", nonce=exchange.server_nonce, proof=proof)
        answer = json.loads(await connection.recv())
        return isinstance(answer, dict) and exchange.accepts(answer.get("proof"))


def _origin_of(request: Request) -> str:
    # Two Origin headers join into one that is nobody's.
    return ", ".join(request.headers.get_all("Origin"))


async def _send(connection: ServerConnection, **fields: Any) -> None:
    await connection.send(json.dumps({"v": 1, **fields}))
