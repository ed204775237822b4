"""The passing message of a view. Over the panes it takes the bottom line, and covers nothing."""

from collections.abc import Callable
from typing import Protocol

from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.ui.widgets.alarm import Alarm

SECONDS: dict[Level, float] = {"info": 4.0, "warning": 6.0, "error": 12.0}


class Tell(Protocol):
    def __call__(self, text: str, level: Level = "info") -> None: ...


class Toasts:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._expiry = Alarm(self.clear)
        self.current: Notice | None = None

    def show(self, notice: Notice) -> None:
        self._expiry.cancel()
        self._expiry.set(SECONDS[notice.level])
        self.current = notice
        self._on_change()

    def clear(self) -> None:
        if self.current is not None:
            self._expiry.cancel()
            self.current = None
            self._on_change()
