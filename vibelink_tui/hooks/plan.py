"""The changes that an install or an uninstall would make, to be shown before they are made."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.hooks.receipts import Receipt

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Change:
    """One file's bytes before and after (None: absent), and the receipt to keep for it."""

    path: Path
    before: bytes | None
    after: bytes | None
    receipt: Receipt | None = None

    @property
    def action(self) -> Literal["create", "edit", "delete"]:
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "edit"

    @property
    def diff(self) -> str:
        lines = difflib.unified_diff(
            _lines(self.before),
            _lines(self.after),
            "/dev/null" if self.before is None else str(self.path),
            "/dev/null" if self.after is None else str(self.path),
        )
        return "".join(
            line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
            for line in lines
        )


@dataclass(frozen=True)
class Plan:
    """`spare_folders` came with the install, and go once the changes have left them empty."""

    adapter: Adapter
    changes: tuple[Change, ...]
    note: str = ""
    removes: bool = False
    spare_folders: tuple[Path, ...] = ()

    @property
    def diff(self) -> str:
        return "".join(change.diff for change in self.changes)


def _lines(data: bytes | None) -> list[str]:
    return _LINE.findall((data or b"").decode("utf-8", "replace"))
