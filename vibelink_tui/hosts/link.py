"""One ssh session to a host, on which any number of `vibelink` commands run at once.

Nothing that comes back is trusted. It is bounded, and can only be the output of what we asked for.
"""

import asyncio
import itertools
import json
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeAlias

import msgspec

from vibelink_tui.hosts import relay
from vibelink_tui.hosts.ssh import Ssh, explain
from vibelink_tui.wire.errors import NotFound, Unavailable, VibeLinkError

OPEN_SECONDS = 30.0
PING_SECONDS = 2.0
MISSED_PINGS = 3
MAX_LINE_BYTES = 256 * 1024
MAX_NOISE_LINES = 10_000  # what start-up files may print before the relay's greeting
KEPT_COMPLAINT_BYTES = 8192

OnOutput: TypeAlias = Callable[[int, bytes], None]  # 1 or 2, and what came on that stream

_MISSING = "vibelink is missing"


class LinkLost(Unavailable):
    """The link ended while a command ran, so nobody knows whether it took effect."""


class RelayMessage(msgspec.Struct):
    id: int | None = None
    stream: int = 1
    data: bytes = b""
    status: int | None = None


class SshLink:
    program: str  # `vibelink` on the host

    def __init__(self, ssh: Ssh, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        self.ssh = ssh
        self._process = process
        self._input, self._output = process.stdin, process.stdout
        self._numbers = itertools.count()
        self._running: dict[int, tuple[OnOutput, asyncio.Future[int]]] = {}
        self._missed_pings = 0
        self._complaint = b""
        self._tasks = [asyncio.create_task(self._keep_complaint(process.stderr))]
        self.ended: asyncio.Future[VibeLinkError] = asyncio.get_running_loop().create_future()

    @classmethod
    async def open(cls, ssh: Ssh) -> Self:
        # The login shell, which may be fish or csh, sees only the word `sh`.
        link = cls(ssh, await ssh.start(ssh.session("sh"), subprocess.PIPE, MAX_LINE_BYTES))
        try:
            link._input.write(_script(ssh.address.program))
            async with asyncio.timeout(OPEN_SECONDS):
                link.program = await link._read_greeting()
        except TimeoutError:
            link.close()
            raise Unavailable(f"It did not answer in {OPEN_SECONDS:g} s.") from None
        except BaseException:
            link.close()
            raise
        link._tasks += map(asyncio.create_task, (link._listen(), link._ping()))
        return link

    async def run(
        self, argv: Sequence[str], on_output: OnOutput, stdin: bytes, env: Mapping[str, str]
    ) -> int:
        """Run `vibelink` there, and return its exit status. What `on_output` raises ends it."""
        if self.ended.done():
            raise Unavailable(str(self.ended.result()))
        number, status = next(self._numbers), asyncio.get_running_loop().create_future()
        self._running[number] = on_output, status
        self._send(
            {"id": number, "argv": list(argv), "env": env, "stdin": msgspec.to_builtins(stdin)}
        )
        try:
            return int(await status)
        finally:
            if self._running.pop(number, None):
                self._send({"id": number})

    def close(self, reason: VibeLinkError | None = None) -> None:
        if self.ended.done():
            return
        reason = reason or Unavailable("The link was closed.")
        self.ended.set_result(reason)
        for task in self._tasks:
            task.cancel()
        self._input.close()
        with suppress(ProcessLookupError):
            self._process.terminate()
        for _, status in self._running.values():
            if not status.done():
                status.set_exception(
                    LinkLost(f"The link to {self.ssh.address.name} was lost. {reason}")
                )

    async def aclose(self) -> None:
        """Close it, and wait until ssh has gone."""
        self.close()
        try:
            await asyncio.wait_for(self._process.wait(), 1)
        except TimeoutError:  # a login's connection still holds its pipes, or ssh is stuck
            with suppress(ProcessLookupError):
                self._process.kill()

    @property
    def hung(self) -> bool:
        return self._missed_pings >= MISSED_PINGS

    async def _read_greeting(self) -> str:
        with suppress(ValueError):  # a line over the limit, or a greeting that is none
            for _ in range(MAX_NOISE_LINES):
                line = (await self._output.readline()).decode(errors="replace")
                if not line:
                    raise await self._why_ssh_ended()
                if line.strip() == _MISSING:
                    raise self._missing()
                if line.startswith(relay.GREETING + " "):
                    return str(json.loads(line.removeprefix(relay.GREETING)))
        raise Unavailable("Its shell prints without end. Check its start-up files.")

    async def _listen(self) -> None:
        try:
            while (line := await self._output.readline()).endswith(b"\n"):
                self._missed_pings = 0
                self._receive(msgspec.json.decode(line, type=RelayMessage))
                await asyncio.sleep(0)  # buffered lines come without a pause, and panes need theirs
            self.close(await self._why_ssh_ended())
        except (ValueError, msgspec.MsgspecError):
            self.close(Unavailable("It sent something that is not VibeLink's protocol."))

    def _receive(self, message: RelayMessage) -> None:
        if message.id not in self._running:
            return
        on_output, status = self._running[message.id]
        if status.done():
            return
        if message.status is not None:
            del self._running[message.id]
            status.set_result(message.status)
            return
        try:
            on_output(message.stream, message.data)
        except VibeLinkError as error:
            status.set_exception(error)

    async def _ping(self) -> None:
        # Counted and not timed, so that a stall of our own does not pass for theirs.
        while self._missed_pings < MISSED_PINGS:
            self._missed_pings += 1
            self._send({})
            await asyncio.sleep(PING_SECONDS)
        self.close(Unavailable(f"It has not answered for {MISSED_PINGS * PING_SECONDS:g} s."))

    def _send(self, message: dict[str, object]) -> None:
        if not self._input.is_closing():
            self._input.write(json.dumps(message).encode() + b"\n")

    async def _keep_complaint(self, stderr: asyncio.StreamReader) -> None:
        while data := await stderr.read(KEPT_COMPLAINT_BYTES):
            self._complaint = (self._complaint + data)[-KEPT_COMPLAINT_BYTES:]

    async def _why_ssh_ended(self) -> VibeLinkError:
        await asyncio.wait(self._tasks[:1], timeout=1)
        return explain(self.ssh.address, self._complaint.decode(errors="replace"))

    def _missing(self) -> NotFound:
        address = self.ssh.address
        if address.program:
            return NotFound(f"{address.program} is not a program on {address.destination}.")
        return NotFound(
            f"VibeLink is not installed on {address.destination}. In a clone of its repository "
            "there, run `uv tool install .` or `pipx install .`. If it is installed in an unusual "
            "place, give that as --program."
        )


def _script(program: str | None) -> bytes:
    """One compound command, so that `sh` has read all of it before the relay reads the rest."""
    values = {"wanted": program or "", "relay": Path(relay.__file__).read_text()}
    settings = "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())
    search = Path(__file__).with_name("find_program.sh").read_text()
    return f"{{\n{settings}{search}exit\n}}\n".encode()
