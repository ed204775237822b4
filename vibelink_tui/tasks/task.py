"""What is known about one task. Only `Tasks.update` changes it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeAlias

from vibelink_tui.base.text import one_line

MAX_TITLE = 120  # characters

CheckState: TypeAlias = Literal["running", "passed", "failed", "stale"]


class TaskStatus(StrEnum):
    QUEUED = "queued"
    OPEN = "open"
    LANDING = "landing"
    LANDED = "landed"
    DISCARDED = "discarded"


@dataclass(frozen=True, slots=True)
class TaskProgress:
    """Commits against the base, and the size of the whole diff."""

    ahead: int = 0
    behind: int = 0
    files: int = 0
    additions: int = 0
    deletions: int = 0
    tree: str = ""  # git's id of the files as they were then, uncommitted work included


@dataclass(frozen=True, slots=True)
class Clash:
    other: str  # the base, or another task's branch
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CheckRun:
    command: str
    tree: str  # the files that it ran on
    started_at: float
    passed: bool | None = None  # None while it runs or waits for a slot
    summary: str = "running"
    output: str = ""  # the end of it, as plain text
    exit_code: int | None = None
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class Setback:
    """Why the last landing or sync stopped, where the task's agent can do something about it."""

    summary: str
    prompt: str
    tree: str  # it no longer holds once the files are different


@dataclass(eq=False, slots=True)
class Task:
    id: str
    repository: Path  # git's common folder
    branch: str
    base: str
    title: str
    status: TaskStatus
    created_at: float
    workspace_id: str | None = None
    guessed: bool = False  # its base and title: the worktree is older than its record
    race: str | None = None  # shared by the tasks that began with one prompt
    path: Path | None = None  # it outlasts the worktree, so that a restored one returns there
    has_worktree: bool = False
    owns_branch: bool = True  # else it was there before the task, and stays after it
    port: int | None = None
    url: str | None = None  # of its pull request
    note: str = ""  # what the user should know, such as why it cannot be measured
    progress: TaskProgress | None = None
    check: CheckRun | None = None
    setback: Setback | None = None
    # The rest is not stored.
    conflicts: tuple[Clash, ...] = ()
    busy: str = ""  # "landing", "syncing" and so on, while its files are ours to change
    git_pane_id: str | None = None  # where its hooks or signing may be asking something

    @property
    def check_state(self) -> CheckState | None:
        if self.check is None:
            return None
        if self.check.passed is None:
            return "running"
        if (
            self.status is TaskStatus.OPEN
            and self.progress
            and self.progress.tree != self.check.tree
        ):
            return "stale"
        return "passed" if self.check.passed else "failed"

    @property
    def saved_ref(self) -> str:
        """Keeps its work from `git gc` while no branch does."""
        return f"refs/vibelink/tasks/{self.id}"


@dataclass(frozen=True, slots=True)
class TaskChanged:
    """Also when it is new, or has just been forgotten."""

    task: Task


def title_from(text: str) -> str:
    """The first line that says anything."""
    return one_line(text.strip().partition("\n")[0][: MAX_TITLE * 10], MAX_TITLE)
