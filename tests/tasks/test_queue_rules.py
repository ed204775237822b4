from dataclasses import replace
from pathlib import Path

import pytest

from vibelink_tui.tasks.queue_rules import Load, QueuedTask, reason_to_wait
from vibelink_tui.tasks.task import Task, TaskStatus

QUEUED = QueuedTask("t2", "Document it", "claude", "/shop")


def load(at_work=0, unread=0):
    return Load(at_work, unread, max_at_work=2, max_unread=4)


@pytest.mark.parametrize(
    ("at_work", "unread", "reason"),
    [
        (0, 0, ""),
        (1, 2, ""),
        (0, 3, ""),
        (2, 0, "waits for a slot"),
        (1, 3, "waits for you to read"),
        (0, 4, "waits for you to read"),
    ],
)
def test_the_limits(at_work, unread, reason):
    assert reason_to_wait(QUEUED, None, None, load(at_work, unread)) == reason


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (TaskStatus.QUEUED, "after Paginate"),
        (TaskStatus.OPEN, "after Paginate"),
        (TaskStatus.LANDING, "after Paginate"),
        (TaskStatus.DISCARDED, "after Paginate (discarded)"),
        (TaskStatus.LANDED, ""),
        (None, "after a task that is gone"),
    ],
)
def test_only_a_landing_frees_the_task_after(status, reason):
    earlier = status and Task("t1", Path("/shop/.git"), "paginate", "main", "Paginate", status, 0)
    assert reason_to_wait(replace(QUEUED, after="t1"), earlier, None, load()) == reason


def test_a_usage_limit_holds_its_agents_tasks():
    reason = reason_to_wait(QUEUED, None, "limited until 00:25", load())
    assert reason == "claude is limited until 00:25"
