"""A selected stretch of a terminal, and its text."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from vibelink_tui.terminal.cells import FILLER
from vibelink_tui.terminal.emulator import Terminal
from vibelink_tui.terminal.search import Paragraph, Point

Unit: TypeAlias = Literal["char", "word", "line", "block"]

# A double click takes a whole path or address, without the quotes and brackets around it.
_WORD = re.compile(r"""[^\s"'`()\[\]{}<>|,;│]+""")


@dataclass(frozen=True, slots=True)
class Selection:
    """From `first` to `last`, both included."""

    first: Point
    last: Point
    block: bool = False

    @classmethod
    def between(cls, terminal: Terminal, one: Point, other: Point, unit: Unit) -> "Selection":
        first, last = sorted((one, other))
        if unit == "word":
            return cls(_word_at(terminal, first)[0], _word_at(terminal, last)[1])
        if unit == "line":
            top, bottom = Paragraph(terminal, first.line), Paragraph(terminal, last.line)
            return cls(Point(top.rows[0], 0), Point(bottom.rows[-1], terminal.cols - 1))
        if unit == "block":
            left, right = sorted((first.column, last.column))
            return cls(Point(first.line, left), Point(last.line, right), block=True)
        return cls(first, last)

    def columns(self, line: int, cols: int) -> range:
        """Which columns of this row are selected."""
        if not self.first.line <= line <= self.last.line:
            return range(0)
        start = self.first.column if self.block or line == self.first.line else 0
        return range(start, self.last.column + 1 if self.block or line == self.last.line else cols)

    def text(self, terminal: Terminal) -> str:
        """A wrapped line comes out as one line."""
        parts = []
        for number in range(self.first.line, self.last.line + 1):
            line, columns = terminal.line(number), self.columns(number, terminal.cols)
            parts.append(FILLER.join(line.cells[columns.start : columns.stop]))
            if number < self.last.line and (self.block or not line.wrapped):
                parts.append("\n")
        return "\n".join(line.rstrip(" ") for line in "".join(parts).split("\n"))


def _word_at(terminal: Terminal, point: Point) -> tuple[Point, Point]:
    paragraph = Paragraph(terminal, point.line)
    offset = paragraph.offset_of(point)
    for word in _WORD.finditer(paragraph.text):
        if word.start() <= offset < word.end():
            return paragraph.point_at(word.start()), paragraph.point_at(word.end() - 1)
    return point, point
