"""Answering a waiting agent's dialog from Review, and the pause that follows.

A key meant for one dialog must never reach another. So the keys are only ever handed over by
Enter, they come back the moment that the agent stops waiting, and Review then stays where it is,
dropping keys, until the typing has stopped. Only then does it show the next agent.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

from vibelink_tui.panes.pane import Pane

QUIET_SECONDS = 0.35
# Enter alone can hand the keys over, and a held key starts to repeat after up to 0.66 s.
QUIET_AFTER_ENTER_SECONDS = 0.75


class Keyboard(Protocol):
    def capture_keys(self, pane: Pane, on_leave: Callable[[], None]) -> None: ...
    def release_keys(self) -> None: ...


class InPlace:
    def __init__(self, keyboard: Keyboard, on_change: Callable[[], None]) -> None:
        self._keyboard = keyboard
        self._on_change = on_change
        self.pane: Pane | None = None  # the one that has the keys
        self._quiet_until = 0.0
        self._pause: asyncio.TimerHandle | None = None

    @property
    def pausing(self) -> bool:
        return self._pause is not None

    def hand_keys_to(self, pane: Pane) -> None:
        """Unless this Enter merely follows the keys that sent a reply or cleared an item."""
        if time.monotonic() < self._quiet_until:
            self.heard(enter=True)
            return
        self.pane = pane
        self._keyboard.capture_keys(pane, self._left)

    def heard(self, *, enter: bool) -> None:
        """Note a key, whether it went to the dialog, sent a reply or was dropped."""
        quiet = QUIET_AFTER_ENTER_SECONDS if enter else QUIET_SECONDS
        self._quiet_until = max(self._quiet_until, time.monotonic() + quiet)

    def forget_typing(self) -> None:
        """The user has done something deliberate, so the next Enter is no repeat."""
        self._quiet_until = 0.0

    def pause(self) -> None:
        self.stop()
        self.heard(enter=False)
        self._end_pause_when_quiet()

    def stop(self) -> None:
        if self.pane is not None:
            self.pane = None
            self._keyboard.release_keys()
        if self._pause is not None:
            self._pause.cancel()
            self._pause = None

    def _left(self) -> None:
        self.pane = None
        self.forget_typing()
        self._on_change()

    def _end_pause_when_quiet(self) -> None:
        if (left := self._quiet_until - time.monotonic()) > 0:
            self._pause = asyncio.get_running_loop().call_later(left, self._end_pause_when_quiet)
        else:
            self._pause = None
            self._on_change()
