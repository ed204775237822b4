"""Passes on what panes ask of a terminal, and tells them when they gain and lose the focus."""

import time
from typing import TYPE_CHECKING

from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.pane import Pane, PaneSignal
from vibelink_tui.terminal import Bell, ClipboardWrite, Focus, Notification, TitleChanged, encode

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

BELL_SECONDS = 0.1


class Signals:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self._rang_at = 0.0
        self._watched: Pane | None = None
        interface.runtime.events.subscribe(PaneSignal, self._on_signal)

    def report_focus(self) -> None:
        interface = self._interface
        pane = interface.runtime.panes.focused
        pane = pane if pane and interface.is_looking_at(pane.id) else None
        if pane is not self._watched:
            for told, gained in ((self._watched, False), (pane, True)):
                if told is not None:
                    modes = told.terminal.modes
                    told.report(encode(Focus(gained), modes, modes))
            self._watched = pane

    def _on_signal(self, event: PaneSignal) -> None:
        interface, pane = self._interface, event.pane
        match event.signal:
            case TitleChanged() if pane.status is None:  # an agent's title is a spinner
                interface.display.refresh(lazily=True)
            case ClipboardWrite(text):
                interface.copy(text)
            case Bell() if pane in interface.painter.places:
                self._ring()
            case Bell() if pane.status is None and not pane.rang:
                pane.rang = True
                interface.display.refresh()
                self._ring()
            case Notification(title, body) if pane.status is None:  # agents have the notifier
                interface.runtime.events.publish(
                    Notice(one_line(f"{title or pane.title}: {body}", 200))
                )

    def _ring(self) -> None:
        if time.monotonic() - self._rang_at > BELL_SECONDS:
            self._rang_at = time.monotonic()
            self._interface.write(lambda _: "\a")
