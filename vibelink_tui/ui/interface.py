"""The user interface as a whole: its clients, its parts, and which screen is in front.

Several clients mirror one view, which has the size of the client that typed last.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from textual.screen import Screen

from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.dispatch import Reply
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.config.configuration import SettingsChanged
from vibelink_tui.panes.events import FocusChanged, PaneClosed
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.actions import Actions
from vibelink_tui.ui.catalog import ScreenCatalog
from vibelink_tui.ui.client.app import VibeLinkApp
from vibelink_tui.ui.client.arrival import admit
from vibelink_tui.ui.client.clipboard import Clipboard
from vibelink_tui.ui.client.connection import Client, outer_modes
from vibelink_tui.ui.client.painter import Painter
from vibelink_tui.ui.client.router import Router
from vibelink_tui.ui.client.signals import Signals
from vibelink_tui.ui.client.supervisor import Supervisor
from vibelink_tui.ui.main.display import Display
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.main.toasts import Toasts
from vibelink_tui.ui.widgets.private import app_context
from vibelink_tui.ui.widgets.summary import Summaries
from vibelink_tui.wire.errors import Unavailable
from vibelink_tui.wire.request import Request


class Interface:
    """Implements `runtime.view.View`."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.events = runtime.events
        summaries = Summaries(runtime.panes, runtime.workspaces, runtime.inbox, runtime.branches)
        self._screens = ScreenCatalog(runtime, summaries)
        self.clients: list[Client] = []  # the one that typed last is last
        self.size = Size(80, 24)
        self._title: str | None = None
        self.display = Display(self)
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
        bus.subscribe(FocusChanged, lambda _: self._signals.report_focus())
        bus.subscribe(SettingsChanged, lambda _: self.colours_changed())
        bus.subscribe(PaneClosed, self._leave_if_empty)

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
        if name not in ("review", "new-agent", "connect", "browser", "skills"):
            self.actions.open(name)
            return
        self.uncover()
        with self.in_app():
            self.push(getattr(self._screens, name.replace("-", "_"))())

    def copy(self, text: str) -> None:
        self.clipboard.copy(text)

    async def edit(self, text: str) -> str | None:
        try:
            return await self.active.edit(text) if self.active else None
        except Unavailable as error:
            self.runtime.events.publish(Notice(str(error), "warning"))
            return None

    def write(self, sequence: Callable[[Mapping[str, str]], str]) -> None:
        for client in self.clients:
            client.send(sequence(client.env))

    def set_title(self, title: str | None) -> None:
        if title is not None or self._title is not None:
            self._title = title
            self.write(lambda _: f"\x1b]2;{one_line(title or 'VibeLink')}\x1b\\")

    # The view, as a screen knows it.

    @property
    def prefix_pending(self) -> bool:
        return self.router.prefix_pending

    @property
    def pane(self) -> Pane | None:
        return self.runtime.panes.focused

    @property
    def workspace(self) -> Workspace | None:
        return self.runtime.workspaces.current

    def go_to(self, pane: Pane) -> None:
        self.runtime.panes.focus(pane)

    @property
    def notice(self) -> Notice | None:
        return self.toasts.current

    def tell(self, text: str, level: Level = "info") -> None:
        self.events.publish(Notice(text, level))

    def clear_notice(self) -> None:
        self.toasts.clear()

    def capture_keys(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        self.router.capture(pane, on_leave)

    def release_keys(self) -> None:
        self.router.release()

    # Clients.

    @property
    def active(self) -> Client | None:
        return self.clients[-1] if self.clients else None

    def attach(self, peer: Peer, request: Request, size: tuple[int, int]) -> Client:
        client = Client(self, peer, request.env, size)
        admit(self, client, request)
        self.restore_title()
        self.toasts.show_unseen()
        return client

    def activate(self, client: Client, *, repaint: bool = False) -> None:
        """Make `client` the one whose size and colours count."""
        if client is not self.active or repaint:
            self.clients = [*(other for other in self.clients if other is not client), client]
            resized, self.size = client.size != self.size, client.size
            self.colours_changed()
            self.runtime.panes.set_stage(Size(*self.display.stage[2:]))
            if resized or repaint:
                self.display.repaint()
            self.focus_changed()

    def restore_title(self) -> None:
        """For a terminal that has missed it."""
        self.set_title(self._title)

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
                self.display.arrange()
                self.focus_changed()

    def focus_changed(self) -> None:
        self.runtime.events.publish(FocusChanged())

    def colours_changed(self) -> None:
        if self.active and self.active.colours.background is not None:
            self.runtime.panes.set_colours(self.active.colours)
        if self.app:
            with self.in_app():
                self.app.set_dark(self.dark)
        self.display.refresh()

    def update_modes(self) -> None:
        pane = self.router.keyboard_pane
        modes = pane.terminal.modes if pane and pane.alive else None
        wanted = outer_modes(modes, mouse=self.runtime.settings.mouse)
        for client in self.clients:
            client.set_modes(wanted)

    def _leave_if_empty(self, _: PaneClosed) -> None:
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
        self.display.redraw_covered_panes()
        self.display.refresh()
        self.focus_changed()
