"""A timer for work that many may ask for and that is done once."""

import asyncio
from collections.abc import Callable

LAZY_REDRAW_SECONDS = 0.1  # for what panes do, which may be much; what the user does shows at once


class Alarm:
    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None

    def set(self, delay: float = 0.0) -> None:
        """Ring after `delay`, or as already set if that is sooner."""
        loop = asyncio.get_running_loop()
        when = loop.time() + delay
        if self._timer is None or when < self._timer.when():
            self.cancel()
            self._timer = loop.call_at(when, self._go_off)

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _go_off(self) -> None:
        self._timer = None
        self._ring()
