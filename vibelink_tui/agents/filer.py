"""Makes the Review item of a finished turn."""

from collections.abc import Callable
from typing import TypeAlias

from vibelink_tui.agents.answers import Answer
from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.turns import Turn
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ptys.processes import unix_time
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Kind, NewItem

# From a pane's id, a turn's id and the time of its answer, to the prompt that we delivered or "".
DeliveredPrompt: TypeAlias = Callable[[str, str, float], str]


class ItemFiler:
    def __init__(
        self, inbox: Inbox, panes: Panes, workspaces: Workspaces, delivered_prompt: DeliveredPrompt
    ) -> None:
        self._inbox = inbox
        self._panes = panes
        self._workspaces = workspaces
        self._delivered_prompt = delivered_prompt

    def item(
        self, instance: Instance, key: str, agent: str, turn: Turn, answer: Answer, at: float
    ) -> NewItem:
        workspace = self._workspaces.get(instance.workspace_id)
        pane = self._panes.get(instance.pane_id)
        return NewItem(
            key=f"{instance.id}/{key}",
            kind=Kind.ERROR if answer.failed else Kind.ANSWER,
            workspace_id=instance.workspace_id,
            workspace_name=workspace.name if workspace else instance.workspace_name,
            pane_id=instance.pane_id,
            agent=agent,
            prompt=answer.prompt
            or self._delivered_prompt(instance.pane_id, turn.id, unix_time(at)),
            text=answer.shown,
            turn_id=turn.id,
            cwd=pane.cwd if pane else instance.cwd,
            started_at=unix_time(turn.start.time) if turn.start else None,
            created_at=unix_time(at),
        )

    async def file(self, new: NewItem) -> str | None:
        """The item's id, or None if it was already there."""
        item = await self._inbox.file(new)
        return item.id if item else None
