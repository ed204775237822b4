"""When a queued task may start."""

from dataclasses import dataclass

from vibelink_tui.tasks.task import Task, TaskStatus


@dataclass(frozen=True, slots=True)
class QueuedTask:
    """What it takes to start a task later."""

    task_id: str
    prompt: str
    agent: str  # or profile
    folder: str
    after: str | None = None  # the id of a task that must land first
    problem: str = ""  # why it failed to start; it then waits for the user


@dataclass(frozen=True, slots=True)
class Load:
    at_work: int
    unread: int
    max_at_work: int
    max_unread: int


def reason_to_wait(queued: QueuedTask, after: Task | None, limit: str | None, load: Load) -> str:
    """In a few words, or "" if it may start. `limit` is the usage limit that its agent has hit."""
    if queued.problem:
        return f"did not start: {queued.problem}"
    if queued.after and after is None:
        return "after a task that is gone"
    if after and after.status is not TaskStatus.LANDED:
        discarded = " (discarded)" if after.status is TaskStatus.DISCARDED else ""
        return f"after {after.title}{discarded}"
    if limit:
        return f"{queued.agent} is {limit}"
    if load.at_work >= load.max_at_work:
        return "waits for a slot"
    # Each agent at work is about to add an answer.
    if load.unread + load.at_work >= load.max_unread:
        return "waits for you to read"
    return ""
