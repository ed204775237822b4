"""A private git object store for the snapshots of one repository and its worktrees.

It is a repository of its own, with its own configuration, so none of the user's hooks, filters or
monitors can run. It does not borrow the user's objects as alternates either: git would refresh
their modification times, and the user's `git gc` could delete what a snapshot needs.
"""

import os
import shutil
import zlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from vibelink_tui.diffs.stand_ins import blob_id
from vibelink_tui.git.checkout import Checkout, path_digest
from vibelink_tui.git.command import Git
from vibelink_tui.wire.files import private_directory, write_atomically

_CONFIG = b"""\
[core]
\trepositoryformatversion = 0
\tbare = true
\tcompression = 1
\tprotectNTFS = false
\tattributesFile = /dev/null
"""
# These outrank every .gitattributes: bytes are stored as they are, and only content makes a binary.
_ATTRIBUTES = b"* -text -ident !eol !filter !diff !working-tree-encoding\n"
_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "HOME": os.devnull}


class Store:
    """Not thread-safe: the caller runs one writer at a time. Readers need no turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(path, env={**_ISOLATED, "GIT_DIR": str(path)})

    def create(self, checkout: Checkout) -> None:
        if (self.path / "HEAD").exists():
            return
        private_directory(self.path.parent)
        for folder in (".", "objects", "objects/pack", "refs", "info", "indexes"):
            private_directory(self.path / folder)
        write_atomically(self.path / "config", _CONFIG)
        write_atomically(self.path / "info/attributes", _ATTRIBUTES)
        (self.path / "info/exclude").unlink(missing_ok=True)
        (self.path / "info/exclude").symlink_to(checkout.common_dir / "info/exclude")
        write_atomically(self.path / "HEAD", b"ref: refs/heads/unused\n")  # last: it marks the end

    def index_of(self, root: Path) -> Path:
        return self.path / "indexes" / path_digest(root)

    def git_in(self, root: Path, config: Mapping[str, str]) -> Git:
        """Git with the user's files as its working tree, and our index and objects."""
        env = {"GIT_WORK_TREE": str(root), "GIT_INDEX_FILE": str(self.index_of(root))}
        return Git(root, config, {**self.git.env, **env})

    def write_blob(self, content: bytes) -> bytes:
        """Store a small blob without starting git, and return its id."""
        identity = blob_id(content)
        path = self.path / "objects" / identity[:2].decode() / identity[2:].decode()
        if not path.exists():
            path.parent.mkdir(0o700, exist_ok=True)
            unfinished = path.parent / "tmp_obj"
            unfinished.write_bytes(zlib.compress(b"blob %d\0%s" % (len(content), content)))
            unfinished.replace(path)
        return identity

    def read_small_blobs(self, identities: Collection[bytes], limit: int) -> dict[bytes, bytes]:
        """The content of those blobs that are no longer than `limit`."""
        if not identities:
            return {}
        listing = self.git.run("cat-file", "--batch-check", stdin=_lines(identities))
        rows = [line.split() for line in listing.splitlines()]
        sizes = {row[0]: int(row[2]) for row in rows if len(row) == 3 and int(row[2]) <= limit}
        output = self.git.run("cat-file", "--batch=", stdin=_lines(sizes))
        blobs, start = {}, 1
        for identity, size in sizes.items():
            blobs[identity] = output[start : start + size]
            start += size + 2  # a line feed before and after each
        return blobs

    def keep_only(self, trees: Iterable[str], roots: Iterable[Path]) -> None:
        """Delete every index but those of `roots`, and every object that nothing left needs."""
        wanted = {self.index_of(root) for root in roots}
        needed = {tree.encode() for tree in trees}
        for index in list((self.path / "indexes").iterdir()):
            if index in wanted:
                git = Git(self.path, env={**self.git.env, "GIT_INDEX_FILE": str(index)})
                needed.add(git.run("write-tree").strip())
            else:
                index.unlink()
        objects = self.path / "objects"
        pack = ("pack-objects", "-q", "--revs", "--window=0", str(objects / "pack/pack"))
        kept = "pack-" + self.git.run(*pack, stdin=_lines(needed)).decode().strip()
        for file in (objects / "pack").iterdir():
            if file.stem != kept:
                file.unlink()
        for folder in objects.iterdir():
            if folder.name != "pack":
                shutil.rmtree(folder, ignore_errors=True)

    def size(self) -> int:
        """Bytes on disk."""
        return sum(
            os.lstat(os.path.join(folder, name)).st_blocks * 512
            for folder, _, names in os.walk(self.path)
            for name in names
        )

    def delete(self) -> None:
        (self.path / "HEAD").unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)


def _lines(items: Iterable[bytes]) -> bytes:
    return b"".join(item + b"\n" for item in items)
