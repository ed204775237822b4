"""A private git object store for the snapshots of one repository and its worktrees.

It is a repository of its own, with its own configuration, so none of the user's hooks, filters or
monitors can run. A large checkout's first snapshot borrows the user's objects until they have been
copied. Only `reader` sees those: a git that writes would refresh their modification times.
"""

import os
import shutil
import zlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from vibelink_tui.diffs.blobs import blob_sizes, one_per_line
from vibelink_tui.diffs.stand_ins import MAX_KEPT_BYTES, blob_id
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
_BORROWED = "borrowed"  # a link to the user's objects
_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "HOME": os.devnull}


class Store:
    """Not thread-safe: the caller runs one writer at a time. Readers need no turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(path, env={**_ISOLATED, "GIT_DIR": str(path)})

    @property
    def reader(self) -> Git:
        if not (self.path / _BORROWED).exists():
            return self.git
        return Git(self.path, env={**self.git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": _BORROWED})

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
        """Store a blob without starting git, and return its id."""
        identity = blob_id(content)
        path = self.path / "objects" / identity[:2].decode() / identity[2:].decode()
        if not path.exists():
            path.parent.mkdir(0o700, exist_ok=True)
            unfinished = path.parent / "tmp_obj"
            unfinished.write_bytes(zlib.compress(b"blob %d\0%s" % (len(content), content), 1))
            unfinished.replace(path)
        return identity

    def borrow_from(self, checkout: Checkout) -> None:
        if not (link := self.path / _BORROWED).is_symlink():
            link.symlink_to(checkout.common_dir / "objects")

    def sizes_of(self, blobs: Collection[bytes]) -> dict[bytes, int]:
        return blob_sizes(self.reader, blobs)

    def copy_in(self, objects: Iterable[bytes]) -> None:
        pack = ("pack-objects", "-q", "--window=0", str(self.path / "objects/pack/pack"))
        self.reader.run(*pack, stdin=one_per_line(objects))

    def own(self, tree: str, budget: int) -> int:
        """Copy a tree's borrowed files, smallest first, so that the user's `git gc` takes none.

        Returns how many bytes of content that was.
        """
        blobs = {row[12:52] for row in self.reader.paths("ls-tree", "-rz", tree)}
        sizes = self.sizes_of(blobs - blob_sizes(self.git, blobs).keys())
        chosen, total = [], 0
        for blob in sorted(sizes, key=sizes.__getitem__):
            if sizes[blob] > min(MAX_KEPT_BYTES, budget - total):
                break
            chosen.append(blob)
            total += sizes[blob]
        if chosen:
            self.copy_in(chosen)
        return total

    def keep_only(self, trees: Iterable[str], roots: Iterable[Path]) -> None:
        """Delete every index but those of `roots`, and every object that nothing left needs."""
        wanted = {self.index_of(root) for root in roots}
        needed = {tree.encode() for tree in trees}
        for index in list((self.path / "indexes").iterdir()):
            if index in wanted:
                git = Git(self.path, env={**self.git.env, "GIT_INDEX_FILE": str(index)})
                needed.add(git.run("write-tree", "--missing-ok").strip())
            else:
                index.unlink()
        objects = self.path / "objects"
        pack = (
            "pack-objects",
            "-q",
            "--revs",
            "--missing=allow-any",
            "--window=0",
            str(objects / "pack/pack"),
        )
        kept = "pack-" + self.git.run(*pack, stdin=one_per_line(needed)).decode().strip()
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
