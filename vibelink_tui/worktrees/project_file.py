"""The commands that a repository names in `.vibelink.toml`, and the user's approval of them.

An approval covers one exact text, for one purpose, in one repository.
"""

import hashlib
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.wire.errors import InvalidArguments
from vibelink_tui.wire.files import private_directory, write_atomically

APPROVALS = "approved-setups"  # in the data folder
PROJECT_FILE = ".vibelink.toml"
MAX_COMMAND_CHARACTERS = 1000  # together with the line limit, it can be read on one screen
MAX_COMMAND_LINES = 12

_KEY_PREFIXES = {"setup": b"", "check": b"check\0"}


@dataclass(frozen=True, slots=True)
class ProjectCommand:
    command: str
    approval: Path  # exists once the user has said yes

    @classmethod
    def of(
        cls, checkout: Checkout, purpose: Literal["setup", "check"], approvals: Path
    ) -> "ProjectCommand | None":
        command = _read_command(checkout.root / PROJECT_FILE, purpose)
        if not command:
            return None
        key = _KEY_PREFIXES[purpose] + os.fsencode(checkout.common_dir) + b"\0" + command.encode()
        return cls(command, approvals / hashlib.sha256(key).hexdigest())

    @property
    def approved(self) -> bool:
        return self.approval.exists()

    def approve(self) -> None:
        private_directory(self.approval.parent)
        write_atomically(self.approval, self.command.encode())


def _read_command(path: Path, purpose: str) -> str:
    if not path.is_file():
        return ""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("worktree", {})
    except (OSError, ValueError) as error:
        raise InvalidArguments(f"{path} cannot be read: {error}. Fix or remove it.") from None
    command = table.get(purpose, "") if isinstance(table, dict) else None
    if not isinstance(command, str) or "\0" in command:
        raise InvalidArguments(f'{path}: write the command as {purpose} = "…" under [worktree].')
    command = command.strip()
    if len(command) > MAX_COMMAND_CHARACTERS or command.count("\n") >= MAX_COMMAND_LINES:
        raise InvalidArguments(
            f"{path}: the {purpose} command is too long to show for approval. Move it to a script."
        )
    return command
