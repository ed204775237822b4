"""The program that shows a repository's command in a pane, and asks before its first run.

It runs a set-up command itself, and afterwards replaces itself with the pane's agent.
"""

import os
import signal
import subprocess
import sys
import termios
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.panes import first_run
from vibelink_tui.worktrees.project_file import PROJECT_FILE, ProjectCommand

_SET_TITLE = "\x1b]2;{}\x07"
_APPROVE_CHECK = "--approve-check"
# -P keeps the worktree off the module path: its files must not run before approval.
_PROGRAM = (sys.executable, "-P", "-m", __name__)


def setup_argv(setup: ProjectCommand, then: Sequence[str] = ()) -> tuple[str, ...]:
    return (*_PROGRAM, str(setup.approval), setup.command, *then)


def approval_argv(check: ProjectCommand) -> tuple[str, ...]:
    return (*_PROGRAM, _APPROVE_CHECK, str(check.approval), check.command)


def is_setup(argv: Sequence[str]) -> bool:
    return not {__name__, "vibelink_tui.git.setup"}.isdisjoint(argv[:4])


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


def _run(setup: ProjectCommand) -> int:
    print(f"Set-up command for this worktree, from the repository's {PROJECT_FILE}:\n")
    _show(setup.command)
    if not setup.approved and not _ask("Run it, now and in later worktrees of this repository?"):
        print("Set-up was skipped.")
        return 0
    setup.approve()
    # Ctrl+C is for the command. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    checkout = Checkout.around(".")  # the agent may be due to start in a subfolder
    status = subprocess.call(
        ["/bin/sh", "-ec", setup.command], cwd=checkout.root if checkout else None
    )
    signal.signal(signal.SIGINT, previous)
    print(f"\nSet-up failed with status {status}." if status else "\nSet-up is done.")
    return status


def approve_check(approval: str, command: str) -> None:
    print(f"Check command, from the repository's {PROJECT_FILE}:\n")
    _show(command)
    if _ask("Run it in this repository's tasks, after each turn and before landing?"):
        ProjectCommand(command, Path(approval)).approve()


def main(approval: str, command: str, *then: str) -> NoReturn:
    print(_SET_TITLE.format("set-up"), end="")
    status = _run(ProjectCommand(command, Path(approval)))
    if not then or (status and not _ask("Start the agent anyway?")):
        sys.exit(status)
    print(_SET_TITLE.format(""), end="", flush=True)
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a stray Enter must not answer the agent's dialog
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    first_run.spend(".")
    os.execvp(then[0], then)


if __name__ == "__main__":
    if sys.argv[1] == _APPROVE_CHECK:
        approve_check(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
