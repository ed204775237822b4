"""Changes to the user's files, planned in memory and then written all together or not at all."""

import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.diffs.changes import EXECUTABLE, LINK, display_name
from vibelink_tui.diffs.spelling import Spelling
from vibelink_tui.diffs.stand_ins import MAX_KEPT_BYTES
from vibelink_tui.wire.errors import Conflict

PLAIN = b"100644"


@dataclass(frozen=True, slots=True)
class FileVersion:
    mode: bytes  # git's
    content: bytes


class Uncopied(Exception):
    """What is there is too large, unreadable or no file, so it cannot be replaced safely."""


class WorkTree:
    def __init__(self, root: Path) -> None:
        self._root = os.path.join(os.fsencode(root), b"")
        self.found: dict[bytes, FileVersion | None] = {}  # on disk, when first looked at
        self.permissions: dict[bytes, int] = {}  # the bits that git's modes leave out
        self._planned: dict[bytes, FileVersion | None] = {}
        self._spelling = Spelling(self._root)

    def get(self, name: bytes) -> FileVersion | None:
        """The file as planned so far. A folder counts as no file."""
        if name in self._planned:
            return self._planned[name]
        if name not in self.found:
            self.found[name] = self._read(name)
        return self.found[name]

    def put(self, name: bytes, version: FileVersion | None) -> None:
        self.get(name)
        self._planned[name] = version

    def forget(self, name: bytes) -> None:
        self._planned.pop(name, None)

    @property
    def changes(self) -> dict[bytes, FileVersion | None]:
        return {name: new for name, new in self._planned.items() if new != self.found[name]}

    def changed_at(self, name: bytes) -> float | None:
        status = self._status(name)
        return status.st_ctime if status else None

    def obstructed(self) -> set[bytes]:
        """The planned files that a folder or a twin is in the way of, or that lie below a file."""
        changes = self.changes
        return {
            name
            for name, version in changes.items()
            if version
            and (
                any(self._stays_no_folder(parent, changes) for parent in _parents(name))
                or any(changes.get(each, True) for each in self._files_in(name))
                or ((twin := self._twin_of(name)) and changes.get(twin, True))
            )
        }

    def write(self) -> None:
        changes = self.changes
        if moved := [name for name in changes if self._differs(name)]:
            raise Conflict(f"{display_name(moved[0])} changed just now. Nothing was written.")
        written: list[bytes] = []
        try:
            self._write(changes, written)
        except OSError as error:
            name = written.pop()
            self._write({each: self.found[each] for each in written}, [])
            problem = f"Cannot write {display_name(name)}: {error.strerror}. Nothing was changed."
            raise Conflict(problem) from None

    def _differs(self, name: bytes) -> bool:
        try:
            return self._read(name) != self.found[name]
        except Uncopied:
            return True

    def _write(self, changes: Mapping[bytes, FileVersion | None], begun: list[bytes]) -> None:
        # Deletions first: a folder may take the place of a file, or a file that of a folder.
        for name, version in sorted(changes.items(), key=lambda change: change[1] is not None):
            begun.append(name)
            if version:
                self._create(name, version)
            else:
                self._delete(name)

    def _delete(self, name: bytes) -> None:
        os.unlink(self._root + name)
        with suppress(OSError):  # at the first folder that holds something else
            for parent in reversed(_parents(name)):
                os.rmdir(self._root + parent)

    def _create(self, name: bytes, version: FileVersion) -> None:
        path = self._root + name
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=b".vibelink-") as folder:
            draft = os.path.join(folder, b"new")
            if version.mode == LINK:
                os.symlink(version.content, draft)
            else:
                Path(os.fsdecode(draft)).write_bytes(version.content)
                bits = self.permissions.get(name, stat.S_IMODE(os.stat(draft).st_mode))
                os.chmod(draft, _with_execution(bits, version.mode == EXECUTABLE))
            if not os.path.islink(path):
                for empty, _, _ in os.walk(path, topdown=False):
                    os.rmdir(empty)
            os.replace(draft, path)

    def _read(self, name: bytes) -> FileVersion | None:
        status, path = self._status(name), self._root + name
        try:
            if status is None or stat.S_ISDIR(status.st_mode) or self._twin_of(name):
                return None
            if stat.S_ISLNK(status.st_mode):
                return FileVersion(LINK, os.readlink(path))
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_KEPT_BYTES:
                raise Uncopied
            self.permissions[name] = stat.S_IMODE(status.st_mode)
            mode = EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN
            return FileVersion(mode, Path(os.fsdecode(path)).read_bytes())
        except OSError:
            raise Uncopied from None

    def _status(self, name: bytes) -> os.stat_result | None:
        """None also behind a link, which may lead out of the checkout."""
        if any(os.path.islink(self._root + parent) for parent in _parents(name)):
            return None
        try:
            return os.lstat(self._root + name)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            raise Uncopied from None

    def _twin_of(self, name: bytes) -> bytes | None:
        """The file that answers to this name, though its own differs in case."""
        actual = self._spelling.of(name) if self._status(name) else name
        return None if actual == name else actual

    def _stays_no_folder(self, name: bytes, changes: Mapping[bytes, FileVersion | None]) -> bool:
        if name in changes:
            return changes[name] is not None
        status = self._status(name)
        return status is not None and not stat.S_ISDIR(status.st_mode)

    def _files_in(self, name: bytes) -> Iterator[bytes]:
        if (status := self._status(name)) and stat.S_ISDIR(status.st_mode):
            for entry in os.listdir(self._root + name):
                below = os.path.join(name, entry)
                status = self._status(below)
                yield from (
                    self._files_in(below) if status and stat.S_ISDIR(status.st_mode) else [below]
                )


def _parents(name: bytes) -> list[bytes]:
    parts = name.split(b"/")
    return [b"/".join(parts[:depth]) for depth in range(1, len(parts))]


def _with_execution(bits: int, executable: bool) -> int:
    if bool(bits & stat.S_IXUSR) == executable:
        return bits
    return bits | stat.S_IXUSR | (bits & 0o044) >> 2 if executable else bits & ~0o111
