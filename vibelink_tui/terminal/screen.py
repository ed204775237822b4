"""The grid and its cursor: moving, erasing and scrolling.

pyte's `Screen` supplies margins, tab stops, character sets and horizontal movement. Its cell
buffer is unused. As in pyte and tmux, a cursor at `x == columns` waits to wrap.
"""

from dataclasses import dataclass, replace
from typing import Final

import pyte
from pyte import charsets
from pyte.screens import Margins

from vibelink_tui.terminal.history import History
from vibelink_tui.terminal.line import EMPTY_ROW, Row, filled_row
from vibelink_tui.terminal.pen import PLAIN, Pen
from vibelink_tui.terminal.reflow import crop, reflow, rows_in_use

MIN_COLS = 2  # room for a wide character
TAB_WIDTH: Final = 8
# A few bytes can ask for thousands of rows (REP, SU, ED). One feed may spend this many on them;
# after that the screen is still right, but those rows no longer reach history.
MAX_BULK_ROWS = 4000

ASCII: Final = charsets.LAT1_MAP
_CHARSETS: Final = {
    "0": ASCII[:0x5F] + charsets.VT100_MAP[0x5F:0x7F],
    "A": ASCII[:0x80].replace("#", "£"),
}


@dataclass(frozen=True, slots=True)
class SavedCursor:
    x: int = 0
    y: int = 0
    pen: Pen = PLAIN
    origin: bool = False
    charsets: tuple[str, str, int] = (ASCII, ASCII, 0)


class GridCursor:
    """Stands in for pyte's cursor, whose fields compiled code could reach only slowly."""

    __slots__ = ("hidden", "x", "y")

    def __init__(self) -> None:
        self.x = 0
        self.y = 0
        self.hidden = False


