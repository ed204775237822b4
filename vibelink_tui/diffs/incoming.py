"""Keeps what a rebase or a merge brought in from the base out of a turn's diff.

The base's changes are applied to the turn's first snapshot, as if they had been there all along.
"""

from pathlib import Path

from vibelink_tui.diffs.store import Store
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused, nul_separated
from vibelink_tui.git.trial_merge import scratch_folder

MAX_MERGED_FILES = 200  # that both sides changed; each costs several runs of git
_ABSENT = b"000000 " + b"0" * 40


def with_incoming(
    store: Store, checkout: Checkout, trees: tuple[str, str], forks: tuple[str, str]
) -> str:
    """`trees` are the snapshots, and `forks` the base's commits that they were taken on."""
    start, end = trees
    theirs = _changes(checkout.reader, *forks)
    entries: dict[bytes, bytes] = {}
    shared = []
    with scratch_folder(store.path) as scratch:
        for path, (before, after) in _changes(store.reader, start, end).items():
            if path not in theirs:
                continue
            if (before, after) == theirs[path]:
                entries[path] = after
            else:
                shared.append((path, before))
        for path, before in shared[:MAX_MERGED_FILES]:
            if merged := _merged(store, checkout.reader, before, *theirs[path], scratch):
                entries[path] = merged
        git = Git(store.path, env={**store.git.env, "GIT_INDEX_FILE": str(scratch / "index")})
        git.run("read-tree", start)
        lines = nul_separated(entry + b"\t" + path for path, entry in entries.items())
        git.run("update-index", "-z", "--index-info", stdin=lines)
        return git.text("write-tree", "--missing-ok")


def _changes(git: Git, old: str, new: str) -> dict[bytes, tuple[bytes, bytes]]:
    """The "mode id" of each path that differs, before and after."""
    fields = git.paths("diff-tree", "-r", "-z", "--no-renames", old, new)
    rows = zip((row[1:].split() for row in fields[::2]), fields[1::2], strict=True)
    return {path: (b" ".join(row[0:3:2]), b" ".join(row[1:4:2])) for row, path in rows}


def _merged(
    store: Store, user: Git, ours: bytes, old: bytes, new: bytes, scratch: Path
) -> bytes | None:
    """Where they conflict, ours stays. The diff then shows how the agent resolved that."""

    def content(git: Git, entry: bytes) -> bytes:
        return b"" if entry == _ABSENT else git.run("cat-file", "blob", entry.split()[1].decode())

    try:
        if ours == old:
            return new if new == _ABSENT else new[:7] + store.write_blob(content(user, new))
        if _ABSENT in (ours, new):
            return None
        sides = {
            "ours": content(store.reader, ours),
            "old": content(user, old),
            "new": content(user, new),
        }
        for name, side in sides.items():
            (scratch / name).write_bytes(side)
        merge = ("merge-file", "--stdout", "--ours", *(str(scratch / name) for name in sides))
        return ours[:7] + store.write_blob(store.git.run(*merge))
    except GitRefused:  # a binary file, or a submodule
        return None
