"""A host's patch as two commits in a scratch repository, which is what the diff viewer reads.

A patch holds only the lines near its changes. A filler stands for each of the others, so that
lines keep their numbers. Nothing is ever checked out.
"""

import asyncio
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.comparison import Comparison, TurnDiff
from vibelink_tui.git.command import Git
from vibelink_tui.hosts.results import HostDiff
from vibelink_tui.wire.errors import VibeLinkError

FILLER = "⋯\n"
MAX_FILLER_LINES = 2_000_000
MAX_NOTE = 300


@dataclass(frozen=True, slots=True)
class HostComparison(Comparison):
    """Its `root` is no folder of this machine, so nothing here can take it for a checkout."""

    root_there: str = ""


class PatchTrees:
    def __init__(self, folder: Path) -> None:
        self._git = Git(folder / "diffs.git")
        self._made = False
        self._writing = asyncio.Lock()
        self._latest: tuple[HostDiff, TurnDiff] | None = None  # a task's is asked for every second

    async def read(self, sent: HostDiff) -> TurnDiff:
        if sent.unavailable:
            return TurnDiff(unavailable=one_line(sent.unavailable, MAX_NOTE))
        async with self._writing:
            if self._latest is None or self._latest[0] != sent:
                self._latest = sent, await asyncio.to_thread(self._read, sent)
            return self._latest[1]

    def _read(self, sent: HostDiff) -> TurnDiff:
        git = self._git
        if not self._made:  # the last run's trees are of no use
            shutil.rmtree(git.folder, ignore_errors=True)
            git.folder.mkdir(mode=0o700)
            git.run("init", "--bare", "--quiet", "--template=")
            self._made = True
        if sent.cut:
            raise VibeLinkError("Its patch is too long to show here.")
        try:
            files = PatchSet(sent.patch)
        except UnidiffParseError as error:
            raise VibeLinkError(f"Its patch makes no sense: {one_line(str(error), 200)}") from None
        if sum(map(_filler_lines, files)) > MAX_FILLER_LINES:
            raise VibeLinkError("Its files are too long to show here.")
        script = b"".join(chain(_side(files, new=False), _side(files, new=True)))
        old, new = git.run("fast-import", "--quiet", "--force", stdin=script).decode().split()
        nowhere = git.folder / "elsewhere"
        diff = TurnDiff.of(HostComparison(git, old, new, nowhere, sent.root or ""))
        omitted = [
            f"{each.path} is not shown: {each.omitted}." for each in sent.files if each.omitted
        ]
        notes = tuple(one_line(note, MAX_NOTE) for note in (*sent.notes, *omitted)[:20])
        return replace(diff, notes=notes)


def _filler_lines(file: PatchedFile) -> int:
    return max((hunk.source_start for hunk in file), default=0)


def _side(files: PatchSet, *, new: bool) -> Iterator[bytes]:
    """For fast-import: a commit of its own, and then a request for its id."""
    yield b"reset refs/heads/side\ncommit refs/heads/side\nmark :1\n"
    yield b"committer host <> 0 +0000\ndata 0\n"
    for file in files:
        if (name := _name_of(file.target_file if new else file.source_file)) is not None:
            content = "".join(_lines_of(file, new=new)).encode(errors="replace")
            if file.is_binary_file:  # so that it is listed, as changed and as binary
                content = b"\0new" if new else b"\0old"
            yield b"M 100644 inline %s\ndata %d\n%s\n" % (name, len(content), content)
    yield b"\nget-mark :1\n"


def _name_of(side: str) -> bytes | None:
    """A patch's `a/name` for fast-import, which quotes as patches do. None for no file."""
    quote = '"' if side.startswith('"') else ""
    name = side.removeprefix(quote).partition("/")[2]
    if side == "/dev/null" or {"", ".", ".."} & set(name.removesuffix(quote).split("/")):
        return None
    return (quote + name).encode(errors="replace")


def _lines_of(file: PatchedFile, *, new: bool) -> Iterator[str]:
    count = 0
    for hunk in file:
        lines = list(hunk.target_lines() if new else hunk.source_lines())
        gap = max(0, hunk.source_start - bool(hunk.source_length) - count)
        count += gap + hunk.source_length
        yield FILLER * gap
        yield from (line.value for line in lines)
