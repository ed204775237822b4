"""The selected entry's contents: its answer, its diffs and the draft of a reply."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.review import search
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.export import CUT_NOTE
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.document.diff.annotations import comment_rows
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.markdown import markdown_pieces
from vibelink_tui.ui.document.page import PATIENCE_SECONDS, READ_AHEAD, LazyPage
from vibelink_tui.ui.document.pieces import BLANK, Piece, Target, note, slices
from vibelink_tui.ui.document.viewport import Viewport
from vibelink_tui.ui.review.diff_tabs import DiffTabs
from vibelink_tui.ui.review.entries import ItemTab, QueueEntry

DIFF_DELAY_SECONDS = 0.08  # entries that are only passed over cost no git


class Opened:
    def __init__(
        self,
        inbox: Inbox,
        diff_tabs: DiffTabs,
        browser_notes: Callable[[str | None], Awaitable[list[Piece]]],
        entry: QueueEntry,
        draft: Draft,
        lock: asyncio.Lock,
        on_change: Callable[[], None],
    ) -> None:
        self._inbox = inbox
        self._diff_tabs = diff_tabs
        self._browser_notes = browser_notes
        self._lock = lock
        self._on_change = on_change
        self.entry = entry
        self.draft = draft
        self.tab = entry.tabs[0]
        self._sought = ""
        self._pages: dict[ItemTab, LazyPage] = {}
        self._readers: dict[ItemTab, DiffReader] = {}
        self._filling: dict[ItemTab, asyncio.Task[None]] = {}
        self._loading: list[asyncio.Task[None]] = []
        self.show(self.tab)
        if entry.item:
            self._start(self._look_at_diff())

    def close(self) -> None:
        for task in self._loading:
            task.cancel()
        for reader in self._readers.values():
            reader.document.close()

    def show(self, tab: ItemTab) -> None:
        self.tab = tab
        if isinstance(body := self.body, LazyPage):
            body.want_more()

    @property
    def body(self) -> LazyPage | DiffReader:
        return self._reader_of(self.tab) if self.tab.is_diff else self._page_of(self.tab)

    @property
    def reader(self) -> DiffReader | None:
        return self._reader_of(self.tab) if self.tab.is_diff else None

    async def ready(self, patience: float = PATIENCE_SECONDS) -> LazyPage | DiffReader:
        """The body, once keys that were typed ahead have something to act on."""
        if isinstance(body := self.body, LazyPage):
            await body.ready(patience)
        elif not self._filling[self.tab].done():
            await asyncio.wait([self._filling[self.tab]], timeout=patience)
        return body

    @property
    def diff(self) -> TurnDiff | None:
        """The diff that the heading sums up, once it is known."""
        reader = self._readers.get(self.tab if self.tab.is_diff else ItemTab.DIFF)
        return reader.document.diff if reader else None

    def update(self, entry: QueueEntry) -> None:
        if entry.check != self.entry.check:
            self._pages.pop(ItemTab.CHECK, None)
        self.entry = entry
        if self.tab not in entry.tabs:
            self.show(entry.tabs[0])

    def seek(self, words: str) -> None:
        """Bring the first block that holds one of the words into view, once for each search."""
        page, wanted = self._pages.get(self.tab), search.words_of(words)
        if words == self._sought or not (page and page.viewport.pieces):
            return
        self._sought = words
        previous = None
        for index, piece in enumerate(page.viewport.pieces[:READ_AHEAD] if wanted else ()):
            if piece.target and piece.target is not previous:
                previous, text = piece.target, search.fold(piece.target.source[0])
                if any(word in text for word in wanted):
                    page.viewport.go_to(index)
                    return

    def keep(self, draft: Draft) -> None:
        self.take(draft)
        self._inbox.drafts.keep(self.entry.key, draft)

    def take(self, draft: Draft) -> None:
        """Show a draft without saving it."""
        if draft.comments != self.draft.comments:
            for page in self._pages.values():
                page.viewport.invalidate()
            for reader in self._readers.values():
                reader.document.comments = draft.comments
                reader.document.invalidate()
        self.draft = draft

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._loading.append(spawn(work))
        return self._loading[-1]

    def _page_of(self, tab: ItemTab) -> LazyPage:
        if tab not in self._pages:
            page = self._pages[tab] = LazyPage(Viewport(self._comment_rows), self._on_change)
            self._start(page.load(self._pieces(tab, page)))
        return self._pages[tab]

    def _reader_of(self, tab: ItemTab) -> DiffReader:
        if tab not in self._readers:
            reader = self._readers[tab] = DiffReader(self._on_change)
            reader.document.comments = self.draft.comments
            self._filling[tab] = self._start(self._fill(reader, tab))
        return self._readers[tab]

    async def _fill(self, reader: DiffReader, tab: ItemTab) -> None:
        def shown_entry() -> QueueEntry | None:
            return self.entry if self.tab is tab else None

        await self._diff_tabs.fill(reader, self.entry, tab)
        self._on_change()
        if tab is ItemTab.TASK or self.entry.item is None:
            self._start(
                self._diff_tabs.follow(reader, tab, shown_entry, self._lock, self._on_change)
            )

    async def _look_at_diff(self) -> None:
        await asyncio.sleep(DIFF_DELAY_SECONDS)
        await self._reader_of(ItemTab.DIFF).prepare(self._filling[ItemTab.DIFF])

    async def _pieces(self, tab: ItemTab, page: LazyPage) -> AsyncIterator[Piece]:
        entry = self.entry
        if entry.item and tab is ItemTab.ANSWER:
            page.source = (await self._inbox.store.get(entry.item.id)).text
            for piece in [note(f"! {CUT_NOTE}", "bold"), BLANK] if entry.item.payload_cut else []:
                yield piece
            async for piece in markdown_pieces(page.source):
                yield piece
            for piece in await self._browser_notes(entry.item.turn_id):
                yield piece
            return
        page.source = entry.outgoing.text if entry.outgoing else entry.prompt
        if tab is ItemTab.CHECK and entry.check:
            page.source = entry.check.text
        for part in slices(page.source):
            yield note(part.removesuffix("\n"), "") if part else note("No prompt was reported.")

    def _comment_rows(self, target: Target, width: int) -> list[Text]:
        comment = self.draft.comments and self.draft.comment_at(target.place)
        return comment_rows("comment", comment, width) if comment else []
