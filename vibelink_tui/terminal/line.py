"""Rows as the emulator edits them, and lines as everyone else reads them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Final

from vibelink_tui.terminal.cells import FILLER, cells_of, fold
from vibelink_tui.terminal.pen import END_LINK, PLAIN, RESET, Pen, pen_for
from vibelink_tui.terminal.style import Style


class Row:
    """Cells and their pens. Plain blanks at the right are left out, so most rows are short.

    Most rows are written from left to right, and are erased or scroll away before anyone looks.
    So text that is added at the end waits in a tail, and becomes cells only when they are needed.
    """

    __slots__ = (
        "_cells", "_pens", "_tail", "_tail_pens", "_tail_width", "line", "shared", "wrapped"
    )  # fmt: skip

    def __init__(
        self, cells: list[str], pens: list[Pen], wrapped: bool = False, shared: bool = False
    ) -> None:
        self._cells = cells
        self._pens = pens
        self._tail: list[str] = []
        self._tail_pens: list[Pen] = []
        self._tail_width = 0
        self.wrapped = wrapped  # the text goes on in the next row
        self.shared = shared  # it stands in many places: copy it before changing it
        self.line: Line | None = None  # the last snapshot; whoever edits the row drops it

    @property
    def cells(self) -> list[str]:
        self._spell_out_tail()
        return self._cells

    @property
    def pens(self) -> list[Pen]:
        self._spell_out_tail()
        return self._pens

    @property
    def length(self) -> int:
        return len(self._cells) + self._tail_width

    def text(self) -> str:
        return "".join(self._cells) + "".join(self._tail)

    def ansi(self) -> str:
        if self._cells:
            return to_ansi(self.cells, self.pens)
        return _styled(self._tail, self._tail_pens)

    def copy(self) -> "Row":
        return Row(self.cells.copy(), self.pens.copy())

    def cluster_before(self, x: int) -> str:
        """The cluster that ends just before column `x`, or nothing."""
        length = self.length
        if not 0 < x <= length:
            return ""
        if x == length and self._tail:
            last = cells_of(self._tail[-1])
            return last[-1] or last[-2]
        cells = self.cells
        return "" if x < length and not cells[x] else cells[x - 1] or cells[x - 2]

    def draw(self, x: int, text: str, width: int, pen: Pen) -> None:
        length = len(self._cells) + self._tail_width
        if x < length:
            if x or width < length:
                self._overwrite(x, text, width, pen)
                return
            self._cells, self._pens, self._tail, self._tail_pens = [], [], [], []
            self._tail_width = 0
        elif x > length:
            self.pad(x)
        self._tail.append(text)
        self._tail_pens.append(pen)
        self._tail_width += width

    def _overwrite(self, x: int, text: str, width: int, pen: Pen) -> None:
        self._spell_out_tail()
        cells, end = self._cells, x + width
        if not cells[x]:
            cells[x - 1] = " "
        if end < len(cells) and not cells[end]:
            cells[end] = " "
        if width == 1:
            cells[x], self._pens[x] = text, pen
        else:
            columns = slice(x, end)
            cells[columns] = cells_of(text)
            self._pens[columns] = [pen] * width

    def _spell_out_tail(self) -> None:
        if self._tail_width:
            for text, pen in zip(self._tail, self._tail_pens):  # noqa: B905 (mypyc inlines it)
                self._cells.extend(cells_of(text))
                self._pens.extend([pen] * (len(self._cells) - len(self._pens)))
            self._tail.clear()
            self._tail_pens.clear()
            self._tail_width = 0

    def extend(self, other: "Row") -> None:
        if other._cells:
            self.cells.extend(other._cells)
            self.pens.extend(other._pens)
        self._tail.extend(other._tail)
        self._tail_pens.extend(other._tail_pens)
        self._tail_width += other._tail_width

    def pad(self, length: int) -> None:
        if (missing := length - self.length) > 0:
            self.draw(self.length, " " * missing, missing, PLAIN)

    def break_at(self, x: int) -> None:
        """Blank the wide cluster that straddles the boundary before column `x`, if any."""
        if x < self.length and self.cells[x] == FILLER:
            self._cells[x - 1] = self._cells[x] = " "

    def crop(self, length: int) -> None:
        if length < self.length:
            self.break_at(length)
            del self._cells[length:], self._pens[length:]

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
        text = self.text()
        return self.length - (len(text) - len(text.rstrip(" ")))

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
            line = self.line = Line(self.cells.copy(), self.pens.copy(), self.wrapped, cols)
        return line


EMPTY_ROW: Final = Row([], [], shared=True)


@lru_cache(maxsize=32)
def filled_row(character: str, pen: Pen, cols: int) -> Row:
    return Row([character] * cols, [pen] * cols, shared=True)


def join_rows(rows: "Iterable[Row | Line]") -> Row:
    """Undo wrapping."""
    joined = Row([], [])
    for row in rows:
        joined.extend(row if isinstance(row, Row) else Row(row.cells, row.pens))
        joined.wrapped = row.wrapped
    return joined


def to_ansi(cells: list[str], pens: list[Pen]) -> str:
    """Cells as text with SGR and OSC 8. It starts from the plain pen and returns to it."""
    text = "".join(cells)
    if pens == [PLAIN] * len(pens):
        return text
    one_for_one = len(text) == len(cells) and (text.isascii() or FILLER not in cells)
    texts: list[str] = []
    their_pens: list[Pen] = []
    start = 0
    for pen, group in groupby(pens):
        end = start + len(list(group))
        texts.append(text[start:end] if one_for_one else "".join(cells[start:end]))
        their_pens.append(pen)
        start = end
    return _styled(texts, their_pens)


def _styled(texts: list[str], pens: list[Pen]) -> str:
    parts: list[str] = []
    current = PLAIN
    for text, pen in zip(texts, pens):  # noqa: B905 (mypyc inlines it)
        if pen is not current:
            if current.link is not None and pen.link is None:
                parts.append(END_LINK)
            parts.append(pen.start)
            current = pen
        parts.append(text)
    if current.link:
        parts.append(END_LINK)
    if current is not PLAIN:
        parts.append(RESET)
    return "".join(parts)


def trimmed_ansi(row: "Row | Line", keep: int = 0) -> str:
    """`to_ansi` without the plain blanks at the right, apart from the first `keep` cells."""
    if not isinstance(row, Row):
        row = Row(row.cells, row.pens)
    whole = row.ansi()
    trimmed = whole.rstrip(" ")
    return whole[: max(len(trimmed), len(whole) - row.length + keep)] if keep else trimmed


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
