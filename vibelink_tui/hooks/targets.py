"""The two kinds of file that an install touches: one we share with the user, one that is ours."""

from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.hooks.config_file import decode, encode
from vibelink_tui.hooks.editing import ConfigEditor, Uneditable
from vibelink_tui.hooks.receipts import Receipt, digest

# In the opening comment of our plugins. It identifies a copy from another machine or release.
OWNERSHIP_MARK = b"vibelink hooks install"
MARK_WITHIN_BYTES = 1024


@dataclass(frozen=True)
class SharedFile:
    """A config file of the user's, which gets entries of ours."""

    path: Path
    editor: ConfigEditor

    def is_installed(self, data: bytes | None, receipt: Receipt | None) -> bool:
        return self.editor.contains(decode(data))

    def installed(self, data: bytes | None, receipt: Receipt | None) -> bytes:
        return encode(self.editor.add(decode(data)), like=data)

    def uninstalled(self, data: bytes | None, receipt: Receipt | None) -> bytes | None:
        if data is None or not self.is_installed(data, receipt):
            return data
        # A file that we created may since have been moved to the user's dotfiles and linked.
        may_go = receipt is not None and receipt.original is None and not self.path.is_symlink()
        if (
            receipt
            and receipt.installed_digest == digest(data)
            and (may_go or receipt.original is not None)
        ):
            return receipt.original
        text = self.editor.remove(decode(data), decode(receipt.original if receipt else None))
        if may_go and self.editor.is_blank(text):
            return None
        return encode(text, like=data)

    def by_hand(self, removing: bool) -> str:
        if removing:
            return "Fix that and try again, or take out by hand each entry that names vibelink."
        snippet = self.editor.add("").rstrip()
        return f"Fix that and try again, or merge this into it by hand:\n\n{snippet}"


@dataclass(frozen=True)
class DropIn:
    """A plugin file, copied as it is from the adapter's folder."""

    path: Path
    source: Path
    content: bytes

    def is_installed(self, data: bytes | None, receipt: Receipt | None) -> bool:
        return data is not None and (
            data == self.content
            or OWNERSHIP_MARK in data[:MARK_WITHIN_BYTES]
            or (receipt is not None and receipt.installed_digest == digest(data))
        )

    def installed(self, data: bytes | None, receipt: Receipt | None) -> bytes:
        if data is not None and not self.is_installed(data, receipt):
            raise Uneditable("is already there, and VibeLink TUI did not write it")
        return self.content

    def uninstalled(self, data: bytes | None, receipt: Receipt | None) -> bytes | None:
        return None if self.is_installed(data, receipt) else data

    def by_hand(self, removing: bool) -> str:
        action = "delete it" if removing else f"copy {self.source} there"
        return f"Fix that and try again, or {action} by hand."


Target = SharedFile | DropIn
