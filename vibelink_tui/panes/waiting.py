"""Watches a pane for text, a state or its program's end, on behalf of `terminal wait`."""

import asyncio
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias, get_args

from vibelink_tui.adapters.state import State
from vibelink_tui.panes.events import PaneClosed, PaneExited
from vibelink_tui.panes.pane import Pane, PaneOutput, StatusChanged
from vibelink_tui.wire.errors import InvalidArguments

Cue: TypeAlias = PaneOutput | StatusChanged | PaneExited | PaneClosed
CUES: tuple[type[Cue], ...] = get_args(Cue)

LOOK_SECONDS = 0.02  # the least time between two searches of a busy pane
MAX_SEARCH_CPU_SECONDS = 1.0


class Watch:
    """Remembers what has been seen, since a state or a line may pass between two looks."""

    def __init__(
        self, pane: Pane, text: str | None, regex: str | None, state: State | None, exited: bool
    ) -> None:
        self._pane = pane
        self._state = state
        self._exited = exited
        self._unsearched = 0  # a bookmark
        self._event = asyncio.Event()
        try:
            self._patterns = [re.compile(re.escape(text))] if text is not None else []
            self._patterns += [re.compile(regex, re.MULTILINE)] if regex is not None else []
        except (re.error, OverflowError, RecursionError) as error:
            raise InvalidArguments(f"--regex is not a regular expression: {error}.") from None

    def note(self, event: Cue) -> None:
        if event.pane is self._pane:
            self._check_state()
            self._event.set()

    async def changed(self) -> None:
        await self._event.wait()
        await asyncio.sleep(LOOK_SECONDS)
        self._event.clear()

    def holds(self) -> bool:
        self._check_state()
        if self._patterns:
            terminal = self._pane.terminal
            text = terminal.history_text(since=max(self._unsearched, self._pane.first_own_line))
            with _bounded_search():
                self._patterns = [pattern for pattern in self._patterns if not pattern.search(text)]
            self._unsearched = terminal.bookmark(terminal.screen_top)
        return not (self._patterns or self._state or self._exited)

    def _check_state(self) -> None:
        if self._pane.status and self._pane.status.state is self._state:
            self._state = None
        self._exited = self._exited and self._pane.alive


@contextmanager
def _bounded_search() -> Iterator[None]:
    """A pattern that backtracks would freeze every pane. Only a signal can interrupt `re`."""

    def give_up(*_: object) -> None:
        raise InvalidArguments("--regex takes too long to match. Avoid repeats inside repeats.")

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SEARCH_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
