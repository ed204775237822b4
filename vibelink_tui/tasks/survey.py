"""Keeps each task's size, conflicts and status up to date. It looks only when it has a reason."""

import asyncio
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.git.checkout import Checkout, path_digest
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.git.trial_merge import ScratchRepository
from vibelink_tui.panes.events import TurnEnded
from vibelink_tui.tasks.capture import capture
from vibelink_tui.tasks.forecast import Measure, checkout_at, clashing_files, fork_point, measure
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Clash, Task, TaskStatus
from vibelink_tui.wire.errors import Conflict, VibeLinkError

AT_ONCE = 3  # worktrees that git reads


@dataclass(frozen=True, slots=True)
class TurnSurveyed:
    """A turn in the task has ended, and its progress is up to date."""

    task: Task
    turn: TurnEnded


class Surveyor:
    def __init__(self, data_dir: Path, tasks: Tasks, events: EventBus) -> None:
        self._folder = data_dir / "forecasts"
        self._tasks = tasks
        self._events = events
        self._measures: dict[str, Measure] = {}  # by task id
        self._scratch: dict[Path, ScratchRepository] = {}
        self._making_scratch = threading.Lock()
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._turns: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def start(self) -> None:
        await self.stop()
        self._events.subscribe(TurnEnded, self._on_turn_ended)

    async def stop(self) -> None:
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)

    async def refresh(self, tasks: Iterable[Task], *, files: bool = True) -> None:
        """Without `files` only the base is taken to have moved, and no worktree is read again."""
        asked = [task for task in tasks if task.has_worktree]
        repositories = {task.repository: self._tasks.beside(task) for task in asked}
        unseen = [t for group in repositories.values() for t in group if t.id not in self._measures]
        await asyncio.gather(*(self._measure(task, files) for task in {*asked, *unseen}))
        for repository, group in repositories.items():
            await self._forecast(repository, group)

    async def trees(self, task: Task) -> tuple[Git, str, str, Path]:
        """The whole diff: a git that reads it, the merge base, the files now, and their folder."""
        if not task.has_worktree:
            raise Conflict(f"{task.branch} is {task.status}, and has no worktree to compare.")
        await self.refresh([task])
        if (found := self._measures.get(task.id)) is None or task.path is None:
            raise Conflict(task.note or f"{task.branch} is {task.busy}. Ask again in a moment.")
        return self._scratch[task.repository].git, found.fork, found.progress.tree, task.path

    def fork_of(self, checkout: Checkout) -> str | None:
        """For a turn's diff, in a thread."""
        task = self._tasks.of_folder(str(checkout.root))
        try:
            return fork_point(checkout, task.base) if task and task.path == checkout.root else None
        except VibeLinkError:
            return None

    def _on_turn_ended(self, event: TurnEnded) -> None:
        if task := self._tasks.of_pane(event.pane):
            spawn(self._survey_turn(task, event))

    async def _survey_turn(self, task: Task, turn: TurnEnded) -> None:
        await self.refresh([task])
        self._events.publish(TurnSurveyed(task, turn))

    async def _measure(self, task: Task, files: bool) -> None:
        async with self._turns[task.id], self._slots:
            if task.busy or not task.has_worktree:
                return
            before = None if files else self._measures.get(task.id)
            try:
                found = await asyncio.to_thread(self._read, task, before)
            except (VibeLinkError, OSError) as error:
                if task.has_worktree and not task.busy:
                    self._measures.pop(task.id, None)
                    self._tasks.update(task, note=str(error), progress=None, conflicts=())
                return
            if task.busy or not task.has_worktree:  # it may have seen a rebase half done
                return
            self._measures[task.id] = found
            setback = task.setback
            self._tasks.update(
                task,
                progress=found.progress,
                status=TaskStatus.LANDED if found.landed else TaskStatus.OPEN,
                setback=setback if setback and setback.tree == found.progress.tree else None,
                note=task.note if task.progress else "",  # it said why there was none
            )

    def _read(self, task: Task, before: Measure | None) -> Measure:
        checkout = checkout_at(task.path)
        scratch = self._scratch_for(checkout)
        tree = before.progress.tree if before else capture(checkout, scratch)
        return measure(scratch, checkout, task.base, tree)

    def _scratch_for(self, checkout: Checkout) -> ScratchRepository:
        shared = checkout.common_dir
        with self._making_scratch:
            if shared not in self._scratch:
                head = checkout.reader.text("rev-parse", "HEAD")
                folder = self._folder / path_digest(shared)
                self._scratch[shared] = ScratchRepository.create(folder, shared, head)
            return self._scratch[shared]

    async def _forecast(self, repository: Path, group: Sequence[Task]) -> None:
        async with self._turns[repository]:
            live = {
                task: found
                for task in group
                if task.has_worktree and (found := self._measures.get(task.id)) and not found.landed
            }
            clashes = await asyncio.to_thread(self._clashes, repository, live)
            for task in group:
                self._tasks.update(task, conflicts=tuple(clashes[task] * task.has_worktree))

    def _clashes(self, repository: Path, live: dict[Task, Measure]) -> dict[Task, list[Clash]]:
        clashes: dict[Task, list[Clash]] = defaultdict(list)
        for task, found in live.items():
            if found.base_conflicts:
                clashes[task].append(Clash(task.base, found.base_conflicts))
        for one, other in combinations(live, 2):
            if one.base != other.base:
                continue
            try:
                files = clashing_files(self._scratch[repository], live[one], live[other])
            except GitRefused:  # one has been rebased since, and its old commits collected
                continue
            if files:
                clashes[one].append(Clash(other.branch, files))
                clashes[other].append(Clash(one.branch, files))
        return clashes
