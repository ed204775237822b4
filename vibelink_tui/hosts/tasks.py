"""A host's tasks: copies to show, and commands there for all that changes one."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import own_id, qualified
from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.hosts.diffs import PatchTrees
from vibelink_tui.hosts.host import Feature, Host
from vibelink_tui.hosts.remote_panes import MAX_TEXT, PanesOfHost
from vibelink_tui.hosts.results import (
    HostApproval,
    HostCheck,
    HostDiff,
    HostPullRequest,
    HostResult,
    HostTask,
)
from vibelink_tui.panes.events import LayoutChanged
from vibelink_tui.panes.pane import Pane
from vibelink_tui.review.items import Item
from vibelink_tui.tasks.desk import TaskWait
from vibelink_tui.tasks.task import CheckRun, Clash, Setback, Task, TaskProgress, TaskStatus
from vibelink_tui.wire.errors import Conflict

T = TypeVar("T")

MAX_TASKS = 2000
MAX_CLASHES = 100  # of a task, and files of a clash
MAX_OUTPUT = 64 * 1024  # characters of a check or a prompt


@dataclass(slots=True)
class _Copy:
    task: Task  # it has no `path`, so nothing here can work in it
    sent: HostTask


class TasksOfHost:
    """The host's `TaskDesk`."""

    def __init__(self, host: Host, panes: PanesOfHost, trees: PatchTrees, events: EventBus) -> None:
        self._host = host
        self._panes = panes
        self._trees = trees
        self._events = events
        self._copies: dict[str, _Copy] = {}
        self._by_pane: dict[str, Task] = {}

    def __iter__(self) -> Iterator[Task]:
        return iter([copy.task for copy in self._copies.values()])

    def get(self, task_id: str) -> Task | None:
        return copy.task if (copy := self._copies.get(task_id)) else None

    def of_pane(self, pane: Pane) -> Task | None:
        return self._by_pane.get(pane.id)

    def of_item(self, item: Item) -> Task | None:
        alike = (t for t in self if t.has_worktree and t.branch == item.branch)
        for task in alike:
            is_later = item.created_at >= task.created_at  # an earlier one may have had the branch
            if task is self._by_pane.get(item.pane_id) or (
                task.workspace_id == item.workspace_id and is_later
            ):
                return task
        return None

    def panes_of(self, task: Task) -> Sequence[Pane]:
        panes = (self._panes.get(pane_id) for pane_id, own in self._by_pane.items() if own is task)
        return [pane for pane in panes if pane]

    def wait_of(self, task: Task) -> TaskWait | None:
        if (copy := self._copies.get(task.id)) is None or (queued := copy.sent.queued) is None:
            return None
        reason, prompt = _short(copy.sent.waits_for), queued.prompt[:MAX_OUTPUT]
        return TaskWait(_short(queued.agent), prompt, reason, bool(queued.problem))

    def folder_of(self, task: Task) -> str:
        """On the host."""
        return (copy.sent.path if (copy := self._copies.get(task.id)) else None) or ""

    async def catch_up(self) -> None:
        listed = []
        if Feature.TASKS not in self._host.missing:
            listed = await self._host.ask(["task", "list", "--all", "--quick"], list[HostTask])
        sent = {qualified(self._host.name, each.id): each for each in listed[-MAX_TASKS:]}
        if sent == {task_id: copy.sent for task_id, copy in self._copies.items()}:
            return
        self._copies = {key: _Copy(self.copy_of(each), each) for key, each in sent.items()}
        self._by_pane = {
            qualified(self._host.name, pane_id): copy.task
            for copy in self._copies.values()
            for pane_id in copy.sent.pane_ids
        }
        # Not `TaskChanged`, on which this machine's queue and checks would act.
        self._events.publish(LayoutChanged())

    async def measure(self) -> None:
        if self._host.connected and any(task.has_worktree for task in self):
            await self._host.ask(["task", "list", "--all"], list[HostResult], seconds=None)

    async def compare(self, task: Task) -> Comparison:
        diff = await self._trees.read(await self._ask("diff", task, HostDiff))
        if diff.comparison is None:
            raise Conflict(diff.unavailable)
        return diff.comparison

    async def unapproved_check(self, task: Task) -> str | None:
        check = await self._ask("approve", task, HostApproval)
        return None if check.approved else check.command

    async def approve_check(self, task: Task, command: str) -> None:
        await self._ask("approve", task, HostApproval, "--check", "-", stdin=command)

    async def check(self, task: Task) -> None:
        await self._do("check", task)

    async def land(self, task: Task, subject: str | None = None) -> None:
        await self._do("land", task, *([f"--message={subject}"] if subject else []))

    async def fix(self, task: Task) -> None:
        await self._do("fix", task)

    async def sync(self, task: Task) -> None:
        await self._do("sync", task)

    async def discard(self, task: Task) -> None:
        await self._do("discard", task)

    async def restore(self, task: Task) -> None:
        await self._do("restore", task)

    async def start(self, task: Task) -> None:
        await self._do("start", task)

    async def rename(self, task: Task, title: str) -> None:
        await self._do("rename", task, f"--title={title}")

    async def pull_request_question(self, task: Task) -> str:
        return (
            f"Commit what is uncommitted, push {task.branch} from {self._host.name} to its "
            f"remote, and open a pull request into {task.base}?"
        )

    async def pull_request(self, task: Task) -> str:
        return _short((await self._ask("pr", task, HostPullRequest)).url)

    async def open_shell(self, task: Task) -> Pane:
        return await self._panes.open(task.workspace_id, self.folder_of(task))

    async def _do(self, action: str, task: Task, *flags: str) -> None:
        await self._ask(action, task, HostResult, *flags)

    async def _ask(self, action: str, task: Task, kind: type[T], *flags: str, stdin: str = "") -> T:
        words = ["task", action, own_id(task.id), *flags]
        return await self._host.ask(words, kind, stdin.encode(), seconds=None)

    def copy_of(self, sent: HostTask) -> Task:
        """The same object as before, which screens hold on to."""
        task_id = qualified(self._host.name, sent.id)
        name, created_at = self._host.name, min(sent.created_at.timestamp(), time.time())
        task = self.get(task_id) or Task(task_id, Path(), "", "", "", TaskStatus.OPEN, created_at)
        task.title, task.branch, task.base = map(_short, (sent.title, sent.branch, sent.base))
        task.status = next((each for each in TaskStatus if each == sent.status), TaskStatus.OPEN)
        task.workspace_id = sent.workspace_id and qualified(name, sent.workspace_id)
        task.race = sent.race and qualified(name, sent.race)
        task.guessed, task.has_worktree, task.port = sent.guessed, sent.has_worktree, sent.port
        task.url, task.busy = _short(sent.url) or None, _short(sent.busy)
        setback = (sent.setback or "")[:MAX_OUTPUT]
        task.note = "" if setback else _short(sent.note)
        task.setback = Setback(setback, setback, "") if setback else None
        task.progress = TaskProgress(
            sent.ahead, sent.behind, sent.files, sent.additions, sent.deletions
        )
        task.check = _as_run(sent.check) if sent.check else None
        task.conflicts = tuple(
            Clash(_short(clash.other), tuple(map(_short, clash.files[:MAX_CLASHES])))
            for clash in sent.conflicts[:MAX_CLASHES]
        )
        return task


def _as_run(check: HostCheck) -> CheckRun:
    tree = "older" if check.state == "stale" else ""  # than that of its task's progress
    passed = None if check.state == "running" else check.state != "failed"
    command, output = check.command[:MAX_OUTPUT], check.output[-MAX_OUTPUT:]
    return CheckRun(command, tree, 0.0, passed, _short(check.summary), output)


def _short(text: str | None) -> str:
    return one_line((text or "")[: MAX_TEXT * 2], MAX_TEXT)
