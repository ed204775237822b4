"""The process above an agent that was not typed into a shell.

It gives the agent the user's shell set-up, and job control: without a parent in its session, a
program that suspends itself on Ctrl+Z is never continued. Ctrl+Z opens the user's shell, and `fg`
there goes back. The parent ends as the agent does, with the same status.
"""

import json
import os
import signal
import sys
import termios
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from vibelink_tui.panes.jobs.shell_setup import after_direnv, after_startup_files

CANNOT_RUN = 126
_FORWARDED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_OURS = ("COLORTERM", "PWD", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")

# In each shell, `fg` serves that shell's own jobs first, and else leaves it.
_POSIX_FG = 'if [ -n "$(jobs)" ]; then builtin fg "$@"; else exit 0; fi'
_FISH_FG = "function fg; if jobs -q; builtin fg $argv; else; exit 0; end; end"
_ZDOTDIR = os.path.join(os.path.dirname(__file__), "zsh")


def main(options: str, *command: str) -> NoReturn:
    """`options` is JSON: the user's `shell`, variables to `keep`, and the `mode`.

    In mode `exec` the program takes this process's place. In `job` it runs below. `job-then-shell`
    leaves the user in the shell afterwards.
    """
    given = json.loads(options)
    shell, mode = given["shell"], given["mode"]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    env = _variables(shell, given["keep"])
    if mode == "exec":
        _become(command, env)
    status = _run_as_job(command, env, shell)
    if mode == "job-then-shell":
        _become(shell, os.environ)
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status & 0xFF)


def _variables(shell: Sequence[str], keep: Sequence[str]) -> dict[str, str]:
    folder, before = os.getcwd(), dict(os.environ)
    env = after_startup_files(shell, folder, before)
    if env is None:
        print(f"vibelink: {shell[0]} did not finish starting, so its set-up is left out.")
    env = after_direnv(folder, env or before)
    if "GPG_TTY" in env:  # the start-up files had no terminal to name
        env["GPG_TTY"] = os.ttyname(0)
    kept = (n for n in before if n in _OURS or n in keep or n.startswith("VIBELINK_"))
    return env | {name: before[name] for name in kept}


def _run_as_job(command: Sequence[str], env: Mapping[str, str], shell: Sequence[str]) -> int:
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # so that we can take the terminal back
    cooked = termios.tcgetattr(0)
    job = _start_in_foreground(command, env)

    def forward(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(job, number)
            os.killpg(job, signal.SIGCONT)

    for number in _FORWARDED:
        signal.signal(number, forward)
    while os.WIFSTOPPED(status := os.waitpid(job, os.WUNTRACED)[1]):
        with suppress(OSError, termios.error):  # the pane has been closed
            modes = termios.tcgetattr(0)
            os.tcsetpgrp(0, os.getpgrp())
            termios.tcsetattr(0, termios.TCSANOW, cooked)
            _suspend(os.path.basename(command[0]), shell)
            termios.tcsetattr(0, termios.TCSANOW, modes)
            os.tcsetpgrp(0, job)
        os.killpg(job, signal.SIGCONT)
    with suppress(OSError, termios.error):
        os.tcsetpgrp(0, os.getpgrp())
        termios.tcsetattr(0, termios.TCSANOW, cooked)
    return os.waitstatus_to_exitcode(status)


def _suspend(name: str, shell: Sequence[str]) -> None:
    """Give the user a shell until they leave it."""
    argv, env = list(shell), dict(os.environ)
    way_back = "`fg`"
    match os.path.basename(shell[0]):
        case "bash":
            env["BASH_FUNC_fg%%"] = f"() {{ {_POSIX_FG}; }}"
        case "zsh":
            env |= {"ZDOTDIR": _ZDOTDIR, "VIBELINK_ZDOTDIR": env.get("ZDOTDIR", "")}
        case "fish":
            argv += ["--init-command", _FISH_FG]
        case _:
            way_back = "`exit`"
    print(f"\n{name} is suspended. {way_back} brings it back.", flush=True)
    os.waitpid(_start_in_foreground(argv, env), 0)
    os.tcsetpgrp(0, os.getpgrp())


def _start_in_foreground(argv: Sequence[str], env: Mapping[str, str]) -> int:
    if (child := os.fork()) == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        _become(argv, env)
    with suppress(OSError):  # both do it, as neither knows who runs first
        os.setpgid(child, child)
    return child


def _become(argv: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    for ignored in (signal.SIGPIPE, signal.SIGTTOU, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.write(1, b"\x1b[m")  # output is the server's cue to look at what runs here
    try:
        os.execvpe(argv[0], list(argv), env)
    except OSError as error:
        print(f"vibelink: Cannot run {argv[0]}: {error.strerror}.", file=sys.stderr, flush=True)
        os._exit(CANNOT_RUN)
