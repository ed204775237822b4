"""The ignored files of discarded tasks. They may be secrets, so they stay out of git."""

import os
import shutil
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from vibelink_tui.git.command import Git
from vibelink_tui.wire.files import private_directory

MAX_FILES = 5_000  # for each task
MAX_BYTES = 50 * 1024 * 1024


class IgnoredFiles:
    """Its methods block."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, task_id: str, git: Git) -> list[str]:
        """Copy lone files first, and then whole folders. Returns those that did not fit."""
        self.forget(task_id)
        private_directory(self._folder)
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        names = sorted(map(os.fsdecode, git.paths(*listing)), key=lambda name: name.endswith("/"))
        files_left, bytes_left, left_out = MAX_FILES, MAX_BYTES, []
        for name in names:
            files = dict(islice(_files_at(git.folder / name), files_left + 1))
            if len(files) > files_left or sum(files.values()) > bytes_left:
                left_out.append(name)
                continue
            files_left, bytes_left = files_left - len(files), bytes_left - sum(files.values())
            for file in files:
                _copy(file, self._folder / task_id / file.relative_to(git.folder))
        return left_out

    def put_back(self, task_id: str, worktree: Path) -> None:
        if (kept := self._folder / task_id).exists():
            for file, _ in _files_at(kept):
                _copy(file, worktree / file.relative_to(kept))

    def forget(self, task_id: str) -> None:
        shutil.rmtree(self._folder / task_id, ignore_errors=True)


def _files_at(path: Path) -> Iterator[tuple[Path, int]]:
    """Each file and link, with its size. A socket or a pipe holds nothing."""
    found = path.lstat()
    if stat.S_ISDIR(found.st_mode):
        for child in path.iterdir():
            yield from _files_at(child)
    elif stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode):
        yield path, found.st_size


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
