"""The variables that the user's shell would have at its first prompt in a folder."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

SETUP_SECONDS = 10.0
# Files that make a folder's variables differ from its parent's.
FOLDER_FILES = (".envrc", ".mise.toml", "mise.toml", ".nvmrc", ".node-version", ".tool-versions")

_MARK = b"\0vibelink\0"  # what the start-up files print comes before it
_PRINT_VARIABLES = r"""/bin/sh -c 'printf "\0vibelink\0"; exec /usr/bin/env -0'"""


def has_folder_setup(folder: str) -> bool:
    if any(os.path.exists(os.path.join(folder, name)) for name in FOLDER_FILES):
        return True
    parent = os.path.dirname(folder)
    return parent != folder and has_folder_setup(parent)


def at_first_prompt(shell: Sequence[str], folder: str, env: Mapping[str, str]) -> dict[str, str]:
    """For looking a program up before its pane exists. This blocks."""
    if not os.path.isdir(folder):
        return dict(env)
    return after_direnv(folder, after_startup_files(shell, folder, env) or env, quiet=True)


def after_startup_files(
    shell: Sequence[str], folder: str, env: Mapping[str, str]
) -> dict[str, str] | None:
    """None if the shell did not get as far as a command.

    It has no terminal, so a start-up file that asks a question or starts tmux holds nothing up.
    """
    # A file, because a daemon that the shell starts would keep a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                [*shell, "-i", "-c", _PRINT_VARIABLES],
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError:
            return None
        try:
            process.wait(SETUP_SECONDS)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        output.seek(0)
        _, found, listing = output.read().rpartition(_MARK)
    pairs = (os.fsdecode(entry).partition("=") for entry in listing.split(b"\0")[:-1])
    return {name: value for name, _, value in pairs if name} if found else None


def after_direnv(folder: str, env: Mapping[str, str], *, quiet: bool = False) -> dict[str, str]:
    """direnv acts at a prompt, which `after_startup_files` never reaches.

    It loads only an .envrc that the user has allowed, and says so on standard error.
    """
    if (direnv := shutil.which("direnv", path=env.get("PATH"))) is None:
        return dict(env)
    exported = subprocess.run(
        [direnv, "export", "json"],
        cwd=folder,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if quiet else None,
        check=False,
    )
    changed = {**env, **json.loads(exported.stdout or "{}")}
    return {name: value for name, value in changed.items() if value is not None}
