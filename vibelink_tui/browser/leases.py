"""Settings of a tab that agents need, and that the user should not be left with."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from vibelink_tui.browser.frames import Frame


@dataclass(frozen=True)
class Lease:
    undo: str
    """The DevTools command that ends it."""
    idle_seconds: float
    params: Frame = field(default_factory=dict, compare=False)


DRAWING = Lease("Page.stopScreencast", 300)
"""An animated page that draws at full speed costs battery."""
ACCESSIBILITY = Lease("Accessibility.disable", 30)
"""While Chrome keeps the tree up to date, the page runs slower and a snapshot faster."""
FILE_CHOOSERS = Lease("Page.setInterceptFileChooserDialog", 2, {"enabled": False})
"""While we catch them, none opens for the user."""


class Leases:
    """Each lasts while commands use the tab, and for its own time after the last of them."""

    def __init__(self, undo: Callable[[Lease, str | None], None]) -> None:
        self._undo = undo
        self._held: set[tuple[Lease, str | None]] = set()
        self._timers: list[asyncio.TimerHandle] = []
        self._commands = 0

    def take(self, lease: Lease, session: str | None = None) -> bool:
        """Whether it is new, so that the caller has yet to turn the setting on."""
        is_new = (lease, session) not in self._held
        self._held.add((lease, session))
        return is_new

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._stop_timers()
        self._commands += 1
        try:
            yield
        finally:
            self._commands -= 1
            if not self._commands:
                later = asyncio.get_running_loop().call_later
                self._timers = [
                    later(lease.idle_seconds, self._end, lease, session)
                    for lease, session in self._held
                ]

    def forget(self) -> None:
        """The debugger has gone, and the settings with it."""
        self._stop_timers()
        self._held.clear()

    def _end(self, lease: Lease, session: str | None) -> None:
        self._held.remove((lease, session))
        self._undo(lease, session)

    def _stop_timers(self) -> None:
        while self._timers:
            self._timers.pop().cancel()
