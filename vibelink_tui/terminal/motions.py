"""Where vi's motions lead."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TypeAlias

from vibelink_tui.terminal.cells import FILLER
from vibelink_tui.terminal.emulator import Terminal
from vibelink_tui.terminal.search import Paragraph, Point

Motion: TypeAlias = Callable[[Terminal, Point], Point]


class _Kind(Enum):
    BLANK = auto()
    WORD = auto()
    PUNCTUATION = auto()


def last_line(terminal: Terminal) -> int:
    return terminal.screen_top + terminal.rows - 1


def cell_at(terminal: Terminal, point: Point) -> str:
    cells = terminal.line(point.line).cells
    return cells[point.column] if point.column < len(cells) else " "


def clamp(terminal: Terminal, point: Point) -> Point:
    """The nearest cell that exists and starts a cluster."""
    line = max(terminal.first_line, min(point.line, last_line(terminal)))
    point = Point(line, max(0, min(point.column, terminal.cols - 1)))
    return Point(line, point.column - 1) if cell_at(terminal, point) == FILLER else point


def left(terminal: Terminal, point: Point) -> Point:
    if point.column == 0 and (above := terminal.line(point.line - 1)).wrapped:
        return Point(point.line - 1, len(above.cells) - 1)
    return Point(point.line, point.column - 1)


def right(terminal: Terminal, point: Point) -> Point:
    line = terminal.line(point.line)
    column = point.column + 1
    column += line.cells[column : column + 1] == [FILLER]
    if line.wrapped and column >= len(line.cells):
        return Point(point.line + 1, 0)
    return Point(point.line, column)


def line_start(terminal: Terminal, point: Point) -> Point:
    return Point(Paragraph(terminal, point.line).rows.start, 0)


def first_text(terminal: Terminal, point: Point) -> Point:
    paragraph = Paragraph(terminal, point.line)
    text = paragraph.text.rstrip(" ")
    return paragraph.point_at(len(text) - len(text.lstrip(" ")))


def line_end(terminal: Terminal, point: Point) -> Point:
    paragraph = Paragraph(terminal, point.line)
    return paragraph.point_at(max(0, len(paragraph.text.rstrip(" ")) - 1))


def _walk(terminal: Terminal, start: Point, step: int, big: bool) -> Iterator[tuple[Point, _Kind]]:
    """The cells from `start` on, forwards or backwards. The end of a line counts as a blank."""
    stop = last_line(terminal) + 1 if step > 0 else terminal.first_line - 1
    for number in range(start.line, stop, step):
        line = terminal.line(number)
        cells = line.cells if line.wrapped else [*line.cells, " "]
        columns = range(len(cells))[::step]
        if number == start.line:
            column = min(start.column, len(cells) - 1)
            columns = range(column, len(cells)) if step > 0 else range(column, -1, -1)
        for column in columns:
            if cell := cells[column] if cells else "":
                yield Point(number, column), _kind(cell, big)


def _kind(cell: str, big: bool) -> _Kind:
    if cell.isspace():
        return _Kind.BLANK
    return _Kind.WORD if big or cell[0].isalnum() or cell == "_" else _Kind.PUNCTUATION


def next_word(terminal: Terminal, point: Point, big: bool = False) -> Point:
    previous = None
    for here, kind in _walk(terminal, point, 1, big):
        if previous not in (None, kind) and kind is not _Kind.BLANK:
            return here
        previous = kind
    return point


def word_edge(terminal: Terminal, point: Point, step: int, big: bool = False) -> Point:
    """The next end of a word, or with a negative step the previous start of one."""
    cells = _walk(terminal, point, step, big)
    next(cells, None)
    word = None
    for here, kind in cells:
        if word not in (None, kind):
            break
        if kind is not _Kind.BLANK:
            point, word = here, kind
    return point


def blank_line(terminal: Terminal, point: Point, step: int) -> Point:
    """The next blank row that follows some text."""
    end = last_line(terminal) if step > 0 else terminal.first_line
    seen_text = False
    for number in range(point.line, end, step):
        if terminal.line(number).text:
            seen_text = True
        elif seen_text:
            return Point(number, 0)
    return Point(end, 0)


def to_character(terminal: Terminal, point: Point, character: str, step: int) -> Point:
    """The next `character` on the same line, wrapped rows included."""
    rows = Paragraph(terminal, point.line).rows
    for here, _ in _walk(terminal, point, step, big=True):
        if here.line not in rows:
            break
        if here != point and cell_at(terminal, here) == character:
            return here
    return point
