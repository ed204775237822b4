"""The `inbox` commands for an entry's task, on whichever machine that is."""

from collections.abc import Awaitable, Callable
from functools import partial

from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.review.entries import ItemTab
from vibelink_tui.ui.review.question import Action, Question
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.runner import perform

_Work = Callable[[Task], Awaitable[None]]


class TaskKeys:
    def __init__(self, session: ReviewSession, desks: Desks) -> None:
        self._session = session
        self._desks = desks

    def by_name(self) -> dict[str, Action]:
        of_task: dict[str, _Work] = {
            "run-check": partial(self._with_approval, self._check),
            "send-failure": self._fix,
            "land": self._ask_to_land,
            "discard-task": self._ask_to_discard,
        }
        return {name: partial(self._for_task, work) for name, work in of_task.items()}

    async def _for_task(self, work: _Work) -> None:
        if (entry := self._session.entry) and entry.task:
            await work(entry.task)
        else:
            self._session.message = "This is no task's work."

    async def _ask_to_land(self, task: Task) -> None:
        choices = {"y": ("land", partial(self._with_approval, self._land, task))}
        text = one_line(f"Land {task.branch} on {task.base}{_at(task)}?")
        self._session.question = Question(text, choices)

    async def _ask_to_discard(self, task: Task) -> None:
        choices = {"y": ("discard", partial(self._discard, task))}
        text = one_line(f"Discard {task.branch}{_at(task)}, and close its panes?")
        self._session.question = Question(text, choices)

    async def _with_approval(self, work: _Work, task: Task) -> None:
        """The repository's check command runs only once the user has seen all of it."""
        desk = self._desks[task]
        if (command := await desk.unapproved_check(task)) is None:
            await work(task)
            return

        async def approve() -> None:
            await desk.approve_check(task, command)
            await work(task)

        choices = {"y": ("run it, now and later", approve)}
        text = f"The repository's check{_at(task)}:"
        self._session.question = Question(text, choices, detail=command)

    async def _check(self, task: Task) -> None:
        if opened := self._session.opened:
            opened.show(ItemTab.CHECK)
            self._session.reading = True
        self._begin(
            "Checking", self._desks[task].check(task), f"The check of {task.branch} passed."
        )

    async def _fix(self, task: Task) -> None:
        self._begin("Sending", self._desks[task].fix(task), f"Sent to the agent of {task.branch}.")

    async def _land(self, task: Task) -> None:
        done = f"{task.branch} has landed on {task.base}."
        self._begin("Landing", self._desks[task].land(task), done, task)

    async def _discard(self, task: Task) -> None:
        done = f"{task.branch} is discarded. The board can restore it."
        self._begin("Discarding", self._desks[task].discard(task), done)

    def _begin(
        self, doing: str, work: Awaitable[None], done: str, noted: Task | None = None
    ) -> None:
        session, under_way = self._session, f"{doing}…"

        async def run() -> str:
            try:
                await work
            finally:
                if session.message == under_way:
                    session.message = ""
            return f"{done} {noted.note if noted else ''}"

        session.message = under_way
        perform(session.view, run())


def _at(task: Task) -> str:
    return f", at {host}" if (host := host_of(task.id)) else ""
