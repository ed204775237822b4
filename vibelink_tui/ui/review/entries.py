"""The rows of the queue. A waiting agent, an answer and an unsent reply all look alike here."""

from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.panes.pane import Pane
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.items import Item, Kind, Status, summarise


class Section(StrEnum):
    """In the order in which they are listed."""

    WAITING = "NEEDS YOU"
    UNREAD = "UNREAD"
    OUTBOX = "OUTBOX"
    EARLIER = "EARLIER"
    DONE = "DONE"


SECTIONS = {Status.UNREAD: Section.UNREAD, Status.READ: Section.EARLIER, Status.DONE: Section.DONE}


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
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


def item_entry(runtime: Runtime, item: Item, section: Section) -> Entry:
    workspace = runtime.workspaces.get(item.workspace_id)
    return Entry(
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


def waiting_key(pane_id: str) -> str:
    return f"pane:{pane_id}"


def waiting_entry(runtime: Runtime, pane: Pane, status: AgentStatus) -> Entry:
    workspace = runtime.workspaces.get(pane.workspace_id)
    return Entry(
        key=waiting_key(pane.id),
        section=Section.WAITING,
        pane_id=pane.id,
        agent=status.agent,
        workspace_id=pane.workspace_id,
        workspace=workspace.name if workspace else "",
        branch=runtime.branches.of(pane.cwd),
        summary=status.detail or "waiting for you",
        prompt=pane.turn.prompt if pane.turn else "",
        time=status.since,
    )


def outgoing_entry(runtime: Runtime, prompt: Prompt) -> Entry:
    pane = runtime.panes.get(prompt.pane_id)
    workspace = runtime.workspaces.get(pane.workspace_id) if pane else None
    return Entry(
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
