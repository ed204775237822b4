"""What a turn changed, as data."""

from dataclasses import dataclass
from enum import StrEnum

LINK, SUBMODULE = b"120000", b"160000"
EXECUTABLE = b"100755"


class ChangeKind(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


@dataclass(frozen=True, slots=True)
class TreeEntry:
    """A file on one side of a diff."""

    name: bytes  # from the top of the checkout
    mode: bytes
    blob: bytes


@dataclass(frozen=True, slots=True)
class FileDiff:
    old: TreeEntry | None
    new: TreeEntry | None
    added: int = 0
    removed: int = 0
    omitted: str | None = None  # why the content is not shown, such as "binary"
    size: int = 0  # of the larger side, in bytes
    generated: bool = False

    @property
    def name(self) -> bytes:
        entry = self.new or self.old
        assert entry, "a change has at least one side"
        return entry.name

    @property
    def path(self) -> str:
        """It may hold control characters."""
        return display_name(self.name)

    @property
    def old_path(self) -> str | None:
        """Of a renamed file."""
        return display_name(self.old.name) if self.old and self.old.name != self.name else None

    @property
    def change(self) -> ChangeKind:
        if self.old and self.new:
            return ChangeKind.RENAMED if self.old_path else ChangeKind.MODIFIED
        return ChangeKind.ADDED if self.new else ChangeKind.DELETED

    @property
    def mode_change(self) -> str | None:
        """Such as "100644 → 100755"."""
        if self.old and self.new and self.old.mode != self.new.mode:
            return f"{self.old.mode.decode()} → {self.new.mode.decode()}"
        return None

    @property
    def version(self) -> str:
        """Differs whenever the change does."""
        sides = (side.mode + side.blob if side else b"" for side in (self.old, self.new))
        return b":".join(sides).decode()


def display_name(path: bytes) -> str:
    return path.decode(errors="backslashreplace")
