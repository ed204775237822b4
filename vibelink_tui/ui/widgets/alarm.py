"""A timer for work that many may ask for and that is done once."""

import asyncio
from collections.abc import Callable

LAZY_REDRAW_SECONDS = 0.1  # for what panes do, which may be much; what the user does shows at once
BUSY_REDRAW_SECONDS = 0.33  # between redraws, while they keep at it


class Alarm:
    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None
        self._rang_at = 0.0

    def set(self, delay: float = 0.0) -> None:
        """Ring after `delay`, or as already set if that is sooner."""
        loop = asyncio.get_running_loop()
        when = loop.time() + delay
        if self._timer is None or when < self._timer.when():
            self.cancel()
            self._timer = loop.call_at(when, self._go_off)

    def set_lazily(self) -> None:
        """Ring soon, but not often."""
        rested = asyncio.get_running_loop().time() - self._rang_at
        self.set(max(LAZY_REDRAW_SECONDS, BUSY_REDRAW_SECONDS - rested))

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _go_off(self) -> None:
        self._timer, self._rang_at = None, asyncio.get_running_loop().time()
        self._ring()
