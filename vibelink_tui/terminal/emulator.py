"""The one interface that the rest of the program has to a pane's screen."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from vibelink_tui.terminal import checkpoint
from vibelink_tui.terminal.cells import IS_COMPILED
from vibelink_tui.terminal.colours import Colours
from vibelink_tui.terminal.device import SYNCHRONIZED, THEME_REPORTS, Device
from vibelink_tui.terminal.flood import Flood
from vibelink_tui.terminal.interpreter import interpret
from vibelink_tui.terminal.line import EMPTY_ROW, Line, Row, join_rows, snapshots, trimmed_ansi
from vibelink_tui.terminal.modes import InputModes
from vibelink_tui.terminal.page import NEWLINE, TextPage
from vibelink_tui.terminal.reflow import rows_in_use
from vibelink_tui.terminal.scanner import scan
from vibelink_tui.terminal.screen import MAX_BULK_ROWS
from vibelink_tui.terminal.signals import Signal
from vibelink_tui.terminal.tokenizer import Decoder

DEFAULT_SCROLLBACK = 10_000


class Cursor(NamedTuple):
    x: int
    y: int
    visible: bool
    shape: int  # as DECSCUSR numbers it; 0 is the user's own


class Terminal:
    """Bytes in; a screen, its history and signals out.

    Rows have absolute numbers, from `first_line` to `screen_top + rows`. A row keeps its number
    while it scrolls and while older ones are trimmed. A change of width renumbers history, and
    can make numbers negative.
    """

    def __init__(self, cols: int, rows: int, scrollback: int = DEFAULT_SCROLLBACK) -> None:
        self.cols, self.rows = max(cols, 1), max(rows, 1)
        self._device = Device(self.cols, self.rows, scrollback)
        self._decoder = Decoder()
        self._flood = Flood(self._device)

    def feed(self, data: bytes) -> list[Signal]:
        """Apply a program's output, which may be cut anywhere."""
        text = self._decoder.decode(data)
        if not text or (not IS_COMPILED and self._flood.absorb(text)):
            return []
        device = self._drawn()
        device.bulk_rows = MAX_BULK_ROWS
        if IS_COMPILED:
            scan(device, text)
        else:
            interpret(device, text)
        return self._take_signals()

    def resize(self, cols: int, rows: int) -> None:
        size = max(cols, 1), max(rows, 1)
        if size != (self.cols, self.rows):
            self.cols, self.rows = size
            self._drawn().resize(self.rows, self.cols)

    def set_scrollback(self, lines: int) -> None:
        self._drawn().history.limit = lines

    def pack_history(self) -> bool:
        """Shrink a part of history, while there is time for that. True if more is left."""
        return self._device.history.pack()

    def set_colours(self, colours: Colours) -> list[Signal]:
        """Learn the outer terminal's colours, and tell a program that follows the theme."""
        device = self._device
        before, device.colours = device.colours, colours
        if THEME_REPORTS in device.switches and colours.background != before.background:
            device.report_theme()
        return self._take_signals()

    def reset_modes(self) -> None:
        """Undo whatever a program left switched on. The main screen's text stays."""
        device = self._drawn()
        self._decoder = Decoder()
        if device.alternate:
            device.reset_private_modes([1049])
        device.soft_reset()
        device.reset_input_modes()

    def checkpoint(self) -> bytes:
        """The output that brings a new terminal of this size to the very state of this one."""
        return checkpoint.redraw(self._drawn()).encode() + checkpoint.unfinished(self._decoder)

    def checkpoint_of_modes(self) -> str:
        return checkpoint.input_modes(self._device)

    @property
    def title(self) -> str:
        return self._device.title

    @property
    def alternate(self) -> bool:
        return self._device.alternate

    @property
    def synchronized(self) -> bool:
        """Whether the program is in the middle of a frame and asks not to be painted yet."""
        return SYNCHRONIZED in self._device.switches

    @property
    def modes(self) -> InputModes:
        return self._device.input_modes

    @property
    def cursor(self) -> Cursor:
        device = self._drawn()
        cursor = device.cursor
        x = min(cursor.x, self.cols - 1)
        return Cursor(x, cursor.y, not cursor.hidden, device.cursor_shape)

    @property
    def first_line(self) -> int:
        return self._drawn().history.start

    @property
    def screen_top(self) -> int:
        return self._drawn().history.end

    def line(self, number: int) -> Line:
        """The row with this absolute number; a blank one if there is none."""
        device = self._drawn()
        y = number - device.history.end
        if y >= 0:
            row = device.grid[y] if y < self.rows else EMPTY_ROW
        else:
            row = device.history.row(number) if number >= device.history.start else EMPTY_ROW
        return row.snapshot(self.cols)

    def screen_lines(self) -> list[Line]:
        """The screen's rows. One that has not been touched is the same object as last time."""
        return snapshots(self._drawn().grid, self.cols)

    def screen_text(self, ansi: bool = False) -> str:
        """The screen, row by row, without blanks at the right and at the bottom."""
        grid = self._drawn().grid
        return "\n".join(map(trimmed_ansi if ansi else _text, grid[: rows_in_use(grid)]))

    def history_text(self, lines: int | None = None, ansi: bool = False, since: int = 0) -> str:
        """History and then the screen, or the last so many lines of that, wrapped rows joined.

        History above the bookmark `since` is left out.
        With `ansi`, lines end in CR LF, so that feeding the result to a terminal restores it.
        """
        device = self._drawn()
        pages = _last_lines(device.history.pages(), max(0, device.history.lines_ended - since))
        rows = device.history.open_rows + device.grid
        newest = [
            trimmed_ansi(line) if ansi else _text(line)
            for line in _unwrap(rows[: rows_in_use(rows)])
        ]
        if lines is not None:
            newest = newest[max(0, len(newest) - lines) :]
            pages = _last_lines(pages, lines - len(newest))
        text = "".join(
            (page.ansi() if ansi else page.plain()) + ("" if page.continues else NEWLINE)
            for page in pages
        )
        text += NEWLINE.join(newest)
        if ansi:
            return text.rstrip(NEWLINE)
        return "\n".join(line.rstrip(" ") for line in text.split(NEWLINE)).rstrip("\n")

    def spans_where(self, wanted: Callable[[str], object], backward: bool) -> Iterator[range]:
        """Stretches of rows, leaving out history whose plain text is not `wanted`.

        This lets a search skip most of history without parsing it.
        """
        history = self._drawn().history
        pages = list(history.numbered_pages())
        newest = range(history.end - len(history.open_rows), history.end + self.rows)
        if backward:
            yield newest
        for start, page in reversed(pages) if backward else pages:
            if page.continues or wanted(page.plain()):
                yield range(start, start + page.height(history.cols))
        if not backward:
            yield newest

    def bookmark(self, number: int) -> int:
        """Name the unwrapped line that holds this row, in a way that survives a resize."""
        history = self._drawn().history
        start, mark = history.end, history.lines_ended
        if number < start - len(history.open_rows):
            for start, page in reversed(list(history.numbered_pages())):
                mark -= page.lines - page.continues
                if start <= number:
                    break
        return mark + sum(not self.line(above).wrapped for above in range(start, number))

    def find_bookmark(self, bookmark: int) -> int:
        """The first row of the line that `bookmark` names, or the nearest that is left."""
        history = self._drawn().history
        number, mark = history.end - len(history.open_rows), history.lines_ended
        for start, page in reversed(list(history.numbered_pages())):
            if mark <= bookmark:
                break
            number, mark = start, mark - (page.lines - page.continues)
        while mark < bookmark and number < history.end + self.rows - 1:
            mark += not self.line(number).wrapped
            number += 1
        return number

    def _drawn(self) -> Device:
        if self._flood.held:
            self._flood.draw()
        return self._device

    def _take_signals(self) -> list[Signal]:
        signals, self._device.signals = self._device.signals, []
        return signals


def _text(row: Row) -> str:
    return row.text().rstrip(" ")


def _unwrap(rows: list[Row]) -> Iterator[Row]:
    start = 0
    for end, row in enumerate(rows, 1):
        if not row.wrapped or end == len(rows):
            yield join_rows(rows[start:end])
            start = end


def _last_lines(pages: list[TextPage], count: int) -> list[TextPage]:
    kept = []
    for page in reversed(pages):
        ended = page.lines - page.continues
        if ended > count:
            if count or page.continues:
                kept.append(page.split(ended - count)[1])
            break
        kept.append(page)
        count -= ended
    return kept[::-1]
