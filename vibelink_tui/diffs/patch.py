"""A diff as one unified patch, for scripts and the clipboard. Every function blocks."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs import stand_ins
from vibelink_tui.diffs.changes import FileDiff
from vibelink_tui.diffs.comparison import Comparison, TurnDiff

MAX_PATCH_BYTES = 8 << 20
MAX_SEARCHED_BYTES = 64 << 20

TOO_MUCH = "the diff is larger than 8 MB"
NOT_UTF8 = "not UTF-8"

_SECTION_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)


def with_patch(diff: TurnDiff) -> TurnDiff:
    """Files that a text patch cannot hold are named at its top, and marked as omitted."""
    if not (diff.comparison and diff.files):
        return diff
    sections = dict(_sections(diff.comparison, MAX_PATCH_BYTES))
    files, patch = [], []
    for file in diff.files:
        parts = sections[file.name]
        huge = stand_ins.HUGE if file.size > stand_ins.MAX_TEXT_BYTES else None
        if omitted := file.omitted or huge or _unfit(parts):
            files.append(replace(file, omitted=omitted, added=0, removed=0))
        else:
            files.append(file)
            patch.append(b"".join(parts).decode())
    # `git apply` skips what comes before the first file, and would reject "Binary files differ".
    named = [
        f"# Not shown ({file.omitted}): {file.change} {one_line(file.path)}\n"
        for file in files
        if file.omitted
    ]
    return replace(diff, files=tuple(files), patch="".join(named + patch))


def files_mentioning(comparison: Comparison, pattern: re.Pattern[str]) -> set[bytes]:
    """The names of the files whose hunks hold `pattern`, or are past what is searched."""
    return {
        name
        for name, parts in _sections(comparison, MAX_SEARCHED_BYTES, huge_too=True)
        if not all(parts) or pattern.search(b"".join(parts).decode(errors="replace"))
    }


def _sections(
    comparison: Comparison, limit: int, *, huge_too: bool = False
) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each file's name and its parts of the patch, which are empty beyond `limit` bytes."""
    entries = comparison.entries()
    readable = all(_is_utf8(side.name) for e in entries for side in (e.old, e.new) if side)
    largest = stand_ins.MAX_KEPT_BYTES if huge_too else stand_ins.MAX_TEXT_BYTES
    config = {"core.quotePath": str(not readable).lower(), "core.bigFileThreshold": str(largest)}
    git = replace(comparison.git, config={**comparison.git.config, **config})
    patch = git.head(limit + 1, *comparison.command, "--patch", scratch=Path(tempfile.gettempdir()))
    sections = _SECTION_START.split(patch)[1:]
    whole = iter(sections[:-1] if len(patch) > limit else sections)
    for entry in entries:
        yield entry.name, [next(whole, b"") for _ in range(1 + _changes_type(entry))]


def _changes_type(file: FileDiff) -> bool:
    """A file that became a link, or the reverse, is printed as a deletion and an addition."""
    return bool(file.old and file.new and file.old.mode[:2] != file.new.mode[:2])


def _unfit(parts: list[bytes]) -> str | None:
    """Why these sections cannot be part of a text patch."""
    if not all(parts):
        return TOO_MUCH
    if any(b"\0" in part or b"\nBinary files " in part for part in parts):
        return stand_ins.BINARY
    return None if all(map(_is_utf8, parts)) else NOT_UTF8


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
