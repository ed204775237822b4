"""Finding text in a terminal's screen and history, across wrapped rows."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from vibelink_tui.terminal.emulator import Terminal

MAX_PARAGRAPH_ROWS = 256  # how far a line is followed in each direction


class Point(NamedTuple):
    line: int  # an absolute row number
    column: int


@dataclass(frozen=True, slots=True)
class Match:
    line: int
    column: int
    text: str  # the whole unwrapped line


class Paragraph:
    """The unwrapped line that holds a row."""

    def __init__(self, terminal: Terminal, row: int) -> None:
        first = last = row
        while row - first < MAX_PARAGRAPH_ROWS and terminal.line(first - 1).wrapped:
            first -= 1
        while last - row < MAX_PARAGRAPH_ROWS and terminal.line(last).wrapped:
            last += 1
        self.rows = range(first, last + 1)
        self._cells = [terminal.line(number).cells for number in self.rows]
        texts = ["".join(cells) for cells in self._cells]
        self._starts = list(accumulate(map(len, texts), initial=0))
        self.text = "".join(texts)

    def point_at(self, offset: int) -> Point:
        """The cell that holds this character of `text`."""
        index = bisect_right(self._starts, offset, hi=len(self.rows)) - 1
        ends = list(accumulate(map(len, self._cells[index])))
        return Point(self.rows[index], bisect_right(ends, offset - self._starts[index]))

    def offset_of(self, point: Point) -> int:
        index = point.line - self.rows.start
        return self._starts[index] + sum(map(len, self._cells[index][: point.column]))

    def find(self, pattern: re.Pattern[str], row: int) -> list[tuple[Point, Point]]:
        """The first and last cell of each match that touches this row."""
        index = row - self.rows.start
        start, end = self._starts[index], self._starts[index + 1]
        reach = len(pattern.pattern)  # no match is longer
        return [
            (self.point_at(match.start()), self.point_at(match.end() - 1))
            for match in pattern.finditer(self.text, max(0, start - reach), end + reach)
            if match.start() < end and match.end() > start
        ]


def compile_search(text: str) -> re.Pattern[str]:
    """Literal text. Case matters only if it has a capital."""
    return re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else re.NOFLAG)


def find_all(
    terminal: Terminal, text: str, backward: bool = False, start: int | None = None
) -> Iterator[Match]:
    """Each match, oldest first unless `backward`, from the row `start` on if that is given."""
    return filter(None, search_in_steps(terminal, text, backward, start))


def search_in_steps(
    terminal: Terminal, text: str, backward: bool = False, start: int | None = None
) -> Iterator[Match | None]:
    """As `find_all`, with a None after each page, where the caller can let other work run."""
    if not text:
        return
    pattern = compile_search(text)
    paragraph, whole, in_vain = None, "", False

    def glance(page: str) -> bool:
        nonlocal in_vain
        in_vain = not pattern.search(page)
        return True

    for span in terminal.spans_where(glance, backward):
        yield None
        if in_vain:
            in_vain = False
            continue
        rows = span
        if start is not None:
            lower, upper = (span.start, start + 1) if backward else (start, span.stop)
            rows = range(max(span.start, lower), min(span.stop, upper))
        for row in reversed(rows) if backward else rows:
            if paragraph is None or row not in paragraph.rows:
                paragraph = Paragraph(terminal, row)
                whole = paragraph.text.rstrip(" ")
            starts = [first for first, _ in paragraph.find(pattern, row) if first.line == row]
            for first in reversed(starts) if backward else starts:
                yield Match(row, first.column, whole)
