"""A project's set-up command for new worktrees, and the program that runs it in a pane.

The command comes from the repository, so the program shows it and asks first. An approval covers
that exact text in that repository. Afterwards the program replaces itself with the pane's agent.
"""

import hashlib
import os
import signal
import subprocess
import sys
import termios
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.panes import first_run
from vibelink_tui.wire.errors import InvalidArguments
from vibelink_tui.wire.files import private_directory, write_atomically

PROJECT_FILE = ".vibelink.toml"
MAX_COMMAND_CHARACTERS = 1000  # together with the line limit, it can be read on one screen
MAX_COMMAND_LINES = 12

_SET_TITLE = "\x1b]2;{}\x07"


@dataclass(frozen=True, slots=True)
class Setup:
    command: str
    approval: Path  # exists once the user has said yes

    @classmethod
    def of(cls, checkout: Checkout, approvals: Path) -> "Setup | None":
        command = _read_command(checkout.root / PROJECT_FILE)
        if not command:
            return None
        key = hashlib.sha256(os.fsencode(checkout.common_dir) + b"\0" + command.encode())
        return cls(command, approvals / key.hexdigest())

    @property
    def approved(self) -> bool:
        return self.approval.exists()

    def argv(self, then: Sequence[str] = ()) -> tuple[str, ...]:
        # -P keeps the worktree off the module path: its files must not run before approval.
        return (sys.executable, "-P", "-m", __name__, str(self.approval), self.command, *then)


def is_setup(argv: Sequence[str]) -> bool:
    return not {__name__, "vibelink_tui.git.setup"}.isdisjoint(argv[:4])


def _read_command(path: Path) -> str:
    if not path.is_file():
        return ""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8")).get("worktree", {})
    except (OSError, ValueError) as error:
        raise InvalidArguments(f"{path} cannot be read: {error}. Fix or remove it.") from None
    command = table.get("setup", "") if isinstance(table, dict) else None
    if not isinstance(command, str) or "\0" in command:
        raise InvalidArguments(f'{path}: write the command as setup = "…" under [worktree].')
    command = command.strip()
    if len(command) > MAX_COMMAND_CHARACTERS or command.count("\n") >= MAX_COMMAND_LINES:
        raise InvalidArguments(
            f"{path}: the set-up command is too long to show for approval. Move it to a script."
        )
    return command


def _show(command: str) -> None:
    """Print every character visibly, so that nothing can hide behind an escape sequence."""
    for line in command.split("\n"):
        print("  $", "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line))
    print(flush=True)


def _ask(question: str) -> bool:
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed ahead is no answer
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        print()
        return False


def _run(setup: Setup) -> int:
    print(f"Set-up command for this worktree, from the repository's {PROJECT_FILE}:\n")
    _show(setup.command)
    if not setup.approved and not _ask("Run it, now and in later worktrees of this repository?"):
        print("Set-up was skipped.")
        return 0
    private_directory(setup.approval.parent)
    write_atomically(setup.approval, setup.command.encode())
    # Ctrl+C is for the command. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    checkout = Checkout.around(".")  # the agent may be due to start in a subfolder
    status = subprocess.call(
        ["/bin/sh", "-ec", setup.command], cwd=checkout.root if checkout else None
    )
    signal.signal(signal.SIGINT, previous)
    print(f"\nSet-up failed with status {status}." if status else "\nSet-up is done.")
    return status


def main(approval: str, command: str, *then: str) -> NoReturn:
    print(_SET_TITLE.format("set-up"), end="")
    status = _run(Setup(command, Path(approval)))
    if not then or (status and not _ask("Start the agent anyway?")):
        sys.exit(status)
    print(_SET_TITLE.format(""), end="", flush=True)
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a stray Enter must not answer the agent's dialog
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    first_run.spend(".")
    os.execvp(then[0], then)


if __name__ == "__main__":
    main(*sys.argv[1:])
