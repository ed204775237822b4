"""Starts queued tasks, oldest first, as fast as the machine and the reader allow."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeAlias, get_args

from vibelink_tui.agents.limits import LimitsChanged, UsageLimits
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.panes.events import PaneClosed, PaneExited, TurnEnded, TurnStarted
from vibelink_tui.panes.pane import StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.starting.starter import Starter, StartOrder
from vibelink_tui.tasks.queue_rules import Load, QueuedTask, reason_to_wait
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task, TaskChanged, TaskStatus, title_from
from vibelink_tui.wire.errors import (
    Conflict,
    InvalidArguments,
    NewerFormat,
    NotFound,
    VibeLinkError,
)

FORMAT = FileFormat(1)
MAX_QUEUED = 1000
MAX_PROMPT_BYTES = 1024 * 1024

_CUES = (StatusChanged, ItemsChanged, SettingsChanged, LimitsChanged)
_UnderWay: TypeAlias = TurnStarted | TurnEnded | PaneExited | PaneClosed


class TaskQueue:
    def __init__(
        self,
        data_dir: Path,
        tasks: Tasks,
        starter: Starter,
        panes: Panes,
        inbox: Inbox,
        limits: UsageLimits,
        configuration: Configuration,
        events: EventBus,
    ) -> None:
        self._file = data_dir / "task-queue.json"
        self._tasks = tasks
        self._starter = starter
        self._panes = panes
        self._inbox = inbox
        self._limits = limits
        self._configuration = configuration
        self._events = events
        self._queued: dict[str, QueuedTask] = {}  # by task id, the oldest first
        self._caller_envs: dict[str, Mapping[str, str]] = {}  # not stored: they may hold secrets
        self._starting: set[str] = set()  # panes whose first turn has yet to begin
        self._refusal: VibeLinkError | None = None  # why the file must be left alone
        self._one_start = asyncio.Lock()
        self._one_save = asyncio.Lock()
        self._look_due = False

    async def start(self) -> None:
        """Call it once the panes are back, since they show which tasks have started."""
        await self._load()
        for cue in _CUES:
            self._events.subscribe(cue, self._look_soon)
        for kind in get_args(_UnderWay):
            self._events.subscribe(kind, self._on_under_way)
        self._events.subscribe(TaskChanged, self._on_task_changed)
        self._look_soon()

    async def stop(self) -> None:
        async with self._one_start, self._one_save:
            self._refusal = Conflict("The server is stopping.")

    def entry_of(self, task: Task) -> QueuedTask | None:
        return self._queued.get(task.id)

    def is_pending(self, task: Task) -> bool:
        """Whether its first turn is still to come, with no need of the user's help."""
        if queued := self.entry_of(task):
            return not queued.problem
        panes = (pane for pane in self._tasks.panes_of(task) if pane.id in self._starting)
        return any(not (pane.status and pane.status.busy) for pane in panes)

    def reason_to_wait(self, queued: QueuedTask) -> str:
        settings = self._configuration.settings.tasks
        busy = {p.id for p in self._panes if p.turn or (p.status and p.status.busy)}
        at_work = len(busy | self._starting)
        load = Load(at_work, self._inbox.unread_count, settings.max_at_work, settings.max_unread)
        profile = self._configuration.settings.profiles.get(queued.agent)
        limit = self._limits.of_agent((profile and profile.agent) or queued.agent)
        return reason_to_wait(
            queued, self._tasks.get(queued.after or ""), limit.label if limit else None, load
        )

    async def add(
        self,
        prompt: str,
        agent: str | None,
        workspace: Workspace,
        folder: str,
        *,
        branch: str = "",
        base: str | None = None,
        title: str | None = None,
        after: Task | None = None,
        caller_env: Mapping[str, str] | None = None,
    ) -> Task:
        """Queue a task. If its turn has come, it has started by the time this returns."""
        self._check_can_add(prompt)
        agent = agent or await self._usual_agent(workspace, caller_env)
        await self._starter.choose(StartOrder([agent], workspace, folder, caller_env=caller_env))
        task = await self._tasks.reserve(
            folder,
            branch,
            title=title_from(title or prompt),
            base=base or (after.base if after else None),
            workspace_id=workspace.id,
        )
        waits_for = after.id if after and after.status is not TaskStatus.LANDED else None
        self._queued[task.id] = QueuedTask(task.id, prompt, agent, folder, waits_for)
        try:
            await self._save()
        except VibeLinkError:
            self._tasks.forget(task)
            raise
        if caller_env:
            self._caller_envs[task.id] = caller_env
        self._events.publish(TaskChanged(task))
        await asyncio.shield(spawn(self._start_what_may()))
        return task

    async def start_now(self, task: Task) -> None:
        """Whatever it waits for."""
        async with self._one_start:
            if (queued := self.entry_of(task)) is None:
                raise Conflict(f"The task {task.branch} is {task.status}, and not in the queue.")
            await self._start(task, queued)

    async def _usual_agent(self, workspace: Workspace, env: Mapping[str, str] | None) -> str:
        if named := self._configuration.settings.tasks.agent:
            return named
        if installed := await self._starter.choices(workspace, env):
            return installed[0].name
        raise NotFound("No agent was found on your PATH. Install one, or name it with --agent.")

    def _check_can_add(self, prompt: str) -> None:
        if self._refusal:
            raise self._refusal
        if not prompt.strip():
            raise InvalidArguments("The prompt is empty. Say what the agent is to do.")
        if len(prompt.encode(errors="replace")) > MAX_PROMPT_BYTES or "\0" in prompt:
            raise InvalidArguments("A prompt is text of at most 1 MB. Put the rest in a file.")
        if len(self._queued) >= MAX_QUEUED:
            raise Conflict(f"{MAX_QUEUED} tasks are queued already. Discard some first.")

    def _on_under_way(self, event: _UnderWay) -> None:
        self._starting.discard(event.pane.id)
        self._look_soon()

    def _on_task_changed(self, event: TaskChanged) -> None:
        task, before = event.task, dict(self._queued)
        if task.status is TaskStatus.LANDED:
            for queued in before.values():
                if queued.after == task.id:
                    self._queued[queued.task_id] = replace(queued, after=None)
        if _is_over(self._tasks.get(task.id)):
            self._drop(task.id)
        if self._queued != before:
            spawn(self._save())
            self._look_soon()

    def _look_soon(self, _: object = None) -> None:
        if self._queued and not self._look_due:
            self._look_due = True
            spawn(self._start_what_may())

    async def _start_what_may(self) -> None:
        async with self._one_start:
            self._look_due = False
            while not self._refusal and (queued := self._next()):
                task = self._tasks.get(queued.task_id)
                assert task, "an entry is dropped with its task"
                try:
                    await self._start(task, queued)
                except VibeLinkError as error:
                    self._events.publish(Notice(f"{task.title} did not start. {error}", "error"))

    def _next(self) -> QueuedTask | None:
        return next((q for q in self._queued.values() if not self.reason_to_wait(q)), None)

    async def _start(self, task: Task, queued: QueuedTask) -> None:
        try:
            order = StartOrder(
                [queued.agent],
                self._tasks.workspace_of(task),
                # A crash, or a failure, may have come between its worktree and its agent.
                str(task.path) if task.has_worktree else queued.folder,
                queued.prompt,
                branch=None if task.has_worktree else task.branch,
                caller_env=self._caller_envs.get(task.id),
                base=None if task.has_worktree else task.base,
            )
            (started,) = await self._starter.start(order)
        except VibeLinkError as error:
            if task.id in self._queued:
                self._queued[task.id] = replace(queued, problem=str(error))
            raise
        else:
            self._starting.add(started.pane.id)
            self._drop(task.id)
        finally:
            self._events.publish(TaskChanged(task))
            await self._save()

    def _drop(self, task_id: str) -> None:
        self._queued.pop(task_id, None)
        self._caller_envs.pop(task_id, None)

    async def _load(self) -> None:
        try:
            stored = await asyncio.to_thread(FORMAT.load, self._file, _from_document)
        except Damaged as error:
            problem = f"{self._file.name} was damaged. Its prompts may be in {error.kept_as}."
            self._events.publish(Notice(problem, "error"))
        except NewerFormat as error:
            self._refusal = error
        except OSError as error:
            advice = "`vibelink server restart` tries again."
            self._refusal = Conflict(f"Cannot read {self._file}: {error.strerror}. {advice}")
        else:
            for queued in stored or ():
                task = self._tasks.get(queued.task_id)
                if task and not _is_over(task) and not self._tasks.panes_of(task):
                    self._queued[task.id] = replace(queued, problem="")

    async def _save(self) -> None:
        async with self._one_save:
            if self._refusal:
                return
            document = {"queued": [asdict(queued) for queued in self._queued.values()]}
            try:
                await asyncio.to_thread(FORMAT.write, self._file, document)
            except OSError as error:
                raise Conflict(f"Cannot write {self._file}: {error.strerror}.") from None


def _is_over(task: Task | None) -> bool:
    return task is None or task.status in (TaskStatus.LANDED, TaskStatus.DISCARDED)


def _from_document(document: Document) -> list[QueuedTask]:
    return [QueuedTask(**entry) for entry in document["queued"]]
