"""The selected entry's contents: its answer, its diffs and the draft of a reply."""

import asyncio
from collections.abc import AsyncIterator, Callable
from enum import StrEnum

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.diffs.changes import TurnDiff
from vibelink_tui.review import search
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.export import CUT_NOTE
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.document.diff import diff_pieces
from vibelink_tui.ui.document.markdown import markdown_pieces
from vibelink_tui.ui.document.page import READ_AHEAD, LazyPage
from vibelink_tui.ui.document.pieces import BLANK, Piece, Target, hang, note, shown, slices, wrap
from vibelink_tui.ui.document.viewport import Viewport
from vibelink_tui.ui.review.entries import QueueEntry

DIFF_DELAY_SECONDS = 0.08  # entries that are only passed over cost no git
SHOWN_COMMENT = 2000  # characters


class ItemTab(StrEnum):
    ANSWER = "Answer"
    DIFF = "Diff"
    SINCE_DONE = "Since done"
    PROMPT = "Prompt"

    @property
    def action(self) -> str:
        """The one that shows it."""
        return self.lower().replace(" ", "-")


class Opened:
    def __init__(
        self, inbox: Inbox, entry: QueueEntry, draft: Draft, on_change: Callable[[], None]
    ) -> None:
        self._inbox = inbox
        self._on_change = on_change
        self.entry = entry
        self.draft = draft
        self.tab = ItemTab.ANSWER if entry.item else ItemTab.PROMPT
        self._sought = ""
        self._pages: dict[ItemTab, LazyPage] = {}
        self._loading: list[asyncio.Task[None]] = []
        self._page_of(self.tab).want_more()
        if entry.item:
            self._loading.append(spawn(self._look_at_diff()))

    def close(self) -> None:
        for task in self._loading:
            task.cancel()

    def show(self, tab: ItemTab) -> None:
        self.tab = tab
        self.page.want_more()

    @property
    def page(self) -> LazyPage:
        return self._page_of(self.tab)

    @property
    def diff(self) -> TurnDiff | None:
        """The diff that the heading sums up, once it is known."""
        page = self._pages.get(
            ItemTab.SINCE_DONE if self.tab is ItemTab.SINCE_DONE else ItemTab.DIFF
        )
        return page.diff if page else None

    def seek(self, words: str) -> None:
        """Bring the first block that holds one of the words into view, once for each search."""
        viewport, wanted = self.page.viewport, search.words_of(words)
        if words == self._sought or not viewport.pieces:
            return
        self._sought = words
        previous = None
        for index, piece in enumerate(viewport.pieces[:READ_AHEAD] if wanted else ()):
            if piece.target and piece.target is not previous:
                previous, text = piece.target, search.fold(piece.target.source[0])
                if any(word in text for word in wanted):
                    viewport.go_to(index)
                    return

    def keep(self, draft: Draft) -> None:
        if draft.comments != self.draft.comments:
            for page in self._pages.values():
                page.viewport.invalidate()
        self.draft = draft
        self._inbox.drafts.keep(self.entry.key, draft)

    def _page_of(self, tab: ItemTab) -> LazyPage:
        if tab not in self._pages:
            page = self._pages[tab] = LazyPage(Viewport(self._comment_rows), self._on_change)
            self._loading.append(spawn(page.load(self._pieces(tab, page))))
        return self._pages[tab]

    async def _look_at_diff(self) -> None:
        await asyncio.sleep(DIFF_DELAY_SECONDS)
        self._page_of(ItemTab.DIFF)

    async def _pieces(self, tab: ItemTab, page: LazyPage) -> AsyncIterator[Piece]:
        item, outgoing = self.entry.item, self.entry.outgoing
        if item is None or tab is ItemTab.PROMPT:
            page.source = outgoing.text if outgoing else self.entry.prompt
            for part in slices(page.source):
                yield note(part.removesuffix("\n"), "") if part else note("No prompt was reported.")
        elif tab is ItemTab.ANSWER:
            page.source = (await self._inbox.store.get(item.id)).text
            for piece in [note(f"! {CUT_NOTE}", "bold"), BLANK] if item.payload_cut else []:
                yield piece
            async for piece in markdown_pieces(page.source):
                yield piece
        else:
            page.diff = await self._inbox.diff(item, since_done=tab is ItemTab.SINCE_DONE)
            page.source = page.diff.patch
            self._on_change()
            await page.wanted()  # the heading needs only the totals
            async for piece in diff_pieces(page.diff):
                yield piece

    def _comment_rows(self, target: Target, width: int) -> list[Text]:
        if not (self.draft.comments and (comment := self.draft.comment_at(target.place))):
            return []
        text = Text.assemble(("comment: ", "blue"), shown(comment[:SHOWN_COMMENT].strip()))
        text.stylize("bold")
        return hang(wrap(text, width - 2), Text("┗ ", "blue"), Text("  "))
