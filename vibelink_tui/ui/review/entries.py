"""The rows of the queue. A waiting agent, an answer and an unsent reply all look alike here."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from vibelink_tui.adapters.state import State
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.items import Item, Kind, Status, as_written, summarise
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.review.subject import DiffSubject, task_subject
from vibelink_tui.worktrees.branches import Branches


class Section(StrEnum):
    """In the order in which they are listed."""

    WAITING = "NEEDS YOU"
    UNREAD = "UNREAD"
    OUTBOX = "OUTBOX"
    WORKING = "WORKING"
    EARLIER = "EARLIER"
    DONE = "DONE"


SECTIONS = {Status.UNREAD: Section.UNREAD, Status.READ: Section.EARLIER, Status.DONE: Section.DONE}


class ItemTab(StrEnum):
    ANSWER = "Answer"  # or the live screen of an agent that has yet to answer
    DIFF = "Diff"
    SINCE_DONE = "Since done"
    TASK = "Task"
    CHECK = "Check"
    PROMPT = "Prompt"

    @property
    def action(self) -> str:
        """The one that shows it."""
        return self.lower().replace(" ", "-")

    @property
    def is_diff(self) -> bool:
        return self in (ItemTab.DIFF, ItemTab.SINCE_DONE, ItemTab.TASK)


class CheckReport(NamedTuple):
    state: str | None  # running, passed, failed or stale
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueEntry:
    key: str  # lasting: it keeps the selection, and names the draft
    section: Section
    pane_id: str
    agent: str
    workspace_id: str = ""
    workspace: str = ""
    branch: str | None = None
    summary: str
    prompt: str = ""
    time: float  # its age is counted from here
    took: float | None = None
    item: Item | None = None
    outgoing: Prompt | None = None
    turn_id: str | None = None  # of an agent that waits or works
    task: Task | None = None
    subject: DiffSubject | None = None  # the task's whole diff. Its title is the headline
    check: CheckReport | None = None
    alone: bool = False  # it is only its subject, which another screen has opened
    offline: str = ""  # why its host is

    @property
    def place(self) -> str:
        """An id that says which machine it is on. A task may have no pane."""
        return self.pane_id or self.workspace_id or (self.task.id if self.task else "")

    @property
    def host(self) -> str | None:
        return host_of(self.place)

    @property
    def live(self) -> bool:
        return self.section in (Section.WAITING, Section.WORKING) and not self.alone

    @property
    def tabs(self) -> list[ItemTab]:
        has = {
            ItemTab.ANSWER: self.item or self.live,
            ItemTab.DIFF: self.item or self.live,
            ItemTab.SINCE_DONE: self.item,
            ItemTab.TASK: self.subject and not self.outgoing,
            ItemTab.CHECK: self.check and not self.outgoing,
            ItemTab.PROMPT: not self.alone,
        }
        return [tab for tab in ItemTab if has[tab]]

    @property
    def waiting(self) -> bool:
        return self.section is Section.WAITING

    @property
    def unread(self) -> bool:
        return self.item is not None and self.item.status is Status.UNREAD

    @property
    def failed(self) -> bool:
        return self.item is not None and self.item.kind is Kind.ERROR


def waiting_key(pane_id: str) -> str:
    return f"pane:{pane_id}"


class EntryMaker:
    def __init__(
        self,
        panes: Panes,
        workspaces: Workspaces,
        branches: Branches,
        desks: Desks,
        hosts: Hosts,
    ) -> None:
        self._desks = desks
        self._hosts = hosts
        self._panes = panes
        self._workspaces = workspaces
        self._branches = branches

    @property
    def offline_hosts(self) -> list[str]:
        return self._hosts.offline()

    def of_item(self, item: Item, section: Section) -> QueueEntry:
        workspace = self._workspaces.get(item.workspace_id)
        entry = QueueEntry(
            key=item.id,
            section=section,
            pane_id=item.pane_id,
            agent=item.agent,
            workspace_id=item.workspace_id,
            workspace=workspace.name if workspace else item.workspace_name,
            branch=item.branch,
            summary=item.summary,
            prompt=item.prompt,
            time=item.created_at,
            took=item.duration,
            item=item,
            offline=self._offline(item.pane_id),
        )
        return self._with_task(entry, self._desks.task_of_item(item))

    def of_busy(self, pane: Pane, status: AgentStatus) -> QueueEntry:
        waiting = status.state is State.WAITING
        prompt = as_written(pane.turn.prompt) if pane.turn else ""
        entry = QueueEntry(
            key=waiting_key(pane.id),
            section=Section.WAITING if waiting else Section.WORKING,
            pane_id=pane.id,
            agent=status.agent,
            workspace_id=pane.workspace_id,
            workspace=self._name_of(pane.workspace_id),
            branch=self._branches.of(pane.cwd),
            summary=(status.detail or "waiting for you")
            if waiting
            else summarise(prompt) or "working",
            prompt=prompt,
            turn_id=pane.turn.id if pane.turn else None,
            time=status.since,
        )
        return self._with_task(entry, self._desks.task_of_pane(pane))

    def of_all_busy(self) -> list[QueueEntry]:
        alive = (pane for pane in self._panes.on_all_hosts() if pane.alive)
        return [
            self.of_busy(pane, pane.status) for pane in alive if pane.status and pane.status.busy
        ]

    def of_subject(self, subject: DiffSubject) -> QueueEntry:
        pane = self._panes.get(subject.pane_id)
        task = self._desks.task(subject.task_id or "")
        workspace_id = pane.workspace_id if pane else (task and task.workspace_id) or ""
        return QueueEntry(
            key=subject.key,
            section=Section.EARLIER,
            pane_id=subject.pane_id,
            agent=pane.status.agent if pane and pane.status else "",
            workspace_id=workspace_id,
            workspace=self._name_of(workspace_id),
            branch=task.branch if task else self._branches.of(pane.cwd) if pane else None,
            summary=subject.title,
            time=0,
            subject=subject,
            task=task,
            check=_check_of(task) if task else None,
            alone=True,
            offline=self._offline(subject.task_id),
        )

    def of_outgoing(self, prompt: Prompt) -> QueueEntry:
        pane = self._panes.get(prompt.pane_id)
        workspace_id = pane.workspace_id if pane else ""
        return QueueEntry(
            key=f"prompt:{prompt.id}",
            section=Section.OUTBOX,
            pane_id=prompt.pane_id,
            agent=prompt.agent,
            workspace_id=workspace_id,
            workspace=self._name_of(workspace_id),
            summary=f"{standing(prompt)}: {summarise(prompt.text)}",
            time=prompt.created_at,
            outgoing=prompt,
            offline=self._offline(prompt.pane_id),
        )

    def _with_task(self, entry: QueueEntry, task: Task | None) -> QueueEntry:
        if task is None:
            return entry
        subject, branch = (
            task_subject(task, entry.pane_id, self._desks),
            entry.branch or task.branch,
        )
        return replace(entry, task=task, branch=branch, subject=subject, check=_check_of(task))

    def _name_of(self, workspace_id: str) -> str:
        if workspace := self._workspaces.get(workspace_id):
            return workspace.name
        return self._hosts.workspace_name(workspace_id)

    def _offline(self, any_id: str | None) -> str:
        owner = self._hosts.owner_of(any_id)
        return owner.host.offline if owner and not owner.host.connected else ""


def _check_of(task: Task) -> CheckReport:
    parts = [task.setback.summary] if task.setback else []
    if run := task.check:
        stale = ", but the files have changed since" * (task.check_state == "stale")
        parts += [f"$ {run.command}\n{run.summary}{stale}", run.output]
    return CheckReport(task.check_state, "\n\n".join(parts) or "No check has run yet.")


def standing(prompt: Prompt) -> str:
    """queued, paused, sending or unconfirmed."""
    return "paused" if prompt.paused and prompt.status is PromptStatus.QUEUED else prompt.status


def is_stuck(prompt: Prompt) -> bool:
    """Whether it will stay as it is until the user acts."""
    return prompt.paused or prompt.status is PromptStatus.UNCONFIRMED
