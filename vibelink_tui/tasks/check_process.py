"""Runs one check command to its end, at low priority, and keeps the end of its output."""

import asyncio
import os
import re
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.base.text import duration, printable

KEPT_BYTES = 64 * 1024
MAX_OUTPUT_MEGABYTES = 500
_LAST_WORDS_SECONDS = 1.0  # for a daemon that it started, and that still holds its output

# The first half waits for our end of the pipe to close, and then ends the whole process group.
# So no check outlives the server, however that dies.
_GUARD = """
exec 3<&0 </dev/null
{ read _ <&3; kill -KILL 0; } >/dev/null 2>&1 &
exec nice -n 10 /bin/sh -ec "$1" 3<&-
"""
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


@dataclass(frozen=True, slots=True)
class CheckOutcome:
    exit_code: int | None  # None if we stopped it
    summary: str
    output: str


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.tail, self.size = b"", 0
        self.over, self.closed = asyncio.Event(), asyncio.Event()

    @property
    def too_much(self) -> bool:
        return self.size > MAX_OUTPUT_MEGABYTES * 1_000_000

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.tail, self.size = (self.tail + data)[-KEPT_BYTES:], self.size + len(data)
        if self.too_much:
            self.over.set()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.closed.set()

    def process_exited(self) -> None:
        self.over.set()


async def run_check(
    command: str, folder: Path, env: Mapping[str, str], seconds: float
) -> CheckOutcome:
    process, output = await asyncio.get_running_loop().subprocess_exec(
        _Output,
        *("/bin/sh", "-c", _GUARD, "check", command),
        stderr=asyncio.subprocess.STDOUT,
        cwd=folder,
        env={**env, "PWD": str(folder)},
        start_new_session=True,
    )
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(output.over.wait(), seconds)
        code = process.get_returncode()
        _end_group(process.get_pid())
        with suppress(TimeoutError):
            await asyncio.wait_for(output.closed.wait(), _LAST_WORDS_SECONDS)
    finally:
        process.close()  # which closes the guard's pipe
    text = plain_text(output.tail)
    if output.too_much:
        return CheckOutcome(None, f"was stopped after {MAX_OUTPUT_MEGABYTES} MB of output", text)
    if code is None:
        return CheckOutcome(None, f"was stopped after {duration(seconds)}", text)
    return CheckOutcome(code, f"failed with status {code}" if code else "passed", text)


def plain_text(output: bytes) -> str:
    """Without colours, and with only the last state of a progress bar."""
    lines = _ESCAPES.sub("", output.decode(errors="replace")).split("\n")
    return printable("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)).rstrip()


def _end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
