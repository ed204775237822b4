"""Both sides of one changed file, and where they differ. No I/O."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

CONTEXT_LINES = 3  # as git shows, so that a hunk here is a hunk of the patch


class Edit(NamedTuple):
    """Old lines that were replaced by new ones. These are indexes, and either run may be empty."""

    old_start: int
    old_stop: int
    new_start: int
    new_stop: int

    @classmethod
    def of_heading(cls, old: int, removed: int, new: int, added: int) -> Self:
        """Git counts from 1, and numbers an empty range by the line before it."""
        old_start, new_start = max(0, old - bool(removed)), max(0, new - bool(added))
        return cls(old_start, old_start + removed, new_start, new_start + added)

    @property
    def heading(self) -> str:
        removed, added = self.old_stop - self.old_start, self.new_stop - self.new_start
        old, new = self.old_start + bool(removed), self.new_start + bool(added)
        return f"-{old},{removed} +{new},{added}"


@dataclass(frozen=True, slots=True)
class FileText:
    old: Sequence[bytes]  # lines, with their ends
    new: Sequence[bytes]
    edits: Sequence[Edit]

    def hunks(self) -> list[list[Edit]]:
        """The edits, grouped where their context touches."""
        hunks: list[list[Edit]] = []
        for edit in self.edits:
            if hunks and edit.old_start - hunks[-1][-1].old_stop <= 2 * CONTEXT_LINES:
                hunks[-1].append(edit)
            else:
                hunks.append([edit])
        return hunks


def lines_of(content: bytes) -> list[bytes]:
    """As git counts them: only a line feed ends one."""
    return io.BytesIO(content).readlines()


def without_edits(old: bytes, new: bytes, edits: Sequence[Edit]) -> bytes:
    """`new` as it would be had these edits not been made."""
    old_lines, lines = lines_of(old), lines_of(new)
    for edit in sorted(edits, reverse=True):
        lines[edit.new_start : edit.new_stop] = old_lines[edit.old_start : edit.old_stop]
    return b"".join(lines)
