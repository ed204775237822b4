"""The user interface as a whole: its clients, its size, and the app that draws it.

Several clients mirror one view, which has the size of the client that typed last.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from textual.screen import Screen

from vibelink_tui.commands.control import Peer
from vibelink_tui.commands.dispatch import Reply
from vibelink_tui.core.layout import Rect
from vibelink_tui.core.text import one_line
from vibelink_tui.core.workspaces import Size
from vibelink_tui.runtime import events
from vibelink_tui.runtime.delivery import QueueChanged
from vibelink_tui.runtime.runtime import Runtime
from vibelink_tui.ui import sidebar
from vibelink_tui.ui.actions import Actions
from vibelink_tui.ui.app import VibeLinkApp
from vibelink_tui.ui.arrival import admit
from vibelink_tui.ui.clients import Client, outer_modes
from vibelink_tui.ui.clipboard import Clipboard
from vibelink_tui.ui.painter import Painter
from vibelink_tui.ui.private import app_context
from vibelink_tui.ui.router import Router
from vibelink_tui.ui.scrolling import Scrolling
from vibelink_tui.ui.signals import Signals
from vibelink_tui.ui.supervisor import Supervisor
from vibelink_tui.ui.toasts import Toasts
from vibelink_tui.wire.errors import Unavailable
from vibelink_tui.wire.request import Request

LAZY_REFRESH_SECONDS = 0.1  # for what panes do, which may be much; what the user does shows at once
_REDRAW_ON = (events.ItemsChanged, events.StatusChanged, events.ForegroundChanged, QueueChanged)


class Interface:
    """Implements `runtime.view.View`."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.clients: list[Client] = []  # the one that typed last is last
        self.size = Size(80, 24)
        self._sidebar_wanted: bool | None = None
        self._title: str | None = None
        self._redraw_timer: asyncio.TimerHandle | None = None
        self.painter = Painter(self)
        self.scrolling = Scrolling(self)
        self.toasts = Toasts(self)
        self.clipboard = Clipboard(self)
        self.router = Router(self)
        self.actions = Actions(self)
        self._signals = Signals(self)
        self._supervisor = Supervisor(self)

    async def start(self) -> None:
        await self._supervisor.start()
        bus = self.runtime.events
        for kind in _REDRAW_ON:
            bus.subscribe(kind, lambda _: self.refresh(lazily=True))
        bus.subscribe(events.LayoutChanged, lambda _: self._arrange())
        bus.subscribe(events.FocusChanged, lambda _: self._signals.report_focus())
        bus.subscribe(events.SettingsChanged, lambda _: self.colours_changed())
        bus.subscribe(events.PaneClosed, self._leave_if_empty)

    async def stop(self) -> None:
        self._dismiss_all("The server has stopped. `vibelink` starts it and restores the panes.")
        await self._supervisor.stop()

    # The view, as the runtime knows it.

    @property
    def attached(self) -> bool:
        return bool(self.clients)

    @property
    def has_focus(self) -> bool:
        return any(client.focused for client in self.clients)

    def is_looking_at(self, pane_id: str) -> bool:
        focused = self.runtime.workspaces.focused_pane_id
        return pane_id == focused and self.has_focus and not self.covered

    def open(self, name: str) -> None:
        self.actions.open(name)

    def copy(self, text: str) -> None:
        self.clipboard.copy(text)

    async def edit(self, text: str) -> str | None:
        try:
            return await self.active.edit(text) if self.active else None
        except Unavailable as error:
            self.runtime.notify(str(error), "warning")
            return None

    def write(self, sequence: Callable[[Mapping[str, str]], str]) -> None:
        for client in self.clients:
            client.send(sequence(client.env))

    def set_title(self, title: str | None) -> None:
        if title is not None or self._title is not None:
            self._title = title
            self.write(lambda _: f"\x1b]2;{one_line(title or 'VibeLink')}\x1b\\")

    # Clients.

    @property
    def active(self) -> Client | None:
        return self.clients[-1] if self.clients else None

    def attach(self, peer: Peer, request: Request, size: tuple[int, int]) -> Client:
        client = Client(self, peer, request.env, size)
        admit(self, client, request)
        self.set_title(self._title)
        self.toasts.show_unseen()
        return client

    def activate(self, client: Client, *, repaint: bool = False) -> None:
        """Make `client` the one whose size and colours count."""
        if client is not self.active or repaint:
            self.clients = [*(other for other in self.clients if other is not client), client]
            resized, self.size = client.size != self.size, client.size
            self.colours_changed()
            self.runtime.panes.set_stage(Size(*self.stage[2:]))
            if resized or repaint:
                self.repaint()
            self.focus_changed()

    def detach(self) -> None:
        if self.active:
            self.active.dismiss(Reply(stderr=b"Detached. `vibelink` attaches again.\n"))

    def forget(self, client: Client) -> None:
        if client in self.clients:
            self.clients.remove(client)
            self.router.prefix_pending = False
            if self.active:
                self.activate(self.active, repaint=True)
            else:
                self._arrange()
                self.focus_changed()

    def focus_changed(self) -> None:
        self.runtime.events.publish(events.FocusChanged())

    def colours_changed(self) -> None:
        if self.active and self.active.colours.background is not None:
            self.runtime.panes.set_colours(self.active.colours)
        if self.app:
            with self.in_app():
                self.app.set_dark(self.dark)
        self.refresh()

    def update_modes(self) -> None:
        pane = self.router.keyboard_pane
        modes = pane.terminal.modes if pane and pane.alive else None
        wanted = outer_modes(modes, mouse=self.runtime.settings.mouse)
        for client in self.clients:
            client.set_modes(wanted)

    def _leave_if_empty(self, _: events.PaneClosed) -> None:
        if not self.runtime.panes:
            self._dismiss_all("The last pane has closed.")

    def _dismiss_all(self, farewell: str) -> None:
        for client in list(self.clients):
            client.dismiss(Reply(stderr=f"{farewell}\n".encode()))

    # Screens.

    @property
    def app(self) -> VibeLinkApp | None:
        """None for the moment in which a crashed app is replaced."""
        return self._supervisor.app

    @property
    def covered(self) -> bool:
        return self.app is not None and self.app.covered

    @property
    def dark(self) -> bool:
        theme = self.runtime.settings.theme
        return theme == "dark" or (theme == "auto" and self.runtime.panes.colours.dark is not False)

    def in_app(self) -> AbstractContextManager[None]:
        return app_context(self.app) if self.app else nullcontext()

    def push(self, screen: Screen[Any], on_result: Callable[[Any], None] | None = None) -> None:
        if self.app:
            with self.in_app():
                self.app.push_screen(screen, on_result)
            self.router.hold(self.app.settle())

    def uncover(self) -> None:
        if self.app:
            with self.in_app():
                self.app.uncover()

    def screen_changed(self, _: object = None) -> None:
        self.router.release()
        self.redraw_covered_panes()
        self.refresh()
        self.focus_changed()

    # Drawing.

    @property
    def sidebar_open(self) -> bool:
        if self._sidebar_wanted is None:
            return self.size.cols >= sidebar.OPENS_AT and len(self.runtime.workspaces) > 1
        return self._sidebar_wanted and self.size.cols > 2 * sidebar.WIDTH

    @property
    def stage(self) -> Rect:
        x = sidebar.WIDTH if self.sidebar_open else 0
        return Rect(x, 1, self.size.cols - x, self.size.rows - 2)

    def toggle_sidebar(self) -> None:
        self._sidebar_wanted = not self.sidebar_open
        self._arrange()

    def refresh(self, *, lazily: bool = False) -> None:
        """Bring the bars and the panes up to date, once, however often this is called."""
        if self.attached:
            self._redraw_in(LAZY_REFRESH_SECONDS if lazily else 0)

    def repaint(self) -> None:
        """Draw everything anew, for a terminal whose contents are unknown."""
        self.write(lambda _: "\x1b[0m\x1b[2J")
        self.painter.invalidate()
        if self.app:
            with self.in_app():
                self.app.set_size(self.size)
                self.app.screen.refresh()
        self._arrange()

    def redraw_covered_panes(self) -> None:
        if self.app and self.app.main.is_current:
            with self.in_app():
                self.app.main.stage.refresh()

    def _arrange(self) -> None:
        panes, tab, stage = self.runtime.panes, self.runtime.workspaces.tab, self.stage
        room = Size(stage.width, stage.height)
        if self.attached and room != panes.stage:
            panes.set_stage(room)  # which calls this again
            return
        contents = tab.contents() if tab and self.attached else {}
        self.painter.place(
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
        if not self.attached:
            return
        if self.app:
            with self.in_app():
                self.app.main.redraw()
        self.painter.paint_soon()
        # Ages are shown to the second for a minute, and to the minute after that.
        ages = [time.time() - pane.status.since for pane in self.runtime.panes if pane.status]
        if ages:
            self._redraw_in(1.0 if min(ages) < 60 else max(1.0, min(60 - age % 60 for age in ages)))
