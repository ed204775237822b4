"""The one way in which VibeLink runs git."""

import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vibelink_tui.git.caller import GIT_CALLER
from vibelink_tui.wire.errors import Conflict, TimedOut, Unavailable

DEFAULT_TIMEOUT = 120.0

# A caller that runs in a git hook has these, and they would redirect every command.
_REDIRECTING = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    r"|NAMESPACE|PREFIX|GRAFT_FILE|SHALLOW_FILE|CONFIG|CONFIG_PARAMETERS|CONFIG_COUNT"
    r"|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS)"
)
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` rewrites the user's index
    "LC_ALL": "C",
}


class GitRefused(Conflict):
    """Git exited with an error. The message is git's own."""


@dataclass(frozen=True, slots=True)
class Git:
    """Runs git in one folder, with no terminal to prompt on."""

    folder: Path
    config: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    timeout: float = DEFAULT_TIMEOUT

    def run(self, *args: str, stdin: bytes = b"", accept: Container[int] = (0,)) -> bytes:
        return self._execute(args, stdin, accept, subprocess.PIPE).stdout

    def text(self, *args: str, accept: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, accept=accept)).removesuffix("\n")

    def paths(self, *args: str, stdin: bytes = b"", accept: Container[int] = (0,)) -> list[bytes]:
        """The output of a command that was given `-z`."""
        return self.run(*args, stdin=stdin, accept=accept).split(b"\0")[:-1]

    def holds(self, *args: str) -> bool:
        """The answer of a command that says yes with status 0 and no with 1."""
        return self._execute(args, b"", (0, 1), subprocess.DEVNULL).returncode == 0

    def head(self, limit: int, *args: str, scratch: Path) -> bytes:
        """The first `limit` bytes of an output that may be too large to hold in memory."""
        with tempfile.TemporaryFile(dir=scratch) as output:
            self._execute(args, b"", (0,), output.fileno())
            output.seek(0)
            return output.read(limit)

    def _execute(
        self, args: tuple[str, ...], stdin: bytes, accept: Container[int], stdout: int
    ) -> subprocess.CompletedProcess[bytes]:
        config = {"core.fsmonitor": "", **self.config}
        options = [word for key, value in config.items() for word in ("-c", f"{key}={value}")]
        inherited = {k: v for k, v in GIT_CALLER.env.items() if not _REDIRECTING.fullmatch(k)}
        try:
            result = subprocess.run(
                ["git", "-C", self.folder, *options, *args],
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                env={**inherited, **_UNATTENDED, **self.env},
                timeout=self.timeout,
                start_new_session=True,
                check=False,
            )
        except FileNotFoundError:
            raise Unavailable("git is not on your PATH. Install it first.") from None
        except subprocess.TimeoutExpired:
            raise TimedOut(f"git {args[0]} took more than {self.timeout:.0f} seconds.") from None
        if result.returncode not in accept:
            raise GitRefused(_complaint(result.stderr) or f"git {args[0]} failed")
        return result


def nul_separated(items: Iterable[bytes]) -> bytes:
    return b"".join(item + b"\0" for item in items)


@functools.cache
def git_version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", Git(Path("/")).text("version"))[:2]))


def _complaint(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").splitlines()
    errors = [line.split(": ", 1)[1] for line in lines if line.startswith(("fatal: ", "error: "))]
    return "; ".join((errors or lines)[:3]).removesuffix(".")
