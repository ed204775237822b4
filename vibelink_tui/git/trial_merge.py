"""Merges that touch nothing of the user's, in a scratch repository that borrows their objects."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.command import Git, GitRefused, git_version

NOBODY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "VibeLink"), ("EMAIL", "vibelink@localhost"))
}
_ASIDE = re.compile(rb"~[0-9a-f]{40,64}$")  # how git names a file that clashes with a folder
_SHA256_LENGTH = 64


@dataclass(frozen=True, slots=True)
class TrialMerge:
    tree: str | None  # None if there are conflicts
    conflicts: tuple[bytes, ...]


class ScratchRepository:
    """It has no hooks, merge drivers or settings, so none of the user's programs runs in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        env = {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.git = Git(folder, {}, env | NOBODY)

    @classmethod
    def create(cls, folder: Path, common_dir: Path, sample_id: str) -> "ScratchRepository":
        """`sample_id` is any of the user's object ids. Its length tells their hash function."""
        (folder / "objects/info").mkdir(parents=True, exist_ok=True)
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "HEAD").write_text("ref: refs/heads/none\n")
        sha256 = "[extensions]\nobjectFormat = sha256\n" * (len(sample_id) == _SHA256_LENGTH)
        (folder / "config").write_text(f"[core]\nrepositoryFormatVersion = 1\n{sha256}")
        (folder / "objects/info/alternates").write_bytes(os.fsencode(common_dir / "objects"))
        (folder / "shallow").symlink_to(common_dir / "shallow")
        return cls(folder)

    @property
    def objects(self) -> Path:
        return self.folder / "objects"

    def merge(self, ours: str, theirs: str) -> TrialMerge:
        """Of two commits."""
        if git_version() < (2, 38):
            return self._merge_in_a_folder(ours, theirs)
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        fields = self.git.paths("merge-tree", *options, ours, theirs, accept=(0, 1))
        if not fields:  # an unknown commit has the status of a conflict
            raise GitRefused(f"Git cannot merge {ours} and {theirs}")
        tree, *paths = fields
        return _outcome(tree.decode(), paths)

    def _merge_in_a_folder(self, ours: str, theirs: str) -> TrialMerge:
        bases = self.git.text("merge-base", "--all", ours, theirs).split()
        with scratch_folder(self.folder) as scratch:
            (work := scratch / "work").mkdir()
            places = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_WORK_TREE": str(work)}
            git = Git(work, env={**self.git.env, **places})
            git.run("read-tree", ours)
            git.run("merge-recursive", *bases, "--", ours, theirs, accept=(0, 1))
            paths = [line.partition(b"\t")[2] for line in git.paths("ls-files", "-uz")]
            return _outcome("" if paths else git.text("write-tree"), paths)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(dir=parent, prefix="vibelink-"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _outcome(tree: str, paths: list[bytes]) -> TrialMerge:
    conflicts = tuple(sorted({_ASIDE.sub(b"", path) for path in paths if path}))
    return TrialMerge(None if conflicts else tree, conflicts)
