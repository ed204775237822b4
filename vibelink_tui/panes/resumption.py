"""A conversation that has outlived its agent's process, and the command that reopens it."""

import os
from dataclasses import dataclass

from vibelink_tui.adapters.catalog import Adapters

RESUMING_NOTE = "resuming.v1"  # true until the instance's agent has been used


@dataclass(frozen=True, slots=True)
class Resumption:
    argv: tuple[str, ...]
    cwd: str


def follow_move(argv: tuple[str, ...], adapters: Adapters) -> tuple[str, ...]:
    """If the agent's file is gone, as after an upgrade of Node, name it for the PATH to find."""
    start = 0
    if argv[0] == "/usr/bin/env":
        start = next((at for at, word in enumerate(argv) if at and "=" not in word), 0)
    program = argv[start]
    if not os.path.isabs(program) or os.access(program, os.X_OK):
        return argv
    if (found := adapters.recognise(argv[start:])) is None:
        return argv
    names, name = found[0].program.executables, os.path.basename(program)
    return (*argv[:start], name if name in names else names[0], *argv[start + 1 :])
