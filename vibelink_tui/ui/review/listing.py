"""The queue as the user sees it: what is in it, in which order, and what is selected."""

import asyncio
from dataclasses import replace

from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review import search
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Query, Status
from vibelink_tui.ui.review.entries import (
    SECTIONS,
    EntryMaker,
    QueueEntry,
    Section,
)
from vibelink_tui.ui.review.subject import DiffSubject

PAGE = 60  # items of one status. More are fetched as the selection nears the last of them.

_NEED_NOBODY = (Section.WORKING, Section.DONE)
_ORDER = {section: rank for rank, section in enumerate(Section)}


class Listing:
    def __init__(
        self, inbox: Inbox, delivery: Delivery, make: EntryMaker, subject: DiffSubject | None
    ) -> None:
        """With a `subject`, that is the only entry."""
        self.subject = subject
        self._inbox = inbox
        self._delivery = delivery
        self._make = make
        self.query = Query()
        self.entries: list[QueueEntry] = []
        self.selected: QueueEntry | None = None
        self.held: QueueEntry | None = None  # stays listed although its agent has stopped waiting
        self._items: list[Item] = []
        self._limits = dict.fromkeys(Status, PAGE)
        self._cut_short: set[Status] = set()
        # An item that is read keeps its place until Review closes, so that nothing shifts.
        self._read_here: set[str] = set()
        self._fetching = asyncio.Lock()

    @property
    def filtered(self) -> bool:
        return self.query != Query()

    @property
    def unread_count(self) -> int:
        return self._inbox.unread_count

    @property
    def offline_hosts(self) -> list[str]:
        return self._make.offline_hosts

    @property
    def complete(self) -> bool:
        return not self._cut_short

    @property
    def index(self) -> int:
        """The selection's place. With nothing selected, just above the first entry."""
        return self.entries.index(self.selected) if self.selected else -1

    async def filter(self, query: Query) -> None:
        async with self._fetching:
            self.query = query
            self._limits = dict.fromkeys(Status, PAGE)
            self._read_here.clear()
            self._items = await self._find()
            self.selected = None
            self.arrange()

    async def fetch(self, select: str | None = None) -> None:
        async with self._fetching:
            found = await self._find()
            # What the user has touched stays listed, however much has arrived since.
            kept = self._read_here | ({select} if select else set())
            if self.selected and self.selected.item:
                kept.add(self.selected.item.id)
            found += await self._inbox.store.several(kept)
            self._items = list({item.id: item for item in found}.values())
            self.arrange()
            if select:
                self.select(select)

    def arrange(self) -> None:
        """Merge the fetched items with the live panes and prompts, keeping the selection."""
        before, held = self.index, self.held
        if self.subject:
            self.entries = [self._make.of_subject(self.subject)]
            self.selected = self.entries[0]
            return
        live = [entry for entry in self._make.of_all_busy() if not (held and held.key == entry.key)]
        live += [self._make.of_outgoing(prompt) for prompt in self._delivery.pending()]
        entries = [entry for entry in live if self._admits(entry)]
        entries += [self.held] if self.held else []
        entries += [self._make.of_item(item, self._section(item)) for item in self._items]
        self.entries = sorted(entries, key=_rank)
        if not (self.selected and self.select(self.selected.key)):
            self.selected = self._first_open(before)

    def select(self, key: str) -> bool:
        found = next((entry for entry in self.entries if entry.key == key), None)
        self.selected = found or self.selected
        return found is not None

    def select_first_open(self) -> None:
        self.selected = self._first_open(0)

    def select_next_open(self) -> None:
        """Leave the selected entry for the nearest one that still wants attention."""
        self.selected = self._first_open(self.index + 1, besides=self.selected)

    async def move(self, steps: int) -> None:
        if not self.entries:
            return
        index = min(max(self.index + steps, 0), len(self.entries) - 1)
        self.selected = self.entries[index]
        ahead = {entry.section for entry in self.entries[index : index + PAGE // 2]}
        running_out = {
            status
            for status in self._cut_short
            if SECTIONS[status] in ahead and self._last_of(SECTIONS[status]) < index + PAGE // 2
        }
        if running_out:
            self._limits.update({status: self._limits[status] + PAGE for status in running_out})
            await self.fetch()

    def drop(self, item_id: str) -> None:
        self._items = [item for item in self._items if item.id != item_id]
        self.arrange()

    def keep_in_place(self, item_id: str) -> None:
        self._read_here.add(item_id)

    async def _find(self) -> list[Item]:
        found: list[Item] = []
        cut_short = set()
        for status in self.query.statuses:
            limit = self._limits[status]
            page = await self._inbox.store.find(replace(self.query, statuses=(status,)), limit)
            found += page
            if len(page) == limit:
                cut_short.add(status)
        self._cut_short = cut_short
        return found

    def _section(self, item: Item) -> Section:
        just_read = item.status is Status.READ and item.id in self._read_here
        return Section.UNREAD if just_read else SECTIONS[item.status]

    def _last_of(self, section: Section) -> int:
        return max(index for index, entry in enumerate(self.entries) if entry.section is section)

    def _first_open(self, start: int, besides: QueueEntry | None = None) -> QueueEntry | None:
        """The nearest entry of the most urgent kind. Those that need nobody count in a search."""
        start = max(0, start)
        nearest = self.entries[start:] + self.entries[:start][::-1]
        return min(
            (
                entry
                for entry in nearest
                if entry is not besides and (self.filtered or entry.section not in _NEED_NOBODY)
            ),
            key=lambda entry: _urgency(entry, besides),
            default=None,
        )

    def _admits(self, entry: QueueEntry) -> bool:
        query = self.query
        text = entry.outgoing.text if entry.outgoing else f"{entry.summary} {entry.prompt}"
        return (
            query.statuses == tuple(Status)
            and query.agent in (None, entry.agent)
            and query.workspace_id in (None, entry.workspace_id)
            and all(word in search.fold(text) for word in search.words_of(query.words))
        )


def _rank(entry: QueueEntry) -> tuple[int, float]:
    """Items are newest first. Among waits and unsent replies, the oldest is on top."""
    return _ORDER[entry.section], -entry.item.position if entry.item else entry.time


def _urgency(entry: QueueEntry, left: QueueEntry | None) -> int:
    """Whoever is clearing one section gets the rest of that section first."""
    return -1 if left and entry.section is left.section else _ORDER[entry.section]
