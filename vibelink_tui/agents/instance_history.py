"""Which instance each pane had, and when. It outlives the server, so that a completion found in
the spool can be checked against the moment at which it was raised.

The file is a log of JSON lines: a header, then the latest word on an instance. Appending is quick
enough to finish before the pane's program runs, so no `kill -9` can fall between the two.
"""

import contextlib
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.wire.files import set_aside, write_atomically

FORMAT_VERSION = 1
MAX_ENDED_INSTANCES = 1000


@dataclass(frozen=True, slots=True)
class Instance:
    id: str
    pane_id: str
    workspace_id: str
    workspace_name: str
    cwd: str
    ended_at: float | None = None  # Unix time at which it was replaced, or its pane closed

    def was_latest_at(self, time: float) -> bool:
        return self.ended_at is None or time < self.ended_at


class InstanceHistory:
    """A failed write raises OSError, and leaves the history right while the server runs."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._instances: dict[str, Instance] = {}
        self._writable = True
        self._lines = 0

    def load(self) -> str | None:
        """Read the file, and return where it was set aside if it was damaged."""
        try:
            # What follows the last newline is nothing, or a line that a crash cut short.
            header, *lines = self._path.read_bytes().split(b"\n")[:-1]
            version = json.loads(header)["version"]
            if version > FORMAT_VERSION:
                self._writable = False
                raise NewerFormat(self._path, version, FORMAT_VERSION)
            for line in lines:
                instance = Instance(**json.loads(line))
                self._instances[instance.id] = instance
        except FileNotFoundError:
            pass
        except (ValueError, TypeError, KeyError, RecursionError):
            return set_aside(self._path)
        return None

    def get(self, instance_id: str) -> Instance | None:
        return self._instances.get(instance_id)

    def begin(self, instance: Instance, now: float) -> None:
        self._record(*self._ending(instance.pane_id, now), instance)

    def end(self, pane_id: str, now: float) -> None:
        self._record(*self._ending(pane_id, now))

    def sync(self) -> None:
        """Make the appended lines outlast a power cut. This blocks."""
        with contextlib.suppress(OSError), self._path.open("rb") as file:
            os.fsync(file.fileno())

    def _ending(self, pane_id: str, now: float) -> list[Instance]:
        return [
            replace(instance, ended_at=now)
            for instance in self._instances.values()
            if instance.pane_id == pane_id and instance.ended_at is None
        ]

    def _record(self, *instances: Instance) -> None:
        self._instances.update({instance.id: instance for instance in instances})
        if not self._writable:
            return
        lines, self._lines = self._lines, 0  # after a failure, the next write starts afresh
        if 0 < lines < len(self._instances) + MAX_ENDED_INSTANCES:
            with self._path.open("ab") as file:
                file.write(_encode(*map(asdict, instances)))
            self._lines = lines + len(instances)
        else:
            self._rewrite()

    def _rewrite(self) -> None:
        ended = [i.id for i in self._instances.values() if i.ended_at is not None]
        for instance_id in ended[:-MAX_ENDED_INSTANCES]:
            del self._instances[instance_id]
        rows = map(asdict, self._instances.values())
        write_atomically(self._path, _encode({"version": FORMAT_VERSION}, *rows))
        self._lines = len(self._instances)


def _encode(*rows: dict[str, object]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
