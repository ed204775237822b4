"""What the user is told in passing, and the errors among it that are kept."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from vibelink_tui.base.events import EventBus
from vibelink_tui.wire.errors import VibeLinkError

log = logging.getLogger(__name__)

Level: TypeAlias = Literal["info", "warning", "error"]

KEPT_PROBLEMS = 20
REPEAT_SECONDS = 5.0  # a failure that repeats faster than this is told once


@dataclass(frozen=True, slots=True)
class Notice:
    """Publish one to show a toast."""

    text: str
    level: Level = "info"


class Problems:
    """The latest errors with their times, for `doctor` and for the next client."""

    def __init__(self, events: EventBus, log_path: str) -> None:
        self._events = events
        self._log_path = log_path
        self._latest: deque[tuple[float, str]] = deque(maxlen=KEPT_PROBLEMS)
        events.subscribe(Notice, self._keep)

    def __iter__(self) -> Iterator[tuple[float, str]]:
        return iter(self._latest)

    def handle_exception(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """The loop's exception handler."""
        if (error := context.get("exception")) is None:
            return
        doing = context.get("doing", "running a callback")
        if isinstance(error, VibeLinkError):
            text = str(error)
        else:
            text = f"Internal error while {doing}: {type(error).__name__}. See {self._log_path}."
        now = time.time()
        if not any(text == told and now - at < REPEAT_SECONDS for at, told in self._latest):
            log.error("Failed while %s", doing, exc_info=error)
            self._events.publish(Notice(text, "error"))

    def _keep(self, notice: Notice) -> None:
        if notice.level == "error":
            self._latest.append((time.time(), notice.text))
