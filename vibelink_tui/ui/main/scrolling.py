"""Which panes are scrolled back or in copy mode, and what keys and the mouse do to them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.events import PaneClosed, PaneStarted
from vibelink_tui.panes.pane import Pane, PaneOutput
from vibelink_tui.terminal import (
    AskSearch,
    Copy,
    CopyMode,
    Cursor,
    Key,
    Leave,
    Paste,
    latin_equivalent,
)
from vibelink_tui.ui.main.toasts import Tell
from vibelink_tui.ui.widgets.alarm import LAZY_REDRAW_SECONDS, Alarm
from vibelink_tui.ui.widgets.dialogs import TextQuestion

SELECTION_SHOWN_SECONDS = 0.4
_STEADY_BLOCK = 2
_GLANCE_KEYS = ("q", "escape", "pageup", "pagedown")


@dataclass(slots=True)
class _Scrolled:
    mode: CopyMode
    # Begun with the mouse. Typing then goes back to the program, so that no key is eaten.
    glance: bool
    only_selecting: bool = False  # it was live until the button went down, and will be again
    leaving: asyncio.TimerHandle | None = None


class Scrolling:
    def __init__(
        self,
        events: EventBus,
        redraw: Alarm,
        copy: Callable[[str], None],
        ask: Callable[[TextQuestion, Callable[[str | None], None]], None],
        tell: Tell,
    ) -> None:
        self._redraw = redraw
        self._copy = copy
        self._ask = ask
        self._tell = tell
        self._scrolled: dict[Pane, _Scrolled] = {}
        events.subscribe(PaneClosed, lambda event: self.leave(event.pane))
        events.subscribe(PaneStarted, lambda event: self.leave(event.pane))
        events.subscribe(PaneOutput, self._on_output)

    def get(self, pane: Pane) -> CopyMode | None:
        scrolled = self._scrolled.get(pane)
        return scrolled.mode if scrolled else None

    def is_copying(self, pane: Pane) -> bool:
        """Whether the pane is in copy mode proper, where no key reaches its program."""
        return pane in self._scrolled and not self._scrolled[pane].glance

    def cursor(self, pane: Pane) -> Cursor | None:
        if (scrolled := self._scrolled.get(pane)) is None:
            return None
        x, y = scrolled.mode.cursor
        return Cursor(x, y, not scrolled.glance, _STEADY_BLOCK)

    def enter(self, pane: Pane, *, glance: bool = False) -> CopyMode:
        if pane not in self._scrolled:
            self._scrolled[pane] = _Scrolled(CopyMode(pane.terminal), glance)
        scrolled = self._scrolled[pane]
        scrolled.glance = scrolled.glance and glance
        if scrolled.leaving is not None:
            scrolled.leaving.cancel()
            scrolled.leaving = None
        self._redraw.set()
        return scrolled.mode

    def leave(self, pane: Pane) -> None:
        if scrolled := self._scrolled.pop(pane, None):
            if scrolled.leaving is not None:
                scrolled.leaving.cancel()
            self._redraw.set()

    def takes(self, pane: Pane, event: Key | Paste) -> bool:
        """Act on a key for a pane that is scrolled back. False if it is the program's."""
        if (scrolled := self._scrolled.get(pane)) is None:
            return False
        wants_program = (
            isinstance(event, Key) and scrolled.glance and event.name not in _GLANCE_KEYS
        )
        if isinstance(event, Paste) or wants_program or scrolled.leaving:
            self.leave(pane)
            return False
        if scrolled.glance and event.name == "escape":
            self.leave(pane)
            return True
        match scrolled.mode.press(latin_equivalent(event).name):
            case Copy(text):
                self._copy(text)
                self.leave(pane)
            case Leave():
                self.leave(pane)
            case AskSearch(backward):
                self.ask_search(pane, backward=backward)
        self._redraw.set()
        return True

    def ask_search(self, pane: Pane, *, backward: bool) -> None:
        def search(text: str | None) -> None:
            was_scrolled = pane in self._scrolled
            if text and not self.enter(pane).search(text, backward):
                self._tell(f"Not found: {text}")
                if not was_scrolled:
                    self.leave(pane)

        self._ask(TextQuestion("Search up" if backward else "Search down"), search)

    def wheel(self, pane: Pane, lines: int) -> None:
        if lines < 0 or pane in self._scrolled:
            mode = self.enter(pane, glance=True)
            mode.scroll(lines)
            self._scrolled[pane].only_selecting = False
            if mode.at_bottom and not self.is_copying(pane):
                self.leave(pane)

    def select_from(
        self, pane: Pane, x: int, y: int, unit: Literal["char", "word", "line"]
    ) -> None:
        was_live = pane not in self._scrolled
        self.enter(pane, glance=True).select_from(x, y, unit)
        self._scrolled[pane].only_selecting |= was_live

    def select_to(self, pane: Pane, x: int, y: int, scroll: int, *, done: bool) -> None:
        mode = self.enter(pane, glance=True)
        mode.scroll(0 if done else scroll)
        mode.select_to(x, y)
        if done:
            if mode.selected_text:
                self._copy(mode.selected_text)
            scrolled = self._scrolled[pane]
            if scrolled.glance and (scrolled.only_selecting or mode.at_bottom):
                loop = asyncio.get_running_loop()
                scrolled.leaving = loop.call_later(SELECTION_SHOWN_SECONDS, self.leave, pane)

    def _on_output(self, event: PaneOutput) -> None:
        if event.pane in self._scrolled:  # the hint line says how far back the view is
            self._redraw.set(LAZY_REDRAW_SECONDS)
