"""`tasks.json`: the tasks of every repository."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from pathlib import Path

from vibelink_tui.base.versioned_files import Document, FileFormat
from vibelink_tui.tasks.task import CheckRun, Setback, Task, TaskProgress, TaskStatus

FORMAT = FileFormat(1)
STORED_OUTPUT = 8_000  # characters of a check's output

STORED = frozenset(field.name for field in fields(Task)) - {"conflicts", "busy", "git_pane_id"}
_PARTS = {"progress": TaskProgress, "check": CheckRun, "setback": Setback}


def to_document(tasks: Iterable[Task]) -> Document:
    return {"tasks": [_stored(task) for task in tasks]}


def from_document(document: Document) -> list[Task]:
    return [_parsed(stored) for stored in document["tasks"]]


def _stored(task: Task) -> Document:
    # What is under way does not outlast the server.
    check = task.check if task.check and task.check.passed is not None else None
    lasting = replace(
        task,
        status=TaskStatus.OPEN if task.status is TaskStatus.LANDING else task.status,
        check=check and replace(check, output=check.output[-STORED_OUTPUT:]),
    )
    return {
        name: str(value) if isinstance(value, Path) else value
        for name, value in asdict(lasting).items()
        if name in STORED
    }


def _parsed(stored: Document) -> Task:
    converted = {
        "repository": Path(stored["repository"]),
        "path": stored["path"] and Path(stored["path"]),
        "status": TaskStatus(stored["status"]),
        **{name: stored[name] and kind(**stored[name]) for name, kind in _PARTS.items()},
    }
    return Task(**stored | converted)
