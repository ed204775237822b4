"""What the editors of the three config formats have in common.

An editor never serialises a user's file. It finds positions in the text and splices, so that every
byte that it did not add stays as it was.
"""

from typing import Protocol


class Uneditable(Exception):
    """Why a file has to be left alone, worded to follow its name: "is not valid JSON"."""


class ConfigEditor(Protocol):
    def contains(self, text: str) -> bool:
        """Whether any entry of ours, current or not, is in `text`."""

    def add(self, text: str) -> str:
        """`text` with exactly our current entries."""

    def remove(self, text: str, original: str) -> str:
        """`text` without our entries, nor the containers they leave empty that `original` lacks."""

    def is_blank(self, text: str) -> bool:
        """Whether `text` holds nothing of the user's, not even a comment."""

    def ignored_because(self, text: str) -> str | None:
        """Why the agent would not run our entries in `text`, as a sentence with the remedy."""


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the line that holds `position` ends, before its line break."""
    end = text.find("\n", position)
    if end < 0:
        return len(text)
    return end - 1 if end > position and text[end - 1] == "\r" else end


def splice(text: str, start: int, end: int, replacement: str = "") -> str:
    return text[:start] + replacement + text[end:]


def append_lines(text: str, lines: list[str]) -> str:
    """Add `lines` at the end, which keeps its line break or its lack of one."""
    newline = newline_of(text)
    block = newline.join(lines)
    return text + block + newline if not text or text.endswith("\n") else text + newline + block


def delete_line(text: str, start: int, end: int) -> str:
    """Delete the whole lines from `start` to `end`: the inverse of `append_lines`."""
    start, end = line_start(text, start), line_end(text, end)
    if end < len(text):
        return splice(text, start, text.index("\n", end) + 1)
    return text[:start].removesuffix("\n").removesuffix("\r")
