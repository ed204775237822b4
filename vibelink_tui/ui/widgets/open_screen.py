"""What a view has open. Its client keeps a copy, and hands that to the next server."""

from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace


class Bookmark(msgspec.Struct, frozen=True):
    """A place in Review."""

    entry_key: str
    item_id: str | None
    tab: str
    reading: bool
    path: str = ""  # in a diff
    line: int = 0
    writing: str = ""  # the action that opened the composer


class _Record(msgspec.Struct, frozen=True):
    screen: str = ""  # as in `view NAME`
    bookmark: Bookmark | None = None


class OpenScreen:
    """Without it, keys meant for Review would reach an agent after a restart."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._record = _Record()
        self.return_to: Bookmark | None = None  # where Review opens next

    def opened(self, screen: str) -> None:
        self._keep(_Record(screen))

    def closed(self) -> None:
        self._keep(_Record())

    def moved_to(self, bookmark: Bookmark | None) -> None:
        if self._record.screen == "review":
            self._keep(replace(self._record, bookmark=bookmark))

    def recall(self, kept: bytes) -> str:
        """The screen to open again, if any."""
        with suppress(msgspec.DecodeError):  # another release wrote it
            record = msgspec.json.decode(kept, type=_Record)
            self.return_to = record.bookmark
            return record.screen
        return ""

    def _keep(self, record: _Record) -> None:
        if record != self._record:
            self._record = record
            self._send(msgspec.json.encode(record))
