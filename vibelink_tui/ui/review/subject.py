"""A diff that Review shows on behalf of another screen, or in an item's Task tab."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.tasks.task import Task


@dataclass(frozen=True, slots=True)
class DiffSubject:
    key: str  # lasting: it names the draft
    title: str
    pane_id: str  # where comments go
    load: Callable[[], Awaitable[Comparison]]  # asked again and again, to follow edits
    task_id: str | None = None  # if it is a task's: its Check tab and its keys then work too


def task_subject(task: Task, pane_id: str, desks: Desks) -> DiffSubject:
    async def load() -> Comparison:
        return await desks[task].compare(task)

    return DiffSubject(f"task:{task.id}", task.title, pane_id, load, task.id)
