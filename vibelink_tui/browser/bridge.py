"""The loopback port that the extension dials, and the rules for who is let in."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vibelink_tui.browser import package, pairing
from vibelink_tui.browser.frames import CLOSE_REFUSED, Hello
from vibelink_tui.browser.pairing import Pairing, extension_id_of, new_secret
from vibelink_tui.wire.errors import Denied, NewerFormat, Unavailable, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.browser.handshake import Doorkeeper
    from vibelink_tui.browser.link import Link

MAX_REFUSALS = 10


@dataclass(frozen=True)
class Refusal:
    origin: str
    """Empty if the caller sent none."""
    reason: str
    at: float


def open_listener(port: int) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port))
    # Or a frame sent behind an unanswered one waits 40 ms for an ACK. asyncio sets this only on
    # sockets that name their protocol, which these do not.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Bridge:
    def __init__(
        self,
        data_dir: Path,
        run: Callable[["Link"], Awaitable[None]],
        on_change: Callable[[], None],
    ) -> None:
        """`run` is given each admitted extension, and returns when that connection has ended."""
        self.folder = data_dir / "extension"
        self.pairing = Pairing()
        self.link: Link | None = None
        self.installed = False
        self.build_id: str | None = None
        self.port: int | None = None
        self.busy_port: int | None = None
        self.failure: str | None = None
        self.damaged_file: str | None = None
        self.refusals: list[Refusal] = []
        self._pairing_file = data_dir / "browser.json"
        self._run = run
        self._on_change = on_change
        self._secret = new_secret()
        self._saving = asyncio.Lock()
        self._listening: asyncio.Task[None] | None = None
        self._listener: socket.socket | None = None

    async def start(self, port: int) -> None:
        """Listen on `port`, or on any other if it is busy. A failure is recorded, never raised."""
        try:
            self.pairing, self.damaged_file = pairing.load(self._pairing_file)
            if self.damaged_file:
                await self.remember()
            self._listener = self._bind(port)
            self.port = self._listener.getsockname()[1]
            self._listening = asyncio.create_task(self._listen(self._listener))
            if package.is_installed(self.folder):
                await asyncio.to_thread(self._write_folder)
        except NewerFormat as error:
            self.failure = str(error)
        except (OSError, VibeLinkError) as error:
            self.failure = f"The bridge could not start: {error}"

    async def stop(self) -> None:
        # The address goes first, so that the extension never dials a port that is free for others.
        with suppress(OSError):
            package.withdraw_address(self.folder)
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        if self._listener:
            self._listener.close()
        self.port = self._listening = self._listener = None

    async def install(self) -> None:
        await self._require_proof()
        try:
            await asyncio.to_thread(self._write_folder)
        except OSError as error:
            raise VibeLinkError(f"Could not write {self.folder}: {error.strerror}.") from error
        self.failure = None
        self._on_change()

    async def pairing_code(self, *, require_proof: bool) -> str:
        code = self.pairing.code or new_secret(16)
        await self.remember(code=code)
        if require_proof:
            await self._require_proof()
        return pairing.spell_code(code)

    async def unpair(self) -> None:
        await self.remember(extension_id=None, proof_required=False, code=None)
        self.refusals.clear()
        self.damaged_file = None
        await self._disconnect("VibeLink was unpaired.")

    async def remember(self, **changes: Any) -> None:
        """Change the pairing at once, then store it."""
        if self.port is None and self.failure:
            raise Unavailable(self.failure)
        self.pairing = replace(self.pairing, **changes)
        async with self._saving:
            await asyncio.to_thread(pairing.save, self._pairing_file, self.pairing)

    def check_origin(self, origin: str) -> str:
        """The id of the extension at `origin`, if that one may connect."""
        extension_id = extension_id_of(origin)
        if extension_id is None:
            raise Denied("It is not a Chrome extension." if origin else "It sent no Origin.")
        if self.pairing.extension_id not in (None, extension_id):
            raise Denied("Another extension is paired.")
        return extension_id

    def secret_for(self, hello: Hello) -> str:
        if not hello.uses_code:
            return self._secret
        if self.pairing.code is None:
            raise Denied("It needs a new pairing code, from `vibelink browser chrome --code`.")
        return self.pairing.code

    async def admit(self, origin: str, link: "Link") -> None:
        """Pair with the extension on `link`, whose proof, if it offered one, was right."""
        proven = link.hello.nonce is not None
        extension_id = self._check_admission(origin, proven)
        if (self.pairing.extension_id, self.pairing.proof_required) != (extension_id, proven):
            await self.remember(extension_id=extension_id, proof_required=proven)
            self._check_admission(origin, proven)
        self.link = link

    async def run(self, link: "Link") -> None:
        try:
            self._on_change()
            await self._run(link)
        finally:
            if self.link is link:
                self.link = None
            self._on_change()

    def note_refusal(self, origin: str, reason: str) -> None:
        origin = origin[:200].encode("unicode_escape").decode()
        others = [refusal for refusal in self.refusals if refusal.origin != origin]
        self.refusals = [Refusal(origin, reason, time.time()), *others][:MAX_REFUSALS]
        if extension_id_of(origin):  # A web page knocking in a loop is not worth redrawing for.
            self._on_change()

    def _check_admission(self, origin: str, proven: bool) -> str:
        extension_id = self.check_origin(origin)
        if self.pairing.proof_required and not proven:
            raise Denied("It offered no proof of the secret.")
        if self.link is not None:
            raise Denied("Another Chrome profile is already connected.")
        return extension_id

    async def _require_proof(self) -> None:
        await self.remember(proof_required=True)
        if self.link and self.link.hello.nonce is None:
            await self._disconnect("VibeLink now requires a proof of its secret.")

    async def _disconnect(self, reason: str) -> None:
        if link := self.link:
            await link.close(CLOSE_REFUSED, reason)
            if self.link is link:
                self.link = None

    def _write_folder(self) -> None:
        self.build_id = package.install(self.folder)
        self.installed = True
        if self.port is not None:
            package.publish_address(self.folder, self.port, self._secret)

    def _bind(self, port: int) -> socket.socket:
        try:
            return open_listener(port)
        except OSError:
            self.busy_port = port
            return open_listener(0)

    async def _listen(self, listener: socket.socket) -> None:
        # Most servers never hear from a browser, so `websockets` is loaded by the first knock.
        loop = asyncio.get_running_loop()
        knocked = asyncio.Event()
        loop.add_reader(listener, knocked.set)
        try:
            await knocked.wait()
        finally:
            loop.remove_reader(listener)
        doorkeeper = await asyncio.to_thread(self._load_doorkeeper)
        async with await doorkeeper.serve(listener):
            try:
                await loop.create_future()
            finally:
                doorkeeper.turn_away_strangers()

    def _load_doorkeeper(self) -> "Doorkeeper":
        from vibelink_tui.browser.handshake import Doorkeeper

        return Doorkeeper(self)
