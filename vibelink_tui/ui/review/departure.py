"""Leaving Review by a key, without the rest of a habit (`gg`, Esc Esc) landing in a pane.

Review stays for a moment after such a key. The same key again is Review's. Any other is typing
for the pane, which gets it at once.
"""

import asyncio
from collections.abc import Callable

PANE_SECONDS = 0.5  # between the two keys of `gg`
BACK_SECONDS = 0.25


class Departure:
    def __init__(self) -> None:
        self.action: str | None = None  # that of the key which began it
        self._leave: Callable[[], None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def begin(self, action: str, seconds: float, leave: Callable[[], None]) -> None:
        self.cancel()
        self.action, self._leave = action, leave
        self._timer = asyncio.get_running_loop().call_later(seconds, self.finish)

    def finish(self) -> None:
        leave = self._leave
        self.cancel()
        if leave:
            leave()

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.action = self._leave = self._timer = None
