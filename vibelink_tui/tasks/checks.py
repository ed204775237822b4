"""Runs the repository's check in a task's worktree: after a turn, on request, and for a landing."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.events import PaneExited
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.check_process import run_check
from vibelink_tui.tasks.fix_prompts import end_of
from vibelink_tui.tasks.forecast import checkout_at
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor, TurnSurveyed
from vibelink_tui.tasks.task import CheckRun, Task, TaskChanged, TaskStatus
from vibelink_tui.wire.errors import CheckFailed, Conflict, Denied, InvalidArguments, NotFound
from vibelink_tui.worktrees.project_file import PROJECT_FILE, ProjectCommand
from vibelink_tui.worktrees.repository import Repository
from vibelink_tui.worktrees.setup import approval_argv


@dataclass(frozen=True, slots=True)
class TurnChecked:
    """The check that followed a turn has passed or failed."""

    task: Task
    turn: TurnSurveyed


class Checks:
    def __init__(
        self,
        approvals: Path,
        tasks: Tasks,
        surveyor: Surveyor,
        panes: Panes,
        configuration: Configuration,
        events: EventBus,
    ) -> None:
        self._approvals = approvals
        self._tasks = tasks
        self._surveyor = surveyor
        self._panes = panes
        self._configuration = configuration
        self._events = events
        self._running: dict[Task, asyncio.Task[CheckRun]] = {}
        self._slots_in_use = 0
        self._slot_freed = asyncio.Condition()
        self._asked: dict[Path, str] = {}  # the pane that asked, by the approval's file
        self._unapproved: dict[Task, TurnSurveyed] = {}  # to be checked once the user has said yes

    async def start(self) -> None:
        self._events.subscribe(TurnSurveyed, lambda event: spawn(self._after_turn(event)))
        self._events.subscribe(PaneExited, self._on_pane_exited)
        self._events.subscribe(TaskChanged, self._on_task_changed)

    async def stop(self) -> None:
        for task in list(self._running):
            await self.cancel(task)

    async def command_of(self, task: Task) -> ProjectCommand | None:
        """As the main checkout has it, so that a task cannot change what it is held to."""

        def read() -> ProjectCommand | None:
            own = checkout_at(task.path)
            main = Repository(own).main_checkout or own
            return ProjectCommand.of(main, "check", self._approvals)

        return await asyncio.to_thread(read)

    async def choose(self, task: Task, given: str | None) -> str | None:
        """The command to run. Raises Denied, and asks in a tab, if it still needs approval."""
        if given is not None:
            if not given.strip() or "\0" in given:
                raise InvalidArguments("--check needs a command. `--check true` always passes.")
            return given
        if (own := await self.command_of(task)) is None:
            return None
        if not own.approved:
            raise Denied(
                f"The check command in {PROJECT_FILE} waits for your approval in pane "
                f"{self._ask(task, own)}. `--check COMMAND` needs none."
            )
        return own.command

    async def run(self, task: Task, command: str | None = None) -> None:
        """Raises CheckFailed, with the end of the output."""
        _refuse_unless_free(task)
        if (command := await self.choose(task, command)) is None:
            raise NotFound(
                f'There is no check. Add check = "…" under [worktree] in {PROJECT_FILE}, '
                "or give --check."
            )
        await self._surveyor.refresh([task])
        _refuse_unless_free(task)
        await self.run_on(task, command, task.progress.tree if task.progress else "")
        await self._surveyor.refresh([task])

    async def run_on(self, task: Task, command: str, tree: str) -> None:
        """`tree` names the files as they are. A check that still runs on older ones is ended."""
        running = await self._begin(task, command, tree)
        try:
            await asyncio.wait([running])
        finally:
            running.cancel()
        if running.cancelled():
            raise Conflict(f"The check of {task.branch} was ended, since the task has moved on.")
        if not (run := running.result()).passed:
            raise CheckFailed(
                f"The check of {task.branch} {run.summary}.\n{end_of(run.output)}".strip()
            )

    async def cancel(self, task: Task) -> None:
        while running := self._running.get(task):
            running.cancel()
            await asyncio.wait([running])

    async def _begin(self, task: Task, command: str, tree: str) -> asyncio.Task[CheckRun]:
        await self.cancel(task)
        before, run = task.check, CheckRun(command, tree, time.time())

        def finish(running: asyncio.Task[CheckRun]) -> None:
            del self._running[task]
            ended_well = not running.cancelled() and running.exception() is None
            self._tasks.update(task, check=running.result() if ended_well else before)

        running = self._running[task] = asyncio.create_task(self._execute(task, run))
        running.add_done_callback(finish)
        self._tasks.update(task, check=run)
        return running

    async def _execute(self, task: Task, run: CheckRun) -> CheckRun:
        # Other landings wait for a landing's check, so it does not wait for a slot.
        async with self._slot(at_once=bool(task.busy)):
            folder, began = checkout_at(task.path).root, time.monotonic()
            limit = self._configuration.settings.tasks.check_minutes * 60
            outcome = await run_check(run.command, folder, self._tasks.environment_of(task), limit)
        return replace(
            run,
            passed=outcome.exit_code == 0,
            summary=outcome.summary,
            output=outcome.output,
            exit_code=outcome.exit_code,
            seconds=time.monotonic() - began,
        )

    @asynccontextmanager
    async def _slot(self, *, at_once: bool) -> AsyncIterator[None]:
        def free() -> bool:
            return at_once or self._slots_in_use < self._configuration.settings.tasks.checks_at_once

        async with self._slot_freed:
            await self._slot_freed.wait_for(free)
            self._slots_in_use += 1
        try:
            yield
        finally:
            async with self._slot_freed:
                self._slots_in_use -= 1
                self._slot_freed.notify_all()

    async def _after_turn(self, event: TurnSurveyed) -> None:
        task = event.task
        if not _wants_check(task) or (own := await self.command_of(task)) is None:
            return
        if not own.approved:
            self._unapproved[task] = event
            if own.approval not in self._asked:
                self._ask(task, own)
        elif _wants_check(task) and task.progress:
            running = await self._begin(task, own.command, task.progress.tree)
            await asyncio.wait([running])
            if not running.cancelled() and running.result():
                await self._surveyor.refresh([task])
                self._events.publish(TurnChecked(task, event))

    def _ask(self, task: Task, own: ProjectCommand) -> str:
        """Returns the pane that shows the question."""
        pane = self._panes.get(self._asked.get(own.approval))
        if pane is None or not pane.alive:
            workspace = self._tasks.workspace_of(task)
            launch = Launch(approval_argv(own), "/", title="approve check")
            pane = self._panes.open(launch, workspace)
            self._asked[own.approval] = pane.id
            message = f"The check command of {workspace.name} waits for your approval in its tab."
            self._events.publish(Notice(message, "warning"))
        return pane.id

    def _on_pane_exited(self, event: PaneExited) -> None:
        if event.pane.id in self._asked.values():
            waiting, self._unapproved = self._unapproved, {}
            for turn in waiting.values():
                spawn(self._after_turn(turn))

    def _on_task_changed(self, event: TaskChanged) -> None:
        if not event.task.has_worktree and event.task in self._running:
            self._running[event.task].cancel()


def _wants_check(task: Task) -> bool:
    """It has changes, and no check has seen these very files."""
    if task.busy or task.status is not TaskStatus.OPEN or not (task.progress and task.has_worktree):
        return False
    return task.check.tree != task.progress.tree if task.check else task.progress.files > 0


def _refuse_unless_free(task: Task) -> None:
    if task.busy or not task.has_worktree:
        raise Conflict(f"{task.branch} is {task.busy or task.status}, so it cannot be checked now.")
