"""The screen with the panes: tab bar, sidebar, stage and hint line."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from vibelink_tui.commands.engine.table import find
from vibelink_tui.ui.main import sidebar
from vibelink_tui.ui.main.hint_line import draw_hint_line
from vibelink_tui.ui.main.stage import Stage
from vibelink_tui.ui.main.tab_bar import TabBar
from vibelink_tui.ui.widgets.canvas import Canvas
from vibelink_tui.ui.widgets.screen import SizedScreen
from vibelink_tui.ui.widgets.summary import summarise_tab

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface


class MainScreen(SizedScreen[None], inherit_bindings=False):
    def __init__(self, interface: "Interface") -> None:
        super().__init__(id="_default")
        self._interface = interface
        runtime = self._runtime = interface.runtime
        self.stage = Stage(interface)
        self._tab_bar = Canvas(self._draw_tab_bar, id="tab-bar")
        self._sidebar = Canvas(lambda *size: sidebar.draw_sidebar(runtime, *size), id="sidebar")
        self._hints = Canvas(lambda width, _: [draw_hint_line(interface, width)], id="hint-line")
        self._sidebar.styles.width = sidebar.WIDTH
        self._sidebar.display = False

    def compose(self) -> ComposeResult:
        yield self._tab_bar
        yield Horizontal(self._sidebar, self.stage)
        yield self._hints

    def redraw(self) -> None:
        self._sidebar.display = self._interface.display.sidebar_open
        for part in (self._tab_bar, self.stage, self._hints):
            part.redraw()
        if self._sidebar.display:
            self._sidebar.redraw()

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        if " " in event.action and find(event.action.split()):
            self._interface.actions.run(event.action)

    def on_mouse_scroll_down(self) -> None:
        self._interface.actions.run("tab next")

    def on_mouse_scroll_up(self) -> None:
        self._interface.actions.run("tab previous")

    def _draw_tab_bar(self, width: int, _: int) -> list[Text]:
        runtime = self._runtime
        workspace = runtime.workspaces.current
        tabs, tab = (workspace.tabs, workspace.tab) if workspace else ([], None)
        here = workspace.id if workspace else None
        bar = TabBar(
            workspace=workspace.name if workspace else "VibeLink",
            tabs=[summarise_tab(runtime, each) for each in tabs],
            current=tabs.index(tab) if tab else 0,
            zoomed=tab is not None and tab.zoomed,
            unread=runtime.inbox.unread_count,
            waiting_elsewhere=sum(pane.workspace_id != here for pane in runtime.inbox.waiting()),
        )
        return [bar.draw(width)]
