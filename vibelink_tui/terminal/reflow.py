"""Fitting a screen to a new size."""

from vibelink_tui.terminal.history import History
from vibelink_tui.terminal.line import EMPTY_ROW, Row, join_rows

Position = tuple[int, int]  # x, y


def reflow(
    grid: list[Row], history: History, cursor: Position, cols: int, rows: int
) -> tuple[list[Row], Position]:
    """Rewrap the main screen, trading rows with its history. The cursor stays on its text."""
    x, y = cursor
    used = max(y + 1, rows_in_use(grid))
    was_full = used == len(grid)
    content = grid[:used]
    if cols != history.cols:
        above = history.take_open_rows()
        history.set_cols(cols)
        content, (x, y) = _rewrap(above + content, (x, y + len(above)), cols)
    if was_full and len(content) < rows:
        returned = history.pop_rows(rows - len(content))
        content[:0] = returned
        y += len(returned)
    surplus = max(0, len(content) - rows)
    for row in content[:surplus]:
        history.push(row)
    return _fill(content[surplus:], rows), (x, max(0, y - surplus))


def crop(grid: list[Row], cursor: Position, cols: int, rows: int) -> tuple[list[Row], Position]:
    """Cut the alternate screen to size. Its program repaints it."""
    x, y = cursor
    first = max(0, y + 1 - rows)
    content = [row.copy() for row in grid[first : first + rows]]
    for row in content:
        row.crop(cols)
    return _fill(content, rows), (min(x, cols - 1), y - first)


def rows_in_use(grid: list[Row]) -> int:
    """The number of rows down to the last that has text."""
    used = len(grid)
    while used and not (grid[used - 1].length and grid[used - 1].text_length()):
        used -= 1
    return used


def _fill(content: list[Row], rows: int) -> list[Row]:
    return content + [EMPTY_ROW] * (rows - len(content))


def _rewrap(old: list[Row], cursor: Position, cols: int) -> tuple[list[Row], Position]:
    x, y = cursor
    new: list[Row] = []
    start = 0
    for end, row in enumerate(old, 1):
        if row.wrapped and end < len(old):
            continue
        line = join_rows(old[start:end])
        line.wrapped = False
        keep = line.text_length()
        if start <= y < end:
            offset = x + sum(len(above.cells) for above in old[start:y])
            line.pad(offset)
            pieces = line.folded(cols, max(keep, offset))
            index = 0
            while index + 1 < len(pieces) and offset >= len(pieces[index].cells):
                offset -= len(pieces[index].cells)
                index += 1
            cursor = offset, len(new) + index
        else:
            pieces = line.folded(cols, keep)
        new += pieces
        start = end
    return new, cursor
