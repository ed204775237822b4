"""Takes a worktree away in steps that can be repeated after a crash. The caller checks it first."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.wire.errors import Conflict

_TRASH = ".removed-"  # no worktree's name begins with a dot


@dataclass(frozen=True, slots=True)
class Removal:
    """`git worktree remove` refuses submodules, and a crash in it leaves half a folder."""

    common_dir: Path
    path: Path
    trash: Path
    branch: str | None  # to delete, if it is still at `head`
    head: str

    @classmethod
    def plan(cls, common_dir: Path, path: Path, branch: str | None, head: str) -> "Removal":
        git_dir = git_dir_of(common_dir, path)
        if git_dir is None or common_dir.is_relative_to(path):
            raise Conflict(f"{path} is not a linked worktree, so VibeLink will not remove it.")
        if (git_dir / "locked").exists():
            raise Conflict(f"{path} is locked. `git worktree unlock` allows its removal.")
        return cls.of(common_dir, path, branch, head)

    @classmethod
    def of(cls, common_dir: Path, path: Path, branch: str | None, head: str) -> "Removal":
        """Also for a worktree that is yet to be made."""
        return cls(
            common_dir, path, path.with_name(f"{_TRASH}{secrets.token_hex(4)}"), branch, head
        )

    def carry_out(self) -> bool:
        """Returns whether the branch is gone."""
        if not self.trash.exists():
            with suppress(FileNotFoundError):
                self.path.rename(self.trash)
        if not self.path.exists() and (git_dir := git_dir_of(self.common_dir, self.path)):
            (git_dir / "gitdir").unlink()  # without this file git no longer lists it
            shutil.rmtree(git_dir, ignore_errors=True)
        if self.branch is None:
            return False
        git = Git(self.common_dir, {"core.hooksPath": os.devnull}, {"GIT_DIR": "."})
        try:
            git.run("update-ref", "-d", f"refs/heads/{self.branch}", self.head)
        except GitRefused:
            return False
        with suppress(GitRefused):  # most have no settings
            git.run("config", "--remove-section", f"branch.{self.branch}")
        return True

    def empty_trash(self) -> None:
        delete_folder(self.trash)


def trash_in(folders: Iterable[Path]) -> list[Path]:
    return [trash for folder in folders for trash in folder.glob(f"{_TRASH}*")]


def delete_folder(trash: Path) -> None:
    """In a process of its own, which is faster than `shutil` and does not hold the GIL."""
    subprocess.run(["/bin/rm", "-rf", "--", trash], capture_output=True, check=False)


def git_dir_of(common_dir: Path, path: Path) -> Path | None:
    """Git's own folder for the linked worktree at `path`, which may have been deleted."""
    for link in common_dir.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            if (link.parent / os.fsdecode(link.read_bytes()).rstrip("\n")).resolve().parent == path:
                return link.parent
    return None
