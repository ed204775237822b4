"""How a file is really spelled, where the file system ignores case, as on macOS by default."""

import os
import unicodedata
from contextlib import suppress


class Spelling:
    """Reads each folder once. Only a file's own name counts, and not those of its folders."""

    def __init__(self, root: bytes) -> None:
        self._root = root
        self._listings: dict[bytes, dict[str, list[str]]] = {}  # names, by their folded case

    def of(self, path: bytes) -> bytes:
        """The name that is listed for `path`, which must exist."""
        folder, name = os.path.split(path)
        asked = _composed(name)
        listed = self._listing(folder).get(asked.casefold(), [asked])
        return path if asked in listed else os.path.join(folder, os.fsencode(listed[0]))

    def _listing(self, folder: bytes) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError):
                for name in map(_composed, os.listdir(self._root + folder)):
                    listing.setdefault(name.casefold(), []).append(name)
        return self._listings[folder]


def _composed(name: bytes) -> str:
    """As git has it on macOS, whichever way the file system keeps an accent."""
    return unicodedata.normalize("NFC", os.fsdecode(name))
