"""A pane's changes of state, with the times at which the server made them."""

import json
import threading
from datetime import datetime


class StateLog:
    """Use it as a context manager. `changes` holds (Unix time, state), oldest first."""

    def __init__(self, pane):
        self._events = pane.home.spawn("events", "--type", "state", "--pane", pane.id)
        self._events.stdout.readline()
        self.changes = [(0.0, pane.state)]
        self._reader = threading.Thread(target=self._read)

    def __enter__(self):
        self._reader.start()
        return self

    def __exit__(self, *_):
        with self._events:
            self._events.kill()
            self._reader.join()

    def reached(self, state, since):
        """When the pane first went into `state` at or after `since`, if it has."""
        return next((at for at, now in self.changes if now == state and at >= since - 0.001), None)

    def seconds_not_in(self, state, start, end):
        changes = list(self.changes)
        ends = [*(at for at, _ in changes[1:]), end]
        spans = (
            (max(at, start), min(until, end), now)
            for (at, now), until in zip(changes, ends, strict=True)
        )
        return sum(max(0.0, until - at) for at, until, now in spans if now != state)

    def _read(self):
        for event in map(json.loads, self._events.stdout):
            if event["state"] != self.changes[-1][1]:
                self.changes.append(
                    (datetime.fromisoformat(event["time"]).timestamp(), event["state"])
                )
