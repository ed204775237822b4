"""The one list: rows of cells in columns, with a selection that keys, clicks and the wheel move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.fuzzy import FuzzySearch
from textual.message import Message

from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas

Value = TypeVar("Value")

WHEEL_ROWS = 3
GAP = "  "
MIN_COLUMN = 8  # cells that a column keeps, however narrow the list is

_FUZZY = FuzzySearch()


@dataclass(frozen=True)
class ListRow(Generic[Value]):
    value: Value
    cells: Sequence[Text]  # the first names the row; every row has the same number
    words: str = ""  # not shown, but typing finds the row by them too


def rows_matching(rows: Sequence[ListRow[Value]], query: str) -> list[ListRow[Value]]:
    """Best first: by name, however loosely, then by the words of the other cells."""
    query = query.strip().casefold()
    if not query:
        return list(rows)

    def rank(row: ListRow[Value]) -> tuple[bool, bool, float]:
        name = row.cells[0].plain.casefold()
        text = " ".join([*(cell.plain for cell in row.cells), row.words]).casefold()
        described = all(word in text for word in query.split())
        return query in name, described, _FUZZY.match(query, name)[0]

    ranked = sorted(((rank(row), row) for row in rows), key=lambda pair: pair[0], reverse=True)
    return [row for score, row in ranked if any(score)]


class RowList(Canvas, Generic[Value]):
    """Its screen binds the keys, and calls `move`. A `clickable` cell posts its action as well."""

    class Moved(Message):
        """The user has moved the selection."""

    class RowClicked(Message):
        """The user has clicked a row, which is now the selected one."""

    def __init__(
        self, *, heading: Sequence[str] = (), nothing: str = "", id: str | None = None
    ) -> None:
        super().__init__(self._draw_rows, id=id)
        self.nothing = nothing  # said in place of rows
        self.rows: Sequence[ListRow[Value]] = ()
        self.index = 0
        self._top = 0
        self._heading = [[Text(word, theme.DIM) for word in heading]] if heading else []

    @property
    def selected(self) -> Value | None:
        return self.rows[self.index].value if self.rows else None

    @property
    def overflows(self) -> bool:
        return len(self.rows) > self.size.height - len(self._heading)

    def show(
        self, rows: Sequence[ListRow[Value]], *, select: Value | None = None, from_top: bool = False
    ) -> None:
        """Unless told otherwise, the selection stays with its value, or else in its place."""
        wanted = self.selected if select is None else select
        same = (index for index, row in enumerate(rows) if row.value == wanted)
        self.rows = rows
        self._select(0 if from_top else next(same, self.index))

    def move(self, rows: int) -> None:
        before = self.index
        self._select(before + rows)
        if self.index != before:
            self.post_message(self.Moved())

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (step := event.style.meta.get("scroll")) is not None:
            self.move(step)
            return
        shown = event.y - len(self._heading)
        if shown >= 0 and self._top + shown < len(self.rows):
            self.move(self._top + shown - self.index)
            self.post_message(self.RowClicked())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.move(WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.move(-WHEEL_ROWS)

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def _select(self, index: int) -> None:
        self.index = max(0, min(len(self.rows) - 1, index))
        self.redraw()

    def _draw_rows(self, width: int, height: int) -> list[Text]:
        if not self.rows:
            return [Text(f" {self.nothing}", theme.DIM)]
        room = max(1, height - len(self._heading))
        self._top = max(0, self.index - room + 1, min(self._top, self.index, len(self.rows) - room))
        widths = _column_widths([*self._heading, *(row.cells for row in self.rows)], width - 1)
        lines = [
            self._line(row.cells, widths, selected=index == self.index)
            for index, row in enumerate(self.rows[self._top :][:room], self._top)
        ]
        if room > 1:
            _count_hidden(lines[0], "↑", self._top, -room, width)
            _count_hidden(lines[-1], "↓", len(self.rows) - self._top - room, room, width)
        return [*(self._line(cells, widths, selected=False) for cells in self._heading), *lines]

    def _line(self, cells: Sequence[Text], widths: Sequence[int], *, selected: bool) -> Text:
        fitted = []
        for cell, width in zip(cells, widths, strict=True):
            if width:
                fitted.append(cell.copy())
                fitted[-1].truncate(width, overflow="ellipsis", pad=True)
        if selected and fitted:
            fitted[0].stylize(theme.BOLD)
        bar = theme.DIM if self.can_focus and not self.has_focus else theme.ACCENT
        return Text.assemble(("▌", bar) if selected else " ", Text(GAP).join(fitted))


def _column_widths(rows: Sequence[Sequence[Text]], room: int) -> list[int]:
    """What each column needs. Where that is too much, the widest give way first."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    room -= len(GAP) * (sum(map(bool, widths)) - 1)
    limit = min(max(widths), room)
    while limit > MIN_COLUMN and sum(min(width, limit) for width in widths) > room:
        limit -= 1
    return [min(width, max(limit, MIN_COLUMN)) for width in widths]


def _count_hidden(line: Text, arrow: str, count: int, step: int, width: int) -> None:
    if count > 0:
        more = Text(f" {arrow} {count} more", theme.DIM + Style(meta={"scroll": step}))
        line.truncate(max(1, width - more.cell_len), overflow="ellipsis", pad=True)
        line.append_text(more)
