"""A command that begins with a worktree's set-up, kept until it has got as far as its agent.

The set-up program deletes the file just before it becomes the agent. So a crash at any moment
neither loses the first prompt nor runs it twice, and removing the worktree removes the file.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.wire.files import write_atomically

FORMAT_VERSION = 1
FILE = "vibelink-first-run.json"


def keep(folder: str, argv: Sequence[str]) -> str | None:
    """Returns the path to `recall` it by."""
    if (checkout := Checkout.around(folder)) is None:
        return None
    path = checkout.git_dir / FILE
    write_atomically(path, json.dumps({"version": FORMAT_VERSION, "argv": argv}).encode())
    return str(path)


def recall(path: str) -> tuple[str, ...] | None:
    try:
        record = json.loads(Path(path).read_bytes())
        if record["version"] > FORMAT_VERSION:
            raise NewerFormat(path, record["version"], FORMAT_VERSION)
        return tuple(map(str, record["argv"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def spend(folder: str) -> None:
    if checkout := Checkout.around(folder):
        (checkout.git_dir / FILE).unlink(missing_ok=True)
