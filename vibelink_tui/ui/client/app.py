"""The Textual app. It holds no state of its own, so after a crash a new one takes its place."""

import asyncio
from collections.abc import Callable

from rich.console import Console
from textual import events
from textual.message_pump import MessagePump
from textual.screen import Screen

from vibelink_tui.ui.client.driver import driver_class
from vibelink_tui.ui.client.textual_theme import textual_theme
from vibelink_tui.ui.main.screen import MainScreen
from vibelink_tui.ui.widgets.private import task_of
from vibelink_tui.ui.widgets.screen import NARROW_COLUMNS, SHORT_ROWS, HostApp, ScreenHost

SETTLE_SECONDS = 0.5
_WIDTHS = [(0, "-narrow"), (NARROW_COLUMNS, "-wide")]
_HEIGHTS = [(0, "-short"), (SHORT_ROWS, "-tall")]


class VibeLinkApp(HostApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = _WIDTHS
    VERTICAL_BREAKPOINTS = _HEIGHTS

    def __init__(
        self, view: ScreenHost, main: MainScreen, on_frame: Callable[[str], None], *, dark: bool
    ) -> None:
        super().__init__(driver_class(on_frame), ansi_color=True)
        self.view = view
        self.main = main
        self.animation_level = "none"
        # Textual would go by the server's environment. Each client lowers this to its own depth.
        self.console = Console(
            color_system="truecolor", force_terminal=True, file=self.console.file, highlight=False
        )
        for is_dark in (True, False):
            self.register_theme(textual_theme(dark=is_dark))
        self.set_dark(dark)

    async def run_for(
        self, on_ready: Callable[["VibeLinkApp"], None], on_screen_change: Callable[[], None]
    ) -> None:
        self._announce_ready, self._announce_screen = on_ready, on_screen_change
        await self.run_async(size=self.view.size)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_load(self) -> None:
        # Textual asks for eager tasks on Python 3.12 and later, but the loop is not its alone.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, lambda _: self._announce_screen(), immediate=True)

    def on_ready(self) -> None:
        self._announce_ready(self)

    async def on_event(self, event: events.Event) -> None:
        # A release beyond the window, or a click from before it shrank, would drop the focus.
        if not (isinstance(event, events.MouseEvent) and self._hits_nothing(event)):
            await super().on_event(event)

    def _hits_nothing(self, event: events.MouseEvent) -> bool:
        return not (self.mouse_captured or self.screen.region.contains_point(event.screen_offset))

    def set_dark(self, dark: bool) -> None:
        self.theme = textual_theme(dark=dark).name

    async def settle(self) -> None:
        """Return when the input so far has had its effect, so that the next key is routed by it."""
        for _ in range(2):  # a key bubbles up to its binding, and what that posts bubbles again
            await _caught_up(self)
            screen = self.screen
            for node in (screen.focused or screen).ancestors_with_self:
                await _caught_up(node)


async def _caught_up(pump: MessagePump) -> None:
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    task = task_of(pump)
    if task is not None and pump.call_later(reached.set_result, None):
        await asyncio.wait(
            (reached, task), timeout=SETTLE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
