"""Makes the Review item of a finished turn, however it finished."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from vibelink_tui.agents.answers import Answer
from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.limits import Account, UsageLimits
from vibelink_tui.agents.metering import Reading
from vibelink_tui.agents.turns import Turn
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ptys.processes import unix_time
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Kind, NewItem, Reason
from vibelink_tui.review.usage import Usage

# From a pane's id, a turn's id and the time of its answer, to the prompt that we delivered or "".
DeliveredPrompt: TypeAlias = Callable[[str, str, float], str]

STOPPED_BECAUSE = {
    Reason.DENIED: "The turn stopped because its request was denied.",
    Reason.INTERRUPTED: "The turn was interrupted, and left edits behind.",
    Reason.EXITED: "The agent exited before it answered.",
}


@dataclass(frozen=True, slots=True)
class Author:
    """Whose turn it was."""

    instance: Instance
    account: Account
    resume: tuple[str, ...] | None = None


class ItemFiler:
    def __init__(
        self,
        events: EventBus,
        inbox: Inbox,
        panes: Panes,
        workspaces: Workspaces,
        diffs: Diffs,
        limits: UsageLimits,
        delivered_prompt: DeliveredPrompt,
    ) -> None:
        self._events = events
        self._inbox = inbox
        self._panes = panes
        self._workspaces = workspaces
        self._diffs = diffs
        self._limits = limits
        self._delivered_prompt = delivered_prompt
        self._unfinished: set[asyncio.Task[Any]] = set()
        self._stops: dict[str, asyncio.Task[None]] = {}  # being filed, by turn id
        self._nearly_full: set[str] = set()  # the panes that were warned of

    def item(self, author: Author, key: str, turn: Turn, answer: Answer, at: float) -> NewItem:
        instance = author.instance
        workspace = self._workspaces.get(instance.workspace_id)
        pane = self._panes.get(instance.pane_id)
        return NewItem(
            key=f"{instance.id}/{key}",
            kind=Kind.ERROR if answer.failed else Kind.ANSWER,
            reason=Reason.FAILED if answer.failed else None,
            workspace_id=instance.workspace_id,
            workspace_name=workspace.name if workspace else instance.workspace_name,
            pane_id=instance.pane_id,
            agent=author.account.agent,
            prompt=answer.prompt
            or self._delivered_prompt(instance.pane_id, turn.id, unix_time(at)),
            text=answer.shown,
            turn_id=turn.id,
            cwd=pane.cwd if pane else instance.cwd,
            started_at=unix_time(turn.start.time) if turn.start else None,
            created_at=unix_time(at),
            resume=author.resume,
        )

    async def file(self, author: Author, new: NewItem, reading: Reading) -> str | None:
        """The item's id, or None if it was already there."""
        new = replace(new, usage=reading.usage)
        if reading.limit and new.kind is Kind.ERROR:
            new = replace(new, reason=Reason.LIMIT, resets_at=reading.limit.until)
            self._limits.reach(author.account, reading.limit)
        elif new.kind is Kind.ANSWER:
            self._limits.saw_answer(author.account, new.started_at or new.created_at)
        if stop := self._stops.get(new.turn_id or ""):
            await asyncio.wait([stop])  # or it could not be replaced
        item = await self._inbox.file(new)
        self._watch_context(author, reading.usage)
        return item.id if item else None

    async def correct_usage(self, author: Author, item_id: str, usage: Usage) -> None:
        await self._inbox.set_usage(item_id, usage)
        self._watch_context(author, usage)

    def file_stop(self, author: Author, turn: Turn, outcome: Outcome, at: float) -> None:
        """File a turn that was denied or cut off, or that was interrupted and left edits."""
        reason = Reason.EXITED if outcome is Outcome.EXITED else Reason.INTERRUPTED
        reason = Reason.DENIED if turn.denied is not None else reason
        text = "\n\n".join(filter(None, (STOPPED_BECAUSE[reason], _as_code(turn.denied or ""))))
        new = self.item(author, turn.id, turn, Answer(text, failed=True, prompt=turn.prompt), at)
        stop = self.in_background(self._file_stop(replace(new, reason=reason)))
        self._stops[turn.id] = stop
        stop.add_done_callback(lambda _: self._stops.pop(turn.id, None))

    def in_background(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = spawn(work)
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    async def finish(self) -> None:
        """Wait for the work in the background."""
        while self._unfinished:
            await asyncio.wait(self._unfinished)

    async def _file_stop(self, new: NewItem) -> None:
        if new.reason is not Reason.INTERRUPTED or (await self._diffs.of_turn(new.turn_id)).files:
            await self._inbox.file(new)

    def _watch_context(self, author: Author, usage: Usage | None) -> None:
        pane_id = author.instance.pane_id
        if usage is None or usage.context_share is None:
            return
        if not usage.nearly_full:
            self._nearly_full.discard(pane_id)
        elif pane_id not in self._nearly_full:
            self._nearly_full.add(pane_id)
            who = f"{author.account.agent} in {author.instance.workspace_name}"
            text = f"The context of {who} is {usage.context_share:.0%} full."
            self._events.publish(Notice(text, "warning"))


def _as_code(line: str) -> str:
    """What an agent asked is shown as it is, and never read as Markdown."""
    return line and f"    {line}"
