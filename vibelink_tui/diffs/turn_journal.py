"""The record of each turn's snapshots, and the journal that keeps the records across restarts."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from vibelink_tui.base.versioned_files import Document, FileFormat, log_lines
from vibelink_tui.wire.files import private_directory

FORMAT = FileFormat(2, {1: lambda record: record})  # 2 added `reverts` and `fork`


@dataclass(frozen=True, slots=True)
class RecordedRevert:
    """What one revert wrote, as two trees that hold only the files concerned."""

    before: str
    after: str
    permissions: dict[str, int]  # that the files had before


@dataclass(frozen=True, slots=True)
class RecordedTurn:
    id: str
    pane_id: str
    agent: str
    started_at: float
    ended_at: float | None = None
    root: str | None = None  # the top of the checkout
    store: str | None = None
    start_tree: str | None = None
    end_tree: str | None = None
    problem: str | None = None  # why a tree is missing
    notes: tuple[str, ...] = ()
    reverts: tuple[RecordedRevert, ...] = ()  # oldest first
    fork: str | None = None  # in a task, the base's commit that both trees stand on

    @property
    def trees(self) -> list[str]:
        reverted = [tree for each in self.reverts for tree in (each.before, each.after)]
        return [tree for tree in (self.start_tree, self.end_tree) if tree] + reverted

    def overlaps(self, start: float, end: float) -> bool:
        return self.started_at < end and (self.ended_at is None or self.ended_at > start)


class TurnJournal:
    """A line with the version, then a line of JSON for each update. The last update counts.

    Appends are not synced: a power cut may cost the diffs of the last turns, never their answers.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.intact = False  # whether it is safe to append

    def load(self) -> tuple[list[RecordedTurn], str | None]:
        """The turns that can be read, and where the file was put if some could not."""
        log = FORMAT.load_log(self.path, _parse_turn)
        self.intact = log.can_append
        return list({turn.id: turn for turn in log.records}.values()), log.kept_as

    def append(self, turn: RecordedTurn) -> None:
        if not self.intact:
            return  # the next rewrite has it
        self.intact = False
        with open(os.open(self.path, os.O_WRONLY | os.O_APPEND), "wb") as file:
            file.write(log_lines([asdict(turn)]))
        self.intact = True

    def rewrite(self, turns: Iterable[RecordedTurn]) -> None:
        private_directory(self.path.parent)
        FORMAT.write_log(self.path, map(asdict, turns))
        self.intact = True


def _parse_turn(record: Document) -> RecordedTurn:
    record.update(started_at=float(record["started_at"]), notes=tuple(record["notes"]))
    record["reverts"] = tuple(RecordedRevert(**each) for each in record.get("reverts", ()))
    return RecordedTurn(**record)
