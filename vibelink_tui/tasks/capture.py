"""A worktree's files as a git tree, uncommitted work included. Its own index is left alone."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git
from vibelink_tui.git.trial_merge import NOBODY, ScratchRepository, scratch_folder

QUIET = {
    "core.hooksPath": os.devnull,
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "gc.auto": "0",
}


@contextmanager
def copy_of_index(
    checkout: Checkout, parent: Path, config: Mapping[str, str], env: Mapping[str, str]
) -> Iterator[Git]:
    """Runs git in the checkout with an index that is thrown away."""
    with scratch_folder(parent) as folder:
        with suppress(FileNotFoundError):
            # With a newer time on the copy, git would miss a quick edit that keeps a file's size.
            shutil.copy2(checkout.git_dir / "index", folder / "index")
        env = {**env, **NOBODY, "GIT_INDEX_FILE": str(folder / "index")}
        yield Git(checkout.root, {**QUIET, **config}, env)


def capture(checkout: Checkout, scratch: ScratchRepository) -> str:
    """The new objects go to `scratch`, so nothing is written to the user's repository."""
    config = {"lfs.storage": str(scratch.folder / "lfs"), "core.compression": "1"}
    env = {"GIT_OBJECT_DIRECTORY": str(scratch.objects), "GIT_NO_LAZY_FETCH": "1"}
    with copy_of_index(checkout, scratch.folder, config, env) as git:
        git.run("add", "--all", "--ignore-errors", accept=(0, 1))  # 1: a repository with no commit
        return git.text("write-tree")
