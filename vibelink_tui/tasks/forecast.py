"""Measures a task against its base, and tries its merges with the base and with other tasks."""

import os
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.trial_merge import ScratchRepository
from vibelink_tui.tasks.changed_files import changed_files
from vibelink_tui.tasks.saved_work import UNDO_ACTION
from vibelink_tui.tasks.task import TaskProgress
from vibelink_tui.wire.errors import Conflict, NotFound
from vibelink_tui.worktrees.merged import changed_paths, is_merged, tips_of

_OWN_WORK = ("commit", "cherry-pick", "revert", "am")  # how such entries of a reflog begin
_LONG_AGO = "1000000000 +0000"  # so that the same files always give the same commit


@dataclass(frozen=True)
class Touched:
    """What one side of a merge has changed."""

    paths: Set[bytes]

    @cached_property
    def folders(self) -> Set[bytes]:
        return {path[:at] for path in self.paths for at, c in enumerate(path) if c == ord("/")}

    def meets(self, other: "Touched") -> bool:
        """In a file, or where one has a file and the other a folder."""
        return not (
            self.paths.isdisjoint(other.paths)
            and self.paths.isdisjoint(other.folders)
            and self.folders.isdisjoint(other.paths)
        )


@dataclass(frozen=True, slots=True)
class Measure:
    progress: TaskProgress
    head: str
    fork: str  # the merge base
    commit: str  # of ours, on top of `head`, with the uncommitted work
    touched: Touched
    emptied: Set[bytes]  # folders that it has moved or deleted files from
    base_conflicts: tuple[str, ...]
    landed: bool


def checkout_at(path: Path | None) -> Checkout:
    if path is None or (checkout := Checkout.at(path)) is None:
        raise NotFound(f"The folder {path} is gone. `vibelink worktree remove` clears it away.")
    return checkout


def base_tips(checkout: Checkout, base: str) -> list[str]:
    if tips := tips_of(checkout.reader, base):
        return tips
    missing = f"The base branch {base} no longer exists." if base else "This task has no base."
    raise Conflict(f"{missing} Name one with `vibelink task base`.")


def fork_point(checkout: Checkout, base: str) -> str | None:
    """The last of its base's commits that it has. None if those may be its own, merged there."""
    head = checkout.reader.text("rev-parse", "HEAD")
    fork = checkout.reader.text("merge-base", head, *base_tips(checkout, base))
    return None if fork == head and _has_committed(checkout) else fork


def measure(scratch: ScratchRepository, checkout: Checkout, base: str, tree: str) -> Measure:
    git = scratch.git
    head, committed = checkout.reader.text("rev-parse", "HEAD", "HEAD^{tree}").split()
    tips = base_tips(checkout, base)
    fork = git.text("merge-base", head, *tips, accept=(0, 1))
    if not fork:
        raise Conflict(f"This task and {base} have no commit in common.")
    counts = git.text("rev-list", "--left-right", "--count", f"{head}...{tips[0]}")
    ahead, behind = map(int, counts.split())
    files = changed_files(git, fork, tree)
    gone = {f.old_path or f.path for f in files if f.change in ("deleted", "renamed")}
    paths = gone | {file.path for file in files}
    commit = head if tree == committed else _commit(scratch, tree, head)
    has_work = bool(paths) or (fork == head and _has_committed(checkout))
    landed = has_work and any(is_merged(scratch, commit, tip) for tip in dict.fromkeys(tips))
    conflicts: tuple[str, ...] = ()
    if behind and paths and not landed:
        conflicts = _conflicts(scratch, commit, tips[0])
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    progress = TaskProgress(ahead, behind, len(files), added, removed, tree)
    emptied = {os.path.dirname(path) for path in gone} - {b""}
    return Measure(progress, head, fork, commit, Touched(paths), emptied, conflicts, landed)


def clashing_files(scratch: ScratchRepository, one: Measure, other: Measure) -> tuple[str, ...]:
    """Most pairs have no file in common, and cost nothing."""
    moved = one.emptied & other.touched.folders or other.emptied & one.touched.folders
    if not (moved or one.touched.meets(other.touched)):
        return ()
    found = _conflicts(scratch, *sorted((one.commit, other.commit)))
    if one.fork == other.fork:
        return found
    # The newer task brings commits of the base along. What clashes with those is not its doing.
    of_base = set(map(os.fsdecode, changed_paths(scratch.git, one.fork, other.fork)))
    shared = set(map(os.fsdecode, one.touched.paths & other.touched.paths))
    return tuple(name for name in found if name in shared or name not in of_base)


@lru_cache(maxsize=1024)
def _conflicts(scratch: ScratchRepository, ours: str, theirs: str) -> tuple[str, ...]:
    return tuple(map(os.fsdecode, scratch.merge(ours, theirs).conflicts))


def _commit(scratch: ScratchRepository, tree: str, parent: str) -> str:
    person = f"VibeLink <vibelink@localhost> {_LONG_AGO}"
    text = f"tree {tree}\nparent {parent}\nauthor {person}\ncommitter {person}\n\nUncommitted\n"
    made = scratch.git.run("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.encode())
    return made.decode().strip()


def _has_committed(checkout: Checkout) -> bool:
    """Tells a task whose commits were all merged from one that has yet to make any."""
    ref = f"refs/heads/{checkout.branch()}"
    walk = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
    entries = (
        line.split(" ", 1) for line in checkout.reader.text(*walk, accept=(0, 128)).splitlines()
    )
    undone_to = None
    for commit, action in entries:  # the newest first
        if undone_to not in (None, commit):
            continue  # part of a landing that was undone
        undone_to = commit if action == UNDO_ACTION else None
        if action.startswith(_OWN_WORK):
            return True
    return False
