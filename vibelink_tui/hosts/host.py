"""One host: its link, whether its server answers, and coming back after either is lost."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import msgspec

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.hosts.cues import CueReader, Stale
from vibelink_tui.hosts.link import OnOutput, SshLink
from vibelink_tui.hosts.results import HostEnvelope, HostServer
from vibelink_tui.hosts.ssh import Ssh
from vibelink_tui.panes.environment import Environment
from vibelink_tui.wire.errors import Denied, InvalidArguments, TimedOut, Unavailable, VibeLinkError

T = TypeVar("T")

ASK_SECONDS = 90.0
MAX_RESULT_BYTES = 64 * 1024 * 1024
FIRST_RETRY_SECONDS = 1.0
LAST_RETRY_SECONDS = 30.0
REFUSED_RETRY_SECONDS = 600.0  # refused logins in a row get an address banned
CATCH_UP_PAUSE_SECONDS = 0.2  # events that come in a burst are followed once
CONNECTING = "It is connecting."
FIRST_RELEASE = "0.1.0"


class Feature(StrEnum):
    """What came after the first release. Any other lack shows when a command meets it."""

    WINDOWS = "showing its panes here"
    TASKS = "tasks"
    REVERT = "taking edits back"
    READ_MARKS = "read marks"


@dataclass(frozen=True, slots=True)
class HostChanged:
    """It has connected, or been lost, added or removed."""

    name: str


class Host:
    def __init__(
        self, address: HostAddress, folder: Path, environment: Environment, events: EventBus
    ) -> None:
        self.address = address
        self.name = address.name
        self._folder = folder
        self._environment = environment
        self._events = events
        self.link: SshLink | None = None
        self.connected = False
        self.version: str | None = None
        self.error: str | None = CONNECTING
        self._connecting = asyncio.Lock()
        self._stale = Stale.NOTHING
        self._cued = asyncio.Event()
        self._retry_now = asyncio.Event()

    @property
    def ssh(self) -> Ssh:
        """With today's variables, as the ssh agent may have moved since the last try."""
        return Ssh(self.address, self._folder, self._environment.for_pane())

    async def connect(self, *, start_server: bool = False) -> None:
        """Only the user's own command starts the server there. Nothing ever restarts it."""
        async with self._connecting:
            if self.link is None or self.link.ended.done():
                theirs = replace(self.ssh, uses_own_master=False)
                self.link = await SshLink.open(
                    theirs if await theirs.control("check") else self.ssh
                )
            words = ["server", "start"] if start_server else ["status"]
            self.version = one_line((await self.ask(words, HostServer)).version, 40)
        self._set_state(None)
        self._retry_now.set()

    async def close(self, *, log_out: bool) -> None:
        if self.link:
            await self.link.aclose()
        if log_out:
            await self.ssh.control("exit")

    @property
    def missing(self) -> tuple[Feature, ...]:
        """What its release is too old for."""
        return tuple(Feature) if self.version == FIRST_RELEASE else ()

    def require(self, feature: Feature) -> None:
        if not self.connected:
            raise Unavailable(self.offline)
        if feature in self.missing:
            raise TooOld(f"{self.name} runs VibeLink {self.version}, which lacks {feature}.")

    @property
    def open_link(self) -> SshLink:
        if self.link is None or self.link.ended.done():
            raise Unavailable(self.offline)
        return self.link

    @property
    def offline(self) -> str:
        return f"{self.name} is offline. {self.error or ''}".strip()

    async def run(
        self,
        argv: Sequence[str],
        on_output: OnOutput,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
    ) -> int:
        return await self.open_link.run(argv, on_output, stdin, env or {})

    async def ask(
        self,
        argv: Sequence[str],
        kind: type[T],
        stdin: bytes = b"",
        *,
        seconds: float | None = ASK_SECONDS,
    ) -> T:
        """The result of a command there. Its error is raised here, with the same code."""
        output = bytearray()

        def gather(stream: int, data: bytes) -> None:
            output.extend(data if stream == 1 else b"")
            if len(output) > MAX_RESULT_BYTES:
                raise VibeLinkError(f"{self.name} sent over {MAX_RESULT_BYTES >> 20} MB.")

        try:
            await asyncio.wait_for(self.run(["--json", *argv], gather, stdin), seconds)
            reply = msgspec.json.decode(output, type=HostEnvelope[kind])  # type: ignore[valid-type]
        except TimeoutError:
            raise TimedOut(f"{self.name} did not answer in {seconds:g} s.") from None
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            problem = f"The answer of {self.name} to `{' '.join(argv[:2])}` makes no sense"
            raise VibeLinkError(f"{problem}: {one_line(str(error), 200)}.") from None
        if reply.error:
            raise self._error(reply.error.code, one_line(reply.error.message, 500))
        if reply.result is None:
            raise VibeLinkError(f"{self.name} gave no result for `{' '.join(argv[:2])}`.")
        return reply.result

    def catch_up_soon(self, stale: Stale = Stale.NOTHING) -> None:
        self._stale |= stale
        self._cued.set()

    def note_failure(self, error: VibeLinkError) -> None:
        self._set_state(str(error))

    async def follow(self, catch_up: Callable[[Stale], Awaitable[None]]) -> None:
        """Stay connected for ever. `catch_up` runs at each connection and after each event."""
        delay = FIRST_RETRY_SECONDS
        while True:
            began = time.monotonic()
            try:
                if not self.connected:
                    await self.connect()
                await self._follow_events(catch_up)
            except VibeLinkError as error:
                self.note_failure(error)
                if isinstance(error, Denied):
                    delay = REFUSED_RETRY_SECONDS
                elif delay > LAST_RETRY_SECONDS or time.monotonic() - began > LAST_RETRY_SECONDS:
                    delay = FIRST_RETRY_SECONDS
            if self.link and self.link.ended.done():
                await self.link.aclose()
                if self.link.hung:  # a login's connection would stay as dead as it is
                    await self.ssh.control("exit")
                self.link = None
            self._retry_now.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._retry_now.wait(), 0 if self.connected else delay)
            delay = min(delay * 2, LAST_RETRY_SECONDS)

    async def _follow_events(self, catch_up: Callable[[Stale], Awaitable[None]]) -> None:
        cues = CueReader()

        async def listen() -> None:
            await self.run(["events"], lambda _, data: self.catch_up_soon(cues.feed(data)))
            raise Unavailable(self._stopped)

        async def keep_up() -> None:
            while True:
                await self._cued.wait()
                self._cued.clear()
                stale, self._stale = self._stale, Stale.NOTHING
                await catch_up(stale)
                await asyncio.sleep(CATCH_UP_PAUSE_SECONDS)

        tasks = [asyncio.create_task(listen()), asyncio.create_task(keep_up())]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _set_state(self, error: str | None) -> None:
        if self.link and self.link.ended.done():
            error = str(self.link.ended.result())
        if error != self.error:
            was_connected, self.connected, self.error = self.connected, error is None, error
            if was_connected:
                self._events.publish(Notice(self.offline, "warning"))
            self._events.publish(HostChanged(self.name))

    @property
    def _stopped(self) -> str:
        return f"Its server is not running. `vibelink host connect {self.name}` starts it."

    def _error(self, code: str, message: str) -> VibeLinkError:
        if message.startswith("No VibeLink server is running"):
            return Unavailable(self._stopped)
        if code == InvalidArguments.code and message.startswith("Unknown "):
            return TooOld(f"{self.name} runs VibeLink {self.version}, which lacks this. {message}")
        return VibeLinkError.from_code(code, message)


class TooOld(InvalidArguments):
    """The host's release does not have a command or a flag."""
