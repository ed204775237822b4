"""Pens: styles as cells hold them.

A pen is an interned style: cells share it, it compares by identity, and it remembers what each
SGR sequence did to it.
"""

import re
from typing import Final

from vibelink_tui.terminal.cache_budget import CacheBudget
from vibelink_tui.terminal.style import Style, apply_sgr, sgr_parameters

_PEN_BYTES: Final = 700
_ENTRY_BYTES: Final = 150

MAX_SGR_LENGTH: Final = 250
SGR_BODY: Final = rf"\[[0-9;:]{{0,{MAX_SGR_LENGTH}}}+m"  # what follows ESC
SGR: Final = re.compile(rf"\x1b{SGR_BODY}")
RESET: Final = "\x1b[0m"
END_LINK: Final = "\x1b]8;;\x1b\\"

_budget: Final = CacheBudget(2_500_000)


class Pen:
    """Get one from `pen_for`."""

    __slots__ = ("_links", "_start", "_style", "_unlinked", "after_sgr", "has_background", "link")

    def __init__(
        self, style: Style, link: str | None = None, unlinked: "Pen | None" = None
    ) -> None:
        """A link is apart from the rest, because a listing has a new one on every line."""
        self._style = style
        self.link = link
        self._unlinked = unlinked
        self.has_background = style.bg is not None
        self.after_sgr: dict[str, Pen] = {}
        self._links: dict[str, Pen] = {}
        self._start = ""

    @property
    def style(self) -> Style:
        return self._style._replace(link=self.link) if self.link else self._style

    @property
    def start(self) -> str:
        """The sequences that select this pen, link included."""
        if self._unlinked is not None:
            return f"\x1b]8;;{self.link}\x1b\\{self._unlinked.start}"
        if not self._start:
            self._start = f"\x1b[{sgr_parameters(self._style)}m"
        return self._start

    @property
    def eraser(self) -> "Pen":
        """The pen of erased cells: only the background survives."""
        return _eraser_of(self._unlinked or self) if self.has_background else PLAIN

    def apply(self, parameters: str) -> "Pen":
        """The pen after `CSI parameters m`."""
        pen = self.after_sgr.get(parameters)
        if pen is None:
            if self._unlinked is None:
                pen = pen_for(apply_sgr(self._style, parameters))
            else:
                pen = self._unlinked.apply(parameters).linked(self.link)
            _budget.charge(self.after_sgr, _ENTRY_BYTES + len(parameters))
            self.after_sgr[parameters] = pen
        return pen

    def linked(self, link: str | None) -> "Pen":
        unlinked = self._unlinked or self
        if not link:
            return unlinked
        pen = unlinked._links.get(link)
        if pen is None:
            _budget.charge(unlinked._links, _PEN_BYTES + len(link))
            pen = unlinked._links[link] = Pen(unlinked._style, link, unlinked)
        return pen


PLAIN: Final = Pen(Style())

_pens: Final[dict[Style, Pen]] = {}
_erasers: Final[dict[Pen, Pen]] = {}


def pen_for(style: Style) -> Pen:
    if style.link:
        return pen_for(style._replace(link=None)).linked(style.link)
    pen = _pens.get(style)
    if pen is None:
        _budget.charge(_pens, _PEN_BYTES)
        pen = _pens[style] = PLAIN if style == PLAIN.style else Pen(style)
    return pen


def _eraser_of(pen: Pen) -> Pen:
    eraser = _erasers.get(pen)
    if eraser is None:
        eraser = pen_for(Style(bg=pen.style.bg))
        _budget.charge(_erasers, _ENTRY_BYTES)
        _erasers[pen] = eraser
    return eraser


def pen_after(text: str, pen: Pen) -> Pen:
    """The pen that the SGR in `text` leaves, without looking at more of it than matters."""
    last_reset = text.rfind(RESET)
    start = max(last_reset, text.rfind("\x1b[m", max(last_reset, 0)), 0)
    # SGR only assigns, so of equal sequences the last alone has any effect.
    latest_first: list[str] = list(dict.fromkeys(SGR.findall(text, start)[::-1]))
    for sequence in reversed(latest_first):
        pen = pen.apply(sequence[2:-1])
    return pen
