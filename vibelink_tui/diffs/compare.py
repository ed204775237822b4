"""The difference between two snapshots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs import stand_ins
from vibelink_tui.diffs.changes import ChangeKind, DiffLine, FileDiff, Hunk, LineKind, TurnDiff
from vibelink_tui.diffs.store import Store
from vibelink_tui.git.command import Git

MAX_PATCH_BYTES = 8 << 20
_MAX_STAND_IN_BYTES = 64
_ABSENT = b"0" * 40

TOO_MUCH = "the diff is larger than 8 MB"
NOT_UTF8 = "not UTF-8"
WAS_IGNORED = "was ignored by git"

_CHANGES = {b"A": ChangeKind.ADDED, b"D": ChangeKind.DELETED, b"R": ChangeKind.RENAMED}
_SECTION_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_HUNK_START = re.compile(r"^(?=@@ )", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass(frozen=True, slots=True)
class _Entry:
    """One record of `git diff-tree --raw`."""

    old_mode: bytes
    new_mode: bytes
    old_blob: bytes
    new_blob: bytes
    letter: bytes
    paths: tuple[bytes, ...]  # two for a rename

    @property
    def hidden(self) -> bool:
        """It is now ignored, or it was ignored and is gone."""
        last = self.old_blob if self.new_blob == _ABSENT else self.new_blob
        return last == stand_ins.UNWATCHED_ID


def compare(store: Store, old_tree: str, new_tree: str) -> TurnDiff:
    if old_tree == new_tree:
        return TurnDiff()
    command = ("diff-tree", "-r", "--find-renames", old_tree, new_tree)
    entries = list(_parse_entries(store.git.paths(*command, "--raw", "-z")))
    blobs = {blob for entry in entries for blob in (entry.old_blob, entry.new_blob)} - {_ABSENT}
    small = store.read_small_blobs(blobs, _MAX_STAND_IN_BYTES)
    reasons = {blob: stand_ins.reason_in(content) for blob, content in small.items()}
    reasons[stand_ins.UNWATCHED_ID] = WAS_IGNORED
    sections = _sections(store, command, entries)

    files, patch = [], []
    for entry in entries:
        # A file that became a link, or the reverse, is printed as a deletion and an addition.
        parts = [next(sections, b"") for _ in range(2 if entry.letter == b"T" else 1)]
        if entry.hidden:
            continue
        section = b"".join(parts)
        omitted = reasons.get(entry.new_blob) or reasons.get(entry.old_blob) or _unfit(parts)
        files.append(_describe(entry, [] if omitted else parts, omitted))
        if not omitted:
            patch.append(section.decode())
    # `git apply` skips what comes before the first file, and would reject "Binary files differ".
    named = [
        f"# Not shown ({file.omitted}): {file.change} {one_line(file.path)}\n"
        for file in files
        if file.omitted
    ]
    return TurnDiff("".join(named + patch), tuple(files))


def display_name(path: bytes) -> str:
    return path.decode(errors="backslashreplace")


def _parse_entries(fields: list[bytes]) -> Iterator[_Entry]:
    remaining = iter(fields)
    for record in remaining:
        old_mode, new_mode, old_blob, new_blob, status = record[1:].split()
        paths = tuple(next(remaining) for _ in range(2 if status[:1] == b"R" else 1))
        yield _Entry(old_mode, new_mode, old_blob, new_blob, status[:1], paths)


def _sections(store: Store, command: tuple[str, ...], entries: list[_Entry]) -> Iterator[bytes]:
    """The patch, file by file, as far as the size limit allows."""
    readable = all(_is_utf8(path) for entry in entries for path in entry.paths)
    git = Git(store.path, {"core.quotePath": str(not readable).lower()}, store.git.env)
    patch = git.head(MAX_PATCH_BYTES + 1, *command, "--patch", scratch=store.path)
    sections = _SECTION_START.split(patch)[1:]
    return iter(sections[:-1] if len(patch) > MAX_PATCH_BYTES else sections)


def _unfit(parts: list[bytes]) -> str | None:
    """Why these sections cannot be part of a text patch."""
    if not all(parts):
        return TOO_MUCH
    if any(b"\0" in part or b"\nBinary files " in part for part in parts):
        return stand_ins.BINARY
    return None if all(map(_is_utf8, parts)) else NOT_UTF8


def _describe(entry: _Entry, parts: list[bytes], omitted: str | None) -> FileDiff:
    change = _CHANGES.get(entry.letter, ChangeKind.MODIFIED)
    hunks = tuple(
        _parse_hunk(text) for part in parts for text in _HUNK_START.split(part.decode())[1:]
    )
    kinds = [line.kind for hunk in hunks for line in hunk.lines]
    modes = entry.old_mode.decode(), entry.new_mode.decode()
    mode_changed = not omitted and modes[0] != modes[1] and "000000" not in modes
    return FileDiff(
        path=display_name(entry.paths[-1]),
        change=change,
        old_path=display_name(entry.paths[0]) if change is ChangeKind.RENAMED else None,
        added=kinds.count(LineKind.ADDED),
        removed=kinds.count(LineKind.REMOVED),
        omitted=omitted,
        hunks=hunks,
        mode_change=" → ".join(modes) if mode_changed else None,
    )


def _parse_hunk(text: str) -> Hunk:
    header, *rows = text.removesuffix("\n").split("\n")
    numbers = _HUNK_HEADER.match(header)
    assert numbers, "git starts every hunk with its line numbers"
    old, new = map(int, numbers.groups())
    lines: list[DiffLine] = []
    for row in rows:
        if row.startswith("\\"):
            lines[-1] = replace(lines[-1], no_newline=True)
            continue
        kind = LineKind(row[0])
        in_old, in_new = kind is not LineKind.ADDED, kind is not LineKind.REMOVED
        lines.append(DiffLine(kind, row[1:], old if in_old else None, new if in_new else None))
        old += in_old
        new += in_new
    return Hunk(header, tuple(lines))


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
