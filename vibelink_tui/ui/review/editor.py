"""The text being typed into a reply, a comment or the search field."""

import re
from collections.abc import Callable

from rich.cells import cell_len

from vibelink_tui.ui.document.pieces import fold, shown

# Only this much on either side of the cursor is laid out, so a huge paste is as quick as a word.
DRAWN_CHARACTERS = 4000

_WORD = re.compile(r"\s*\S*")


class Editor:
    def __init__(self, text: str = "") -> None:
        self.text = text
        self.cursor = len(text)

    def insert(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def press(self, key: str) -> None:
        """Apply an editing key, as readline would. Other keys do nothing."""
        if key in _MOVES:
            self.cursor = _MOVES[key](self.text, self.cursor)
        elif key in _DELETIONS:
            start, end = sorted([self.cursor, _DELETIONS[key](self.text, self.cursor)])
            self.text, self.cursor = self.text[:start] + self.text[end:], start

    def layout(self, width: int, height: int) -> tuple[list[str], int, int]:
        """At most `height` rows around the cursor, and the cursor's column and row in them."""
        before = shown(self.text[max(0, self.cursor - DRAWN_CHARACTERS) : self.cursor])
        after = shown(self.text[self.cursor : self.cursor + DRAWN_CHARACTERS])
        rows: list[str] = []
        x = y = offset = 0
        for line in (before + after).split("\n"):
            for row in fold(line, max(2, width - 1)):  # the last column is the cursor's
                if offset <= len(before):
                    x, y = cell_len(row[: len(before) - offset]), len(rows)
                rows.append(row)
                offset += len(row)
            offset += 1
        top = max(0, y + 1 - height)
        return rows[top : top + height], x, y - top


def _left(text: str, at: int) -> int:
    return max(0, at - 1)


def _right(text: str, at: int) -> int:
    return min(len(text), at + 1)


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)


def _word_left(text: str, at: int) -> int:
    return at - _word_right(text[:at][::-1], 0)


def _word_right(text: str, at: int) -> int:
    return next(_WORD.finditer(text, at)).end()


def _up(text: str, at: int) -> int:
    if not (start := _line_start(text, at)):
        return 0
    return min(_line_start(text, start - 1) + at - start, start - 1)


def _down(text: str, at: int) -> int:
    if (end := _line_end(text, at)) == len(text):
        return end
    return min(end + 1 + at - _line_start(text, at), _line_end(text, end + 1))


Motion = Callable[[str, int], int]

_MOVES: dict[str, Motion] = {
    "left": _left,
    "right": _right,
    "up": _up,
    "down": _down,
    **dict.fromkeys(["home", "ctrl+a"], _line_start),
    **dict.fromkeys(["end", "ctrl+e"], _line_end),
    **dict.fromkeys(["ctrl+left", "alt+left", "alt+b"], _word_left),
    **dict.fromkeys(["ctrl+right", "alt+right", "alt+f"], _word_right),
}
_DELETIONS: dict[str, Motion] = {
    **dict.fromkeys(["backspace", "shift+backspace", "ctrl+h"], _left),
    **dict.fromkeys(["delete", "ctrl+d"], _right),
    **dict.fromkeys(["ctrl+w", "alt+backspace", "ctrl+backspace"], _word_left),
    "ctrl+u": _line_start,
    "ctrl+k": _line_end,
}
