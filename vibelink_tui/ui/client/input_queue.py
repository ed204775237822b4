"""Input in the order it was typed, held back while an earlier key is still taking effect."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeAlias

from vibelink_tui.base.background import spawn
from vibelink_tui.terminal import Key, Mouse, Paste

Input: TypeAlias = Key | Mouse | Paste

HOLD_SECONDS = 1.0  # the longest that later keys wait for an earlier one, as a rule


class InputQueue:
    def __init__(self, on_release: Callable[[], None]) -> None:
        self._on_release = on_release
        self._waiting: deque[Input] = deque()
        self._holds = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def extend(self, events: Sequence[Input]) -> None:
        self._waiting.extend(events)

    def put_first(self, *events: Input) -> None:
        self._waiting.extendleft(reversed(events))

    def clear(self) -> None:
        self._waiting.clear()

    def until_held(self) -> Iterator[Input]:
        while self._waiting and not self._holds:
            yield self._waiting.popleft()

    def hold(self, work: Awaitable[object], seconds: float = HOLD_SECONDS) -> None:
        """Keep later input waiting for `work`, which may change who should get it."""

        async def wait() -> None:
            try:
                await asyncio.wait([asyncio.ensure_future(work)], timeout=seconds)
            finally:
                self._holds -= 1
                self._on_release()

        self._holds += 1
        spawn(wait())
