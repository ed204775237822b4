"""The `inbox` commands for an entry's task. Each runs a `task` command."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.invocation import bind
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.review.entries import ItemTab
from vibelink_tui.ui.review.question import Action, Question
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.review.tool_actions import ToolActions


class TaskKeys:
    def __init__(self, session: ReviewSession, tools: ToolActions, checks: Checks) -> None:
        self._session = session
        self._tools = tools
        self._checks = checks

    def by_name(self) -> dict[str, Action]:
        of_task: dict[str, Callable[[Task], Awaitable[None]]] = {
            "run-check": partial(self._with_approval, "check"),
            "send-failure": partial(self._run, "fix"),
            "land": self._ask_to_land,
            "discard-task": self._ask_to_discard,
        }
        return {name: partial(self._for_task, work) for name, work in of_task.items()}

    async def _for_task(self, work: Callable[[Task], Awaitable[None]]) -> None:
        if (entry := self._session.entry) and entry.task:
            await work(entry.task)
        else:
            self._session.message = "This is no task's work."

    async def _ask_to_land(self, task: Task) -> None:
        choices = {"y": ("land", partial(self._with_approval, "land", task))}
        self._session.question = Question(one_line(f"Land {task.branch} on {task.base}?"), choices)

    async def _ask_to_discard(self, task: Task) -> None:
        choices = {"y": ("discard", partial(self._run, "discard", task))}
        text = one_line(f"Discard {task.branch}, and close its panes?")
        self._session.question = Question(text, choices)

    async def _with_approval(self, action: str, task: Task) -> None:
        """The repository's check command runs only once the user has seen all of it."""
        check = await self._checks.command_of(task)
        if check is None or check.approved:
            await self._run(action, task)
            return

        async def approve() -> None:
            await asyncio.to_thread(check.approve)
            await self._run(action, task)

        choices = {"y": ("run it, now and later", approve)}
        self._session.question = Question("The repository's check:", choices, detail=check.command)

    async def _run(self, action: str, task: Task) -> None:
        session = self._session
        if action == "check" and session.opened:
            session.opened.show(ItemTab.CHECK)
            session.reading = True
        session.message = f"Running `task {action}`."
        self._tools.start(bind(f"task {action}", branch=task.branch, workspace=task.workspace_id))
