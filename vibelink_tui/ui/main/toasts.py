"""Passing messages. Over the panes they take the bottom line, so that they cover nothing."""

import asyncio
import time
from collections import deque
from typing import TYPE_CHECKING, Literal

from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.base.text import printable
from vibelink_tui.ui.widgets.bindings import key_for

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

KEPT_MESSAGES = 100
SECONDS: dict[Level, float] = {"info": 4.0, "warning": 6.0, "error": 12.0}
_SEVERITIES: dict[Level, Literal["information", "warning", "error"]] = {
    "info": "information",
    "warning": "warning",
    "error": "error",
}


class Toasts:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self.current: Notice | None = None
        self.history: deque[tuple[float, Notice]] = deque(maxlen=KEPT_MESSAGES)
        self._unseen_error: Notice | None = None
        self._expiry: asyncio.TimerHandle | None = None
        interface.runtime.events.subscribe(Notice, self._on_notice)

    def show_unseen(self) -> None:
        """An error from while nobody was attached."""
        if notice := self._unseen_error:
            self._unseen_error = None
            self._show(notice)

    def unbound(self, key: str) -> None:
        keys = key_for(self._interface.runtime.settings, "view help")
        self._show(Notice(f"{key} is not bound." + (f" {keys} shows the keys." if keys else "")))

    def clear(self) -> None:
        if self._expiry is not None:
            self._expiry.cancel()
        self.current = self._expiry = None
        self._interface.display.refresh()

    def _on_notice(self, notice: Notice) -> None:
        self.history.append((time.time(), notice))
        if self._interface.attached:
            self._show(notice)
        elif notice.level == "error":
            self._unseen_error = notice

    def _show(self, notice: Notice) -> None:
        self.clear()
        seconds = SECONDS[notice.level]
        self.current = notice
        self._expiry = asyncio.get_running_loop().call_later(seconds, self.clear)
        if self._interface.covered and (app := self._interface.app):
            with self._interface.in_app():
                app.clear_notifications()
                severity = _SEVERITIES[notice.level]
                app.notify(printable(notice.text), severity=severity, timeout=seconds, markup=False)
