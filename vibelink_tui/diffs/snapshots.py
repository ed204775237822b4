"""Recording the files of a checkout as a tree in a private store.

Our index remembers what the last snapshot saw, so a warm snapshot is what `git status` is: one
`lstat` for each file and one walk of the folders, both done by git. Only what differs passes
through Python, which decides whether to store the file or a stand-in for it.
"""

import heapq
import os
import re
import stat
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from vibelink_tui.diffs.ignore_rules import IgnoreRules, Signature, signature
from vibelink_tui.diffs.seeding import seed_index
from vibelink_tui.diffs.spelling import Spelling
from vibelink_tui.diffs.stand_ins import MAX_KEPT_BYTES, UNWATCHED, UNWATCHED_ID, stand_in_for
from vibelink_tui.diffs.store import Store
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused, git_version, nul_separated
from vibelink_tui.wire.errors import Conflict

MAX_FILES = 200_000
KEPT_SHARE = 0.25  # of the size limit: the most that binaries may take a snapshot to
_REMEMBERED_CHANGES = 100
_FILES_WORTH_A_PACK = 200
_SETTLED_SECONDS = 2.0  # a file changed more recently could change again with the same timestamps
_PROMPT_SECONDS = 0.5

# Git walks into a nested repository like any other folder once the index has an entry below it.
_SEED = b".vibelink-nested-repository"
_GONE = b"0 " + b"0" * 40


