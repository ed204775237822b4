"""Which instance each pane had, and when. It outlives the server, so that a completion found in
the spool can be checked against the moment at which it was raised.

The file is a log of JSON lines: a header, then the latest word on an instance. Appending is quick
enough to finish before the pane's program runs, so no `kill -9` can fall between the two.
"""

import contextlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vibelink_tui.base.versioned_files import FileFormat, log_lines
from vibelink_tui.wire.files import sync_to_disk

FORMAT = FileFormat(1)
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
        self._writable = False  # for good, if the file is newer or cannot be read
        log = FORMAT.load_log(self._path, lambda record: Instance(**record))
        self._writable = True
        self._instances.update({instance.id: instance for instance in log.records})
        return log.kept_as

    def get(self, instance_id: str) -> Instance | None:
        return self._instances.get(instance_id)

    def begin(self, instance: Instance, now: float) -> None:
        self._record(*self._ending(instance.pane_id, now), instance)

    def end(self, pane_id: str, now: float) -> None:
        self._record(*self._ending(pane_id, now))

    def sync(self) -> None:
        """Make the appended lines outlast a power cut. This blocks."""
        with contextlib.suppress(OSError), self._path.open("rb") as file:
            sync_to_disk(file.fileno())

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
                file.write(log_lines(map(asdict, instances)))
            self._lines = lines + len(instances)
        else:
            self._rewrite()

    def _rewrite(self) -> None:
        ended = [i.id for i in self._instances.values() if i.ended_at is not None]
        for instance_id in ended[:-MAX_ENDED_INSTANCES]:
            del self._instances[instance_id]
        FORMAT.write_log(self._path, map(asdict, self._instances.values()))
        self._lines = len(self._instances)
