"""Starting our index from the user's, so that a first snapshot reads only the files that differ.

An entry of theirs can stand in a snapshot only if its blob is the file byte for byte, and if git
still checks the file. The others are dropped, and are then read like new files.
"""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from vibelink_tui.diffs.store import Store
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused, nul_separated

# About 500 files. Fewer are quicker to read, and the store then needs nothing of the user's.
SMALLEST_INDEX_BYTES = 48_000

# In `ls-files --stage -v`: unmerged, assumed unchanged or skipped, or else a submodule.
_UNCHECKED = re.compile(rb"\0(?:[^H] \d+|H 160000) \w+ \d\t([^\0]+)")
_BLOB_AND_SIZE = re.compile(rb"\d+ (\w+) \d\t([^\0]+)\0(?:.*\n){4}  size: (\d+).*\n")
_REWRITING = "!filter !working-tree-encoding"  # these can keep a file's size
_CONVERTING = f"{_REWRITING} !text !eol !crlf !ident"


def seed_index(checkout: Checkout, store: Store) -> float | None:
    """When the user's index was written, or None if it cannot be used and ours stays empty."""
    theirs, ours = checkout.git_dir / "index", store.index_of(checkout.root)
    if (checkout.git_dir / "info/sparse-checkout").exists():
        return None
    try:
        if theirs.stat().st_size < SMALLEST_INDEX_BYTES:
            return None
        shutil.copy2(theirs, ours)  # by its time git knows which entries are too young to trust
        written = ours.stat().st_mtime
        store.borrow_from(checkout)
        git = store.git_in(checkout.root, {})
        with ThreadPoolExecutor(2) as helpers:
            trees = helpers.submit(_copy_trees, checkout, store)
            converted = helpers.submit(_converted, checkout, store, git)
            listing = b"\0" + git.run("ls-files", "-z", "--stage", "-v")
            unusable = {*_UNCHECKED.findall(listing), *converted.result()}
            trees.result()
        if unusable:
            removal = ("update-index", "--force-remove", "-z", "--stdin")
            git.run(*removal, stdin=nul_separated(unusable))
    except (GitRefused, OSError):  # a split index, SHA-256 ids, or no commit yet
        ours.unlink(missing_ok=True)
        return None
    return written


def _copy_trees(checkout: Checkout, store: Store) -> None:
    """Git would otherwise write each folder of the first snapshot as a file of its own."""
    top = checkout.reader.run("rev-parse", "--verify", "HEAD^{tree}").strip()
    folders = store.reader.paths("ls-tree", "-rdz", top.decode())
    store.copy_in([top, *(row[12:52] for row in folders if row.startswith(b"040000"))])


def _converted(checkout: Checkout, store: Store, git: Git) -> set[bytes]:
    """The files that git may have changed on their way into the user's repository."""
    setting = checkout.reader.text("config", "--default=false", "core.autocrlf")
    if setting.lower() == "false" and not _having(checkout, _CONVERTING):
        return set()
    entries = _BLOB_AND_SIZE.findall(git.run("ls-files", "-z", "--stage", "--debug"))
    if not entries:
        raise GitRefused("this git lists its index in another form")
    sizes = store.sizes_of({blob for blob, _, _ in entries})
    resized = {path for blob, path, size in entries if sizes.get(blob) != int(size)}
    return resized | set(_having(checkout, _REWRITING))


def _having(checkout: Checkout, unset: str) -> list[bytes]:
    """The tracked files for which any of these attributes is given."""
    return checkout.tracked("--", os.curdir, f":(exclude,attr:{unset})")
