"""The screens of a view, in a Textual app that is replaced if it crashes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.base.text import printable
from vibelink_tui.terminal import Mouse
from vibelink_tui.ui.client.app import VibeLinkApp
from vibelink_tui.ui.client.driver import textual_event
from vibelink_tui.ui.client.input_queue import Input, InputQueue
from vibelink_tui.ui.main.toasts import SECONDS
from vibelink_tui.ui.widgets.private import app_context
from vibelink_tui.ui.widgets.screen import AnyScreen, FullScreen

MIN_LIFE_SECONDS = 3.0  # a replacement that crashes sooner is not replaced in its turn
EXIT_SECONDS = 2.0

_SEVERITIES: dict[Level, Literal["information", "warning", "error"]] = {
    "info": "information",
    "warning": "warning",
    "error": "error",
}


class ScreenStack:
    def __init__(
        self,
        new_app: Callable[[], VibeLinkApp],
        queue: InputQueue,
        on_ready: Callable[[], None],
        on_change: Callable[[], None],
        on_failure: Callable[[], None],
    ) -> None:
        self._new_app = new_app
        self._queue = queue
        self._on_ready = on_ready
        self._on_change = on_change
        self._on_failure = on_failure
        self.app: VibeLinkApp | None = None  # None while it starts, or is replaced
        self._ready = asyncio.Event()
        self._task = spawn(self._keep_running())

    async def ready(self) -> None:
        await self._ready.wait()

    def close(self) -> None:
        self._task.cancel()

    @property
    def covered(self) -> bool:
        """Whether a screen or a dialog is in front of the panes."""
        return self.app is not None and len(self.app.screen_stack) > 1

    def in_app(self) -> AbstractContextManager[None]:
        return app_context(self.app) if self.app else nullcontext()

    def push(self, screen: AnyScreen, on_result: Callable[[Any], None] | None = None) -> None:
        if self.app:
            with self.in_app():
                self.app.push_screen(screen, on_result)
            self._queue.hold(self.app.settle())

    def uncover(self) -> None:
        with self.in_app():
            while self.app and self.covered:
                self.app.pop_screen()

    def send(self, event: Input) -> None:
        """Give input to the screen in front."""
        if self.app:
            with self.in_app():
                self.app.post_message(textual_event(event))
            if not (isinstance(event, Mouse) and event.action == "move"):
                self._queue.hold(self.app.settle())

    def redraw_covered_panes(self) -> None:
        if self.app and self.app.main.is_current:
            with self.in_app():
                self.app.main.stage.refresh()

    def repaint_full_screen(self) -> None:
        if self.app and isinstance(self.app.screen, FullScreen):
            self.app.screen.repaint()

    def float_over(self, notice: Notice) -> None:
        """Show a message over a screen that hides the bottom line."""
        if self.app is None:
            return
        with self.in_app():
            self.app.clear_notifications()  # else an older one would show on the next screen
            if self.covered:
                text, level = printable(notice.text), notice.level
                self.app.notify(
                    text, severity=_SEVERITIES[level], timeout=SECONDS[level], markup=False
                )

    async def _keep_running(self) -> None:
        crashed_at = -MIN_LIFE_SECONDS
        while True:
            try:
                await self._run_one()
            except Exception as error:
                report_failure("drawing the screen", error)
            crashed_at, before = time.monotonic(), crashed_at
            if crashed_at - before < MIN_LIFE_SECONDS:
                self._on_failure()
                return

    async def _run_one(self) -> None:
        ended: asyncio.Queue[BaseException | None] = asyncio.Queue()
        app = self._new_app()
        app.on_crash = ended.put_nowait
        running = asyncio.create_task(app.run_for(self._adopt, self._on_change))
        running.add_done_callback(lambda _: ended.put_nowait(None))
        try:
            error = await ended.get()
        finally:
            self.app = None
            self._ready.clear()
            self._on_change()
            app.exit()
            await asyncio.wait([running], timeout=EXIT_SECONDS)
            running.cancel()
        if error is not None:
            raise error

    def _adopt(self, app: VibeLinkApp) -> None:
        self.app = app
        self._ready.set()
        self._on_ready()
