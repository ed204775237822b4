"""Moves a base forward, wherever it is checked out, and never over an uncommitted change."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.wire.errors import Conflict
from vibelink_tui.worktrees.merged import changed_paths
from vibelink_tui.worktrees.repository import Repository
from vibelink_tui.worktrees.unsaved import listed, open_operation, uncommitted

_HOOK_SECONDS = 1800.0  # post-merge may install dependencies
_ONLY_FORWARD = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
_HOLDS_A_BRANCH = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


def folder_of_base(checkout: Checkout, base: str) -> Path | None:
    """Where it is checked out, if anywhere. Raises if it cannot move now."""
    # While it is being rebased, git lists its folder as detached.
    for git_dir in (checkout.common_dir, *checkout.common_dir.glob("worktrees/*")):
        for name in _HOLDS_A_BRANCH:
            with suppress(FileNotFoundError):
                held = os.fsdecode((git_dir / name).read_bytes()).strip()
                if held.removeprefix("refs/heads/") == base:
                    raise _unfinished(open_operation(git_dir), base, _folder_of(git_dir))
    if (folder := Repository(checkout).checkout_of(base)) is None:
        return None
    if (there := Checkout.at(folder)) is None:
        raise Conflict(
            f"{base} is checked out in {folder}, which is gone. Run `git worktree prune`."
        )
    if operation := open_operation(there.git_dir):
        raise _unfinished(operation, base, folder)
    return folder


def fast_forward(checkout: Checkout, base: str, old: str, new: str, env: Mapping[str, str]) -> None:
    if (folder := folder_of_base(checkout, base)) is None:
        move = ("update-ref", "-m", "vibelink: land", f"refs/heads/{base}", new, old)
        Git(checkout.root, env=env).run(*move)
        return
    # A merge moves whichever branch is checked out.
    git = Git(folder, {}, env, _HOOK_SECONDS)
    if git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD") != f"{old}\nrefs/heads/{base}":
        raise GitRefused(f"{base} has just changed in {folder}")
    try:
        git.run("merge", "--quiet", *_ONLY_FORWARD, new)
    except GitRefused as refusal:
        edited = changed_paths(git, old, new) & set(uncommitted(git))
        if overlap := sorted(edited | set(in_the_way(git, old, new))):
            raise Conflict(
                f"{folder} has uncommitted changes to files that would land ({listed(overlap)}). "
                "Commit or move them, and land again."
            ) from None
        raise GitRefused(f"Git could not move {base} in {folder}: {refusal}.") from None


def in_the_way(git: Git, old: str, new: str) -> list[bytes]:
    """Files that `new` adds, and that are there already: untracked, or ignored like `.env`."""
    options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=A")
    places = {
        path: git.folder / os.fsdecode(path) for path in git.paths("diff-tree", *options, old, new)
    }
    return [path for path, place in places.items() if place.is_symlink() or place.is_file()]


def _folder_of(git_dir: Path) -> Path:
    link = git_dir / "gitdir"
    return (git_dir / os.fsdecode(link.read_bytes()).strip() if link.exists() else git_dir).parent


def _unfinished(operation: str | None, base: str, folder: Path) -> Conflict:
    return Conflict(f"A {operation} of {base} is unfinished in {folder}. Finish or abort it first.")
