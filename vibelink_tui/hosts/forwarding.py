"""`--host`: a command line that runs on a host, with its output passed on as text."""

import asyncio
import codecs
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence

from vibelink_tui.hosts.host import MAX_RESULT_BYTES, Host
from vibelink_tui.hosts.remote_panes import styled_text
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError

MAX_COMPLAINT_BYTES = 64 * 1024
MAX_SEQUENCE = 4096
MAX_SHOWN_CHARACTERS = 1_000_000

_UNFINISHED = re.compile(r"(\x1b(\[[0-9;:]*|\][^\x07\x1b\n]*\x1b?)?|\r)\Z")
_BIDI_OR_CRLF = re.compile("(\r\n|[\u202a-\u202e\u2066-\u2069])")


async def forward(
    host: Host,
    argv: Sequence[str],
    stdin: bytes,
    write: Callable[[str], Awaitable[None]],
    env: Mapping[str, str] | None = None,
) -> tuple[int, str]:
    """Returns the exit status and standard error. Standard output goes to `write` as it comes."""
    output, complaint, arrived = bytearray(), bytearray(), asyncio.Event()

    def gather(stream: int, data: bytes) -> None:
        if stream != 1:
            complaint.extend(data[: MAX_COMPLAINT_BYTES - len(complaint)])
        elif len(output) > MAX_RESULT_BYTES:
            raise VibeLinkError(f"{host.name} sends output much faster than it is read.")
        else:
            output.extend(data)
            arrived.set()

    running = asyncio.create_task(host.run(argv, gather, stdin, env))
    running.add_done_callback(lambda _: arrived.set())
    decoder, held = codecs.getincrementaldecoder("utf-8")("replace"), ""
    try:
        while output or not running.done():
            await arrived.wait()
            arrived.clear()
            text = held + decoder.decode(output)
            output.clear()
            cut = _UNFINISHED.search(text, max(0, len(text) - MAX_SEQUENCE))
            text, held = (text[: cut.start()], cut[0]) if cut else (text, "")
            await write(_as_text(text))
        await write(_as_text(held + decoder.decode(b"", final=True)))
        status = running.result()
    finally:
        running.cancel()
    return status if 0 <= status <= 255 else 1, _as_text(complaint.decode(errors="replace"))


async def output_of(host: Host, argv: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    """For a key or the palette. A failure is raised."""
    pieces: list[str] = []

    async def keep(text: str) -> None:
        pieces.append(text)
        if sum(map(len, pieces)) > MAX_SHOWN_CHARACTERS:
            raise InvalidArguments(
                f"That prints too much. Run it in a shell, with --host {host.name}."
            )

    status, complaint = await forward(host, argv, b"", keep, env)
    if status:
        raise VibeLinkError(f"{host.name}: {complaint.removeprefix('vibelink: ').strip()}")
    return "".join(pieces)


def _as_text(output: str) -> str:
    """A patch needs its CRLFs, and JSON its text as it is. Neither acts on a terminal."""
    pieces = _BIDI_OR_CRLF.split(output)
    return "".join(piece if odd % 2 else styled_text(piece) for odd, piece in enumerate(pieces))
