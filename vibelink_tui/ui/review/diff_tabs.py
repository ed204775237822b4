"""Fills the tabs that show a diff, and keeps those of unfinished work up to date."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.review.entries import ItemTab, QueueEntry
from vibelink_tui.wire.errors import VibeLinkError

FOLLOW_SECONDS = 1.0
RESTS_PER_LOOK = 8  # in a large checkout, following takes no more than a ninth of a core


@dataclass(frozen=True, slots=True)
class DiffTabs:
    inbox: Inbox
    diffs: Diffs
    hosts: Hosts

    async def fill(self, reader: DiffReader, entry: QueueEntry, tab: ItemTab) -> None:
        if entry.item and tab is ItemTab.DIFF:
            asked = await self.inbox.store.comments_answered_by(entry.item.id)
            reader.document.asked = [comment for comment in asked if comment.place.path]
        await self._show(reader, await self._diff(entry, tab, None))

    async def follow(
        self,
        reader: DiffReader,
        tab: ItemTab,
        shown_entry: Callable[[], QueueEntry | None],
        lock: asyncio.Lock,
        on_change: Callable[[], None],
    ) -> None:
        """`shown_entry` gives None while the tab is out of sight."""
        took = 0.0
        while True:
            await asyncio.sleep(max(FOLLOW_SECONDS, took * RESTS_PER_LOOK))
            if (entry := shown_entry()) is None:
                continue
            began, before = time.monotonic(), reader.document.diff
            diff = await self._diff(entry, tab, before)
            took = time.monotonic() - began
            if diff != before:
                async with lock:
                    await self._show(reader, diff)
                on_change()

    async def _diff(self, entry: QueueEntry, tab: ItemTab, before: TurnDiff | None) -> TurnDiff:
        try:
            if tab is ItemTab.TASK and entry.subject:
                comparison = await entry.subject.load()
                if before and before.comparison == comparison:
                    return before
                return await asyncio.to_thread(TurnDiff.of, comparison)
            if entry.item:
                return await self.inbox.diff(entry.item, since_done=tab is ItemTab.SINCE_DONE)
            if owner := self.hosts.acting_for(entry.pane_id):
                return await owner.turns.so_far(entry.pane_id)
            return await self.diffs.so_far(entry.turn_id)
        except (VibeLinkError, OSError) as error:
            return TurnDiff(unavailable=str(error))

    async def _show(self, reader: DiffReader, diff: TurnDiff) -> None:
        viewed = await self.inbox.store.viewed(diff.comparison.root) if diff.comparison else ()
        reader.show(diff, viewed)
