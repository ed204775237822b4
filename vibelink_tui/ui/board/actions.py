"""What keys do to a task, with the questions that each must ask first."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from textual.screen import Screen

from vibelink_tui.base.host_ids import host_of
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.tasks.task import Task, TaskStatus
from vibelink_tui.ui.runner import go_to
from vibelink_tui.ui.widgets.dialogs import Confirm, TextQuestion
from vibelink_tui.ui.widgets.private import context_of
from vibelink_tui.ui.widgets.screen import FullScreen
from vibelink_tui.wire.errors import CheckFailed

Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class TaskActions:
    """Each action returns what to tell the user, or "" if they backed out."""

    desks: Desks

    async def measure(self) -> str:
        await asyncio.gather(*(desk.measure() for desk in self.desks))
        return ""

    async def check(self, screen: FullScreen, task: Task) -> str:
        if not await self._check_is_approved(screen, task):
            return ""
        await self.desks[task].check(task)
        return f"The check of {task.title} passed."

    async def check_all(self, screen: FullScreen, tasks: Sequence[Task]) -> str:
        live = [task for task in tasks if task.has_worktree]
        if live and await self._check_is_approved(screen, live[0]):
            with suppress(CheckFailed):  # each task shows how its own went
                await asyncio.gather(*(self.desks[task].check(task) for task in live))
        return ""

    async def land(self, screen: FullScreen, task: Task, subject: str | None = None) -> str:
        if task.status is TaskStatus.LANDED:
            await self.desks[task].land(task)
            return f"Cleaned up {task.title}."
        if not await self._check_is_approved(screen, task):
            return ""
        await self.desks[task].land(task, subject)
        return f"Landed {task.title} on {task.base}."

    async def land_with_message(self, screen: FullScreen, task: Task) -> str:
        """It asks before git does anything, or what is typed meanwhile would be taken for keys."""
        subject = await ask(screen, TextQuestion("Land as", task.title))
        return await self.land(screen, task, subject) if subject else ""

    async def pick_winner(self, screen: FullScreen, task: Task, rivals: Sequence[Task]) -> str:
        names = ", ".join(rival.branch for rival in rivals)
        question = f"Land {task.branch}, then discard {names}? A discarded task can be restored."
        if rivals and not await ask(screen, Confirm("Pick the winner", question, "land")):
            return ""
        if said := await self.land(screen, task):
            for rival in rivals:
                await self.desks[rival].discard(rival)
        return said

    async def fix(self, _: FullScreen, task: Task) -> str:
        await self.desks[task].fix(task)
        return f"Handed to the agent of {task.title}."

    async def sync(self, _: FullScreen, task: Task) -> str:
        await self.desks[task].sync(task)
        return f"{task.title} has all of {task.base} now."

    async def pull_request(self, screen: FullScreen, task: Task) -> str:
        question = await self.desks[task].pull_request_question(task)
        if not await ask(screen, Confirm("Pull request", question, "push")):
            return ""
        return await self.desks[task].pull_request(task)

    async def discard(self, screen: FullScreen, task: Task) -> str:
        if task.status is TaskStatus.QUEUED:
            question = f"Take “{task.title}” out of the queue? Its prompt is not kept."
        else:
            question = f"Discard “{task.title}”? Its panes close. Its work can be restored."
        if not await ask(screen, Confirm(f"Discard{_on(task)}", question, "discard")):
            return ""
        await self.desks[task].discard(task)
        return f"Discarded {task.title}."

    async def restore(self, _: FullScreen, task: Task) -> str:
        await self.desks[task].restore(task)
        return f"Restored {task.title}."

    async def start(self, _: FullScreen, task: Task) -> str:
        await self.desks[task].start(task)
        return f"Started {task.title}."

    async def open_shell(self, screen: FullScreen, task: Task) -> str:
        shell = await self.desks[task].open_shell(task)
        if screen.is_attached and screen.is_active and go_to(screen.view, shell):
            with context_of(screen):
                screen.dismiss(None)
        return ""

    async def rename(self, screen: FullScreen, task: Task) -> str:
        if title := await ask(screen, TextQuestion("Title", task.title)):
            await self.desks[task].rename(task, title)
        return ""

    async def _check_is_approved(self, screen: FullScreen, task: Task) -> bool:
        if (command := await self.desks[task].unapproved_check(task)) is None:
            return True
        question = f"The repository's check command is:\n\n{command}\n\nRun it, now and later?"
        dialog = Confirm(f"Approve the check{_on(task)}", question, "run")
        if approved := bool(await ask(screen, dialog)):
            await self.desks[task].approve_check(task, command)
        return approved


def _on(task: Task) -> str:
    return f" on {host}" if (host := host_of(task.id)) else ""


async def ask(screen: FullScreen, dialog: Screen[Answer]) -> Answer | None:
    """None if the user backs out, or has gone elsewhere before the question is ready."""
    if not (screen.is_attached and screen.is_active):
        return None
    answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
    with context_of(screen):
        screen.app.push_screen(dialog, answer.set_result)
    return await answer
