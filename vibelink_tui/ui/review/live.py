"""Picks the rows of a live pane that show its dialog, to fit a smaller space."""

from dataclasses import dataclass

from rich.cells import cell_len

from vibelink_tui.terminal import Line, Terminal

_FRAME = " │┃─━╌┄╭╮╰╯┌┐└┘▀▄▁▔"


@dataclass(frozen=True, slots=True)
class LiveRow:
    line: Line
    start: int  # the first cell shown
    cursor: int | None  # the cursor's cell, counted from `start`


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
            gap = [LiveRow(line, 0, None)] if rows else []
            continue
        rows += gap
        gap = []
        for start in range(0, max(1, cell_len(line.text.rstrip(_FRAME))), width):
            here = x is not None and start <= x < start + width
            rows.append(LiveRow(line, start, x - start if here and x is not None else None))
    return rows
