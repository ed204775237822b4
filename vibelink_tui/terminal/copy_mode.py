"""Copy mode: a viewport, a cursor, a selection and a search over one terminal.

Positions are absolute row numbers, so the view holds still while output arrives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeAlias

from vibelink_tui.terminal import motions
from vibelink_tui.terminal.emulator import Terminal
from vibelink_tui.terminal.line import Line
from vibelink_tui.terminal.search import Paragraph, Point, compile_search, find_all
from vibelink_tui.terminal.selection import Selection, Unit
from vibelink_tui.terminal.style import Style

MAX_COUNT = 99_999
MAX_REPEATS = 1000  # of a motion or a search, which cost more than a jump

SELECTED = Style(reverse=True)
MATCH = Style(fg=0, bg=3)
CURRENT_MATCH = Style(fg=0, bg=6, underline=1)


@dataclass(frozen=True, slots=True)
class Copy:
    text: str


@dataclass(frozen=True, slots=True)
class Leave:
    pass


@dataclass(frozen=True, slots=True)
class AskSearch:
    backward: bool


Outcome: TypeAlias = Copy | Leave | AskSearch | None

_SYNONYMS = {
    "left": "h",
    "down": "j",
    "up": "k",
    "right": "l",
    "backspace": "h",
    "home": "0",
    "end": "$",
    "pageup": "ctrl+b",
    "pagedown": "ctrl+f",
    "ctrl+up": "ctrl+y",
    "ctrl+down": "ctrl+e",
    "space": "v",
    "enter": "y",
    "ctrl+c": "q",
}
_MOTIONS: dict[str, motions.Motion] = {
    "h": motions.left,
    "l": motions.right,
    "0": motions.line_start,
    "^": motions.first_text,
    "$": motions.line_end,
    "w": motions.next_word,
    "W": partial(motions.next_word, big=True),
    "e": partial(motions.word_edge, step=1),
    "E": partial(motions.word_edge, step=1, big=True),
    "b": partial(motions.word_edge, step=-1),
    "B": partial(motions.word_edge, step=-1, big=True),
    "}": partial(motions.blank_line, step=1),
    "{": partial(motions.blank_line, step=-1),
}
# How far each key scrolls, and which screen row each key goes to, given the height.
_SCROLLS: dict[str, Callable[[int], int]] = {
    "ctrl+y": lambda rows: -1,
    "ctrl+e": lambda rows: 1,
    "ctrl+u": lambda rows: -max(1, rows // 2),
    "ctrl+d": lambda rows: max(1, rows // 2),
    "ctrl+b": lambda rows: -max(1, rows - 2),
    "ctrl+f": lambda rows: max(1, rows - 2),
}
_SCREEN_ROWS: dict[str, Callable[[int], int]] = {
    "H": lambda rows: 0,
    "M": lambda rows: (rows - 1) // 2,
    "L": lambda rows: rows - 1,
}
_UNITS: dict[str, Unit] = {"v": "char", "V": "line", "ctrl+v": "block"}


class CopyMode:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.query = ""
        self._backward = False
        self._count = 0
        self._jump_key = ""  # `f` or the like, until its character comes
        self._anchor: Point | None = None
        self._unit: Unit = "char"
        self._top = terminal.screen_top
        self._cursor = Point(self._top + terminal.cursor.y, terminal.cursor.x)
        self._cols = terminal.cols
        self._moved()

    @property
    def top(self) -> int:
        """The absolute number of the first row in view."""
        self._follow_terminal()
        return self._top

    @property
    def cursor(self) -> tuple[int, int]:
        """The cursor's x and y within the view."""
        self._follow_terminal()
        return self._cursor.column, self._cursor.line - self._top

    @property
    def at_bottom(self) -> bool:
        return self.top >= self.terminal.screen_top

    @property
    def selected_text(self) -> str:
        selection = self._selection()
        return selection.text(self.terminal) if selection else ""

    def line(self, y: int) -> Line:
        """A row of the view, with matches and the selection highlighted."""
        number, cols = self.top + y, self.terminal.cols
        line = self.terminal.line(number)
        spans = []
        if self.query:
            paragraph = Paragraph(self.terminal, number)
            for first, last in paragraph.find(compile_search(self.query), number):
                style = CURRENT_MATCH if first == self._cursor else MATCH
                spans.append((Selection(first, last), style))
        if selection := self._selection():
            spans.append((selection, SELECTED))
        for span, style in spans:
            if columns := span.columns(number, cols):
                line = line.restyled(columns.start, columns.stop, style)
        return line

    def scroll(self, rows: int) -> None:
        """Move the view; negative is towards older lines. The cursor stays in view."""
        self._top = self.top + rows
        self._moved()

    def go_to(self, line: int, column: int = 0) -> None:
        """Put the cursor on an absolute row, centring it if it is out of view."""
        if not 0 <= line - self.top < self.terminal.rows:
            self._top = line - self.terminal.rows // 2
        self._move_cursor(Point(line, column))

    def select_from(self, x: int, y: int, unit: Unit = "char") -> None:
        """Start a selection at a cell of the view."""
        self.select_to(x, y)
        self._anchor, self._unit = self._cursor, unit

    def select_to(self, x: int, y: int) -> None:
        """Extend the selection. A `y` outside the view scrolls it."""
        self._move_cursor(Point(self.top + y, x))

    def search(self, text: str, backward: bool = False) -> bool:
        """Go to the next match, wrapping round at the end. False if there is none."""
        self.query, self._backward = text, backward
        return self._find(backward)

    def press(self, key: str) -> Outcome:
        """Obey a vi key, named as `Key.name` is."""
        self._follow_terminal()
        if self._jump_key:
            self._jump(" " if key == "space" else key)
            return None
        if key in ("f", "F", "t", "T"):
            self._jump_key = key
            return None
        if len(key) == 1 and key in "0123456789" and (self._count or key != "0"):
            self._count = min(self._count * 10 + int(key), MAX_COUNT)
            return None
        key = _SYNONYMS.get(key, key)
        count, self._count = self._count, 0
        if key == "q" or (key == "escape" and self._anchor is None):
            return Leave()
        if key == "y":
            return Copy(text) if (text := self.selected_text) else Leave()
        if key == "Y":
            return Copy(Paragraph(self.terminal, self._cursor.line).text.rstrip(" "))
        if key in ("/", "?"):
            return AskSearch(backward=key == "?")
        if key in (*_UNITS, "escape", "o"):
            self._change_selection(key)
        else:
            self._move(key, count)
        return None

    def _jump(self, character: str) -> None:
        key, times, self._jump_key, self._count = self._jump_key, self._count or 1, "", 0
        forward, point = key.islower(), self._cursor
        for _ in range(min(times, MAX_REPEATS)):
            found = motions.to_character(self.terminal, point, character, 1 if forward else -1)
            if found == point:
                return
            point = found
        if key in ("t", "T"):
            point = (motions.left if forward else motions.right)(self.terminal, point)
        self._move_cursor(point)

    def _change_selection(self, key: str) -> None:
        if key == "o":
            if (anchor := self._anchor) is not None:
                self._anchor = self._cursor
                self._move_cursor(anchor)
        elif key == "escape" or (self._anchor is not None and self._unit == _UNITS[key]):
            self._anchor = None
        else:
            self._anchor, self._unit = self._anchor or self._cursor, _UNITS[key]

    def _move(self, key: str, count: int) -> None:
        terminal, (line, column), times = self.terminal, self._cursor, count or 1
        if key in ("j", "k"):
            self._move_cursor(Point(line + (times if key == "j" else -times), column))
        elif key in ("g", "G"):
            last = key == "G" and not count
            line = motions.last_line(terminal) if last else terminal.first_line + times - 1
            self._move_cursor(Point(line, 0))
        elif key in _SCREEN_ROWS:
            self._move_cursor(Point(self._top + _SCREEN_ROWS[key](terminal.rows), 0))
        elif key in _SCROLLS:
            distance = _SCROLLS[key](terminal.rows) * times
            if key not in ("ctrl+y", "ctrl+e"):
                self._cursor = Point(line + distance, column)
            self.scroll(distance)
        elif key in _MOTIONS or key in ("n", "N"):
            for _ in range(min(times, MAX_REPEATS)):
                before = self._cursor
                if key in _MOTIONS:
                    self._move_cursor(_MOTIONS[key](terminal, before))
                else:
                    self._find(self._backward != (key == "N"))
                if self._cursor == before:
                    break

    def _find(self, backward: bool) -> bool:
        self._follow_terminal()
        here = self._cursor
        onward = (
            match
            for match in find_all(self.terminal, self.query, backward, here.line)
            if (
                (match.line, match.column) < here if backward else (match.line, match.column) > here
            )
        )
        match = next(chain(onward, find_all(self.terminal, self.query, backward)), None)
        if match is not None:
            self.go_to(match.line, match.column)
        return match is not None

    def _selection(self) -> Selection | None:
        self._follow_terminal()
        if self._anchor is None:
            return None
        anchor = motions.clamp(self.terminal, self._anchor)
        return Selection.between(self.terminal, anchor, self._cursor, self._unit)

    def _move_cursor(self, point: Point) -> None:
        self._cursor = motions.clamp(self.terminal, point)
        line = self._cursor.line
        self._top = max(line - self.terminal.rows + 1, min(self._top, line))
        self._moved()

    def _moved(self) -> None:
        self._keep_in_range()
        self._bookmark = self.terminal.bookmark(self._top)

    def _keep_in_range(self) -> None:
        terminal = self.terminal
        top = self._top = max(terminal.first_line, min(self._top, terminal.screen_top))
        line = max(top, min(self._cursor.line, top + terminal.rows - 1))
        self._cursor = motions.clamp(terminal, Point(line, self._cursor.column))

    def _follow_terminal(self) -> None:
        """Catch up with trimming and resizing. A new width renumbers rows and ends a selection."""
        if self._cols != self.terminal.cols:
            self._cols, self._anchor = self.terminal.cols, None
            top = self.terminal.find_bookmark(self._bookmark)
            self._cursor = Point(self._cursor.line + top - self._top, self._cursor.column)
            self._top = top
        self._keep_in_range()
