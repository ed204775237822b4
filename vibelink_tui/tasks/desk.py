"""All that a screen asks about one machine's tasks, and all that it does to them."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.review.items import Item
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.feedback import Feedback
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.pull_requests import PullRequests
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Task
from vibelink_tui.wire.errors import Conflict


@dataclass(frozen=True, slots=True)
class TaskWait:
    """A task that has yet to start."""

    agent: str
    prompt: str
    reason: str
    failed: bool  # to start, so that it waits for the user


class TaskDesk(Protocol):
    """What is not a coroutine answers from memory."""

    def __iter__(self) -> Iterator[Task]: ...
    def get(self, task_id: str) -> Task | None: ...
    def of_pane(self, pane: Pane) -> Task | None: ...
    def of_item(self, item: Item) -> Task | None: ...
    def panes_of(self, task: Task) -> Sequence[Pane]: ...
    def wait_of(self, task: Task) -> TaskWait | None: ...

    async def measure(self) -> None:
        """The user may have edited or committed by hand since the last turn."""

    async def compare(self, task: Task) -> Comparison: ...

    async def unapproved_check(self, task: Task) -> str | None:
        """The repository's check command, if the user has yet to say yes to it."""

    async def approve_check(self, task: Task, command: str) -> None: ...
    async def check(self, task: Task) -> None: ...
    async def land(self, task: Task, subject: str | None = None) -> None: ...
    async def fix(self, task: Task) -> None: ...
    async def sync(self, task: Task) -> None: ...
    async def discard(self, task: Task) -> None: ...
    async def restore(self, task: Task) -> None: ...
    async def start(self, task: Task) -> None: ...
    async def rename(self, task: Task, title: str) -> None: ...
    async def pull_request_question(self, task: Task) -> str: ...
    async def pull_request(self, task: Task) -> str: ...
    async def open_shell(self, task: Task) -> Pane: ...


@dataclass(frozen=True, slots=True)
class LocalDesk:
    tasks: Tasks
    queue: TaskQueue
    surveyor: Surveyor
    checks: Checks
    landings: Landings
    feedback: Feedback
    pull_requests: PullRequests
    panes: Panes

    def __iter__(self) -> Iterator[Task]:
        return iter(self.tasks)

    def get(self, task_id: str) -> Task | None:
        return self.tasks.get(task_id)

    def of_pane(self, pane: Pane) -> Task | None:
        return self.tasks.of_pane(pane)

    def of_item(self, item: Item) -> Task | None:
        task = self.tasks.of_folder(item.cwd) if item.cwd else None
        # An earlier task may have had the same folder.
        return task if task and (task.guessed or item.created_at >= task.created_at) else None

    def panes_of(self, task: Task) -> Sequence[Pane]:
        return self.tasks.panes_of(task)

    def wait_of(self, task: Task) -> TaskWait | None:
        if (queued := self.queue.entry_of(task)) is None:
            return None
        reason = self.queue.reason_to_wait(queued)
        return TaskWait(queued.agent, queued.prompt, reason, bool(queued.problem))

    async def measure(self) -> None:
        await self.surveyor.refresh(self.tasks)

    async def compare(self, task: Task) -> Comparison:
        return Comparison(*await self.surveyor.trees(task))

    async def unapproved_check(self, task: Task) -> str | None:
        check = await self.checks.command_of(task)
        return check.command if check and not check.approved else None

    async def approve_check(self, task: Task, command: str) -> None:
        if (check := await self.checks.command_of(task)) is None or check.command != command:
            raise Conflict("The repository's check is another command now. Look at it again.")
        await asyncio.to_thread(check.approve)

    async def check(self, task: Task) -> None:
        await self.checks.run(task)

    async def land(self, task: Task, subject: str | None = None) -> None:
        if subject is not None:
            _, gap, body = (await self.landings.message_for(task)).partition("\n")
            subject += gap + body
        await self.landings.land(task, message=subject)

    async def fix(self, task: Task) -> None:
        await self.feedback.send(task)

    async def sync(self, task: Task) -> None:
        await self.landings.sync(task)

    async def discard(self, task: Task) -> None:
        await self.landings.discard(task)

    async def restore(self, task: Task) -> None:
        await self.landings.restore(task)

    async def start(self, task: Task) -> None:
        await self.queue.start_now(task)

    async def rename(self, task: Task, title: str) -> None:
        self.tasks.rename(task, title)

    async def pull_request_question(self, task: Task) -> str:
        return await self.pull_requests.question(task)

    async def pull_request(self, task: Task) -> str:
        return await self.pull_requests.open(task)

    async def open_shell(self, task: Task) -> Pane:
        return self.panes.open(self.panes.shell(str(task.path)), self.tasks.workspace_of(task))
