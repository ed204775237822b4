"""Draws the visible panes straight to a client.

Going through Textual's compositor costs several times as much for each keystroke, so the compositor
draws panes only while a dialog overlaps them. Hidden panes are never drawn at all.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.layout import Rect
from vibelink_tui.panes.pane import Pane, PaneOutput
from vibelink_tui.terminal import Line, changed_rows
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.main.cropping import Cropping, fitted
from vibelink_tui.ui.widgets.alarm import Alarm

FRAME_SECONDS = 1 / 50
ECHO_SECONDS = 0.002  # the least time between frames just after a key
ECHO_WINDOW_SECONDS = 0.03
ONLOOKER_SECONDS = 0.008  # how much later other terminals see an echo
MAX_SYNCHRONIZED_SECONDS = 0.5  # a program that never ends its frame is shown all the same

_BEGIN, _END = "\x1b[?2026h\x1b[?25l", "\x1b[?2026l"


@dataclass(slots=True)
class Echo:
    """The latest key, which all painters know of so that the typist's goes first."""

    painter: "Painter | None" = None
    pane: Pane | None = None
    until: float = 0.0


class Painter:
    def __init__(
        self,
        events: EventBus,
        cropping: Cropping,
        screens: ScreenStack,
        echo: Echo,
        show: Callable[[str], None],
    ) -> None:
        self._cropping = cropping
        self._screens = screens
        self._echo = echo
        self._show = show
        self._loop = asyncio.get_running_loop()
        self.places: dict[Pane, Rect] = {}  # of the visible panes, on the whole screen
        self._focused: Pane | None = None
        self._sent: dict[Pane, list[Line]] = {}  # the rows that the client has, by pane
        self._mid_frame_since: dict[Pane, float] = {}
        self._cursor = ""
        self._shape: int | None = None
        self._painted_at = 0.0
        self._next_frame = Alarm(self._paint)
        events.subscribe(PaneOutput, self._on_output, first=True)  # an echo waits for no other

    def place(self, places: dict[Pane, Rect], focused: Pane | None) -> None:
        self._focused = focused
        if places != self.places:
            self.places = places
            for pane in places:
                pane.rang = False
            self._mid_frame_since.clear()
            self.invalidate()
        self.paint_soon()

    def invalidate(self) -> None:
        """Forget what the client shows, so that the next frame draws every row."""
        self._sent.clear()
        self._cursor, self._shape = "", None

    def expect_echo(self, pane: Pane) -> None:
        self._echo.painter, self._echo.pane = self, pane
        self._echo.until = self._loop.time() + ECHO_WINDOW_SECONDS

    def paint_soon(self, delay: float = 0.0) -> None:
        self._next_frame.set(delay)

    def send_frame(self, chrome: str = "") -> None:
        """Send what Textual drew, if anything, and with it whatever has changed in the panes."""
        if self._screens.covered:
            self.invalidate()
            frame = chrome and _BEGIN + chrome + _END
        else:
            rows = ""
            for pane, rect in self.places.items():
                rows += self._changed_rows(pane, rect)
            shape, cursor = self._show_cursor()
            rows += shape
            changed = chrome or rows or cursor != self._cursor
            frame = f"{_BEGIN}{chrome}{rows}{cursor}{_END}" if changed else ""
            self._cursor = cursor
        self._show(frame)

    def _on_output(self, event: PaneOutput) -> None:
        pane = event.pane
        if pane not in self.places:
            return
        now = self._loop.time()
        echoing = self._echo.pane is pane and now < self._echo.until
        if echoing and self._echo.painter is not self:
            self.paint_soon(ONLOOKER_SECONDS)
            return
        wait = self._painted_at + (ECHO_SECONDS if echoing else FRAME_SECONDS) - now
        if wait > 0 or pane.terminal.synchronized:
            self.paint_soon(max(wait, FRAME_SECONDS * pane.terminal.synchronized))
        else:
            self._paint()

    def _paint(self) -> None:
        self._next_frame.cancel()
        if self._screens.covered:
            self._screens.redraw_covered_panes()
        self.send_frame()
        # A frame that was held back is due as soon as it is whole.
        self._painted_at = 0.0 if self._mid_frame_since else self._loop.time()

    def _is_mid_frame(self, pane: Pane) -> bool:
        if not pane.terminal.synchronized or pane not in self._sent:
            self._mid_frame_since.pop(pane, None)
            return False
        now = self._loop.time()
        remaining = self._mid_frame_since.setdefault(pane, now) + MAX_SYNCHRONIZED_SECONDS - now
        if remaining <= 0:
            del self._mid_frame_since[pane]
            return False
        self.paint_soon(remaining)
        return True

    def _changed_rows(self, pane: Pane, rect: Rect) -> str:
        if self._is_mid_frame(pane):
            return ""
        before = self._sent.get(pane)
        lines = self._sent[pane] = self._cropping.lines(pane, rect.height)
        rows = ""
        for y in range(len(lines)) if before is None else changed_rows(before, lines):
            rows += f"\x1b[{rect.y + y + 1};{rect.x + 1}H{fitted(lines[y], rect.width).ansi()}"
        return rows

    def _show_cursor(self) -> tuple[str, str]:
        """What gives the cursor its shape, if that is new, and what gives it its place.

        It is the terminal's own, so that it blinks as it should and an IME composes there.
        """
        pane = self._focused
        if pane is None:
            return "", ""
        if pane in self._mid_frame_since:
            return "", self._cursor
        cursor = self._cropping.cursor(pane)
        shape = "" if self._shape == cursor.shape else f"\x1b[{cursor.shape} q"
        self._shape = cursor.shape
        if (rect := self.places.get(pane)) is None:
            return shape, ""
        y = cursor.y - self._cropping.top(pane, rect.height)
        in_sight = cursor.x < rect.width or pane.terminal.cols == rect.width
        place = f"\x1b[{rect.y + y + 1};{rect.x + min(cursor.x, rect.width - 1) + 1}H"
        return shape, place + "\x1b[?25h" * (cursor.visible and pane.alive and in_sight)
