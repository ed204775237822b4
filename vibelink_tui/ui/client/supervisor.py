"""Keeps a Textual app running. Textual gives up on an unhandled exception; the panes must not."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.ui.client.app import VibeLinkApp

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

MIN_LIFE_SECONDS = 1.0  # an app that crashes at once is not replaced faster than this
EXIT_SECONDS = 2.0


class Supervisor:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self.app: VibeLinkApp | None = None
        self._first_ready = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._task = spawn(self._keep_running())
        await self._first_ready.wait()

    async def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task

    async def _keep_running(self) -> None:
        while True:
            began = time.monotonic()
            try:
                await self._run_one()
            except Exception as error:
                report_failure("drawing the screen", error)
            self._first_ready.set()  # even with no screen, commands and hooks must be served
            await asyncio.sleep(began + MIN_LIFE_SECONDS - time.monotonic())

    async def _run_one(self) -> None:
        interface = self._interface
        ended: asyncio.Queue[BaseException | None] = asyncio.Queue()
        app = VibeLinkApp(interface, on_ready=self._show, on_crash=ended.put_nowait)
        running = asyncio.create_task(app.run_async(size=interface.size))
        running.add_done_callback(lambda _: ended.put_nowait(None))
        try:
            error = await ended.get()
        finally:
            self.app = None
            interface.screen_changed()
            app.exit()
            await asyncio.wait([running], timeout=EXIT_SECONDS)
            running.cancel()
        if error is not None:
            raise error

    def _show(self, app: VibeLinkApp) -> None:
        self.app = app
        self._first_ready.set()
        self._interface.display.repaint()
