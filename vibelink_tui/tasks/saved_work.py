"""A worktree's uncommitted work as two commits on top of its HEAD, and the way back to it."""

import os
import shutil
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git
from vibelink_tui.tasks.capture import QUIET, copy_of_index

UNDO_ACTION = "vibelink: undo"  # in the reflog
AS_ON_DISK = {"core.autocrlf": "false"}  # so that a file gets its own line ends back
_REBASE_STATE = ("rebase-merge", "rebase-apply", "sequencer")
_MERGE_STATE = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REBASE_HEAD")


@dataclass(frozen=True, slots=True)
class SavedWork:
    head: str
    staged: str  # a child of `head`
    files: str  # a child of `staged`, with everything that git does not ignore

    @classmethod
    def at(cls, git: Git, ref: str) -> "SavedWork | None":
        if not git.holds("rev-parse", "--quiet", "--verify", ref):
            return None
        return cls(*git.text("rev-parse", f"{ref}~2", f"{ref}~1", ref).split())


def save_work(checkout: Checkout, ref: str, *, as_on_disk: bool = False) -> SavedWork:
    with copy_of_index(checkout, checkout.git_dir, AS_ON_DISK if as_on_disk else {}, {}) as git:
        head = git.text("rev-parse", "HEAD")
        staged = _commit_index(git, head, "Staged work")
        git.run("add", "--all")
        saved = SavedWork(head, staged, _commit_index(git, staged, "Uncommitted work"))
        git.run("update-ref", ref, saved.files)
    return saved


def unpack(folder: Path, saved: SavedWork) -> None:
    """Into a fresh checkout of its head."""
    git = Git(folder, QUIET | AS_ON_DISK)
    git.run("read-tree", "--reset", "-u", saved.files)
    git.run("read-tree", "--reset", saved.staged)


def put_back(
    checkout: Checkout, branch: str, saved: SavedWork, index: Path, paths: Set[bytes]
) -> None:
    """Return the branch, the index and the files at `paths` to how they were. Can be repeated.

    Other files stay, for they may have been edited since. What is replaced goes into the reflog.
    """
    with copy_of_index(checkout, checkout.git_dir, {}, {}) as now:
        now.run("add", "--all", "--ignore-errors", accept=(0, 1))
        undone = _commit_index(now, "HEAD", "Undone by VibeLink")
        now.run("update-ref", "-m", "vibelink: before undoing", f"refs/heads/{branch}", undone)
        with copy_of_index(checkout, checkout.git_dir, {}, {}) as then:
            then.run("read-tree", undone)
            then.run(
                "update-index", "-z", "--index-info", stdin=_entries(now, undone, saved, paths)
            )
            now.run("read-tree", "--reset", "-u", then.text("write-tree"))
    git = Git(checkout.root, QUIET)
    git.run("update-ref", "-m", UNDO_ACTION, f"refs/heads/{branch}", saved.head)
    git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    shutil.copy2(index, restored := checkout.git_dir / "index.vibelink")
    os.replace(restored, checkout.git_dir / "index")
    for name in _REBASE_STATE:
        shutil.rmtree(checkout.git_dir / name, ignore_errors=True)
    for name in _MERGE_STATE:
        (checkout.git_dir / name).unlink(missing_ok=True)
    git.run("update-index", "-q", "--refresh", accept=(0, 1))


def _entries(git: Git, now: str, saved: SavedWork, paths: Set[bytes]) -> bytes:
    """What `update-index` must be told to turn those of `paths` that differ into the saved ones."""
    fields = git.paths("diff-tree", "-r", "-z", "--no-renames", now, saved.files)
    return b"".join(
        b"%s %s\t%s\0" % (*change.split()[1:4:2], path)
        for change, path in zip(fields[::2], fields[1::2], strict=True)
        if path in paths
    )


def _commit_index(git: Git, parent: str, subject: str) -> str:
    return git.text("commit-tree", "-p", parent, "-m", subject, git.text("write-tree"))
