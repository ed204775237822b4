"""The difference between two trees. Its list of files is cheap, and a file is read when asked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vibelink_tui.diffs import stand_ins
from vibelink_tui.diffs.blobs import blob_sizes, read_blobs
from vibelink_tui.diffs.changes import SUBMODULE, FileDiff, TreeEntry
from vibelink_tui.diffs.file_text import Edit, FileText, lines_of
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused, nul_separated

WAS_IGNORED = "was ignored by git"

_EDIT = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Whatever the user's configuration says, if `git` reads it.
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "--inter-hunk-context=0")


@dataclass(frozen=True, slots=True)
class Comparison:
    """Every method blocks."""

    git: Git  # it can read both trees
    old: str
    new: str
    root: Path  # the checkout that the files are in

    def entries(self) -> list[FileDiff]:
        """Every record of the difference, without counts."""
        return list(_records(iter(self.git.paths(*self.command, "--raw", "-z"))))

    @property
    def command(self) -> tuple[str, ...]:
        return ("diff-tree", "-r", "--find-renames", self.old, self.new)

    def files(self) -> tuple[FileDiff, ...]:
        if self.old == self.new:
            return ()
        files = [file for file in self._counted() if not is_hidden(file)]
        sizes = blob_sizes(self.git, {blob for file in files for blob in _blobs(file)})
        reasons = self._stand_ins(
            {b for file in files if file.omitted for b in _blobs(file)}, sizes
        )
        generated = self._generated([file.name for file in files])
        described = []
        for file in files:
            size = max((sizes.get(blob, 0) for blob in _blobs(file)), default=0)
            too_large = stand_ins.TOO_LARGE if size > stand_ins.MAX_KEPT_BYTES else None
            reason = next(filter(None, map(reasons.get, reversed(_blobs(file)))), None)
            omitted = reason or file.omitted or too_large
            described.append(
                replace(file, omitted=omitted, size=size, generated=file.name in generated)
            )
        return tuple(described)

    def _stand_ins(self, blobs: set[bytes], sizes: dict[bytes, int]) -> dict[bytes, str]:
        """Those of `blobs` that only stand in for a file, each with the reason."""
        small = [blob for blob in blobs if sizes.get(blob, 0) <= stand_ins.MAX_STAND_IN_BYTES]
        reasons = {b: stand_ins.reason_in(data) for b, data in read_blobs(self.git, small).items()}
        reasons[stand_ins.UNWATCHED_ID] = WAS_IGNORED
        return {blob: reason for blob, reason in reasons.items() if reason}

    def text_of(self, file: FileDiff, *, ignore_whitespace: bool = False) -> FileText:
        contents = read_blobs(self.git, _blobs(file))
        old, new = (lines_of(_content(side, contents)) for side in (file.old, file.new))
        if len(contents) < len((old, new)):  # new, deleted, only renamed, or a submodule
            return FileText(old, new, [Edit(0, len(old), 0, len(new))] if old != new else [])
        options = (*_PLAIN_DIFF, "--unified=0", *["--ignore-all-space"] * ignore_whitespace)
        patch = self.git.run("diff", *options, *(blob.decode() for blob in _blobs(file)))
        return FileText(old, new, [_edit(*numbers) for numbers in _EDIT.findall(patch)])

    def _counted(self) -> list[FileDiff]:
        fields = self.git.paths(*self.command, "--raw", "--numstat", "-z")
        records = list(_records(iter(fields)))
        remaining = iter(fields[sum(2 + (file.old_path is not None) for file in records) :])
        counted = []
        for file in records:
            added, removed, name = next(remaining).split(b"\t", 2)
            if not name:  # a rename, whose two names follow
                next(remaining), next(remaining)
            if added == b"-":
                counted.append(replace(file, omitted=stand_ins.BINARY))
            else:
                counted.append(replace(file, added=int(added), removed=int(removed)))
        return counted

    def _generated(self, names: list[bytes]) -> set[bytes]:
        if names and (checkout := Checkout.at(self.root)):
            query = ("check-attr", "-z", "--stdin", "linguist-generated")
            with suppress(GitRefused):  # this only decides what starts folded
                fields = checkout.reader.paths(*query, stdin=nul_separated(names))
                values = zip(fields[::3], fields[2::3], strict=True)
                return {name for name, value in values if value in (b"set", b"true")}
        return set()


@dataclass(frozen=True, slots=True)
class TurnDiff:
    """With `unavailable` set there is no diff; without it, no files means that nothing changed."""

    comparison: Comparison | None = None
    files: tuple[FileDiff, ...] = ()
    unavailable: str | None = None  # a sentence that says why
    notes: tuple[str, ...] = ()  # sentences to show beside the diff
    patch: str = ""  # filled in by `patch.with_patch`

    @classmethod
    def of(cls, comparison: Comparison) -> "TurnDiff":
        return cls(comparison, comparison.files())

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)


def is_hidden(file: FileDiff) -> bool:
    """It is now ignored, or it was ignored and is gone."""
    last = file.new or file.old
    return last is not None and last.blob == stand_ins.UNWATCHED_ID


def _records(fields: Iterator[bytes]) -> Iterator[FileDiff]:
    for record in fields:
        if not record.startswith(b":"):
            return  # the counts follow
        old_mode, new_mode, old_blob, new_blob, status = record[1:].split()
        old_name = next(fields)
        new_name = next(fields) if status.startswith(b"R") else old_name
        old = None if status == b"A" else TreeEntry(old_name, old_mode, old_blob)
        new = None if status == b"D" else TreeEntry(new_name, new_mode, new_blob)
        yield FileDiff(old, new)


def _blobs(file: FileDiff) -> list[bytes]:
    return [side.blob for side in (file.old, file.new) if side and side.mode != SUBMODULE]


def _content(side: TreeEntry | None, contents: dict[bytes, bytes]) -> bytes:
    if side is None:
        return b""
    if side.mode == SUBMODULE:
        return b"Subproject commit %s\n" % side.blob
    if side.blob not in contents:
        raise GitRefused("its content is no longer stored")
    return contents[side.blob]


def _edit(old: bytes, old_count: bytes, new: bytes, new_count: bytes) -> Edit:
    return Edit.of_heading(int(old), int(old_count or 1), int(new), int(new_count or 1))
