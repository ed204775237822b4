"""Each pane's recent lines on disk, as the escape sequences that draw them again."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from vibelink_tui.panes.pane import Pane
from vibelink_tui.wire.files import private_directory, write_atomically

SAVED_LINES = 1000
_SUFFIX = ".v1.ansi"  # the format's version is in the name, so no release touches a later one's


def recent_lines(pane: Pane) -> bytes:
    text = pane.terminal.history_text(SAVED_LINES, ansi=True)
    return f"{text}\x1b[m\r\n".encode(errors="replace") if text else b""


class ScrollbackFiles:
    """Its methods block, so they are for a thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unread: set[str] = set()  # panes whose file is there, and must not be overwritten

    def read(self, pane_id: str) -> bytes:
        try:
            return (self._folder / f"{pane_id}{_SUFFIX}").read_bytes()
        except FileNotFoundError:
            return b""
        except OSError:
            self._unread.add(pane_id)
            return b""

    def write(self, pane_id: str, lines: bytes) -> None:
        if pane_id in self._unread:
            return
        private_directory(self._folder)
        write_atomically(self._folder / f"{pane_id}{_SUFFIX}", lines)

    def keep_only(self, pane_ids: Collection[str]) -> None:
        for path in self._folder.glob(f"*{_SUFFIX}"):
            if path.name.removesuffix(_SUFFIX) not in pane_ids:
                with suppress(OSError):
                    path.unlink()
