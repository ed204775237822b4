"""The rows of the queue. A waiting agent, an answer and an unsent reply all look alike here."""

from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.items import Item, Kind, Status, summarise
from vibelink_tui.worktrees.branches import Branches


class Section(StrEnum):
    """In the order in which they are listed."""

    WAITING = "NEEDS YOU"
    UNREAD = "UNREAD"
    OUTBOX = "OUTBOX"
    EARLIER = "EARLIER"
    DONE = "DONE"


SECTIONS = {Status.UNREAD: Section.UNREAD, Status.READ: Section.EARLIER, Status.DONE: Section.DONE}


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
    def __init__(self, panes: Panes, workspaces: Workspaces, branches: Branches) -> None:
        self._panes = panes
        self._workspaces = workspaces
        self._branches = branches

    def of_item(self, item: Item, section: Section) -> QueueEntry:
        workspace = self._workspaces.get(item.workspace_id)
        return QueueEntry(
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
        )

    def of_waiting(self, pane: Pane, status: AgentStatus) -> QueueEntry:
        workspace = self._workspaces.get(pane.workspace_id)
        return QueueEntry(
            key=waiting_key(pane.id),
            section=Section.WAITING,
            pane_id=pane.id,
            agent=status.agent,
            workspace_id=pane.workspace_id,
            workspace=workspace.name if workspace else "",
            branch=self._branches.of(pane.cwd),
            summary=status.detail or "waiting for you",
            prompt=pane.turn.prompt if pane.turn else "",
            time=status.since,
        )

    def of_outgoing(self, prompt: Prompt) -> QueueEntry:
        pane = self._panes.get(prompt.pane_id)
        workspace = self._workspaces.get(pane.workspace_id) if pane else None
        return QueueEntry(
            key=f"prompt:{prompt.id}",
            section=Section.OUTBOX,
            pane_id=prompt.pane_id,
            agent=prompt.agent,
            workspace_id=workspace.id if workspace else "",
            workspace=workspace.name if workspace else "",
            summary=f"{standing(prompt)}: {summarise(prompt.text)}",
            time=prompt.created_at,
            outgoing=prompt,
        )


def standing(prompt: Prompt) -> str:
    """queued, paused, sending or unconfirmed."""
    return "paused" if prompt.paused and prompt.status is PromptStatus.QUEUED else prompt.status


def is_stuck(prompt: Prompt) -> bool:
    """Whether it will stay as it is until the user acts."""
    return prompt.paused or prompt.status is PromptStatus.UNCONFIRMED
