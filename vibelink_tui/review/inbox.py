"""The one queue of what needs the user: waiting agents, then unread answers and failures."""

from collections import deque
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from vibelink_tui.adapters.state import State
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.notices import Notice
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.database import StorageError
from vibelink_tui.review.draft_saver import DraftSaver
from vibelink_tui.review.events import ItemFiled, ItemsChanged
from vibelink_tui.review.items import Item, NewItem, Query, Status, Unread
from vibelink_tui.review.pruning import PruneRule
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.review.unsaved_answers import UnsavedAnswers
from vibelink_tui.review.usage import Usage
from vibelink_tui.wire.errors import Conflict, StaleTarget
from vibelink_tui.worktrees.branches import Branches

DATABASE_NAME = "review.db"
UNDO_DEPTH = 100
DELETED_AT_ONCE = 500  # so that an answer that arrives meanwhile need not wait long


class _Need(NamedTuple):
    """A pane in one state. When it waits or answers again, that is a new need."""

    pane_id: str
    since: float | None


def _need_of(pane: Pane) -> _Need:
    return _Need(pane.id, pane.status.since if pane.status else None)


class Inbox:
    def __init__(
        self,
        data_dir: Path,
        panes: Panes,
        workspaces: Workspaces,
        branches: Branches,
        diffs: Diffs,
        audience: Audience,
        events: EventBus,
    ) -> None:
        self._panes = panes
        self._workspaces = workspaces
        self._branches = branches
        self._diffs = diffs
        self._audience = audience
        self._events = events
        self.store = ReviewStore(data_dir / DATABASE_NAME, self._on_damage)
        self.drafts = DraftSaver(self.store, events, self._complain)
        self.diff_elsewhere: Callable[[Item, bool], Awaitable[TurnDiff]] | None = None
        self._unsaved = UnsavedAnswers(self.store, panes, events, self._add)
        self._unread: dict[str, Unread] = {}  # by pane id
        self._undo: deque[dict[str, Status]] = deque(maxlen=UNDO_DEPTH)
        self._round: list[_Need] = []  # what `go_to_next` has just been to
        self._round_ended_in: str | None = None  # for another host's pane, the window on it

    async def start(self) -> None:
        self._unsaved.start()
        try:
            await self._recount()
        except StorageError as error:
            self._complain(str(error))  # panes can still run, and every use tries again

    async def stop(self) -> None:
        await self.drafts.flush()
        await self._unsaved.stop()
        await self.store.close()

    async def file(self, new: NewItem, *, quietly: bool = False) -> Item | None:
        """Put a finished turn in Review. None means that it was already there."""
        if new.status is Status.UNREAD and self._audience.is_looking_at(new.pane_id):
            new = replace(new, status=Status.READ)
        if new.branch is None and new.cwd:
            new = replace(new, branch=await self._branches.read(new.cwd))
        pane = self._panes.get(new.pane_id)
        if pane and pane.status and new.key.startswith(f"{pane.instance_id}/"):
            new = replace(new, conversation=pane.status.conversation)
        self._unsaved.check_room_for(new)
        try:
            item = await self._add(new, quietly)
        except StorageError:
            self._unsaved.keep(new)
            raise
        if self.store.is_holding:
            self._unsaved.keep(new)
        return item

    async def _add(self, new: NewItem, quietly: bool = False) -> Item | None:
        item = await self.store.add(new)
        if item is not None:
            await self._recount()
            if not quietly:
                self._events.publish(ItemFiled(item.id))
        return item

    @property
    def unread_count(self) -> int:
        return sum(unread.count for unread in self._unread.values())

    def mark_of(self, pane_id: str) -> Literal["unread", "failed"] | None:
        if (unread := self._unread.get(pane_id)) is None:
            return None
        return "failed" if unread.failed else "unread"

    def waiting(self) -> list[Pane]:
        """The panes whose agents wait for the user, longest wait first."""
        since = {
            pane: pane.status.since
            for pane in self._panes.on_all_hosts()
            if pane.alive and pane.status and pane.status.state is State.WAITING
        }
        return sorted(since, key=since.__getitem__)

    def next_pane_needing_me(self) -> Pane | None:
        """The most urgent other pane. Asked again from there, it goes round all of them."""
        panes, here = self._panes.on_all_hosts(), self._workspaces.focused_pane_id
        on_screen = self._audience.on_screen
        unread = [pane for pane in panes if pane.id in self._unread]
        unread.sort(key=lambda pane: self._unread[pane.id].since)
        visits = {need: number for number, need in enumerate(self._round_so_far())}
        # What is not yet visited comes first, and then what was visited longest ago.
        return min(
            self.waiting() + unread,
            key=lambda pane: (on_screen(pane.id) == here, visits.get(_need_of(pane), -1)),
            default=None,
        )

    async def go_to_next(self) -> Pane | None:
        """Focus the next pane that needs the user. Going there reads its answers."""
        if (pane := self.next_pane_needing_me()) is None:
            return None
        others = (need for need in self._round_so_far() if need.pane_id != pane.id)
        self._round = [*others, _need_of(pane)]
        try:
            self._panes.focus(pane)
        finally:  # if its host cannot show it, the next try goes on to another
            self._round_ended_in = self._workspaces.focused_pane_id
        if pane.id in self._unread:
            unread = Query(statuses=(Status.UNREAD,), pane_id=pane.id)
            await self.mark(await self.store.ids_matching(unread), Status.READ)
        return pane

    def pane_to_reply_to(self, pane_id: str, agent: str) -> Pane:
        if (pane := self._panes.get(pane_id)) is None:
            raise StaleTarget(f"That {agent} pane has been closed, so it cannot take a reply.")
        if pane.status and pane.status.agent != agent:
            raise Conflict(
                f"That pane runs {pane.status.agent} now, not {agent}. Go there to prompt it."
            )
        return pane

    async def diff(self, item: Item, *, since_done: bool = False) -> TurnDiff:
        """What the item's turn changed, or all turns since its pane's work was last done."""
        if self.diff_elsewhere and host_of(item.pane_id):
            return await self.diff_elsewhere(item, since_done)
        if not since_done:
            return await self._diffs.of_turn(item.turn_id)
        return await self._diffs.since(await self.store.last_done_turn(item), item.turn_id)

    async def set_usage(self, item_id: str, usage: Usage) -> None:
        await self.store.set_usage(item_id, usage)
        self._events.publish(ItemsChanged())

    async def mark(self, item_ids: Iterable[str], status: Status) -> None:
        previous = await self.set_statuses(dict.fromkeys(item_ids, status))
        changed = {item_id: old for item_id, old in previous.items() if old is not status}
        if changed and status is Status.DONE:
            self._undo.append(changed)

    async def undo_done(self) -> list[str]:
        """Take back the latest marking as done, and say which items that concerned."""
        return list(await self.set_statuses(self._undo.pop())) if self._undo else []

    async def delete(self, item_ids: Collection[str]) -> None:
        """With their drafts and snapshots."""
        await self.drafts.flush()
        doomed, turns = list(item_ids), []
        for start in range(0, len(doomed), DELETED_AT_ONCE):
            turns += await self.store.delete(doomed[start : start + DELETED_AT_ONCE])
        gone = set(doomed)
        left = ({k: status for k, status in step.items() if k not in gone} for step in self._undo)
        self._undo = deque(filter(None, left), maxlen=UNDO_DEPTH)
        await self._recount()
        await self._diffs.forget(turns)

    async def bytes_kept(self) -> int:
        return await self.store.bytes_used() + await self._diffs.bytes_kept()

    async def prunable(self, rule: PruneRule) -> list[str]:
        await self.drafts.flush()
        return await self.store.prunable(rule, await self.bytes_kept())

    async def prune(self, rule: PruneRule) -> int:
        """Returns how many items went."""
        deleted = 0
        if rule.max_bytes is not None:
            await self.store.compact()  # that alone may be enough
        while item_ids := await self.prunable(rule):
            await self.delete(item_ids)
            await self.store.compact()
            deleted += len(item_ids)
        return deleted

    def _round_so_far(self) -> list[_Need]:
        """A round ends when the user goes somewhere else by other means."""
        here = self._workspaces.focused_pane_id
        return self._round if self._round_ended_in == here else []

    async def set_statuses(self, statuses: Mapping[str, Status]) -> dict[str, Status]:
        """As `mark`, but undo does not take it back. Returns the previous ones."""
        previous = await self.store.set_statuses(statuses)
        await self._recount()
        return previous

    async def _recount(self) -> None:
        self._unread = await self.store.unread()
        self._events.publish(ItemsChanged())

    def _on_damage(self, message: str) -> None:
        self._unread.clear()
        self._undo.clear()
        self._complain(message)

    def _complain(self, message: str) -> None:
        self._events.publish(Notice(message, "error"))
