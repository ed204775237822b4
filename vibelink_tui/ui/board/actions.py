"""What keys do to a task, with the questions that each must ask first."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from textual.screen import Screen

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.feedback import Feedback
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.pull_requests import PullRequests
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task, TaskStatus
from vibelink_tui.ui.widgets.dialogs import Confirm, TextQuestion
from vibelink_tui.ui.widgets.private import context_of
from vibelink_tui.ui.widgets.screen import FullScreen
from vibelink_tui.wire.errors import CheckFailed, VibeLinkError

Answer = TypeVar("Answer")

MAX_MESSAGE = 300  # characters of an error in the bottom line; the task keeps the rest


@dataclass(frozen=True, slots=True)
class TaskActions:
    """Each action returns what to tell the user, or "" if they backed out."""

    tasks: Tasks
    queue: TaskQueue
    checks: Checks
    landings: Landings
    feedback: Feedback
    pull_requests: PullRequests
    panes: Panes

    async def check(self, screen: FullScreen, task: Task) -> str:
        if not await self._check_is_approved(screen, task):
            return ""
        await self.checks.run(task)
        return f"The check of {task.title} passed."

    async def check_all(self, screen: FullScreen, tasks: Sequence[Task]) -> str:
        live = [task for task in tasks if task.has_worktree]
        if live and await self._check_is_approved(screen, live[0]):
            with suppress(CheckFailed):  # each task shows how its own went
                await asyncio.gather(*map(self.checks.run, live))
        return ""

    async def land(self, screen: FullScreen, task: Task, message: str | None = None) -> str:
        if task.status is TaskStatus.LANDED:
            await self.landings.land(task)
            return f"Cleaned up {task.title}."
        if not await self._check_is_approved(screen, task):
            return ""
        await self.landings.land(task, message=message)
        return f"Landed {task.title} on {task.base}."

    async def land_with_message(self, screen: FullScreen, task: Task) -> str:
        """It asks before git does anything, or what is typed meanwhile would be taken for keys."""
        if not (subject := await ask(screen, TextQuestion("Land as", task.title))):
            return ""
        _, gap, body = (await self.landings.message_for(task)).partition("\n")
        return await self.land(screen, task, subject + gap + body)

    async def pick_winner(self, screen: FullScreen, task: Task, rivals: Sequence[Task]) -> str:
        names = ", ".join(rival.branch for rival in rivals)
        question = f"Land {task.branch}, then discard {names}? A discarded task can be restored."
        if rivals and not await ask(screen, Confirm("Pick the winner", question, "land")):
            return ""
        if said := await self.land(screen, task):
            for rival in rivals:
                await self.landings.discard(rival)
        return said

    async def fix(self, _: FullScreen, task: Task) -> str:
        await self.feedback.send(task)
        return f"Handed to the agent of {task.title}."

    async def sync(self, _: FullScreen, task: Task) -> str:
        await self.landings.sync(task)
        return f"{task.title} has all of {task.base} now."

    async def pull_request(self, screen: FullScreen, task: Task) -> str:
        question = await self.pull_requests.question(task)
        if not await ask(screen, Confirm("Pull request", question, "push")):
            return ""
        return await self.pull_requests.open(task)

    async def discard(self, screen: FullScreen, task: Task) -> str:
        if task.status is TaskStatus.QUEUED:
            question = f"Take “{task.title}” out of the queue? Its prompt is not kept."
        else:
            question = f"Discard “{task.title}”? Its panes close. U brings its work back."
        if not await ask(screen, Confirm("Discard", question, "discard")):
            return ""
        await self.landings.discard(task)
        return f"Discarded {task.title}."

    async def restore(self, _: FullScreen, task: Task) -> str:
        await self.landings.restore(task)
        return f"Restored {task.title}."

    async def start(self, _: FullScreen, task: Task) -> str:
        await self.queue.start_now(task)
        return f"Started {task.title}."

    async def open_shell(self, screen: FullScreen, task: Task) -> str:
        shell = self.panes.open(self.panes.shell(str(task.path)), self.tasks.workspace_of(task))
        screen.view.go_to(shell)
        with context_of(screen):
            screen.dismiss(None)
        return ""

    async def rename(self, screen: FullScreen, task: Task) -> str:
        if title := await ask(screen, TextQuestion("Title", task.title)):
            self.tasks.rename(task, title)
        return ""

    async def _check_is_approved(self, screen: FullScreen, task: Task) -> bool:
        check = await self.checks.command_of(task)
        if check is None or check.approved:
            return True
        question = (
            f"The repository's check command is:\n\n{check.command}\n\nRun it, now and later?"
        )
        if approved := bool(await ask(screen, Confirm("Approve the check", question, "run"))):
            await asyncio.to_thread(check.approve)
        return approved


def perform(screen: FullScreen, action: Awaitable[str]) -> None:
    """Run it to its end even if the screen is left, and say how it went."""
    view = screen.view

    async def run() -> None:
        try:
            if said := await action:
                view.tell(one_line(said, MAX_MESSAGE))
        except VibeLinkError as error:
            view.tell(one_line(str(error), MAX_MESSAGE), "warning")

    view.clear_notice()
    spawn(run())


async def ask(screen: FullScreen, dialog: Screen[Answer]) -> Answer | None:
    """None if the user backs out, or has gone elsewhere before the question is ready."""
    if not (screen.is_attached and screen.is_active):
        return None
    answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
    with context_of(screen):
        screen.app.push_screen(dialog, answer.set_result)
    return await answer
