"""The one view that all clients mirror: how its room is shared out, and when it is redrawn."""

import asyncio
import time
from typing import TYPE_CHECKING

from vibelink_tui.panes.events import LayoutChanged
from vibelink_tui.panes.layout import Rect
from vibelink_tui.panes.pane import ForegroundChanged, StatusChanged
from vibelink_tui.prompts.delivery import QueueChanged
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.main import sidebar

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

LAZY_REFRESH_SECONDS = 0.1  # for what panes do, which may be much; what the user does shows at once
_REDRAW_ON = (ItemsChanged, StatusChanged, ForegroundChanged, QueueChanged)


class Display:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self._runtime = interface.runtime
        self._sidebar_wanted: bool | None = None
        self._redraw_timer: asyncio.TimerHandle | None = None
        for kind in _REDRAW_ON:
            self._runtime.events.subscribe(kind, lambda _: self.refresh(lazily=True))
        self._runtime.events.subscribe(LayoutChanged, lambda _: self.arrange())

    @property
    def sidebar_open(self) -> bool:
        cols = self._interface.size.cols
        if self._sidebar_wanted is None:
            return cols >= sidebar.OPENS_AT and len(self._runtime.workspaces) > 1
        return self._sidebar_wanted and cols > 2 * sidebar.WIDTH

    @property
    def stage(self) -> Rect:
        x = sidebar.WIDTH if self.sidebar_open else 0
        return Rect(x, 1, self._interface.size.cols - x, self._interface.size.rows - 2)

    def toggle_sidebar(self) -> None:
        self._sidebar_wanted = not self.sidebar_open
        self.arrange()

    def refresh(self, *, lazily: bool = False) -> None:
        """Bring the bars and the panes up to date, once, however often this is called."""
        if self._interface.attached:
            self._redraw_in(LAZY_REFRESH_SECONDS if lazily else 0)

    def repaint(self) -> None:
        """Draw everything anew, for a terminal whose contents are unknown."""
        self._interface.write(lambda _: "\x1b[0m\x1b[2J")
        self._interface.painter.invalidate()
        if app := self._interface.app:
            with self._interface.in_app():
                app.set_size(self._interface.size)
                app.screen.refresh()
        self.arrange()

    def redraw_covered_panes(self) -> None:
        if (app := self._interface.app) and app.main.is_current:
            with self._interface.in_app():
                app.main.stage.refresh()

    def arrange(self) -> None:
        """Fit the tab on show into the stage, and tell the painter where its panes stand."""
        panes, tab, stage = self._runtime.panes, self._runtime.workspaces.tab, self.stage
        room = Size(stage.width, stage.height)
        if self._interface.attached and room != panes.stage:
            panes.set_stage(room)  # which calls this again
            return
        contents = tab.contents() if tab and self._interface.attached else {}
        self._interface.painter.place(
            {
                panes[pane_id]: rect._replace(x=rect.x + stage.x, y=rect.y + stage.y)
                for pane_id, rect in contents.items()
            }
        )
        self.refresh()

    def _redraw_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        timer = self._redraw_timer
        if timer is None or loop.time() + seconds < timer.when():
            if timer is not None:
                timer.cancel()
            self._redraw_timer = loop.call_later(seconds, self._redraw)

    def _redraw(self) -> None:
        self._redraw_timer = None
        if not self._interface.attached:
            return
        if app := self._interface.app:
            with self._interface.in_app():
                app.main.redraw()
        self._interface.painter.paint_soon()
        # Ages are shown to the second for a minute, and to the minute after that.
        ages = [time.time() - pane.status.since for pane in self._runtime.panes if pane.status]
        if ages:
            self._redraw_in(1.0 if min(ages) < 60 else max(1.0, min(60 - age % 60 for age in ages)))
