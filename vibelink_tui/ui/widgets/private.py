"""Every private name of Textual that we rely on. Check this file when its pinned version moves."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from textual.app import App
from textual.keys import _character_to_key
from textual.message_pump import MessagePump
from textual.screen import Screen


class GuardedApp(App[None]):
    """An app that hands an unhandled exception to `on_crash`, and prints no traceback."""

    on_crash: Callable[[Exception], None]

    def on_load(self) -> None:
        self._task = asyncio.current_task()  # `run_async` leaves it unset, and `task_of` needs it

    def _handle_exception(self, error: Exception) -> None:
        self.on_crash(error)


@contextmanager
def context_of(pump: MessagePump) -> Iterator[None]:
    """Lets code that Textual did not call, such as a runtime event's subscriber, use widgets."""
    with pump.app._context(), pump._context():
        yield


def app_context(app: App[Any]) -> AbstractContextManager[None]:
    return app._context()


def task_of(pump: MessagePump) -> asyncio.Task[None] | None:
    return pump._task


def paint_now(screen: Screen[Any]) -> None:
    """Draw what is out of date without waiting for the frame timer."""
    screen._on_timer_update()


def key_name(character: str) -> str:
    """The name by which bindings know a character: `slash` for `/`."""
    return _character_to_key(character)
