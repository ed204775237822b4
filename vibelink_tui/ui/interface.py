"""The view that the clients mirror. It builds its parts, and hands each only what it uses."""

import time
from collections.abc import Callable, Mapping, Sequence

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.dispatch import Reply
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import FocusChanged, LayoutChanged, PaneClosed
from vibelink_tui.panes.pane import ForegroundChanged, Pane, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.prompts.delivery import Delivery, QueueChanged
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.terminal import Key, Mouse
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.actions import KEEP_SCREEN, Actions
from vibelink_tui.ui.catalog import ScreenCatalog
from vibelink_tui.ui.client.app import VibeLinkApp
from vibelink_tui.ui.client.arrival import Arrival
from vibelink_tui.ui.client.clipboard import Clipboard
from vibelink_tui.ui.client.connection import Client, outer_modes
from vibelink_tui.ui.client.input_queue import Input, InputQueue
from vibelink_tui.ui.client.mirrors import Mirrors
from vibelink_tui.ui.client.mouse import MouseRouter
from vibelink_tui.ui.client.painter import Painter
from vibelink_tui.ui.client.router import Router
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.client.signals import Signals
from vibelink_tui.ui.main.floorplan import Floorplan
from vibelink_tui.ui.main.hint_line import HintLine
from vibelink_tui.ui.main.messages import Messages
from vibelink_tui.ui.main.screen import MainScreen
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.main.sidebar import Sidebar
from vibelink_tui.ui.main.stage import Stage
from vibelink_tui.ui.main.tab_bar import tab_bar_of
from vibelink_tui.ui.main.toasts import Toasts
from vibelink_tui.ui.pane_tools import PaneTools
from vibelink_tui.ui.widgets.alarm import LAZY_REDRAW_SECONDS, Alarm
from vibelink_tui.ui.widgets.dialogs import Reader
from vibelink_tui.ui.widgets.summary import Summaries
from vibelink_tui.wire.errors import Unavailable
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request
from vibelink_tui.worktrees.branches import Branches

_REDRAW_ON = (ItemsChanged, StatusChanged, ForegroundChanged, QueueChanged)


