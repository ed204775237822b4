"""What the board lists: a card for each task, and for each agent that works outside one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from vibelink_tui.adapters.state import State
from vibelink_tui.base.text import duration, one_line
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Clash, Task, TaskStatus

MAX_ENDED = 8  # tasks that have landed or were discarded; `task list` has the rest
MAX_TITLE = 80


class Phase(IntEnum):
    """Most urgent first."""

    WAITING = auto()
    FAILED = auto()
    READY = auto()
    LANDING = auto()
    WORKING = auto()
    LIMITED = auto()
    IDLE = auto()
    QUEUED = auto()
    LANDED = auto()
    DISCARDED = auto()


@dataclass(frozen=True, slots=True)
class Card:
    key: str  # the id of its task, or else of its pane
    title: str
    agent: str
    phase: Phase
    state: str  # in words, such as "approve: rm -r dist"
    since: float
    task: Task | None
    pane: Pane | None
    clashes: tuple[Clash, ...] = ()

    @property
    def age(self) -> str:
        return duration(time.time() - self.since) if self.pane else ""


class Cards:
    def __init__(self, tasks: Tasks, queue: TaskQueue, panes: Panes) -> None:
        self._tasks = tasks
        self._queue = queue
        self._panes = panes

    def all(self) -> list[Card]:
        ended = [task for task in self._tasks if _has_ended(task)]
        cards = [self.of_task(task) for task in self._tasks if not _has_ended(task)]
        cards += [_of_agent(p) for p in self._panes if p.status and not self._tasks.of_pane(p)]
        cards.sort(key=lambda card: (card.phase, card.since))
        return cards + [self.of_task(task) for task in reversed(ended[-MAX_ENDED:])]

    def rivals_of(self, task: Task) -> Sequence[Card]:
        """The tasks that got the same prompt and are still in the race, itself included."""
        alike = (each for each in self._tasks if task.race and each.race == task.race)
        return [self.of_task(each) for each in alike if each.status is TaskStatus.OPEN]

    def prompt_of(self, task: Task) -> str:
        """Of one that has yet to start."""
        return queued.prompt if (queued := self._queue.entry_of(task)) else ""

    def of_task(self, task: Task) -> Card:
        own = (pane for pane in self._tasks.panes_of(task) if not pane.launch.is_shell)
        pane = self._tasks.agent_pane(task) or next(own, None)
        if pane:
            card = replace(_of_agent(pane), key=task.id, title=task.title, task=task)
        else:
            card = Card(task.id, task.title, "", Phase.IDLE, "idle", task.created_at, task, None)
        # Only one task of a race will land.
        rivals = {each.branch for each in self._tasks if task.race and each.race == task.race}
        card = replace(card, clashes=tuple(c for c in task.conflicts if c.other not in rivals))
        if queued := self._queue.entry_of(task):
            phase = Phase.FAILED if queued.problem else Phase.QUEUED
            state = one_line(self._queue.reason_to_wait(queued)) or "starting"
            return replace(card, agent=queued.agent, phase=phase, state=state)
        if task.busy:
            return replace(card, phase=Phase.LANDING, state=task.busy)
        if task.status is not TaskStatus.OPEN:
            return replace(card, phase=Phase[task.status.name], state=task.status.value)
        if card.phase is Phase.IDLE and task.setback:
            return replace(card, phase=Phase.FAILED, state="stopped")
        if card.phase is Phase.IDLE and task.progress and task.progress.files:
            return replace(card, phase=Phase.READY, state="ready")
        return card


def _has_ended(task: Task) -> bool:
    return task.status in (TaskStatus.LANDED, TaskStatus.DISCARDED) and not task.has_worktree


def _of_agent(pane: Pane) -> Card:
    if (status := pane.status or pane.crashed) is None:
        phase = Phase.FAILED if pane.exit_code else Phase.WORKING if pane.alive else Phase.IDLE
        state = "starting" if pane.alive else "stopped"
        return Card(
            pane.id, "", one_line(pane.launch.program), phase, state, time.time(), None, pane
        )
    phase, state = Phase[status.state.name], status.label
    if status.state is State.WAITING:
        state = status.detail or state
    if status.limit:
        phase = Phase.LIMITED
    elif status.failed or pane.status is None:
        phase, state = Phase.FAILED, "failed"
    title = one_line(pane.name or status.first_prompt or status.agent, MAX_TITLE)
    return Card(
        pane.id, title, one_line(status.agent), phase, one_line(state), status.since, None, pane
    )
