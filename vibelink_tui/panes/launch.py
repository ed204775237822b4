"""What a pane runs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from vibelink_tui.panes.jobs.command_line import under_parent
from vibelink_tui.panes.jobs.shell_setup import has_folder_setup

_POSIX_SHELLS = frozenset({"ash", "bash", "dash", "ksh", "mksh", "oksh", "sh", "yash", "zsh"})
SHELLS = _POSIX_SHELLS | {"csh", "elvish", "fish", "nu", "pwsh", "tcsh", "xonsh"}
_OPTIONS_WITH_A_VALUE = ("--config", "--init-command", "--init-file", "--rcfile", "-O", "-o")


@dataclass(frozen=True, slots=True)
class Launch:
    argv: tuple[str, ...]
    cwd: str
    env: Mapping[str, str] = field(default_factory=dict)  # on top of the usual environment
    title: str | None = None
    rerun_argv: tuple[str, ...] | None = None  # for a restart, if `argv` holds a first prompt
    first_run: str | None = None  # a file that keeps `argv` until set-up has started the agent

    @property
    def program(self) -> str:
        return os.path.basename(self.argv[0])

    @property
    def is_shell(self) -> bool:
        """An interactive shell, as opposed to one given a command or a script."""
        return self.program in SHELLS and not any(
            _gives_work(word)
            for before, word in pairwise(self.argv)
            if before not in _OPTIONS_WITH_A_VALUE
        )


def _gives_work(word: str) -> bool:
    if word.startswith("--"):
        return word.startswith("--command")
    return not word.startswith("-") or "c" in word


def inside_shell(shell: tuple[str, ...], command: tuple[str, ...]) -> tuple[str, ...]:
    """Run `command` as if typed into `shell`, which stays afterwards. No word of it is parsed."""
    return under_parent(command, shell, "job-then-shell", ())


def as_if_typed(
    launch: Launch, argv: tuple[str, ...], cwd: str, shell: Callable[[], Launch], is_agent: bool
) -> tuple[str, ...]:
    """What runs `argv` with the shell's set-up, and an agent with job control too.

    Any other program keeps the pane's own pid, and waits for the set-up only in a folder that
    has one of its own.
    """
    if launch.is_shell:
        return argv
    if is_agent or launch.rerun_argv is not None or argv != launch.argv:
        return under_parent(argv, shell().argv, "job", launch.env)
    return under_parent(argv, shell().argv, "exec", launch.env) if has_folder_setup(cwd) else argv


def with_variables(variables: Mapping[str, str], command: tuple[str, ...]) -> tuple[str, ...]:
    """Set `variables` for this command alone, and after any shell's start-up files have run."""
    if not variables or "=" in command[0]:  # `env` would take such a program for one more
        return command
    return ("/usr/bin/env", *(f"{name}={value}" for name, value in variables.items()), *command)
