"""Passes on what panes ask of a terminal, and tells them when they gain and lose the focus."""

import time
from collections.abc import Callable

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.pane import Pane, PaneSignal
from vibelink_tui.terminal import Bell, ClipboardWrite, Focus, Notification, TitleChanged, encode

BELL_SECONDS = 0.1


class Signals:
    def __init__(
        self,
        events: EventBus,
        audience: Audience,
        is_shown: Callable[[Pane], bool],
        copy: Callable[[str], None],
        refresh: Callable[[], None],
    ) -> None:
        self._events = events
        self._audience = audience
        self._is_shown = is_shown
        self._copy = copy
        self._refresh = refresh
        self._rang_at = 0.0
        self._watched: set[Pane] = set()
        events.subscribe(PaneSignal, self._on_signal)

    def report_focus(self, watched: set[Pane]) -> None:
        """`watched` are the panes that someone now looks at."""
        for panes, gained in ((self._watched - watched, False), (watched - self._watched, True)):
            for pane in panes:
                modes = pane.terminal.modes
                pane.report(encode(Focus(gained), modes, modes))
        self._watched = watched

    def _on_signal(self, event: PaneSignal) -> None:
        pane = event.pane
        match event.signal:
            case TitleChanged() if pane.status is None:  # an agent's title is a spinner
                self._refresh()
            case ClipboardWrite(text):
                self._copy(text)
            case Bell() if self._is_shown(pane):
                self._ring()
            case Bell() if pane.status is None and not pane.rang:
                pane.rang = True
                self._refresh()
                self._ring()
            case Notification(title, body) if pane.status is None:  # agents have the notifier
                self._events.publish(Notice(one_line(f"{title or pane.title}: {body}", 200)))

    def _ring(self) -> None:
        if time.monotonic() - self._rang_at > BELL_SECONDS:
            self._rang_at = time.monotonic()
            self._audience.write(lambda _: "\a")
