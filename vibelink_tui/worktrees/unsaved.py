"""What would be lost with a worktree's folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git
from vibelink_tui.wire.errors import Conflict

_NAMED_FILES = 3
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True, slots=True)
class BeyondGit:
    """Work that a commit of the worktree would not hold."""

    repositories: Sequence[str]  # nested ones, and submodules with work of their own
    hidden_edits: Sequence[str]  # to files marked skip-worktree or assume-unchanged

    def refuse(self, folder: Path, advice: str = "") -> None:
        if self.repositories:
            raise Conflict(
                f"{folder} holds another repository or worktree, whose work would be lost "
                f"({listed(self.repositories)}). Move, push or remove it first.{advice}"
            )
        if self.hidden_edits:
            raise Conflict(
                f"{folder} has edits that git is told to overlook ({listed(self.hidden_edits)}). "
                f"Commit or undo them first.{advice}"
            )


def listed(names: Iterable[str | bytes]) -> str:
    """The first few."""
    first = [os.fsdecode(name) for name in names]
    return ", ".join(first[:_NAMED_FILES]) + ", …" * (len(first) > _NAMED_FILES)


def open_operation(git_dir: Path) -> str | None:
    return next((name for file, name in _OPERATIONS.items() if (git_dir / file).exists()), None)


def uncommitted(git: Git) -> list[bytes]:
    """Also what the user's settings hide from `git status`."""
    options = ("--porcelain", "-z", "--untracked-files=normal", "--ignore-submodules=none")
    return [change[3:] for change in git.paths("status", "--no-renames", *options)]


def beyond_git(git: Git) -> BeyondGit:
    hidden, submodules = [], set()
    for entry in git.paths("ls-files", "-z", "-v", "--stage"):
        if entry.startswith(b"H 1") and not entry.startswith(b"H 16"):
            continue
        fields, _, path = entry.partition(b"\t")
        _, mode, blob, _ = fields.split()
        name = os.fsdecode(path)
        if mode == b"160000":
            submodules.add(name)
        elif mode.startswith(b"100") and (git.folder / name).is_file():
            hidden += [name] * (git.text("hash-object", "--", name) != blob.decode())
    repositories = [
        name
        for name in _nested(git)
        if name not in submodules or _has_own_work(Git(git.folder / name, git.config, git.env))
    ]
    return BeyondGit(repositories, hidden)


def _nested(git: Git) -> Iterator[str]:
    """Ignored folders too: an agent's own worktrees are usually there."""
    root = git.folder
    for folder, folders, files in os.walk(root):
        bare = "HEAD" in files and "objects" in folders and "refs" in folders
        bare = bare and not git.run(
            "ls-files", "--", f":(literal){folder}/HEAD"
        )  # a test's fixture
        # Some caches hold an empty `.git` only to stop git's search for a repository.
        linked = ".git" in files and os.lstat(os.path.join(folder, ".git")).st_size > 0
        if folder != str(root) and (bare or linked or ".git" in folders):
            folders.clear()
            yield os.path.relpath(folder, root)


def _has_own_work(submodule: Git) -> bool:
    """Its commits are kept in git's folder for the worktree, and go with that."""
    if Checkout.at(submodule.folder) is None:
        return True
    unpushed = submodule.run("rev-list", "-1", "--all", "--not", "--remotes", "--tags")
    inner = beyond_git(submodule)
    return bool(unpushed or uncommitted(submodule) or inner.repositories or inner.hidden_edits)
