"""Passes on what panes ask of a terminal, and tells them when they gain and lose the focus."""

import time
from dataclasses import dataclass

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.elsewhere import shown_in
from vibelink_tui.panes.events import FocusChanged
from vibelink_tui.panes.pane import Pane, PaneSignal
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.terminal import Bell, ClipboardWrite, Focus, Notification, TitleChanged, encode

BELL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class LabelChanged:
    """A pane's title or its bell mark is different."""


class Signals:
    def __init__(self, events: EventBus, panes: Panes, audience: Audience) -> None:
        self._events = events
        self._panes = panes
        self._audience = audience
        self._rang_at = 0.0
        self._watched: set[Pane] = set()
        events.subscribe(PaneSignal, self._on_signal)
        events.subscribe(FocusChanged, self._report_focus)

    def _report_focus(self, _: FocusChanged) -> None:
        watched = {pane for pane in self._panes if self._audience.is_looking_at(pane.id)}
        for panes, gained in ((self._watched - watched, False), (watched - self._watched, True)):
            for pane in panes:
                modes = pane.terminal.modes
                pane.report(encode(Focus(gained), modes, modes))
        self._watched = watched

    def _on_signal(self, event: PaneSignal) -> None:
        pane = event.pane
        is_agent = bool((self._panes.get(shown_in(pane)) or pane).status)
        match event.signal:
            case TitleChanged() if not is_agent:  # an agent's title is a spinner
                self._events.publish(LabelChanged())
            case ClipboardWrite(text) if view := self._view_for(pane):
                view.copy(text)
            case Bell() if self._showing(pane):
                self._ring(pane)
            case Bell() if not is_agent and not pane.rang:
                pane.rang = True
                self._events.publish(LabelChanged())
                self._ring(pane)
            case Notification(title, body) if not is_agent:  # agents have the notifier
                self._events.publish(Notice(one_line(f"{title or pane.title}: {body}", 200)))

    def _ring(self, pane: Pane) -> None:
        if time.monotonic() - self._rang_at > BELL_SECONDS and (view := self._view_for(pane)):
            self._rang_at = time.monotonic()
            view.write("\a")

    def _showing(self, pane: Pane) -> list[View]:
        return [
            v for v in self._audience if (tab := v.viewpoint.layout) and pane.id in tab.frames()
        ]

    def _view_for(self, pane: Pane) -> View | None:
        """Of those that show the pane, the last to type in it."""
        return max(
            self._showing(pane),
            key=lambda view: view.viewpoint.typed_at.get(pane.id, 0),
            default=self._audience.nearest,
        )
