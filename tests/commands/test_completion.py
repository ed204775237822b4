"""Completion, by pressing Tab in the real shells."""

import contextlib
import os
import select
import shutil
import time

import pytest
from ptyprocess import PtyProcess

from vibelink_tui.commands.engine.table import all_commands
from vibelink_tui.terminal import QueryResponse, Terminal

DEADLINE_SECONDS = 30
START = {
    "bash": (["--norc", "--noprofile"], 'eval "$(vibelink completion bash)"'),
    "zsh": (["--no-rcs"], 'eval "$(vibelink completion zsh)"'),
    "fish": (["--no-config"], "vibelink completion fish | source"),
}
COMPLETIONS = {
    "hoo": "hooks",
    "hooks unin": "hooks uninstall",
    "--json --timeout 5 hooks sta": "--json --timeout 5 hooks status",
    "hooks install claude kim": "hooks install claude kimi",
    "hooks install --dr": "hooks install --dry-run",
    "terminal read --pane list --source hi": "terminal read --pane list --source history",
    "terminal read --source=hi": "terminal read --source=history",
    "terminal read --lines 5 --an": "terminal read --lines 5 --ansi",
    "skill apply vibelink-t": "skill apply vibelink-terminal",
    "skill apply ./only-f": "skill apply ./only-file",
    "terminal create --program only-f": "terminal create --program only-file",
    "terminal create -- only-f": "terminal create -- only-file",
    "completion z": "completion zsh",
}


class Shell:
    def __init__(self, argv, env, folder):
        self.terminal = Terminal(200, 100)
        self.process = PtyProcess.spawn(argv, env=env, cwd=folder, dimensions=(100, 200))

    def run(self, keys, expected):
        self.process.write(keys.encode() + b"\r")
        deadline = time.monotonic() + DEADLINE_SECONDS
        while expected not in (screen := self.terminal.screen_text()):
            remaining = max(0, deadline - time.monotonic())
            assert select.select([self.process.fd], [], [], remaining)[0], screen
            for signal in self.terminal.feed(os.read(self.process.fd, 65536)):
                if isinstance(signal, QueryResponse):
                    self.process.write(signal.data)


@pytest.mark.parametrize("name", START)
def test_tab_completes(home, tmp_path, name):
    program = shutil.which(name) or pytest.skip(f"{name} is not installed")
    flags, load = START[name]
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "only-file").touch()
    # A stand-in that prints the script once, and from then on shows the line that it was run with.
    (tmp_path / "script").write_text(home.run("completion", name).stdout)
    stand_in = tmp_path / "bin" / "vibelink"
    stand_in.parent.mkdir(exist_ok=True)
    stand_in.write_text(f'#!/bin/sh\n[ -t 1 ] && echo "ran <$*>" || cat {tmp_path}/script\n')
    stand_in.chmod(0o755)
    env = {"HOME": str(tmp_path), "PATH": f"{stand_in.parent}:{os.defpath}", "TERM": "xterm"}
    shell = Shell([program, *flags], env, folder)
    with contextlib.closing(shell.process):
        shell.run(f"{load}; vibelink loaded", "ran <loaded>")
        for typed, completed in COMPLETIONS.items():
            shell.run(f"vibelink {typed}\t", f"ran <{completed}>")


@pytest.mark.parametrize("name", START)
def test_every_command_is_in_the_script(home, name):
    script = home.run("completion", name).stdout
    assert [command for command in all_commands() if f"'vibelink {command}'" not in script] == []
