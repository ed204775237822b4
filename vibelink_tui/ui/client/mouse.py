"""The mouse over the panes: focus, dividers, the wheel, selection, and programs that ask for it."""

import time
from collections.abc import Callable
from dataclasses import replace

from vibelink_tui.panes import layout
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Tab, Viewpoint
from vibelink_tui.terminal import InputModes, Mouse, encode
from vibelink_tui.ui.client.painter import Painter
from vibelink_tui.ui.main.cropping import Cropping
from vibelink_tui.ui.main.floorplan import Floorplan
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.widgets.alarm import Alarm

LEFT_BUTTON, MIDDLE_BUTTON = 1, 2
EDGE_SCROLL_SECONDS = 0.04
WHEEL_LINES = {"wheel_up": -3, "wheel_down": 3}
MULTI_CLICK_SECONDS = 0.4


class MouseRouter:
    def __init__(
        self,
        panes: Panes,
        viewpoint: Viewpoint,
        floorplan: Floorplan,
        painter: Painter,
        scrolling: Scrolling,
        cropping: Cropping,
        paste: Callable[[], None],
    ) -> None:
        self._panes = panes
        self._viewpoint = viewpoint
        self._floorplan = floorplan
        self._painter = painter
        self._scrolling = scrolling
        self._cropping = cropping
        self._paste = paste
        self._drag: Callable[[Mouse], None] | None = None  # gets every event until the release
        self._last_click = (0.0, -1, -1)
        self._clicks = 0

    def takes(self, modes: InputModes, event: Mouse) -> bool:
        """False for an event that belongs to the bars. `modes` are those of the user's terminal."""
        if (drag := self._drag) is not None and event.action in ("move", "release"):
            if event.action == "release":
                self._drag = None
            drag(event)
            return True
        self._drag = None
        tab, stage = self._viewpoint.tab, self._floorplan.stage
        if tab is None or not stage.contains(event.x, event.y):
            return event.action == "move"
        for pane, rect in self._painter.places.items():
            if rect.contains(event.x, event.y):
                self._in_pane(modes, pane, event)
                return True
        if event.action == "press":
            self._on_border(tab, event.x - stage.x, event.y - stage.y)
        return True

    def _on_border(self, tab: Tab, x: int, y: int) -> None:
        stage = self._floorplan.stage
        own = self._viewpoint.layout_of(tab)
        divider = None if own.zoomed else layout.divider_at(own.root, own.area, x, y)
        owner = next((pane for pane, rect in own.frames().items() if rect.contains(x, y)), None)
        dragged = False

        def move(event: Mouse) -> None:
            nonlocal dragged
            dx, dy = event.x - stage.x - x, event.y - stage.y - y
            dragged = dragged or bool(dx or dy)
            if divider is not None and dragged:
                position = divider.position + (dx if divider.split.across else dy)
                tab.root = layout.move_divider(tab.root, divider, position)
                self._panes.rearrange()
            elif event.action == "release" and (pane := self._panes.get(owner)):
                self._panes.focus(pane, self._viewpoint)  # a title is on a border too

        self._drag = move

    def _in_pane(self, modes: InputModes, pane: Pane, event: Mouse) -> None:
        if event.action == "press" and pane.id != self._viewpoint.pane_id:
            self._panes.focus(pane, self._viewpoint)
        terminal, scrolling = pane.terminal, self._scrolling
        live = pane.alive and scrolling.get(pane) is None

        def forward(event: Mouse) -> None:
            pane.report(encode(self._relative(pane, event), terminal.modes, modes))
            self._painter.expect_echo(pane)

        if live and terminal.modes.mouse_tracking and not event.shift:
            forward(event)
            self._drag = forward if event.action == "press" else None
        elif lines := WHEEL_LINES.get(event.action):
            if live and terminal.modes.alternate_scroll:  # the wheel becomes arrow keys
                forward(event)
            else:
                scrolling.wheel(pane, lines)
        elif event.action == "press" and event.button == LEFT_BUTTON:
            self._begin_selection(pane, event)
        elif event.action == "press" and event.button == MIDDLE_BUTTON:
            self._paste()

    def _begin_selection(self, pane: Pane, press: Mouse) -> None:
        now = time.monotonic()
        at, *cell = self._last_click
        repeated = cell == [press.x, press.y] and now - at < MULTI_CLICK_SECONDS
        self._clicks = self._clicks % 3 + 1 if repeated else 1
        self._last_click = (now, press.x, press.y)
        scrolling, start = self._scrolling, self._relative(pane, press)
        selecting = self._clicks > 1
        if selecting:
            scrolling.select_from(pane, start.x, start.y, "word" if self._clicks == 2 else "line")

        latest = press

        def keep_scrolling() -> None:
            """A terminal reports nothing while the mouse is held still."""
            if self._drag is extend and scrolling.get(pane):
                extend(latest)

        held_at_edge = Alarm(keep_scrolling)

        def extend(event: Mouse) -> None:
            nonlocal selecting, latest
            latest = event
            if (rect := self._painter.places.get(pane)) is None:
                return  # it was closed or hidden with the button down
            if not selecting and (event.x, event.y) != (press.x, press.y):
                selecting = True
                scrolling.select_from(pane, start.x, start.y, "char")
            if selecting:
                beyond = (event.y >= rect.y + rect.height) - (event.y < rect.y)
                end = self._relative(pane, event)
                scrolling.select_to(pane, end.x, end.y, beyond, done=event.action == "release")
                if beyond:
                    held_at_edge.set(EDGE_SCROLL_SECONDS)

        self._drag = extend

    def _relative(self, pane: Pane, event: Mouse) -> Mouse:
        rect = self._painter.places.get(pane) or self._floorplan.stage
        terminal, top = pane.terminal, self._cropping.top(pane, rect.height)
        x = max(0, min(rect.width - 1, terminal.cols - 1, event.x - rect.x))
        y = max(0, min(rect.height - 1, event.y - rect.y))
        return replace(event, x=x, y=min(terminal.rows - 1, top + y))
