"""What an unfinished landing, sync, discard or restore needs in order to be finished or undone."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from vibelink_tui.base.versioned_files import Document, FileFormat
from vibelink_tui.tasks.saved_work import SavedWork
from vibelink_tui.wire.files import private_directory
from vibelink_tui.worktrees.removal import Removal

FORMAT = FileFormat(1)
MARKER_VARIABLE = "VIBELINK_OPERATION"  # how its processes are found after a crash


@dataclass(slots=True)
class Operation:
    """Each field is written before the step that it announces."""

    task_id: str
    marker: str
    saved: SavedWork | None = None  # the task is being changed, and was like this
    onto: str | None = None  # the base's commit
    result: str | None = None  # the commit that is being checked
    undoing: bool = False
    landing: bool = False  # the base is being moved to `result`
    keep: bool = False  # the worktree, after the landing
    removal: Removal | None = None
    discarding: bool = False  # is why it is being removed
    restoring: Removal | None = None  # a worktree is being made, and this takes it away again


class OperationJournal:
    """A file for each task that has an operation under way."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def task_ids(self) -> list[str]:
        return [file.stem for file in self._folder.glob("*.json")]

    def read(self, task_id: str) -> Operation | None:
        return FORMAT.load(self._folder / f"{task_id}.json", _parsed)

    def write(self, operation: Operation) -> None:
        private_directory(self._folder)
        stored = asdict(operation, dict_factory=_with_paths_as_text)
        FORMAT.write(self._folder / f"{operation.task_id}.json", stored)

    def keep_index(self, operation: Operation, git_dir: Path) -> None:
        private_directory(self._folder)
        shutil.copy2(git_dir / "index", self.index_of(operation))

    def index_of(self, operation: Operation) -> Path:
        return self._folder / f"{operation.task_id}.index"

    def close(self, operation: Operation) -> None:
        (self._folder / f"{operation.task_id}.json").unlink(missing_ok=True)
        self.index_of(operation).unlink(missing_ok=True)


def _with_paths_as_text(pairs: list[tuple[str, object]]) -> Document:
    return {name: str(value) if isinstance(value, Path) else value for name, value in pairs}


def _parsed(stored: Document) -> Operation:
    del stored["version"]
    parts: Document = {
        "saved": stored["saved"] and SavedWork(**stored["saved"]),
        **{name: stored[name] and _removal(stored[name]) for name in ("removal", "restoring")},
    }
    return Operation(**stored | parts)


def _removal(stored: Document) -> Removal:
    paths: Document = {name: Path(stored[name]) for name in ("common_dir", "path", "trash")}
    return Removal(**stored | paths)
