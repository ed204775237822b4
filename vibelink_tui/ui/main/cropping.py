"""Fits a pane into a place of another size, as when a second terminal has typed in it."""

from vibelink_tui.panes.pane import Pane
from vibelink_tui.terminal import Cursor, Line
from vibelink_tui.ui.main.scrolling import Scrolling

_BLANK = Line([], [], False, 0)


class Cropping:
    def __init__(self, scrolling: Scrolling) -> None:
        self._scrolling = scrolling
        self._tops: dict[str, int] = {}  # by pane id, for those that are too tall

    def lines(self, pane: Pane, height: int) -> list[Line]:
        """The rows in sight, each still as wide as the pane."""
        terminal, top = pane.terminal, self.top(pane, height)
        rows = range(top, min(terminal.rows, top + height))
        if mode := self._scrolling.get(pane):
            lines = [mode.line(y) for y in rows]
        else:
            lines = terminal.screen_lines()[top : top + height]
        return lines + [_BLANK] * (height - len(lines))

    def cursor(self, pane: Pane) -> Cursor:
        return self._scrolling.cursor(pane) or pane.terminal.cursor

    def top(self, pane: Pane, height: int) -> int:
        """The first row in sight. It moves only as far as it must to keep the cursor there."""
        if (spare := pane.terminal.rows - height) <= 0:
            self._tops.pop(pane.id, None)
            return 0
        y, top = self.cursor(pane).y, self._tops.get(pane.id, 0)
        top = self._tops[pane.id] = min(spare, y, max(top, y - height + 1))
        return top


def fitted(line: Line, width: int) -> Line:
    return line if line.cols == width else Line(line.cells[:], line.pens[:], line.wrapped, width)
