"""Taking a turn's edits out of the user's files, and putting them back. Everything here blocks.

Both are a three-way merge for each file, from one state to another, into what is on disk now. So
later edits stay, and a hunk is found by its history and not by what it looks like.
"""

import os
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from vibelink_tui.diffs import stand_ins
from vibelink_tui.diffs.blobs import read_blobs
from vibelink_tui.diffs.changes import LINK, ChangeKind, FileDiff, TreeEntry, display_name
from vibelink_tui.diffs.comparison import WAS_IGNORED, Comparison, is_hidden
from vibelink_tui.diffs.file_text import Edit, without_edits
from vibelink_tui.diffs.store import Store
from vibelink_tui.diffs.turn_journal import RecordedRevert
from vibelink_tui.diffs.work_tree import FileVersion, Uncopied, WorkTree
from vibelink_tui.git.command import Git, GitRefused, nul_separated
from vibelink_tui.wire.errors import Conflict, NotFound

NAMED_FILES = 10


@dataclass(frozen=True, slots=True)
class RevertScope:
    """The whole turn, or one file of it, or some edits of that file."""

    path: str | None = None
    edits: tuple[Edit, ...] = ()
    skip_clashes: bool = False


@dataclass(frozen=True, slots=True)
class RevertResult:
    files: tuple[str, ...]  # those written or deleted
    left_alone: Mapping[str, str]  # with the reason for each


class RevertClash(Conflict):
    def __init__(self, clashing: Sequence[str], clean: int) -> None:
        names = ", ".join(clashing[:NAMED_FILES])
        if len(clashing) > NAMED_FILES:
            names += f" and {len(clashing) - NAMED_FILES:,} more"
        self.summary = f"Later changes clash in {names}. Nothing was changed."
        self.clean = clean
        offer = f" --skip-conflicts does the {clean:,} without a clash alone." if clean else ""
        super().__init__(self.summary + offer)