class TooLarge(Conflict):
    """The checkout holds more than snapshots may store."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    tree: str
    began: float
    listed: float  # when git had seen which files exist
    stored_bytes: int
    borrows: bool = False  # it names objects that only the user's repository has yet


@dataclass(slots=True)
class _Differences:
    """How the files differ from our index."""

    changed: set[bytes] = field(default_factory=set)
    deleted: set[bytes] = field(default_factory=set)
    unwatched: set[bytes] = field(default_factory=set)
    blobs: dict[bytes, bytes] = field(default_factory=dict)  # "mode id" of the changed ones

    @property
    def nested(self) -> list[bytes]:
        return [os.path.dirname(path) for path in self.unwatched if path.endswith(_SEED)]


class Snapshotter:
    """Takes the snapshots of one checkout, one at a time.

    `data_dir` is VibeLink's own, and is left out: a checkout that is a home folder contains it.
    """

    def __init__(self, checkout: Checkout, store: Store, data_dir: Path) -> None:
        self.checkout = checkout
        self.store = store
        self.latest: Snapshot | None = None
        self._root = os.path.join(os.fsencode(checkout.root), b"")
        self._index = store.index_of(checkout.root)
        self._excludes = _exclusion_of(data_dir.resolve(), checkout.root)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._rules = IgnoreRules(self.checkout)
        self._forced: set[bytes] = set()
        self._examined: dict[bytes, Signature] = {}  # files that git's own cache cannot vouch for
        self._changed_at: dict[bytes, float] = {}
        self._seeded_at = 0.0  # when the user's index that ours began as was written
        self._indexed: Signature = None  # of our index when it matched `latest`

    @property
    def _git(self) -> Git:
        return self.store.git_in(self.checkout.root, self._rules.config)

    def take(self, max_bytes: int) -> Snapshot:
        began = time.time()
        if self._indexed != signature(self._index):  # pruned, or left by an attempt that failed
            self._start_afresh()
        try:
            self.latest = self._take(began, max_bytes, may_seed=True)
        except GitRefused:
            # A file changed under git's hands, or the index is damaged. It is only a cache.
            self._index.unlink(missing_ok=True)
            self._start_afresh()
            self.latest = self._take(began, max_bytes, may_seed=False)
        self._indexed = signature(self._index)
        return self.latest

    def changed_since(self, moment: float) -> list[bytes]:
        """The paths for which the latest snapshot may show a later state than that of `moment`."""
        paths = [path for path, changed in self._changed_at.items() if changed > moment]
        if not paths and self._seeded_at > moment:  # a file may have been changed and staged
            paths = [p for p in self._git.paths("ls-files", "-z") if self._change_time(p) > moment]
        if not paths and self.latest and self.latest.listed - moment > _PROMPT_SECONDS:
            # A file that no snapshot ever saw leaves no trace of its deletion but in its folder.
            folders = self.store.git.paths("ls-tree", "-rdz", "--name-only", self.latest.tree)
            paths = [path for path in (b".", *folders) if self._change_time(path) > moment]
        return sorted(paths)

    def _take(self, began: float, max_bytes: int, *, may_seed: bool) -> Snapshot:
        self.store.create(self.checkout)
        self._index.with_suffix(".lock").unlink(missing_ok=True)  # of a server that was killed
        rules_changed = self._rules.refresh()
        if may_seed and not self._index.exists():
            with ThreadPoolExecutor(1) as helper:
                helper.submit(self._rules.tracked_but_ignored, ())  # cached for below
                self._seeded_at = seed_index(self.checkout, self.store) or 0.0
        seeded = bool(self._seeded_at) and self._indexed is None
        found = self._compare()
        if any(path.endswith(b".gitignore") for path in found.changed | found.deleted):
            self._rules.forget_tracked()
            rules_changed = True
        forced = self._rules.tracked_but_ignored(found.nested)
        if rules_changed or forced != self._forced:
            self._forced = forced
            if not seeded:  # or all that a rule ignores in our index is tracked
                self._apply_ignore_rules(found)
        found.changed |= {path for path in forced if not self._is_behind_a_link(path)}
        listed = time.time()
        stored_bytes = self._stage(found, max_bytes)
        if self.latest and self._indexed and self._indexed == signature(self._index):
            return Snapshot(self.latest.tree, began, listed, 0)
        tree = self._git.text("write-tree", "--missing-ok")
        return Snapshot(tree, began, listed, stored_bytes, borrows=seeded)

    def _compare(self) -> _Differences:
        found = _Differences()
        with ThreadPoolExecutor(1) as helper:
            others = helper.submit(self._list_others)
            fields = self._git.paths("diff-files", "--raw", "-z", "--no-abbrev", "--no-renames")
            new = others.result()
        for entry, path in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, _, letter = entry[1:].split()
            if blob == UNWATCHED_ID and (letter != b"D" or path.endswith(_SEED)):
                found.unwatched.add(path)
            elif letter == b"D":
                found.deleted.add(path)
            else:
                found.changed.add(path)
                found.blobs[path] = mode + b" " + blob
        while seeds := {path + _SEED for path in new if self._is_nested(path)} - found.unwatched:
            self._stop_watching(seeds, found)
            new = self._list_others()
        found.changed.update(path for path in new if not path.endswith(b"/"))
        if self._rules.config.get("core.ignorecase") == "true":
            self._notice_changes_of_case(found)
        return found

    def _notice_changes_of_case(self, found: _Differences) -> None:
        """Git finds such a file under its old name, and sees only that its times have changed."""
        spelling = Spelling(self._root)
        for path in list(found.blobs):
            if (actual := spelling.of(path)) != path:
                found.deleted.add(path)
                found.changed.add(actual)

    def _list_others(self) -> list[bytes]:
        return self._git.paths("ls-files", "-z", "--others", "--exclude-standard", *self._excludes)

    def _is_nested(self, path: bytes) -> bool:
        """A submodule or a repository in a subfolder. A linked worktree has diffs of its own."""
        checkout = path.endswith(b"/") and Checkout.at(Path(os.fsdecode(self._root + path)))
        return bool(checkout and not checkout.linked)

    def _is_behind_a_link(self, path: bytes) -> bool:
        if self._examined.get(path) == signature(self._root + path):
            return False  # it will be skipped anyway, and resolving it costs more
        folder = os.path.dirname(self._root + path)
        return os.path.realpath(folder) != folder

    def _apply_ignore_rules(self, found: _Differences) -> None:
        listing = self._git.paths("ls-files", "-z", "-ci", "--exclude-standard")
        ignored = set(listing) - self._forced
        found.changed |= {path for path in found.unwatched - ignored if not path.endswith(_SEED)}
        found.changed -= ignored
        self._stop_watching(ignored - found.unwatched - found.deleted, found)

    def _stop_watching(self, paths: set[bytes], found: _Differences) -> None:
        self._set_entries({path: b"100644 " + self.store.write_blob(UNWATCHED) for path in paths})
        found.unwatched |= paths
        for path in paths:
            self._examined.pop(path, None)

    def _stage(self, found: _Differences, max_bytes: int) -> int:
        """Bring the index up to date, and return how many bytes of content that took."""
        if len(found.changed) > MAX_FILES:
            raise TooLarge(f"it has more than {MAX_FILES:,} files that git does not ignore")
        entries = dict.fromkeys(found.deleted, _GONE)
        texts: dict[bytes, int] = {}
        for path in found.deleted:
            self._examined.pop(path, None)
        unread = found.changed - found.deleted
        sizes = (status.st_size for p in unread if (status := _file_status(self._root + p)))
        sparing = sum(size for size in sizes if size <= MAX_KEPT_BYTES) > max_bytes * KEPT_SHARE
        for path in unread:
            current = signature(self._root + path)
            if current and self._examined.get(path) == current:
                continue
            self._examined.pop(path, None)
            status = _file_status(self._root + path)
            if status is None:
                if path in found.blobs:
                    entries[path] = _GONE
                continue
            if stand_in := stand_in_for(self._root + path, status, sparing=sparing):
                entry = b"100644 " + self.store.write_blob(stand_in)
                if entry != found.blobs.get(path):
                    entries[path] = entry
            else:
                texts[path] = status.st_size
            settled = time.time() - status.st_ctime > _SETTLED_SECONDS
            if settled and (stand_in or path in self._forced) and stat.S_ISREG(status.st_mode):
                self._examined[path] = current
        if (stored_bytes := sum(texts.values())) > max_bytes:
            raise TooLarge("its text files are larger than `snapshots.max_megabytes` allows")
        self._set_entries(entries)
        self._store_texts(texts)
        self._note_change_times([*entries, *texts])
        return stored_bytes

    def _set_entries(self, entries: dict[bytes, bytes]) -> None:
        if entries:
            lines = nul_separated(entry + b"\t" + path for path, entry in sorted(entries.items()))
            self._git.run("update-index", "-z", "--index-info", stdin=lines)

    def _store_texts(self, texts: dict[bytes, int]) -> None:
        if not texts:
            return
        git = self._git
        if len(texts) >= _FILES_WORTH_A_PACK and git_version() >= (2, 37):
            # "Big" files stream into a pack; before 2.37, into one pack each.
            git = replace(git, config={**git.config, "core.bigFileThreshold": "1"})
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        git.run("update-index", *options, stdin=nul_separated(sorted(texts)))

    def _note_change_times(self, paths: Iterable[bytes]) -> None:
        """Called after git has read the files, so that no change slips in between."""
        times = self._changed_at | {path: self._change_time(path) for path in paths}
        latest = heapq.nlargest(_REMEMBERED_CHANGES, times, key=times.__getitem__)
        self._changed_at = {path: times[path] for path in latest}

    def _change_time(self, path: bytes) -> float:
        """When the file last changed; for a deleted one, when its closest folder did."""
        while True:
            try:
                return os.lstat(self._root + path).st_ctime
            except OSError:
                if not path:
                    raise
                path = os.path.dirname(path)


def _exclusion_of(folder: Path, root: Path) -> tuple[str, ...]:
    if root not in folder.parents:
        return ()
    literal = re.sub(r"[\\*?\[]", r"\\\g<0>", str(folder.relative_to(root)))
    return (f"--exclude=/{literal}/",)


def _file_status(path: bytes) -> os.stat_result | None:
    """The status of a regular file or symbolic link; None for anything else."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None
