"""How a client that has lost its server gets the next one."""

import time

from vibelink_tui.wire import daemon
from vibelink_tui.wire.client import Connection, NoServer, ServerGone
from vibelink_tui.wire.errors import Unavailable
from vibelink_tui.wire.paths import Paths

MAX_STARTS = 5
STARTS_WINDOW_SECONDS = 60.0
PATIENCE_SECONDS = 5.0
_POLL_SECONDS = 0.03


class Comeback:
    def __init__(self, paths: Paths, deadline: float | None = None) -> None:
        self._paths = paths
        self._deadline = deadline
        self._starts: list[float] = []

    def reconnect(self, *, patient: bool) -> Connection:
        """A `patient` client gives someone else a while to start the server."""
        deadline = self._deadline or time.monotonic() + daemon.START_SECONDS
        start_at = time.monotonic() + PATIENCE_SECONDS * patient
        while not daemon.was_stopped(self._paths):
            if connection := self._connect(deadline):
                return connection
            if time.monotonic() >= start_at and daemon.running_pid(self._paths) is None:
                self._start()
            else:
                time.sleep(_POLL_SECONDS)
        raise Unavailable("The server was stopped. `vibelink` starts it and restores the panes.")

    def _connect(self, deadline: float) -> Connection | None:
        try:
            connection = Connection(self._paths.socket, deadline)
        except NoServer:
            return None
        try:
            connection.expect_welcome()
        except ServerGone:
            connection.close()
            return None
        return connection

    def _start(self) -> None:
        now = time.monotonic()
        self._starts = [at for at in self._starts if now - at < STARTS_WINDOW_SECONDS]
        if len(self._starts) >= MAX_STARTS:
            raise Unavailable(
                f"The server keeps crashing, so it was not started again. Your programs still run. "
                f"See {self._paths.log}; `vibelink` tries once more."
            )
        self._starts.append(now)
        try:
            daemon.start(self._paths)
        except Unavailable:
            if len(self._starts) >= MAX_STARTS:
                raise
