"""What the board lists: a card for each task, and for each agent that works outside one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from vibelink_tui.adapters.state import State
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.text import duration, one_line
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.remote_panes import RemotePane
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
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
    OFFLINE = auto()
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

    prompt: str = ""  # of a task that has yet to start
    offline: str = ""  # why its host is

    @property
    def host(self) -> str | None:
        return host_of(self.key)

    @property
    def age(self) -> str:
        return duration(time.time() - self.since) if self.pane and not self.offline else ""


class Cards:
    def __init__(self, desks: Desks, hosts: Hosts, panes: Panes) -> None:
        self._desks = desks
        self._hosts = hosts
        self._panes = panes

    @property
    def offline_hosts(self) -> list[str]:
        return self._hosts.offline()

    def all(self) -> list[Card]:
        tasks = sorted((task for desk in self._desks for task in desk), key=lambda t: t.created_at)
        ended = [task for task in tasks if _has_ended(task)]
        cards = [self.of_task(task) for task in tasks if not _has_ended(task)]
        agents = (pane for pane in self._panes.on_all_hosts() if _last_status(pane))
        cards += [
            self._unless_lost(_of_agent(p)) for p in agents if not self._desks.task_of_pane(p)
        ]
        cards.sort(key=lambda card: (card.phase, card.since))
        return cards + [self.of_task(task) for task in reversed(ended[-MAX_ENDED:])]

    def rivals_of(self, task: Task) -> Sequence[Card]:
        """The tasks that got the same prompt and are still in the race, itself included."""
        return [
            self.of_task(each) for each in self._race_of(task) if each.status is TaskStatus.OPEN
        ]

    def of_task(self, task: Task) -> Card:
        return self._unless_lost(self._of_task(task))

    def _race_of(self, task: Task) -> list[Task]:
        return [each for each in self._desks[task] if each.race == task.race] if task.race else []

    def _unless_lost(self, card: Card) -> Card:
        if (owner := self._hosts.owner_of(card.key)) is None or owner.host.connected:
            return card
        if card.phase >= Phase.LANDED:
            return replace(card, offline=owner.host.offline)
        return replace(card, phase=Phase.OFFLINE, state="offline", offline=owner.host.offline)

    def _of_task(self, task: Task) -> Card:
        desk = self._desks[task]
        own = (pane for pane in desk.panes_of(task) if _is_an_agents(pane))
        pane = self._desks.agent_pane(task) or next(own, None)
        if pane:
            card = replace(_of_agent(pane), key=task.id, title=task.title, task=task)
        else:
            card = Card(task.id, task.title, "", Phase.IDLE, "idle", task.created_at, task, None)
        # Only one task of a race will land.
        rivals = {each.branch for each in self._race_of(task)}
        card = replace(card, clashes=tuple(c for c in task.conflicts if c.other not in rivals))
        if wait := desk.wait_of(task):
            phase = Phase.FAILED if wait.failed else Phase.QUEUED
            state = one_line(wait.reason) or "starting"
            return replace(card, agent=wait.agent, phase=phase, state=state, prompt=wait.prompt)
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


def _last_status(pane: Pane) -> AgentStatus | None:
    return pane.status or (pane.before_loss if isinstance(pane, RemotePane) else None)


def _is_an_agents(pane: Pane) -> bool:
    """Of a host's pane, only its status can tell."""
    return bool(_last_status(pane)) if host_of(pane.id) else not pane.launch.is_shell


def _of_agent(pane: Pane) -> Card:
    if (status := _last_status(pane) or pane.crashed) is None:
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
