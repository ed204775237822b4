"""Pens: styles as cells hold them.

Cells share their pens, which compare by identity. Equal pens are nearly always the same object, and
the plain pen always is. Two that are not cost a repeated sequence or a repainted row, and no more.
"""

import re
from typing import Final

from vibelink_tui.terminal.cache_budget import CacheBudget
from vibelink_tui.terminal.look import (
    BACKGROUND_BITS,
    Change,
    change_of,
    look_of,
    sgr_parameters,
    style_of,
)
from vibelink_tui.terminal.style import Style

MAX_SGR_LENGTH: Final = 250
SGR_BODY: Final = rf"\[[0-9;:]{{0,{MAX_SGR_LENGTH}}}+m"  # what follows ESC
SGR: Final = re.compile(rf"\x1b{SGR_BODY}")
RESET: Final = "\x1b[0m"
END_LINK: Final = "\x1b]8;;\x1b\\"

_PEN_SLOTS: Final = 2039  # primes, so that every bit of a look counts
_LINKED_PEN_SLOTS: Final = 127
_CHANGE_BYTES: Final = 250


class Pen:
    """Get one from `pen_of` or `pen_for`."""

    __slots__ = ("_start", "_style", "has_background", "link", "look")

    def __init__(self, look: int, link: str | None) -> None:
        self.look = look
        self.link = link
        self.has_background = look & BACKGROUND_BITS != 0
        self._style: Style | None = None
        self._start: str | None = None

    @property
    def style(self) -> Style:
        if self._style is None:
            self._style = style_of(self.look, self.link)
        return self._style

    @property
    def start(self) -> str:
        """The sequences that select this pen, link included."""
        if self._start is None:
            if self.link is None:
                self._start = f"\x1b[{sgr_parameters(self.look)}m"
            else:
                self._start = f"\x1b]8;;{self.link}\x1b\\{pen_of(self.look, None).start}"
        return self._start

    @property
    def eraser(self) -> "Pen":
        """The pen of erased cells: only the background survives."""
        return pen_of(self.look & BACKGROUND_BITS, None) if self.has_background else PLAIN

    def apply(self, parameters: str) -> "Pen":
        """The pen after `CSI parameters m`."""
        kept, put = known_change(parameters)
        return pen_of(self.look & kept | put, self.link)

    def linked(self, link: str | None) -> "Pen":
        return pen_of(self.look, link or None)


PLAIN: Final = Pen(0, None)

# A slot keeps the latest pen that fell in it, which bounds them with no bookkeeping.
_pens: Final = [PLAIN] * _PEN_SLOTS
_linked_pens: Final = [PLAIN] * _LINKED_PEN_SLOTS
_budget: Final = CacheBudget(250_000)
_changes: Final[dict[str, Change]] = {}


def pen_of(look: int, link: str | None) -> Pen:
    if link is not None:
        slot = (look + (hash(link) & 0xFFFF)) % _LINKED_PEN_SLOTS
        pen = _linked_pens[slot]
        if pen.look != look or pen.link != link:
            pen = _linked_pens[slot] = Pen(look, link)
        return pen
    if not look:
        return PLAIN
    slot = look % _PEN_SLOTS
    pen = _pens[slot]
    if pen.look != look:
        pen = _pens[slot] = Pen(look, None)
    return pen


def pen_for(style: Style) -> Pen:
    return pen_of(look_of(style), style.link or None)


def known_change(parameters: str) -> Change:
    """As `change_of`, for parameters that are likely to come again."""
    change = _changes.get(parameters)
    if change is None:
        _budget.charge(_changes, _CHANGE_BYTES + len(parameters))
        change = _changes[parameters] = change_of(parameters)
    return change


def sets_background(parameters: str) -> bool:
    return known_change(parameters)[1] & BACKGROUND_BITS != 0


def pen_after(text: str, pen: Pen) -> Pen:
    """The pen that the SGR in `text` leaves, without looking at more of it than matters."""
    last_reset = text.rfind(RESET)
    start = max(last_reset, text.rfind("\x1b[m", max(last_reset, 0)), 0)
    # SGR only assigns, so of equal sequences the last alone has any effect.
    latest_first: list[str] = list(dict.fromkeys(SGR.findall(text, start)[::-1]))
    for sequence in reversed(latest_first):
        pen = pen.apply(sequence[2:-1])
    return pen
