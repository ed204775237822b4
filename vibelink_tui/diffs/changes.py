"""What a turn changed, as data."""

from dataclasses import dataclass
from enum import StrEnum


class ChangeKind(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


class LineKind(StrEnum):
    """The value is the line's marker in a unified diff."""

    CONTEXT = " "
    ADDED = "+"
    REMOVED = "-"


@dataclass(frozen=True, slots=True)
class DiffLine:
    kind: LineKind
    text: str  # without marker or line feed; may hold tabs and control characters
    old_number: int | None  # None on an added line
    new_number: int | None  # None on a removed line
    no_newline: bool = False  # the file ends here, without a line feed


@dataclass(frozen=True, slots=True)
class Hunk:
    header: str  # "@@ -1,3 +1,4 @@ def main():"
    lines: tuple[DiffLine, ...]


@dataclass(frozen=True, slots=True)
class FileDiff:
    path: str  # from the top of the checkout; may hold control characters
    change: ChangeKind
    old_path: str | None = None  # of a renamed file
    added: int = 0
    removed: int = 0
    omitted: str | None = None  # why the content is not shown, such as "binary"
    hunks: tuple[Hunk, ...] = ()
    mode_change: str | None = None  # "100644 → 100755"


@dataclass(frozen=True, slots=True)
class TurnDiff:
    """With `unavailable` set there is no diff; without it, no files means that nothing changed."""

    patch: str = ""  # for `git apply` at the top of the checkout
    files: tuple[FileDiff, ...] = ()
    unavailable: str | None = None  # a sentence that says why
    notes: tuple[str, ...] = ()  # sentences to show beside the diff

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)
