"""Picks the rows of a live pane that show its dialog, to fit a smaller space."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len

from vibelink_tui.terminal import Line, Terminal
from vibelink_tui.ui.document.pieces import fold

_FRAME = " │┃─━╌┄╭╮╰╯┌┐└┘▀▄▁▔"


@dataclass(frozen=True, slots=True)
class LiveRow:
    line: Line
    cells: range  # those shown
    cursor: int | None  # the cursor's cell, counted from the first of them


def live_rows(terminal: Terminal, width: int) -> list[LiveRow]:
    """The screen without its stretches of blank rows.

    Text is folded and never cut, since the end of a command may be what matters.
    """
    cursor = terminal.cursor
    rows: list[LiveRow] = []
    gap: list[LiveRow] = []
    for y in range(terminal.rows):
        line = terminal.line(terminal.screen_top + y)
        x = cursor.x if cursor.visible and cursor.y == y else None
        if not line.text.strip():
            gap = [LiveRow(line, range(width), None)] if rows else []
            continue
        rows += gap
        gap = []
        text = line.text.rstrip(_FRAME)
        if x is not None and x >= (end := cell_len(text)):
            text += " " * (x - end) + "_"  # the cursor needs a cell to stand in
        for cells in _folds(text, width):
            here = x - cells.start if x is not None and x in cells else None
            rows.append(LiveRow(line, cells, here))
    return rows


def needed_width(terminal: Terminal) -> int:
    """That of the longest line, without the frame at its end."""
    lines = (terminal.line(terminal.screen_top + y).text for y in range(terminal.rows))
    return max(cell_len(line.rstrip(_FRAME)) for line in lines)


def _folds(text: str, width: int) -> Iterator[range]:
    """The cells of each row that has anything to show. No word or wide character is split."""
    if cell_len(text) <= width:
        yield range(width)  # with as much of its frame as fits
        return
    start = 0
    for row in fold(text, width):
        end = start + cell_len(row)
        if row.strip(_FRAME):
            yield range(start, end)
        start = end
