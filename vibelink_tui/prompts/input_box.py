"""Finds an agent's input box on its screen, with no knowledge of the agent: it is at the caret."""

import re
from dataclasses import dataclass

from rich.cells import cell_len

from vibelink_tui.terminal import Style, Terminal

ROWS_AROUND = 6
TAIL_CHARACTERS = 12
GREY_LEVELS = range(70, 175)
GREY_SPREAD = 28
GREY_INDEXES = frozenset({8, *range(239, 249)})
# What agents show in place of a long paste: "[Pasted text #1 +20 lines]", "[paste #1 4 KB]".
_FOLDED_PASTE = re.compile(r"\[paste[^\]]*\]$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class InputBox:
    """The text at the caret, less white space and anything dim, such as a suggestion."""

    before: str = ""
    after: str = ""
    column: int = 0
    around: tuple[str, ...] = ()  # the nearby rows, the caret's included
    # A frame is half drawn, or no caret is in sight, as in Gemini CLI without the focus.
    is_uncertain: bool = False

    @property
    def is_bare(self) -> bool:
        """A prompt sign, and not a word."""
        return bool(self.before) and not (_words(self.before + self.after) or self.is_uncertain)

    def looks_like(self, other: "InputBox") -> bool:
        """Signs are left out, since a prompt's `❯` may be grey at one moment and not the next."""
        ours, theirs = (_words(box.before + box.after) for box in (self, other))
        if self.is_uncertain and theirs:
            return theirs in map(_words, self.around)
        return (ours, self.column) == (theirs, other.column)

    def ends_with(self, text: str) -> bool:
        """Whether the caret stands just after `text`."""
        tail = _squeeze(text)[-TAIL_CHARACTERS:]
        # A wrapped text leaves less than its tail on the caret's row.
        on_row = re.sub(r"^\W+", "", self.before)
        wrapped = bool(on_row) and tail.endswith(on_row) and self.shows(text)
        return bool(tail) and (
            self.before.endswith(tail) or wrapped or bool(_FOLDED_PASTE.search(self.before))
        )

    def shows(self, text: str) -> bool:
        """Whether either end of `text` is near the caret."""
        squeezed = _squeeze(text)
        ends = (squeezed[:TAIL_CHARACTERS], squeezed[-TAIL_CHARACTERS:])
        return bool(squeezed) and any(end in "".join(self.around) for end in ends)


def read_input_box(terminal: Terminal) -> InputBox:
    caret = _caret(terminal)
    x, y = caret or (terminal.cursor.x, terminal.cursor.y)
    before, after = _solid_text(terminal, y, split_at=x)
    rows = range(max(0, y - ROWS_AROUND), min(terminal.rows, y + ROWS_AROUND + 1))
    around = tuple("".join(_solid_text(terminal, row)) for row in rows)
    return InputBox(before, after, x, around, is_uncertain=caret is None or terminal.synchronized)


def _caret(terminal: Terminal) -> tuple[int, int] | None:
    """The cursor, or the lowest lone cell in reverse video for programs that draw their own."""
    if terminal.cursor.visible:
        return terminal.cursor.x, terminal.cursor.y
    for y in reversed(range(terminal.rows)):
        x = 0
        for text, style in terminal.line(terminal.screen_top + y).runs():
            if style.reverse and len(text) == 1:
                return x, y
            x += cell_len(text)
    return None


def _solid_text(terminal: Terminal, y: int, split_at: int = 0) -> tuple[str, str]:
    before, after, x = "", "", 0
    for text, style in terminal.line(terminal.screen_top + y).runs():
        width = cell_len(text)
        if not _is_faint(style):
            cut = len(text) if x + width <= split_at else _characters_in(text, split_at - x)
            before, after = before + text[:cut], after + text[cut:]
        x += width
    return _squeeze(before), _squeeze(after)


def _characters_in(text: str, cells: int) -> int:
    if cells <= 0:
        return 0
    return next((n for n in range(len(text)) if cell_len(text[:n]) >= cells), len(text))


def _is_faint(style: Style) -> bool:
    if isinstance(style.fg, tuple):
        grey = max(style.fg) - min(style.fg) <= GREY_SPREAD and sum(style.fg) // 3 in GREY_LEVELS
        return style.dim or grey
    return style.dim or style.fg in GREY_INDEXES


def _words(text: str) -> str:
    return re.sub(r"\W", "", text)


def _squeeze(text: str) -> str:
    return "".join(text.split())
