"""Rows as the emulator edits them, and lines as everyone else reads them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Final

from vibelink_tui.terminal.cells import (
    FILLER,
    IS_COMPILED,
    SHAPES,
    WIDE,
    cells_of,
    character_of,
    fold,
    is_simple,
)
from vibelink_tui.terminal.pen import END_LINK, PLAIN, Pen, pen_for
from vibelink_tui.terminal.style import Style


class Row:
    """Cells and their pens. Plain blanks at the right are left out, so most rows are short.

    Most rows are written from left to right, and are erased or scroll away before anyone looks.
    So text that is added at the end waits in a tail, and becomes cells only when they are needed.
    The tail's lists never shrink: a row that is cleared and used again allocates nothing.
    """

    __slots__ = (
        "_cells", "_pens", "_tail", "_tail_pens", "_tail_runs", "length", "line", "shared",
        "wrapped",
    )  # fmt: skip

    def __init__(
        self, cells: list[str], pens: list[Pen], wrapped: bool = False, shared: bool = False
    ) -> None:
        self._cells = cells
        self._pens = pens
        self._tail: list[str] = []
        self._tail_pens: list[Pen] = []
        self._tail_runs = 0  # how much of those lists is in use
        self.length = len(cells)  # the tail included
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

    def text(self) -> str:
        return "".join(self._cells) + "".join(self._tail[: self._tail_runs])

    def ansi(self) -> str:
        """Its text with SGR and OSC 8. That starts from the plain pen and returns to it."""
        parts: list[str] = []
        self.add_ansi_to(parts)
        return "".join(parts)

    def add_ansi_to(self, parts: list[str]) -> None:
        current = _add_cells(parts, self._cells, self._pens) if self._cells else PLAIN
        for run in range(self._tail_runs):
            pen = self._tail_pens[run]
            if pen is not current:
                _add_change(parts, current, pen)
                current = pen
            parts.append(self._tail[run])
        if current is not PLAIN:
            _add_change(parts, current, PLAIN)

    def copy(self) -> "Row":
        return Row(self.cells.copy(), self.pens.copy())

    def clear(self) -> None:
        if self._cells:
            self._cells.clear()
            self._pens.clear()
        self.length = self._tail_runs = 0

    def cluster_before(self, x: int) -> str:
        """The cluster that ends just before column `x`, or nothing."""
        length = self.length
        if not 0 < x <= length:
            return ""
        if x == length and self._tail_runs:
            last = cells_of(self._tail[self._tail_runs - 1])
            return last[-1] or last[-2]
        cells = self.cells
        return "" if x < length and not cells[x] else cells[x - 1] or cells[x - 2]

    def draw(self, x: int, text: str, width: int, pen: Pen) -> None:
        if x < self.length:
            if x or width < self.length:
                self._overwrite(x, text, width, pen)
                return
            self.clear()
        elif x > self.length:
            self.pad(x)
        self._add_to_tail(text, pen)
        self.length += width

    def _add_to_tail(self, text: str, pen: Pen) -> None:
        run = self._tail_runs
        if run < len(self._tail):
            self._tail[run] = text
            self._tail_pens[run] = pen
        else:
            self._tail.append(text)
            self._tail_pens.append(pen)
        self._tail_runs = run + 1

    def _overwrite(self, x: int, text: str, width: int, pen: Pen) -> None:
        self._spell_out_tail()
        cells, end = self._cells, x + width
        if not cells[x]:
            cells[x - 1] = " "
        if end < len(cells) and not cells[end]:
            cells[end] = " "
        self._spell_out(x, text, pen)
        self.length = len(cells)

    def _spell_out_tail(self) -> None:
        if self._tail_runs:
            for run in range(self._tail_runs):
                self._spell_out(len(self._cells), self._tail[run], self._tail_pens[run])
            self._tail_runs = 0

    def _spell_out(self, x: int, text: str, pen: Pen) -> None:
        cells, pens = self._cells, self._pens
        if IS_COMPILED and (text.isascii() or is_simple(text)):
            code, character = 0x20, " "
            for at in range(len(text)):
                if ord(text[at]) != code:
                    code = ord(text[at])
                    character = character_of(code)
                _set_cell(cells, pens, x, character, pen)
                x += 1
                if code > 0xFF and SHAPES[code] & WIDE:
                    _set_cell(cells, pens, x, FILLER, pen)
                    x += 1
        else:
            new = cells_of(text)
            cells[x : x + len(new)] = new
            pens[x : x + len(new)] = [pen] * len(new)

    def extend(self, other: "Row") -> None:
        if other._cells:
            self.cells.extend(other._cells)
            self.pens.extend(other._pens)
        for run in range(other._tail_runs):
            self._add_to_tail(other._tail[run], other._tail_pens[run])
        self.length += other.length

    def pad(self, length: int) -> None:
        if (missing := length - self.length) > 0:
            self._add_to_tail(" " * missing, PLAIN)
            self.length = length

    def break_at(self, x: int) -> None:
        """Blank the wide cluster that straddles the boundary before column `x`, if any."""
        if x < self.length and self.cells[x] == FILLER:
            self._cells[x - 1] = self._cells[x] = " "

    def crop(self, length: int) -> None:
        if length < self.length:
            self.break_at(length)
            del self._cells[length:], self._pens[length:]
            self.length = length

    def put(self, x: int, cells: Sequence[str], pens: list[Pen]) -> None:
        end = x + len(pens)
        self.pad(x)
        self.break_at(x)
        self.break_at(end)
        self.cells[x:end] = cells
        self.pens[x:end] = pens
        self.length = len(self._cells)

    def insert(self, x: int, count: int, pen: Pen, cols: int) -> None:
        self.pad(x)
        self.break_at(x)
        self.cells[x:x] = " " * count
        self.pens[x:x] = [pen] * count
        self.length += count
        self.crop(cols)

    def delete(self, x: int, count: int) -> None:
        self.break_at(x)
        self.break_at(x + count)
        del self.cells[x : x + count], self.pens[x : x + count]
        self.length = len(self._cells)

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
    return Row(cells, pens).ansi()


def _set_cell(cells: list[str], pens: list[Pen], x: int, cell: str, pen: Pen) -> None:
    if x < len(cells):
        cells[x] = cell
        pens[x] = pen
    else:
        cells.append(cell)
        pens.append(pen)


def _add_cells(parts: list[str], cells: list[str], pens: list[Pen]) -> Pen:
    """Starts from the plain pen, and gives the last."""
    current, start = PLAIN, 0
    for x, pen in enumerate(pens):
        if pen is not current:
            parts.append("".join(cells[start:x]))
            _add_change(parts, current, pen)
            current, start = pen, x
    parts.append("".join(cells[start:] if start else cells))
    return current


def _add_change(parts: list[str], old: Pen, new: Pen) -> None:
    if old.link is not None and new.link is None:
        parts.append(END_LINK)
    parts.append(new.start)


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


def snapshots(rows: list[Row], cols: int) -> list[Line]:
    return [row.snapshot(cols) for row in rows]


def changed_rows(before: list[Line], after: list[Line]) -> list[int]:
    """Where two screens of one height look different."""
    return [
        y for y, line in enumerate(after) if not (line is before[y] or line.looks_like(before[y]))
    ]
