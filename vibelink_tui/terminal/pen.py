"""Pens, and the shaping of styled text into cells.

A pen is an interned style: cells share it, it compares by identity, and it remembers what each
SGR sequence and each run of styled text did to it. Programs repeat both endlessly, so most of
parsing becomes a dictionary look-up. Both memories have a budget, for all terminals together.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

from vibelink_tui.terminal.cells import append_text, is_narrow, may_join
from vibelink_tui.terminal.style import Style, apply_sgr, sgr_parameters

MAX_REMEMBERED_BYTES = 2_500_000  # an estimate, for the pens and again for the runs
_PEN_BYTES = 700
_ENTRY_BYTES = 150
_BYTES_PER_CELL = 16

MAX_SGR_LENGTH = 250
SGR_BODY = rf"\[[0-9;:]{{0,{MAX_SGR_LENGTH}}}+m"  # what follows ESC
SGR = re.compile(rf"\x1b{SGR_BODY}")
RESET = "\x1b[0m"
END_LINK = "\x1b]8;;\x1b\\"

# The cells, the pen of each, the pen afterwards, and the first character if it may join a
# cluster that is already on the screen.
Shaped: TypeAlias = tuple[Sequence[str], list["Pen"], "Pen", str]


class Pen:
    """A style as cells hold it. Get one from `pen_for`."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.after_sgr: dict[str, Pen] = {}
        self.shaped: dict[str, Shaped] = {}

    @cached_property
    def sgr(self) -> str:
        """The sequence that selects this pen, apart from its link."""
        return f"\x1b[{sgr_parameters(self.style)}m"

    @cached_property
    def start(self) -> str:
        """The sequences that select this pen, link included."""
        link = self.style.link
        return f"\x1b]8;;{link}\x1b\\{self.sgr}" if link else self.sgr

    @cached_property
    def eraser(self) -> "Pen":
        """The pen of erased cells: only the background survives."""
        return pen_for(Style(bg=self.style.bg))

    def apply(self, parameters: str) -> "Pen":
        """The pen after `CSI parameters m`."""
        pen = self.after_sgr.get(parameters)
        if pen is None:
            pen = pen_for(apply_sgr(self.style, parameters))
            _pen_budget.charge(self.after_sgr, _ENTRY_BYTES + len(parameters))
            self.after_sgr[parameters] = pen
        return pen

    def linked(self, link: str | None) -> "Pen":
        return self if link == self.style.link else pen_for(self.style._replace(link=link))


PLAIN = Pen(Style())


class _Budget:
    """Bounds a group of caches by emptying them all when together they have grown too large."""

    def __init__(self, dependent: "_Budget | None" = None) -> None:
        self._dependent = dependent
        self._caches: list[dict[Any, Any]] = []
        self._bytes = 0

    def charge(self, cache: dict[Any, Any], size: int) -> None:
        """Account for an entry that is about to go into `cache`."""
        self._bytes += size
        if self._bytes > MAX_REMEMBERED_BYTES:
            self._empty()
            self._bytes = size
        if not cache:
            self._caches.append(cache)

    def _empty(self) -> None:
        while self._caches:
            self._caches.pop().clear()
        self._bytes = 0
        if self._dependent:
            self._dependent._empty()


# Apart, so that a stream of new text does not keep throwing away its few pens. Runs go when the
# pens do, or they would keep them alive uncounted.
_run_budget = _Budget()
_pen_budget = _Budget(dependent=_run_budget)
_pens: dict[Style, Pen] = {}


def pen_for(style: Style) -> Pen:
    pen = _pens.get(style)
    if pen is None:
        _pen_budget.charge(_pens, _PEN_BYTES + 2 * len(style.link or ""))
        pen = _pens[style] = PLAIN if style == PLAIN.style else Pen(style)
    return pen


def shape(run: str, pen: Pen) -> Shaped:
    """Lay out `run`, which holds only printable text and SGR. Do not change the result."""
    text, *styled = run.split("\x1b[")
    if is_narrow(run):
        texts = [text]
        pens = [pen] * len(text)
        for piece in styled:
            parameters, _, text = piece.partition("m")
            pen = pen.after_sgr.get(parameters) or pen.apply(parameters)
            if text:
                texts.append(text)
                pens += [pen] * len(text)
        narrow = "".join(texts)
        return narrow, pens, pen, narrow[0] if narrow >= "\u2000" and may_join(narrow[0]) else ""

    cells: list[str] = []
    append_text(cells, text)
    pens = [pen] * len(cells)
    first = text[:1]
    for piece in styled:
        parameters, _, text = piece.partition("m")
        if text:
            first = first or text[0]
        before, pen = len(cells), pen.after_sgr.get(parameters) or pen.apply(parameters)
        append_text(cells, text)
        pens += [pen] * (len(cells) - before)
        if len(cells) > before and not cells[before]:
            pens[before] = pens[before - 1]  # the text widened the cluster before it
    return cells, pens, pen, first if may_join(first) else ""


def shape_and_remember(run: str, pen: Pen) -> Shaped:
    shaped = shape(run, pen)
    _run_budget.charge(pen.shaped, _ENTRY_BYTES + len(run) + _BYTES_PER_CELL * len(shaped[1]))
    pen.shaped[run] = shaped
    return shaped


def pen_after(text: str, pen: Pen) -> Pen:
    """The pen that the SGR in `text` leaves, without looking at more of it than matters."""
    last_reset = text.rfind(RESET)
    start = max(last_reset, text.rfind("\x1b[m", max(last_reset, 0)), 0)
    # SGR only assigns, so of equal sequences the last alone has any effect.
    latest_first = dict.fromkeys(reversed(SGR.findall(text, start)))
    for sequence in reversed(latest_first):
        pen = pen.apply(sequence[2:-1])
    return pen