class Reverter:
    """One revert or reapply. `snapshot` gives the tree of the files as they are now."""

    def __init__(self, store: Store, root: Path, snapshot: Callable[[], str]) -> None:
        self._store = store
        self._root = root
        self._snapshot = cache(snapshot)
        self._files = WorkTree(root)
        self._clashes: set[bytes] = set()
        self._left_alone: dict[bytes, str] = {}
        self._partners: dict[bytes, bytes] = {}  # the two names of a rename stand or fall together
        self._renames_since = cache(self._find_renames_since)

    def revert(
        self, turn: Comparison, scope: RevertScope, began: float, ignoring: Mapping[str, str]
    ) -> None:
        """`ignoring` is the configuration that bears on git's ignore rules."""
        every = turn.entries()
        files = [f for f in every if not is_hidden(f) and scope.path in (None, f.path, f.old_path)]
        if scope.path is not None and not files:
            raise NotFound(f"This turn did not change {scope.path}.")
        older = self._there_before(turn, every, began, ignoring)
        self._left_alone |= {file.name: WAS_IGNORED for file in files if file.name in older}
        contents = self._contents(files)
        for file in files:
            if file.name not in older:
                self._move(turn.new, file.new, file.old, contents, scope.edits)

    def reapply(self, reverts: Sequence[RecordedRevert]) -> None:
        for revert in reversed(reverts):
            for name, bits in revert.permissions.items():
                self._files.permissions.setdefault(os.fsencode(name), bits)
            self.apply(Comparison(self._store.reader, revert.after, revert.before, self._root))

    def apply(self, change: Comparison) -> None:
        files = [file for file in change.entries() if not is_hidden(file)]
        contents = self._contents(files)
        for file in files:
            self._move(change.old, file.old, file.new, contents)

    def write(self, *, skip_clashes: bool) -> tuple[RevertResult, RecordedRevert | None]:
        """Carry out what was planned. What it overwrites is in the store first."""
        self._drop(self._clashes)
        while obstructed := self._files.obstructed():
            self._drop(obstructed)
        changes, clashing = self._files.changes, sorted(map(display_name, self._clashes))
        if clashing and not skip_clashes:
            raise RevertClash(clashing, len(changes))
        record = None
        if changes:
            before = self._tree({name: self._files.found[name] for name in changes})
            known = self._files.permissions
            bits = {os.fsdecode(name): known[name] for name in changes if name in known}
            record = RecordedRevert(before, self._tree(changes), bits)
            self._files.write()
        left = {display_name(name): why for name, why in sorted(self._left_alone.items())}
        left |= dict.fromkeys(clashing, "later changes clash")
        return RevertResult(tuple(sorted(map(display_name, changes))), left), record

    def _drop(self, names: Collection[bytes]) -> None:
        for name in list(names):
            self._clashes.add(name)
            self._files.forget(name)
            self._files.forget(self._partners.get(name, name))

    def _move(
        self,
        tree: str,
        source: TreeEntry | None,
        target: TreeEntry | None,
        contents: Mapping[bytes, bytes],
        edits: Sequence[Edit] = (),
    ) -> None:
        """Plan one file's change from `source`, which is in `tree`, to `target`."""
        sides = [side for side in (source, target) if side]
        name = sides[0].name
        if reason := next(filter(None, (_not_kept(side, contents) for side in sides)), None):
            self._left_alone[name] = reason
            return
        base, wanted = (
            FileVersion(s.mode, contents[s.blob]) if s else None for s in (source, target)
        )
        destination = sides[-1].name
        if edits and base and wanted:
            wanted = replace(base, content=without_edits(wanted.content, base.content, edits))
            destination = name
        try:
            here = name
            if base and self._files.get(name) is None:
                here = self._renames_since(tree).get(name, name)
                if destination != name and self._files.get(destination):
                    here = destination  # it is back there already
            if destination == name:
                destination = here
            current = self._files.get(here)
            clean, merged = self._merge(base, current, wanted)
            if not clean or (destination != here and self._files.get(destination)):
                self._clashes.add(here)
                return
            self._files.put(here, None)
            self._files.put(destination, merged)
        except Uncopied:
            self._clashes.add(name)
            return
        if destination != here:
            self._partners |= {here: destination, destination: here}
            if (bits := self._files.permissions.get(here)) is not None:
                self._files.permissions.setdefault(destination, bits)

    def _merge(
        self, base: FileVersion | None, current: FileVersion | None, wanted: FileVersion | None
    ) -> tuple[bool, FileVersion | None]:
        if current in (base, wanted):
            return True, wanted
        if not (base and current and wanted) or LINK in (base.mode, current.mode, wanted.mode):
            return False, None
        mode = wanted.mode if current.mode == base.mode else current.mode
        if current.content in (base.content, wanted.content):
            return True, FileVersion(mode, wanted.content)
        if wanted.content == base.content:
            return True, FileVersion(mode, current.content)
        with tempfile.TemporaryDirectory(dir=self._store.path) as folder:
            paths = [Path(folder, side) for side in ("current", "base", "wanted")]
            for path, version in zip(paths, (current, base, wanted), strict=True):
                path.write_bytes(version.content)
            try:
                merged = self._store.git.run("merge-file", "--stdout", *map(str, paths))
            except GitRefused:  # a conflict, or a binary file
                return False, None
        return True, FileVersion(mode, merged)

    def _find_renames_since(self, tree: str) -> dict[bytes, bytes]:
        later = Comparison(self._store.reader, tree, self._snapshot(), self._root).entries()
        return {file.old.name: file.name for file in later if file.old and file.old_path}

    def _there_before(
        self, turn: Comparison, files: list[FileDiff], began: float, config: Mapping[str, str]
    ) -> set[bytes]:
        """Files that look new only because the turn stopped git from ignoring them."""
        added = [file.name for file in files if file.change is ChangeKind.ADDED]
        # A folder that is moved leaves the times of its files alone.
        gone = {file.old.blob for file in files if file.old and file.change is ChangeKind.DELETED}
        older = {
            file.name
            for file in files
            if file.new
            and file.old is None
            and file.new.blob not in gone
            and (self._files.changed_at(file.name) or began) < began
        }
        changed = (side.name for file in files for side in (file.old, file.new) if side)
        if added and any(os.path.basename(name) == b".gitignore" for name in changed):
            older.update(self._ignored_in(turn.old, added, config))
        return older

    def _ignored_in(self, tree: str, names: list[bytes], config: Mapping[str, str]) -> list[bytes]:
        """Those of `names` that the ignore files of `tree` cover."""
        rows = (row.split(b"\t", 1) for row in self._store.reader.paths("ls-tree", "-rz", tree))
        rules = {
            name: entry[-40:] for entry, name in rows if os.path.basename(name) == b".gitignore"
        }
        contents = read_blobs(self._store.reader, set(rules.values()))
        with tempfile.TemporaryDirectory(dir=self._store.path) as folder:
            for name, blob in rules.items():
                path = Path(folder, os.fsdecode(name))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(contents.get(blob, b"*"))  # unknown rules might cover anything
            git = Git(Path(folder), config, {**self._store.git.env, "GIT_WORK_TREE": folder})
            listing = nul_separated(b"./" + name for name in names)
            query = ("check-ignore", "--no-index", "-z", "--stdin")
            return [name[2:] for name in git.paths(*query, stdin=listing, accept=(0, 1))]

    def _contents(self, files: list[FileDiff]) -> dict[bytes, bytes]:
        blobs = {side.blob for file in files for side in (file.old, file.new) if side}
        sizes = self._store.sizes_of(blobs)
        small = [blob for blob, size in sizes.items() if size <= stand_ins.MAX_KEPT_BYTES]
        too_large = dict.fromkeys(sizes, stand_ins.stand_in(stand_ins.TOO_LARGE, b""))
        return too_large | read_blobs(self._store.reader, small)

    def _tree(self, files: Mapping[bytes, FileVersion | None]) -> str:
        rows = [
            b"%s %s\t%s" % (version.mode, self._store.write_blob(version.content), name)
            for name, version in files.items()
            if version
        ]
        with tempfile.TemporaryDirectory(dir=self._store.path) as folder:
            env = {**self._store.git.env, "GIT_INDEX_FILE": f"{folder}/index"}
            git = replace(self._store.git, env=env)
            git.run("update-index", "-z", "--index-info", stdin=nul_separated(rows))
            return git.text("write-tree")


def _not_kept(side: TreeEntry, contents: Mapping[bytes, bytes]) -> str | None:
    if side.blob == stand_ins.UNWATCHED_ID:
        return WAS_IGNORED
    if side.blob not in contents:
        return "no copy is kept"
    reason = stand_ins.reason_in(contents[side.blob])
    return reason and f"{reason}, so no copy is kept"
