"""Finding the checkout that a folder belongs to, and its branch, mostly without running git."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.command import Git, git_version, nul_separated

_BRANCH_PREFIX = "ref: refs/heads/"
_REFTABLE_HEAD = _BRANCH_PREFIX + ".invalid"
_SHORT_ID_LENGTH = 7


@dataclass(frozen=True, slots=True)
class Checkout:
    """One working tree: a repository's main one, or a linked worktree."""

    root: Path
    git_dir: Path
    common_dir: Path  # shared by all the worktrees of a repository

    @classmethod
    def at(cls, root: Path) -> "Checkout | None":
        """The checkout whose top folder is `root`."""
        git_dir = root / ".git"
        try:
            if git_dir.is_file():
                git_dir = (root / _read(git_dir).removeprefix("gitdir: ")).resolve()
            if not (git_dir / "HEAD").is_file():
                return None
            pointer = git_dir / "commondir"
            common_dir = git_dir / _read(pointer) if pointer.is_file() else git_dir
            return cls(root, git_dir.resolve(), common_dir.resolve())
        except (OSError, ValueError):
            return None

    @classmethod
    def around(cls, folder: str | Path) -> "Checkout | None":
        """The innermost checkout that contains `folder`."""
        start = Path(os.path.realpath(folder))
        if not os.path.isdir(start):
            return None
        return next(filter(None, map(cls.at, (start, *start.parents))), None)

    @property
    def linked(self) -> bool:
        return self.git_dir != self.common_dir

    @property
    def reader(self) -> Git:
        """For questions to the user's repository. A partial clone must not fetch to answer them."""
        config = {"protocol.allow": "never", "sparse.expectFilesOutsideOfPatterns": "true"}
        return Git(self.root, config, {"GIT_NO_LAZY_FETCH": "1"})

    def tracked(self, *options: str) -> list[bytes]:
        """`git ls-files`, without expanding a sparse index: that would write tree objects."""
        sparse = ["--sparse"] if git_version() >= (2, 35) else []
        return self.reader.paths("ls-files", "-z", *sparse, *options)

    def ignored_among(self, paths: Iterable[bytes]) -> list[bytes]:
        """Those that an ignore rule matches, tracked or not."""
        # "./" keeps a name that starts with a colon from being read as pathspec magic.
        listing = nul_separated(b"./" + path for path in paths)
        query = ("check-ignore", "--no-index", "-z", "--stdin")
        return [path[2:] for path in self.reader.paths(*query, stdin=listing, accept=(0, 1))]

    def tracked_but_ignored(self) -> list[bytes]:
        if (self.git_dir / "info/sparse-checkout").exists():  # the quick way would expand it
            return self.ignored_among(path for path in self.tracked() if not path.endswith(b"/"))
        return self.tracked("--cached", "--ignored", "--exclude-standard")

    def branch(self) -> str:
        """The branch that is checked out, or the short id of a detached HEAD."""
        head = _read(self.git_dir / "HEAD")
        if head == _REFTABLE_HEAD:
            name = self.reader.text("branch", "--show-current")
            return name or self.reader.text("rev-parse", "--short", "HEAD")
        if head.startswith(_BRANCH_PREFIX):
            return head.removeprefix(_BRANCH_PREFIX)
        return head[:_SHORT_ID_LENGTH]

    def ignores(self, folder: str | Path) -> bool:
        """Whether nothing in `folder` is under git, as in a home with a dotfiles repository."""
        relative = os.path.relpath(os.path.realpath(folder), self.root)
        return (
            relative != "."
            and bool(self.ignored_among([os.fsencode(relative)]))
            and not self.tracked("--", f":(literal){relative}")
        )


def _read(path: Path) -> str:
    with path.open("rb") as file:
        return os.fsdecode(file.read(8192)).rstrip("\r\n")


def repository_key(checkout: Checkout) -> str:
    """The same for every worktree of one repository, and fit for a file's name."""
    return path_digest(checkout.common_dir)


def path_digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