class Interface:
    """A `View` to the commands, a `ScreenHost` to its screens, and its clients' listener."""

    def __init__(self, services: Services) -> None:
        self._services = services
        events = self.events = services[EventBus]
        panes = self._panes = services[Panes]
        workspaces = self._workspaces = services[Workspaces]
        configuration = self._configuration = services[Configuration]
        self._title: str | None = None
        self._unseen_error: Notice | None = None
        self._summaries = Summaries(panes, workspaces, services[Inbox], services[Branches])
        self._messages = Messages(configuration)
        self._arrival = Arrival(
            panes, workspaces, services[WorkspaceService], services[Environment], configuration
        )
        mirrors = self._mirrors = Mirrors()
        floorplan = self._floorplan = Floorplan(workspaces, Size(80, 24))
        self._redraw = Alarm(self._redraw_now)
        self._toasts = Toasts(self._redraw.set)
        self._clipboard = Clipboard(mirrors, self.tell)
        queue = self._queue = InputQueue(self._resume_input)
        screens = self._screens = ScreenStack(
            self._new_app, queue, self._repaint, self._screen_changed
        )
        scrolling = self._scrolling = Scrolling(
            events, self._redraw, self.copy, screens.push, self.tell
        )
        painter = self._painter = Painter(events, panes, scrolling, screens, self._show)
        actions = self._actions = Actions(
            self._dispatch, configuration, queue, screens, self._toasts, self.tell
        )
        mouse = MouseRouter(panes, workspaces, floorplan, painter, scrolling)
        self._router = Router(
            *(queue, mirrors, configuration, panes, screens, scrolling, painter, mouse, actions),
            tell=self.tell,
            on_change=self._keyboard_changed,
        )
        self._signals = Signals(
            events, services[Audience], lambda pane: pane in painter.places, self.copy, self._lag
        )
        self._openers = self._make_openers(ScreenCatalog(services, self._summaries))
        for kind in _REDRAW_ON:
            events.subscribe(kind, lambda _: self._lag())
        events.subscribe(Notice, self._on_notice)
        events.subscribe(LayoutChanged, lambda _: self._arrange())
        events.subscribe(FocusChanged, lambda _: self._report_focus())
        events.subscribe(SettingsChanged, lambda _: self.on_colours())
        events.subscribe(PaneClosed, self._leave_if_empty)

    async def start(self) -> None:
        await self._screens.start()

    async def stop(self) -> None:
        self._dismiss_all("The server has stopped. `vibelink` starts it and restores the panes.")
        await self._screens.stop()

    def attach(self, peer: Peer, request: Request, size: tuple[int, int]) -> Client:
        client = Client(self, peer, request.env, size)
        opening = self._arrival.admit(client, request)
        self._activate(client, repaint=True)
        if opening is not None:
            self._screens.uncover()
            self._queue.hold(spawn(opening))
        self.set_title(self._title)
        if notice := self._unseen_error:
            self._unseen_error = None
            self._toast(notice)
        return client

    # For commands and screens.

    @property
    def attached(self) -> bool:
        return self._mirrors.active is not None

    @property
    def has_focus(self) -> bool:
        return any(client.focused for client in self._mirrors)

    @property
    def size(self) -> Size:
        return self._floorplan.size

    @property
    def prefix_pending(self) -> bool:
        return self._router.prefix_pending

    @property
    def pane(self) -> Pane | None:
        return self._panes.focused

    @property
    def workspace(self) -> Workspace | None:
        return self._workspaces.current

    @property
    def notice(self) -> Notice | None:
        return self._toasts.current

    def is_looking_at(self, pane_id: str) -> bool:
        focused = self._workspaces.focused_pane_id
        return pane_id == focused and self.has_focus and not self._screens.covered

    def go_to(self, pane: Pane) -> None:
        self._panes.focus(pane)

    def open(self, name: str) -> None:
        if f"view {name}" not in KEEP_SCREEN:
            self._screens.uncover()
        with self._screens.in_app():
            self._openers[name]()

    def tell(self, text: str, level: Level = "info") -> None:
        self.events.publish(Notice(text, level))

    def clear_notice(self) -> None:
        self._toasts.clear()

    def copy(self, text: str) -> None:
        self._clipboard.copy(text)

    async def edit(self, text: str) -> str | None:
        try:
            return await self._mirrors.active.edit(text) if self._mirrors.active else None
        except Unavailable as error:
            self.tell(str(error), "warning")
            return None

    def capture_keys(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        self._router.capture(pane, on_leave)

    def release_keys(self) -> None:
        self._router.release()

    def write(self, sequence: Callable[[Mapping[str, str]], str]) -> None:
        for client in self._mirrors:
            client.send(sequence(client.env))

    def set_title(self, title: str | None) -> None:
        if title is not None or self._title is not None:
            self._title = title
            self._mirrors.send(f"\x1b]2;{one_line(title or 'VibeLink')}\x1b\\")

    # For the clients.

    def on_input(self, client: Client, events: Sequence[Input]) -> None:
        if any(map(_is_deliberate, events)):
            self._activate(client)
        if client is self._mirrors.active:
            self._router.route(events)

    def on_resize(self, client: Client) -> None:
        self._activate(client, repaint=True)

    def on_window_focus(self) -> None:
        self.events.publish(FocusChanged())

    def on_colours(self) -> None:
        if (client := self._mirrors.active) and client.colours.background is not None:
            self._panes.set_colours(client.colours)
        if app := self._screens.app:
            with self._screens.in_app():
                app.set_dark(self._dark)
        self._redraw.set()

    def on_contents_lost(self) -> None:
        self.set_title(self._title)
        self._repaint()

    def on_close(self, client: Client) -> None:
        if client in self._mirrors:
            self._mirrors.remove(client)
            self._router.prefix_pending = False
            self._queue.clear()
            if self._mirrors.active:
                self._activate(self._mirrors.active, repaint=True)
            else:
                self._arrange()
                self.on_window_focus()

    # Building.

    def _new_app(self) -> VibeLinkApp:
        services, summaries, workspaces = self._services, self._summaries, self._workspaces
        hints = HintLine(
            *(self, self._scrolling, self._configuration, services[Paths]),
            *(services[HookMonitor], services[Delivery], services[BrowserService]),
        )
        stage = Stage(
            *(self._panes, workspaces, self._configuration, summaries),
            line_of=self._scrolling.line,
            on_drawn=self._painter.invalidate,
        )
        main = MainScreen(
            stage,
            lambda width, _: [tab_bar_of(workspaces, summaries, services[Inbox]).draw(width)],
            Sidebar(workspaces, summaries).draw,
            lambda width, _: [hints.draw(width)],
            self._actions.run,
        )
        return VibeLinkApp(self, main, self._painter.send_frame, dark=self._dark)

    def _make_openers(self, catalog: ScreenCatalog) -> dict[str, Callable[[], object]]:
        push, run_line = self._screens.push, self._actions.run_line
        tools = PaneTools(
            *(self._panes, self._workspaces, self._summaries),
            *(self._screens, self._scrolling, self._clipboard),
        )
        return {
            "new-agent": lambda: push(catalog.new_agent()),
            "review": lambda: push(catalog.review()),
            "next": lambda: self._queue.hold(spawn(self._go_to_next())),
            "rename": tools.rename,
            "close": tools.close,
            "copy": tools.scroll_back,
            "paste": tools.paste,
            "search": tools.search,
            "search-all": lambda: push(catalog.search_all(), tools.go_to_match),
            "workspaces": lambda: push(catalog.workspaces(), run_line),
            "sidebar": self._toggle_sidebar,
            "connect": lambda: push(catalog.connect()),
            "browser": lambda: push(catalog.browser()),
            "skills": lambda: push(catalog.skills()),
            "messages": lambda: push(Reader("Messages", self._messages.as_text())),
            "palette": lambda: push(catalog.palette(), run_line),
            "detach": self._detach,
            "help": lambda: push(catalog.help()),
        }

    # Acting.

    async def _dispatch(self, invocation: Invocation) -> Json:
        dispatcher = self._services[Dispatcher]
        return await dispatcher.run(invocation, self, pane=self.pane, workspace=self.workspace)

    async def _go_to_next(self) -> None:
        if await self._services[Inbox].go_to_next() is None:
            self.tell("No other pane needs you.")

    def _toggle_sidebar(self) -> None:
        self._floorplan.toggle_sidebar()
        self._arrange()

    def _detach(self) -> None:
        if client := self._mirrors.active:
            client.dismiss(Reply(stderr=b"Detached. `vibelink` attaches again.\n"))

    def _leave_if_empty(self, _: PaneClosed) -> None:
        if not self._panes:
            self._dismiss_all("The last pane has closed.")

    def _dismiss_all(self, farewell: str) -> None:
        for client in self._mirrors:
            client.dismiss(Reply(stderr=f"{farewell}\n".encode()))

    def _activate(self, client: Client, *, repaint: bool = False) -> None:
        """Make `client` the one whose size and colours count."""
        if client is not self._mirrors.active or repaint:
            self._mirrors.activate(client)
            resized, self._floorplan.size = client.size != self.size, client.size
            self.on_colours()
            self._panes.set_stage(Size(*self._floorplan.stage[2:]))
            if resized or repaint:
                self._repaint()
            self.on_window_focus()

    def _resume_input(self) -> None:
        self._router.drain()

    def _keyboard_changed(self) -> None:
        self._redraw.set()
        self._screens.repaint_full_screen()
        self._set_modes()

    def _screen_changed(self) -> None:
        self._router.release()
        self._screens.redraw_covered_panes()
        self.on_window_focus()

    def _report_focus(self) -> None:
        pane = self.pane
        self._signals.report_focus({pane} if pane and self.is_looking_at(pane.id) else set())

    def _on_notice(self, notice: Notice) -> None:
        self._messages.keep(notice)
        if self.attached:
            self._toast(notice)
        elif notice.level == "error":
            self._unseen_error = notice

    def _toast(self, notice: Notice) -> None:
        self._toasts.show(notice)
        self._screens.float_over(notice)

    # Drawing.

    @property
    def _dark(self) -> bool:
        theme = self._configuration.settings.theme
        return theme == "dark" or (theme == "auto" and self._panes.colours.dark is not False)

    def _show(self, frame: str) -> None:
        self._set_modes()
        if frame:
            self._mirrors.show(frame)

    def _set_modes(self) -> None:
        pane = self._router.keyboard_pane
        modes = pane.terminal.modes if pane and pane.alive else None
        wanted = outer_modes(modes, mouse=self._configuration.settings.mouse)
        for client in self._mirrors:
            client.set_modes(wanted)

    def _repaint(self) -> None:
        """Draw everything anew, for a terminal whose contents are unknown."""
        self._mirrors.send("\x1b[0m\x1b[2J")
        self._painter.invalidate()
        if app := self._screens.app:
            with self._screens.in_app():
                app.set_size(self.size)
                app.screen.refresh()
        self._arrange()

    def _arrange(self) -> None:
        """Fit the tab on show into the stage, and tell the painter where its panes stand."""
        panes, tab, stage = self._panes, self._workspaces.tab, self._floorplan.stage
        room = Size(stage.width, stage.height)
        if self.attached and room != panes.stage:
            panes.set_stage(room)  # which calls this again
            return
        contents = tab.contents() if tab and self.attached else {}
        self._painter.place(
            {
                panes[pane_id]: rect._replace(x=rect.x + stage.x, y=rect.y + stage.y)
                for pane_id, rect in contents.items()
            }
        )
        self._redraw.set()

    def _lag(self) -> None:
        self._redraw.set(LAZY_REDRAW_SECONDS)

    def _redraw_now(self) -> None:
        if not self.attached:
            return
        if app := self._screens.app:
            with self._screens.in_app():
                app.main.redraw(sidebar_open=self._floorplan.sidebar_open)
        self._painter.paint_soon()
        # Ages are shown to the second for a minute, and to the minute after that.
        if ages := [time.time() - pane.status.since for pane in self._panes if pane.status]:
            self._redraw.set(1 if min(ages) < 60 else max(1, min(60 - age % 60 for age in ages)))


def _is_deliberate(event: Input) -> bool:
    if isinstance(event, Mouse):
        return event.action != "move"
    return not (isinstance(event, Key) and (event.released or event.is_modifier))