class Screen(pyte.Screen):
    # Declared again, so that the compiled class holds them itself.
    columns: int
    lines: int
    cursor: GridCursor  # type: ignore[assignment]
    g0_charset: str
    g1_charset: str
    charset: int
    tabstops: set[int]

    def __init__(self, cols: int, rows: int, scrollback: int) -> None:
        cols = max(cols, MIN_COLS)
        self.history = History(cols, scrollback)
        self.bulk_rows = MAX_BULK_ROWS
        self.placeholders = 0  # rows at the top that a flood has already put in history
        self.origin = False
        self.top, self.bottom = 0, rows - 1
        super().__init__(cols, rows)

    # State

    def reset(self) -> None:
        self.cursor = GridCursor()
        self.tabstops = set(range(TAB_WIDTH, self.columns, TAB_WIDTH))
        self.history.end_open_line()
        self.grid = [EMPTY_ROW] * self.lines
        self.alternate = False
        self._other_grid = self.grid[:]
        self._other_saved = SavedCursor()
        self.last_drawn = ""  # text that ends with the cluster which REP repeats
        self.soft_reset()

    def soft_reset(self) -> None:
        self.pen = PLAIN
        self.autowrap = True
        self.origin = self.inserting = self.newline_mode = self.cursor.hidden = False
        self._saved = SavedCursor()
        self._set_charsets(ASCII, ASCII, 0)
        self._set_region(0, self.lines - 1)

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        rows, cols = lines or self.lines, max(columns or self.columns, MIN_COLS)
        cursor = self.cursor
        if self.alternate:
            saved = self._other_saved
            self._other_grid, (x, y) = reflow(
                self._other_grid, self.history, (saved.x, saved.y), cols, rows
            )
            self._other_saved = replace(saved, x=x, y=y)
            self.grid, (cursor.x, cursor.y) = crop(self.grid, (cursor.x, cursor.y), cols, rows)
        else:
            self._other_grid = [EMPTY_ROW] * rows
            self.grid, (cursor.x, cursor.y) = reflow(
                self.grid, self.history, (cursor.x, cursor.y), cols, rows
            )
        self.tabstops.update(x for x in range(self.columns, cols) if x % TAB_WIDTH == 0)
        self.lines, self.columns = rows, cols
        self._set_region(0, rows - 1)

    def use_alternate(self, alternate: bool) -> None:
        if alternate != self.alternate:
            self.alternate = alternate
            self.grid, self._other_grid = self._other_grid, self.grid
            self._saved, self._other_saved = self._other_saved, self._saved

    def save_cursor(self) -> None:
        sets = self.g0_charset, self.g1_charset, self.charset
        self._saved = SavedCursor(self.cursor.x, self.cursor.y, self.pen, self.origin, sets)

    def restore_cursor(self) -> None:
        saved = self._saved
        self.cursor.x = saved.x if saved.x <= self.columns else self.columns - 1
        self.cursor.y = min(saved.y, self.lines - 1)
        self.pen, self.origin = saved.pen.linked(self.pen.link), saved.origin
        self._set_charsets(*saved.charsets)

    def set_link(self, link: str | None) -> None:
        self.pen = self.pen.linked(link)

    def set_g0(self, code: str) -> None:
        self._set_charsets(_CHARSETS.get(code, ASCII), self.g1_charset, self.charset)

    def set_g1(self, code: str) -> None:
        self._set_charsets(self.g0_charset, _CHARSETS.get(code, ASCII), self.charset)

    def shift(self, charset: int) -> None:
        self._set_charsets(self.g0_charset, self.g1_charset, charset)

    def _set_charsets(self, g0: str, g1: str, active: int) -> None:
        self.g0_charset, self.g1_charset, self.charset = g0, g1, active
        table = g1 if active else g0
        self.translation = None if table is ASCII else table

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = top or 1, min(bottom or self.lines, self.lines)
        if top < bottom:
            self._set_region(top - 1, bottom - 1)
            self.cursor_position()

    def _set_region(self, top: int, bottom: int) -> None:
        self.top, self.bottom = top, bottom
        self.margins = None if (top, bottom) == (0, self.lines - 1) else Margins(top, bottom)

    # Movement

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self.move_to((column or 1) - 1, (line or 1) - 1)

    def move_to(self, x: int, y: int) -> None:
        cursor = self.cursor
        cursor.x = x if x < self.columns else self.columns - 1
        if self.origin:
            cursor.y = min(y + self.top, self.bottom)
        else:
            cursor.y = y if y < self.lines else self.lines - 1

    def ensure_hbounds(self) -> None:
        self.cursor.x = min(max(self.cursor.x, 0), self.columns - 1)

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def cursor_up(self, count: int | None = None) -> None:
        cursor = self.cursor
        cursor.y = max(cursor.y - (count or 1), self.top if cursor.y >= self.top else 0)
        self.ensure_hbounds()

    def cursor_down(self, count: int | None = None) -> None:
        cursor = self.cursor
        last = self.bottom if cursor.y <= self.bottom else self.lines - 1
        cursor.y = min(cursor.y + (count or 1), last)
        self.ensure_hbounds()

    def tab_forward(self, count: int) -> None:
        x, last = self.cursor.x, self.columns - 1
        if x < last:
            stops = self.tabstops
            while count and x < last:
                x += 1
                count -= x in stops
            self.cursor.x = x

    def tab_back(self, count: int) -> None:
        self.ensure_hbounds()
        stops = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
        self.cursor.x = stops[-count] if count <= len(stops) else 0

    def index(self) -> None:
        cursor = self.cursor
        if cursor.y == self.bottom:
            grid = self.grid
            row = grid.pop(self.top)
            if self.placeholders:
                self.placeholders -= 1
            elif not (self.top or self.alternate):
                self.history.push(row)
            grid.insert(self.bottom, self._blanked(row))
        elif cursor.y < self.lines - 1:
            cursor.y += 1

    def linefeed(self) -> None:
        self.index()
        if self.newline_mode:
            self.cursor.x = 0

    def next_line(self) -> None:
        self.cursor.x = 0
        self.index()

    def reverse_index(self) -> None:
        if self.cursor.y == self.top:
            self.scroll_down(1)
        elif self.cursor.y:
            self.cursor.y -= 1

    # Erasing and scrolling

    def _edit(self) -> Row:
        """The cursor's row, ready to be changed."""
        y = self.cursor.y
        row = self.grid[y]
        if row.shared:
            row = self.grid[y] = Row([], []) if row is EMPTY_ROW else row.copy()
        row.line = None
        return row

    def blank_row(self) -> Row:
        pen = self.pen
        return filled_row(" ", pen.eraser, self.columns) if pen.has_background else EMPTY_ROW

    def _blanked(self, row: Row) -> Row:
        """A blank row for `row`: that very one if it is free. History holds wrapped ones."""
        if row.shared or row.wrapped or self.pen.has_background:
            return self.blank_row()
        row.clear()
        row.line = None
        return row

    def _blank_rows(self, start: int, end: int) -> None:
        grid = self.grid
        for y in range(start, end):
            grid[y] = self._blanked(grid[y])

    def alignment_display(self) -> None:
        self.grid[:] = [filled_row("E", PLAIN, self.columns)] * self.lines
        self._set_region(0, self.lines - 1)
        self.cursor_position()

    def _erase(self, start: int, end: int) -> None:
        eraser = self.pen.eraser
        if end < self.columns:
            self._edit().draw(start, " " * (end - start), end - start, eraser)
        elif start == 0:
            self._blank_rows(self.cursor.y, self.cursor.y + 1)
        elif start < self.columns:
            row = self.grid[self.cursor.y]
            if eraser is not PLAIN:
                row, count = self._edit(), self.columns - start
                row.draw(start, " " * count, count, eraser)
            elif start < row.length or row.wrapped:
                row = self._edit()
                row.crop(start)
            row.wrapped = False

    def erase_line(self, how: int) -> None:
        if how == 0:
            self._erase(self.cursor.x, self.columns)
        elif how == 1:
            self._erase(0, self.cursor.x + 1)
        elif how == 2:
            self._erase(0, self.columns)

    def erase_display(self, how: int) -> None:
        y = self.cursor.y
        if how == 0:
            self.erase_line(0)
            self._blank_rows(y + 1, self.lines)
        elif how == 1:
            self.erase_line(1)
            self._blank_rows(0, y)
        elif how == 2:
            if not self.alternate and self.bulk_rows > 0:
                self.bulk_rows -= self.lines
                self._keep(self.grid[: rows_in_use(self.grid)])
                self.history.end_open_line()
            self._blank_rows(0, self.lines)
        elif how == 3:
            self.history.clear()

    def erase_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._erase(self.cursor.x, self.cursor.x + (count or 1))

    def insert_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        x = self.cursor.x
        self._edit().insert(x, min(count or 1, self.columns - x), self.pen.eraser, self.columns)

    def delete_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        count = min(count or 1, self.columns - self.cursor.x)
        self._edit().delete(self.cursor.x, count)
        self._erase(self.columns - count, self.columns)

    def insert_lines(self, count: int | None = None) -> None:
        if self.top <= self.cursor.y <= self.bottom:
            self._insert_rows(self.cursor.y, count or 1)

    def delete_lines(self, count: int | None = None) -> None:
        if self.top <= self.cursor.y <= self.bottom:
            self._delete_rows(self.cursor.y, count or 1)

    def scroll_down(self, count: int) -> None:
        self._insert_rows(self.top, count)

    def scroll_up(self, count: int) -> None:
        gone = self._delete_rows(self.top, count)
        if not (self.top or self.alternate) and (count == 1 or self.bulk_rows > 0):
            self.bulk_rows -= len(gone) - 1
            self._keep(gone)

    def _keep(self, rows: list[Row]) -> None:
        for row in rows:
            self.history.push(row)

    def _insert_rows(self, y: int, count: int) -> None:
        end = self.bottom + 1
        count = min(count, end - y)
        for _ in range(count):
            self.grid.insert(y, self._blanked(self.grid.pop(end - 1)))

    def _delete_rows(self, y: int, count: int) -> list[Row]:
        end = self.bottom + 1
        count = min(count, end - y)
        gone = self.grid[y : y + count]
        self.grid[y:end] = self.grid[y + count : end] + [self.blank_row()] * count
        return gone
