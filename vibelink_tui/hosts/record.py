"""What is kept about a host between runs, in a file of its own."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec

from vibelink_tui.base.versioned_files import FileFormat
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.wire.errors import VibeLinkError

FORMAT = FileFormat(1)


@dataclass(slots=True)
class HostReply:
    """A prompt for a host's agent that is not known to be delivered."""

    id: str
    pane_id: str  # as the host knows it
    agent: str
    text: str
    created_at: float
    item_id: str | None = None  # the host's item that it answers
    status: PromptStatus = PromptStatus.QUEUED
    prompt_id: str | None = None  # once the host's own queue has it
    reason: str = ""
    paused: bool = False


@dataclass(slots=True)
class HostRecord:
    address: HostAddress
    # Each item's status here and there, when they were last compared. The side that differs from
    # it has been changed since.
    statuses: dict[str, tuple[str, str]] = field(default_factory=dict)
    replies: list[HostReply] = field(default_factory=list)


class HostFileStore:
    def __init__(self, folder: Path, record: HostRecord) -> None:
        self.record = record
        self._path = folder / f"{record.address.name}.json"
        self._writing = asyncio.Lock()

    @classmethod
    def load(cls, path: Path) -> Self | None:
        record = FORMAT.load(path, _parse)
        return cls(path.parent, record) if record else None

    async def save(self) -> None:
        async with self._writing:
            try:
                await asyncio.to_thread(FORMAT.write, self._path, msgspec.to_builtins(self.record))
            except OSError as error:
                raise VibeLinkError(f"Cannot write {self._path}: {error.strerror}.") from None

    async def delete(self) -> None:
        async with self._writing:
            self._path.unlink(missing_ok=True)


def _parse(document: object) -> HostRecord:
    try:
        return msgspec.convert(document, HostRecord)
    except (msgspec.ValidationError, VibeLinkError) as error:
        raise ValueError(error) from None
