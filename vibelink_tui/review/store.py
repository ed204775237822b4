"""Review's database as the event loop sees it: every call runs, in order, on one thread."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from vibelink_tui.review import notes, pruning, queries
from vibelink_tui.review.database import Database
from vibelink_tui.review.drafts import Comment, Draft
from vibelink_tui.review.items import Facets, Item, NewItem, Query, Status, Unread
from vibelink_tui.review.usage import Usage

T = TypeVar("T")

log = logging.getLogger(__name__)


class ReviewStore:
    """Whatever a method writes is on disk when it returns, unless `is_holding`."""

    def __init__(self, path: Path, on_damage: Callable[[str], None] = log.error) -> None:
        self.path = path
        self._on_damage = on_damage
        self._damage: list[str] = []  # found on the thread, reported on the loop
        self._database = Database(path, self._damage.append)
        self._thread = ThreadPoolExecutor(1, "review-store")

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._database.close))
        self._thread.shutdown()

    async def add(self, new: NewItem) -> Item | None:
        """File an item, unless its key is already filed. The result carries no text."""
        return await self._run(lambda db: queries.add(db, new), may_hold=True)

    @property
    def is_holding(self) -> bool:
        """Whether the disk was full, so that what is written since is only in memory."""
        return bool(self._database.held)

    async def store_held(self) -> None:
        await self._run(self._database.held.commit)

    async def get(self, item_id: str) -> Item:
        """The item with its text. Raises `NotFound`."""
        return await self._run(lambda db: queries.get(db, item_id))

    async def several(self, item_ids: Collection[str]) -> list[Item]:
        """Those of the items that exist, without their texts."""
        return await self._run(lambda db: queries.several(db, item_ids))

    async def payload(self, item_id: str) -> bytes:
        return await self._run(lambda db: queries.payload(db, item_id))

    async def find(self, query: Query, limit: int, before: int | None = None) -> list[Item]:
        """Matching items without their texts, newest first. `before` is a position to page from."""
        return await self._run(lambda db: queries.find(db, query, limit, before))

    async def ids_matching(self, query: Query) -> list[str]:
        return await self._run(lambda db: queries.ids_matching(db, query))

    async def set_statuses(self, statuses: Mapping[str, Status]) -> dict[str, Status]:
        """Returns the previous statuses, which undo the change when passed back."""
        return await self._run(lambda db: queries.set_statuses(db, statuses))

    async def set_usage(self, item_id: str, usage: Usage) -> None:
        await self._run(lambda db: queries.set_usage(db, item_id, usage))

    async def usage_in(self, folder: str) -> Usage | None:
        """The sum of all turns that ran in this folder or below it, such as a task's."""
        return await self._run(lambda db: queries.usage_in(db, folder))

    async def unread(self) -> dict[str, Unread]:
        """What is unread, by pane id."""
        return await self._run(queries.unread)

    async def facets(self) -> Facets:
        return await self._run(queries.facets)

    async def last_done_turn(self, item: Item) -> str | None:
        """The latest turn of the item's pane that is before it and marked done."""
        return await self._run(lambda db: queries.last_done_turn(db, item))

    async def draft(self, subject: str) -> Draft:
        """The draft for a subject: an item's id, or any other name for what is replied to."""
        return await self._run(lambda db: queries.draft(db, subject))

    async def save_draft(self, subject: str, draft: Draft) -> None:
        await self._run(lambda db: queries.save_draft(db, subject, draft))

    async def viewed(self, root: Path) -> set[tuple[str, str]]:
        return await self._run(lambda db: notes.viewed(db, str(root)))

    async def set_viewed(self, root: Path, path: str, version: str, *, viewed: bool) -> None:
        await self._run(lambda db: notes.set_viewed(db, str(root), path, version, viewed))

    async def note_sent(self, pane_id: str, prompt_id: str, sent: Draft, at: float) -> None:
        await self._run(lambda db: notes.note_sent(db, pane_id, prompt_id, sent, at))

    async def forget_sent(self, prompt_id: str) -> None:
        await self._run(lambda db: notes.forget_sent(db, prompt_id))

    async def comments_answered_by(self, item_id: str) -> list[Comment]:
        return await self._run(lambda db: notes.answered_by(db, item_id))

    async def prunable(self, rule: pruning.PruneRule, size: int) -> list[str]:
        return await self._run(lambda db: pruning.prunable(db, rule, size))

    async def delete(self, item_ids: Collection[str]) -> list[str]:
        """Returns the turns that no item is left of."""
        return await self._run(lambda db: pruning.delete(db, item_ids))

    async def compact(self) -> None:
        await self._run(pruning.compact)

    async def bytes_used(self) -> int:
        return await self._run(pruning.bytes_used)

    async def _run(self, work: Callable[[Connection], T], may_hold: bool = False) -> T:
        try:
            return await asyncio.wrap_future(
                self._thread.submit(self._database.run, work, may_hold)
            )
        finally:
            while self._damage:
                self._on_damage(self._damage.pop())
