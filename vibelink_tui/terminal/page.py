"""A stretch of history, kept as the text that would draw it."""

import re
import zlib
from typing import Final

from vibelink_tui.terminal.cells import append_text, count_rows
from vibelink_tui.terminal.line import Row
from vibelink_tui.terminal.pen import END_LINK, PLAIN, RESET, SGR, Pen, pen_after

NEWLINE: Final = "\r\n"
_LINK = re.compile(r"\x1b\]8;;([^\x1b]*)\x1b\\")


class TextPage:
    """Unwrapped lines of printable text, SGR and OSC 8, which are only parsed when read.

    A link that a line opens is closed on that line.
    """

    __slots__ = (
        "_data", "_height", "_written_cols", "continues", "is_packed", "lines", "pen", "size"
    )  # fmt: skip

    def __init__(self, text: str, pen: Pen, cols: int, continues: bool = False) -> None:
        self._data = text.encode()  # a str would take four bytes a character for one emoji
        self._written_cols = cols
        self._height = (0, 0)  # at which width, how many rows
        self.pen = pen  # at the start
        self.lines = self._data.count(b"\n") + 1
        self.continues = continues  # its last line goes on in the next page
        self.size = len(self._data)  # unpacked
        self.is_packed = False

    def pack(self) -> None:
        self._data, self.is_packed = zlib.compress(self._data, 1), True

    def _text(self) -> str:
        return (zlib.decompress(self._data) if self.is_packed else self._data).decode()

    def plain(self) -> str:
        text = self._text()
        return SGR.sub("", _LINK.sub("", text)) if "\x1b" in text else text

    def ansi(self) -> str:
        """The text, starting from the plain pen and returning to it."""
        text = self._text()
        if self.pen is not PLAIN:
            text = self.pen.start + text
        if pen_after(text, PLAIN) is not PLAIN:
            text += RESET
        return text + END_LINK if self.pen.style.link else text

    def split(self, lines: int) -> tuple["TextPage", "TextPage"]:
        """The first so many lines, and the others. Neither may be empty."""
        text = self._text()
        tail = text.split(NEWLINE, lines)[-1]
        head = text[: len(text) - len(tail) - len(NEWLINE)]
        return (
            TextPage(head, self.pen, self._written_cols),
            TextPage(tail, pen_after(head, self.pen), self._written_cols, self.continues),
        )

    def height(self, cols: int) -> int:
        """How many rows `rows` would give."""
        if self._height[0] != cols:
            lines = self.plain().split(NEWLINE)
            if cols != self._written_cols:
                last = lines[-1]
                lines = [line.rstrip(" ") for line in lines]
                if self.continues:
                    lines[-1] = last
            self._height = cols, count_rows(lines, cols)
        return self._height[1]

    def rows(self, cols: int) -> list[Row]:
        rows = []
        pen = self.pen
        for number, text in enumerate(self._text().split(NEWLINE), 1):
            line, pen = _parse(text, pen)
            line.wrapped = self.continues and number == self.lines
            # Blanks that filled out the old width must not become rows of their own.
            exact = line.wrapped or cols == self._written_cols
            rows += line.folded(cols, len(line.cells) if exact else line.text_length())
        return rows


def _parse(text: str, pen: Pen) -> tuple[Row, Pen]:
    cells: list[str] = []
    pens: list[Pen] = []
    for index, piece in enumerate(_LINK.split(text)):
        if index % 2:
            pen = pen.linked(piece or None)
            continue
        for number, run in enumerate(piece.split("\x1b[")):
            printed = run
            if number:
                parameters, _, printed = run.partition("m")
                pen = pen.apply(parameters)
            before = len(cells)
            if printed.isascii():
                cells.extend(printed)
            else:
                append_text(cells, printed)
            pens.extend([pen] * (len(cells) - before))
            if len(cells) > before and not cells[before]:
                pens[before] = pens[before - 1]  # the text widened the cluster before it
    return Row(cells, pens), pen
