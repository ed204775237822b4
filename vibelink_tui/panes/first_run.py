"""A command that begins with a worktree's set-up, kept until it has got as far as its agent.

The set-up program deletes the file just before it becomes the agent. So a crash at any moment
neither loses the first prompt nor runs it twice, and removing the worktree removes the file.
"""

from collections.abc import Sequence
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, FileFormat
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.wire.errors import VibeLinkError

FORMAT = FileFormat(1)
FILE = "vibelink-first-run.json"


def keep(folder: str, argv: Sequence[str]) -> str | None:
    """Returns the path to `recall` it by."""
    if (checkout := Checkout.around(folder)) is None:
        return None
    path = checkout.git_dir / FILE
    FORMAT.write(path, {"argv": argv})
    return str(path)


def recall(path: str) -> tuple[str, ...] | None:
    try:
        return FORMAT.read(Path(path), lambda record: tuple(map(str, record["argv"])))
    except Damaged:
        return None
    except OSError as error:  # to run without it would spend the first prompt unsent
        raise VibeLinkError(f"Cannot read {path}: {error.strerror}. Try again.") from None


def spend(folder: str) -> None:
    if checkout := Checkout.around(folder):
        (checkout.git_dir / FILE).unlink(missing_ok=True)
