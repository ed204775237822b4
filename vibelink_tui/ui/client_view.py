"""One client's view. It builds its parts, and hands each only what it uses."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus, EventScope
from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.dispatch import Reply
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.events import FocusChanged, LayoutChanged
from vibelink_tui.panes.pane import ForegroundChanged, Pane, PaneOutput, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Viewpoint, Workspace, Workspaces
from vibelink_tui.prompts.delivery import Delivery, QueueChanged
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.terminal import Key, Mouse
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.actions import KEEP_SCREEN, Actions
from vibelink_tui.ui.client.app import VibeLinkApp
from vibelink_tui.ui.client.connection import Client, outer_modes
from vibelink_tui.ui.client.input_queue import Input, InputQueue
from vibelink_tui.ui.client.mouse import MouseRouter
from vibelink_tui.ui.client.painter import Painter
from vibelink_tui.ui.client.router import Router
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.client.signals import LabelChanged
from vibelink_tui.ui.link_tools import LinkTools
from vibelink_tui.ui.main.cropping import Cropping
from vibelink_tui.ui.main.floorplan import Floorplan
from vibelink_tui.ui.main.hint_line import HintLine
from vibelink_tui.ui.main.screen import MainScreen
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.main.sidebar import Sidebar
from vibelink_tui.ui.main.stage import Stage
from vibelink_tui.ui.main.tab_bar import tab_bar_of
from vibelink_tui.ui.main.toasts import Toasts
from vibelink_tui.ui.openers import openers
from vibelink_tui.ui.pane_tools import PaneTools
from vibelink_tui.ui.shared import SharedParts
from vibelink_tui.ui.widgets.alarm import LAZY_REDRAW_SECONDS, Alarm
from vibelink_tui.ui.widgets.open_screen import OpenScreen
from vibelink_tui.ui.widgets.refused_prompts import RefusedPrompts
from vibelink_tui.wire.errors import Conflict, Unavailable
from vibelink_tui.wire.paths import Paths

START_SECONDS = 30.0
_REDRAW_ON = (ItemsChanged, StatusChanged, ForegroundChanged, QueueChanged, LabelChanged)

AGES_PER_SECOND = 20  # more agents than this are redrawn less often


class ClientView:
    """A `View` to the commands, a `ScreenHost` to its screens, and its client's listener."""

    def __init__(
        self,
        services: Services,
        shared: SharedParts,
        viewpoint: Viewpoint,
        peer: Peer,
        env: Mapping[str, str],
        size: tuple[int, int],
        on_close: Callable[["ClientView"], None],
    ) -> None:
        self.id = "c" + secrets.token_hex(4)
        self.viewpoint = viewpoint
        self._services = services
        self._shared = shared
        self._on_close = on_close
        events = self.events = EventScope(services[EventBus])
        panes = self._panes = services[Panes]
        self._workspaces = services[Workspaces]
        configuration = self._configuration = services[Configuration]
        client = self.client = Client(self, peer, env, size)
        self.open_screen = OpenScreen(client.keep_open_screen)
        self.refused_prompts = RefusedPrompts(self.tell)
        floorplan = self._floorplan = Floorplan(self._workspaces, services[Hosts], client.size)
        self._redraw = Alarm(self._redraw_now)
        self._toasts = Toasts(self._redraw.set)
        queue = self._queue = InputQueue(self._resume_input)
        screens = self._screens = ScreenStack(
            self._new_app, queue, self._refresh_app, self._screen_changed, self._give_up
        )
        scrolling = self._scrolling = Scrolling(
            events, self._redraw, self.copy, screens.push, self.tell
        )
        cropping = self._cropping = Cropping(scrolling)
        painter = self._painter = Painter(events, cropping, screens, shared.echo, self._show)
        actions = self._actions = Actions(
            self._dispatch, configuration, queue, screens, self._toasts, self.tell
        )
        mouse = MouseRouter(
            panes, viewpoint, floorplan, painter, scrolling, cropping, actions.paste
        )
        self._router = Router(
            *(queue, client, viewpoint, configuration, panes),
            *(screens, scrolling, painter, mouse, actions),
            tell=self.tell,
            on_change=self._keyboard_changed,
        )
        tools = PaneTools(panes, viewpoint, shared.summaries, screens, scrolling, shared.clipboard)
        links = LinkTools(panes, viewpoint, scrolling, screens, env, self.copy, actions.run)
        self._openers: Mapping[str, Callable[[], object]] = {
            **openers(shared, screens, tools, links, actions),
            "next": lambda: self.wait_for(self._go_to_next()),
            "sidebar": self._toggle_sidebar,
            "detach": lambda: self.dismiss("Detached. `vibelink` attaches again."),
        }
        for kind in _REDRAW_ON:
            events.subscribe(kind, lambda _: self._redraw.set_lazily())
        events.subscribe(LayoutChanged, lambda _: self._arrange())
        events.subscribe(PaneOutput, self._redraw_behind_popup)
        events.subscribe(SettingsChanged, lambda _: self._set_theme())

    def begin(self) -> None:
        """Show the panes at once. The bars follow when Textual has started."""
        self.client.greet()
        self.on_resize()
        self._painter.send_frame()
        self.wait_for(self._screens.ready())
        self.on_window_focus()

    def wait_for(self, work: Coroutine[None, None, None]) -> None:
        """Do `work` before the next key is obeyed."""
        self._queue.hold(spawn(work))

    def dismiss(self, farewell: str, status: int = 0) -> None:
        self.client.dismiss(Reply(status, stderr=f"{farewell}\n".encode()))

    # For commands and screens.

    @property
    def attached(self) -> bool:
        return self.client.attached

    @property
    def has_focus(self) -> bool:
        return self.client.focused

    @property
    def env(self) -> Mapping[str, str]:
        return self.client.env

    @property
    def size(self) -> Size:
        return self._floorplan.size

    @property
    def prefix_pending(self) -> bool:
        return self._router.prefix_pending

    @property
    def pane(self) -> Pane | None:
        return self._panes.get(self.viewpoint.pane_id)

    @property
    def workspace(self) -> Workspace | None:
        return self.viewpoint.workspace

    @property
    def notice(self) -> Notice | None:
        return self._toasts.current

    def shows(self, pane_id: str) -> bool:
        return not self._screens.covered and self._panes.get(pane_id) in self._painter.places

    def go_to(self, pane: Pane) -> None:
        self._panes.focus(pane, self.viewpoint)

    def open(self, name: str) -> None:
        if self._screens.app is None and name != "detach":  # it is starting
            self._queue.hold(spawn(self._open_when_ready(name)), START_SECONDS)
            return
        if replaces := f"view {name}" not in KEEP_SCREEN:
            self._screens.uncover()
        with self._screens.in_app():
            self._openers[name]()
        if replaces and self._screens.covered:
            self.open_screen.opened(name)

    def tell(self, text: str, level: Level = "info") -> None:
        self._shared.messages.keep(notice := Notice(text, level))
        self.show_notice(notice)

    def show_notice(self, notice: Notice) -> None:
        self._toasts.show(notice)
        self._screens.float_over(notice)

    def clear_notice(self) -> None:
        self._toasts.clear()

    def copy(self, text: str) -> None:
        self._shared.clipboard.copy(text, self.client, self.tell)

    async def edit(self, text: str) -> str | None:
        try:
            return await self.client.edit(text)
        except Unavailable as error:
            self.tell(str(error), "warning")
            return None

    def capture_keys(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        self._router.capture(pane, on_leave)

    def release_keys(self) -> None:
        self._router.release()

    def write(self, sequence: str) -> None:
        self.client.send(sequence)

    # For its client.

    def on_input(self, events: Sequence[Input]) -> None:
        if any(map(_is_deliberate, events)):
            self._workspaces.lead(self.viewpoint)
        self._router.route(events)

    def on_resize(self) -> None:
        self._floorplan.size = self.client.size
        self.viewpoint.stage = self._floorplan.room
        self._panes.rearrange()
        self.on_contents_lost()

    def on_window_focus(self) -> None:
        self.events.publish(FocusChanged())

    def on_colours(self) -> None:
        if self.client.colours.background is not None:
            self.viewpoint.colours = self.client.colours
            self._panes.set_colours(self.client.colours)
        self._set_theme()

    def on_contents_lost(self) -> None:
        self._services[Audience].send_title(self)
        self.client.send("\x1b[0m\x1b[2J")
        self._painter.invalidate()
        self._refresh_app()

    def on_open_screen(self, kept: bytes) -> None:
        if (name := self.open_screen.recall(kept)) in self._openers:
            self.open(name)

    def on_close(self) -> None:
        self.events.close()
        self._queue.clear()
        self._screens.close()
        self._painter.place({}, None)
        self._on_close(self)

    # Acting.

    async def _dispatch(self, invocation: Invocation) -> Json:
        dispatcher = self._services[Dispatcher]
        with self._workspaces.acting_for(self.viewpoint):
            return await dispatcher.run(invocation, self, pane=self.pane, workspace=self.workspace)

    async def _open_when_ready(self, name: str) -> None:
        await asyncio.wait_for(self._screens.ready(), START_SECONDS)
        self.open(name)

    async def _go_to_next(self) -> None:
        with self._workspaces.acting_for(self.viewpoint):
            if await self._services[Inbox].go_to_next() is None:
                self.tell("No other pane needs you.")

    def _toggle_sidebar(self) -> None:
        if not self._floorplan.has_room_for_sidebar:
            raise Conflict("No room for the sidebar.")
        self._floorplan.toggle_sidebar()
        self._arrange()

    def _resume_input(self) -> None:
        self._router.drain()

    def _keyboard_changed(self) -> None:
        self._redraw.set()
        self._screens.repaint_full_screen()
        self._set_modes()

    def _screen_changed(self) -> None:
        if not self._screens.covered:
            self.open_screen.closed()
        self._router.release()
        self._screens.redraw_covered_panes()
        self.on_window_focus()

    def _give_up(self) -> None:
        log = self._services[Paths].log
        self.dismiss(
            f"Internal error in this view, so it was closed. The panes run on. See {log}.", 1
        )

    # Drawing.

    def _new_app(self) -> VibeLinkApp:
        services, summaries, viewpoint = self._services, self._shared.summaries, self.viewpoint
        hints = HintLine(
            *(self, viewpoint, self._scrolling, self._configuration, services[Paths]),
            *(services[HookMonitor], services[Delivery], services[BrowserService]),
        )
        stage = Stage(
            *(self._panes, viewpoint, self._configuration, summaries, self._cropping),
            on_drawn=self._painter.invalidate,
        )
        main = MainScreen(
            stage,
            lambda width, _: [tab_bar_of(viewpoint, summaries, services[Inbox]).draw(width)],
            Sidebar(self._workspaces, viewpoint, summaries).draw,
            lambda width, _: [hints.draw(width)],
            self._actions.run,
        )
        main.redraw(sidebar_open=self._floorplan.sidebar_open)
        return VibeLinkApp(self, main, self._painter.send_frame, dark=self._dark)

    @property
    def _dark(self) -> bool:
        theme = self._configuration.settings.theme
        return theme == "dark" or (theme == "auto" and self.client.colours.dark is not False)

    def _set_theme(self) -> None:
        if app := self._screens.app:
            with self._screens.in_app():
                app.set_dark(self._dark)
        self._redraw.set()

    def _show(self, frame: str) -> None:
        self._set_modes()
        if frame:
            self.client.show(frame)

    def _set_modes(self) -> None:
        pane = self._router.keyboard_pane
        modes = pane.terminal.modes if pane and pane.alive else None
        self.client.set_modes(outer_modes(modes, mouse=self._configuration.settings.mouse))

    def _refresh_app(self) -> None:
        if app := self._screens.app:
            with self._screens.in_app():
                app.set_size(self.size)
                app.screen.refresh()
        self._set_theme()

    def _arrange(self) -> None:
        """Fit the tab on show into the stage, and tell the painter where its panes stand."""
        if self.viewpoint.stage != self._floorplan.room:
            self.viewpoint.stage = self._floorplan.room
            self._panes.rearrange()  # which calls this again
            return
        tab, stage = self.viewpoint.layout, self._floorplan.stage
        places = {
            self._panes[pane_id]: rect._replace(x=rect.x + stage.x, y=rect.y + stage.y)
            for pane_id, rect in (tab.contents() if tab else {}).items()
        }
        self._painter.place(places, self.pane)
        self._redraw.set()

    def _redraw_behind_popup(self, event: PaneOutput) -> None:
        if (app := self._screens.app) and app.main.stage.note_output(event.pane):
            self._redraw.set(LAZY_REDRAW_SECONDS)

    def _redraw_now(self) -> None:
        if not self.attached:
            return
        if app := self._screens.app:
            with self._screens.in_app():
                app.main.redraw(sidebar_open=self._floorplan.sidebar_open)
        self._painter.paint_soon()
        # Ages are shown to the second for a minute, and to the minute after that.
        panes = self._panes.on_all_hosts()
        if ages := [time.time() - pane.status.since for pane in panes if pane.status]:
            due = 0 if min(ages) < 60 else min(60 - age % 60 for age in ages)
            self._redraw.set(max(1, due, len(ages) / AGES_PER_SECOND))


def _is_deliberate(event: Input) -> bool:
    if isinstance(event, Mouse):
        return event.action != "move"
    return not (isinstance(event, Key) and (event.released or event.is_modifier))
