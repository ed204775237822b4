"""The screen with the panes: tab bar, sidebar, stage and hint line."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from vibelink_tui.commands.engine.invocation import Invocation, bind
from vibelink_tui.ui.main import sidebar
from vibelink_tui.ui.main.clicks import command_under
from vibelink_tui.ui.main.stage import Stage
from vibelink_tui.ui.widgets.canvas import Canvas, Draw
from vibelink_tui.ui.widgets.screen import SizedScreen


class MainScreen(SizedScreen[None], inherit_bindings=False):
    def __init__(
        self,
        stage: Stage,
        draw_tab_bar: Draw,
        draw_sidebar: Draw,
        draw_hint_line: Draw,
        run: Callable[[Invocation], None],
    ) -> None:
        super().__init__(id="_default")
        self.stage = stage
        self._run = run
        self._tab_bar = Canvas(draw_tab_bar, id="tab-bar")
        self._sidebar = Canvas(draw_sidebar, id="sidebar")
        self._hints = Canvas(draw_hint_line, id="hint-line")
        self._sidebar.styles.width = sidebar.WIDTH
        self._sidebar.display = False

    def compose(self) -> ComposeResult:
        yield self._tab_bar
        yield Horizontal(self._sidebar, self.stage)
        yield self._hints

    def redraw(self, *, sidebar_open: bool) -> None:
        self._sidebar.display = sidebar_open
        for part in (self._tab_bar, self.stage, self._hints):
            part.redraw()
        if sidebar_open:
            self._sidebar.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if invocation := command_under(event.style):
            self._run(invocation)

    def on_mouse_scroll_down(self) -> None:
        self._run(bind("tab next"))

    def on_mouse_scroll_up(self) -> None:
        self._run(bind("tab previous"))
