"""Rows as the emulator edits them, and lines as everyone else reads them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from vibelink_tui.terminal.cells import FILLER, fold
from vibelink_tui.terminal.pen import END_LINK, PLAIN, RESET, Pen, pen_for
from vibelink_tui.terminal.style import Style


class Row:
    """Cells and their pens. Plain blanks at the right are left out, so most rows are short."""

    __slots__ = ("cells", "line", "pens", "shared", "wrapped")

    def __init__(
        self, cells: list[str], pens: list[Pen], wrapped: bool = False, shared: bool = False
    ) -> None:
        self.cells = cells
        self.pens = pens
        self.wrapped = wrapped  # the text goes on in the next row
        self.shared = shared  # it stands in many places: copy it before changing it
        self.line: Line | None = None  # the last snapshot; whoever edits the row drops it

    def pad(self, length: int) -> None:
        if (missing := length - len(self.cells)) > 0:
            self.cells += " " * missing
            self.pens += [PLAIN] * missing

    def break_at(self, x: int) -> None:
        """Blank the wide cluster that straddles the boundary before column `x`, if any."""
        if x < len(self.cells) and self.cells[x] == FILLER:
            self.cells[x - 1] = self.cells[x] = " "

    def crop(self, length: int) -> None:
        self.break_at(length)
        del self.cells[length:], self.pens[length:]

    def put(self, x: int, cells: Sequence[str], pens: list[Pen]) -> None:
        end = x + len(pens)
        self.pad(x)
        self.break_at(x)
        self.break_at(end)
        self.cells[x:end] = cells
        self.pens[x:end] = pens

    def insert(self, x: int, count: int, pen: Pen, cols: int) -> None:
        self.pad(x)
        self.break_at(x)
        self.cells[x:x] = " " * count
        self.pens[x:x] = [pen] * count
        self.crop(cols)

    def delete(self, x: int, count: int) -> None:
        self.break_at(x)
        self.break_at(x + count)
        del self.cells[x : x + count], self.pens[x : x + count]

    def text_length(self) -> int:
        """The number of cells up to the last that is not a space."""
        text = "".join(self.cells)
        kept = len(text.rstrip(" "))
        return len(self.cells) - (len(text) - kept)

    def folded(self, cols: int, keep: int) -> list["Row"]:
        """This text wrapped at `cols`. Only the first `keep` cells may start another row."""
        return [
            Row(self.cells[start:end], self.pens[start:end], self.wrapped or end < keep)
            for start, end in fold(self.cells, cols)
            if start == 0 or start < keep
        ]

    def snapshot(self, cols: int) -> "Line":
        line = self.line
        if line is None or line.cols != cols:
            line = self.line = Line(self.cells[:], self.pens[:], self.wrapped, cols)
        return line


EMPTY_ROW = Row([], [], shared=True)


@lru_cache(maxsize=32)
def filled_row(character: str, pen: Pen, cols: int) -> Row:
    return Row([character] * cols, [pen] * cols, shared=True)


def join_rows(rows: "Iterable[Row | Line]") -> Row:
    """Undo wrapping."""
    joined = Row([], [])
    for row in rows:
        joined.cells += row.cells
        joined.pens += row.pens
        joined.wrapped = row.wrapped
    return joined


def to_ansi(cells: list[str], pens: list[Pen]) -> str:
    """Cells as text with SGR and OSC 8. It starts from the plain pen and returns to it."""
    text = "".join(cells)
    if pens == [PLAIN] * len(pens):
        return text
    one_for_one = len(text) == len(cells) and (text.isascii() or FILLER not in cells)
    parts: list[str] = []
    start = 0
    link = None
    for pen, group in groupby(pens):
        end = start + len([*group])
        if link and not pen.style.link:
            parts.append(END_LINK)
        link = pen.style.link
        parts += pen.start, text[start:end] if one_for_one else "".join(cells[start:end])
        start = end
    if link:
        parts.append(END_LINK)
    if pens[-1] is not PLAIN:
        parts.append(RESET)
    return "".join(parts[1:] if pens[0] is PLAIN else parts)


def trimmed_ansi(row: "Row | Line", keep: int = 0) -> str:
    """`to_ansi` without the plain blanks at the right, apart from the first `keep` cells."""
    cells, pens = row.cells, row.pens
    if cells and cells[-1] == " " and pens[-1] is PLAIN:
        text = "".join(cells)
        end = max(keep, len(cells) - len(text) + len(text.rstrip(" ")))
        if pens[end:] == [PLAIN] * (len(pens) - end):
            return to_ansi(cells[:end], pens[:end])
    return to_ansi(cells, pens)


class Line:
    """One row of a screen or of its history, at one moment. It never changes."""

    __slots__ = ("_ansi", "cells", "cols", "pens", "wrapped")

    def __init__(self, cells: list[str], pens: list[Pen], wrapped: bool, cols: int) -> None:
        if len(cells) > cols:
            Row(cells, pens).crop(cols)
        self.cells = cells  # at most `cols`; the cell after a wide cluster is empty
        self.pens = pens
        self.wrapped = wrapped
        self.cols = cols
        self._ansi: str | None = None

    @property
    def text(self) -> str:
        """The text, without blanks at the right."""
        return "".join(self.cells).rstrip(" ")

    def runs(self) -> Sequence[tuple[str, Style]]:
        """Exactly `cols` cells, as stretches of text in one style."""
        row = self._padded()
        runs = []
        start = 0
        for style, group in groupby(pen.style for pen in row.pens):
            end = start + len([*group])
            runs.append(("".join(row.cells[start:end]), style))
            start = end
        return runs

    def ansi(self) -> str:
        """Exactly `cols` cells for a terminal whose attributes are reset. They are left reset."""
        if self._ansi is None:
            self._ansi = to_ansi(self.cells, self.pens) + " " * (self.cols - len(self.cells))
        return self._ansi

    def restyled(self, start: int, end: int, style: Style) -> "Line":
        """A copy in which the clusters that start in these columns have another style."""
        row = self._padded()
        start, end = (x + (row.cells[x : x + 1] == [FILLER]) for x in (start, min(end, self.cols)))
        row.pens[start:end] = [pen_for(style)] * (end - start)
        return Line(row.cells, row.pens, self.wrapped, self.cols)

    def looks_like(self, other: "Line") -> bool:
        return self.cells == other.cells and self.pens == other.pens

    def _padded(self) -> Row:
        row = Row(self.cells[:], self.pens[:])
        row.pad(self.cols)
        return row

    def __repr__(self) -> str:
        return f"Line({self.text!r}, wrapped={self.wrapped})"
