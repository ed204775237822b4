"""The selected entry's contents: its answer, its diffs and the draft of a reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from enum import StrEnum

from rich.text import Text

from vibelink_tui.git.changes import TurnDiff
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.export import CUT_NOTE
from vibelink_tui.runtime.runtime import Runtime
from vibelink_tui.ui.review.diff import diff_pieces
from vibelink_tui.ui.review.entries import Entry
from vibelink_tui.ui.review.markdown import markdown_pieces
from vibelink_tui.ui.review.pieces import BLANK, Piece, Target, hang, note, shown, slices, wrap
from vibelink_tui.ui.review.viewport import Viewport

SLICE_SECONDS = 0.004  # the longest that loading keeps the loop to itself
DIFF_DELAY_SECONDS = 0.08  # entries that are only passed over cost no git
PATIENCE_SECONDS = 2.0  # how long keys typed ahead wait for the text that they are meant for
FIRST_SCREEN = 150  # pieces
SHOWN_COMMENT = 2000  # characters


class Tab(StrEnum):
    ANSWER = "Answer"
    DIFF = "Diff"
    SINCE_DONE = "Since done"
    PROMPT = "Prompt"


class Page:
    """One tab's text, which loads in the background."""

    def __init__(self, viewport: Viewport) -> None:
        self.viewport = viewport
        self.source = ""  # what copying all of it gives
        self.diff: TurnDiff | None = None
        self.readable = asyncio.Event()
        self.loaded = asyncio.Event()


class Opened:
    def __init__(
        self, runtime: Runtime, entry: Entry, draft: Draft, on_change: Callable[[], None]
    ) -> None:
        self._runtime = runtime
        self._on_change = on_change
        self.entry = entry
        self.draft = draft
        self.tab = Tab.ANSWER if entry.item else Tab.PROMPT
        self._pages: dict[Tab, Page] = {}
        self._loading: list[asyncio.Task[None]] = []
        self._page_of(self.tab)
        if entry.item:
            self._loading.append(runtime.spawn(self._look_at_diff()))

    def close(self) -> None:
        for task in self._loading:
            task.cancel()

    @property
    def page(self) -> Page:
        return self._page_of(self.tab)

    @property
    def diff(self) -> TurnDiff | None:
        """The diff that the heading sums up, once it is known."""
        page = self._pages.get(Tab.SINCE_DONE if self.tab is Tab.SINCE_DONE else Tab.DIFF)
        return page.diff if page else None

    async def ready(self, *, whole: bool = False) -> Viewport:
        """The tab's viewport, once its first screen, or all of it, has loaded."""
        page = self.page
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await (page.loaded if whole else page.readable).wait()
        return page.viewport

    def keep(self, draft: Draft) -> None:
        if draft.comments != self.draft.comments:
            for page in self._pages.values():
                page.viewport.invalidate()
        self.draft = draft
        self._runtime.inbox.drafts.keep(self.entry.key, draft)

    def _page_of(self, tab: Tab) -> Page:
        if tab not in self._pages:
            page = self._pages[tab] = Page(Viewport(self._comment_rows))
            self._loading.append(self._runtime.spawn(self._load(tab, page)))
        return self._pages[tab]

    async def _look_at_diff(self) -> None:
        await asyncio.sleep(DIFF_DELAY_SECONDS)
        self._page_of(Tab.DIFF)

    async def _load(self, tab: Tab, page: Page) -> None:
        pieces = page.viewport.pieces
        rested = time.monotonic()
        try:
            async for piece in self._pieces(tab, page):
                pieces.append(piece)
                if len(pieces) == FIRST_SCREEN:
                    page.readable.set()
                    self._on_change()
                if time.monotonic() - rested > SLICE_SECONDS:
                    await asyncio.sleep(0)
                    rested = time.monotonic()
        finally:
            page.readable.set()
            page.loaded.set()
        page.viewport.invalidate()  # later rows may have widened a table's columns
        self._on_change()

    async def _pieces(self, tab: Tab, page: Page) -> AsyncIterator[Piece]:
        item, outgoing = self.entry.item, self.entry.outgoing
        if item is None or tab is Tab.PROMPT:
            page.source = outgoing.text if outgoing else self.entry.prompt
            for part in slices(page.source):
                yield note(part.removesuffix("\n"), "") if part else note("No prompt was reported.")
        elif tab is Tab.ANSWER:
            page.source = (await self._runtime.store.get(item.id)).text
            for piece in [note(f"! {CUT_NOTE}", "bold"), BLANK] if item.payload_cut else []:
                yield piece
            async for piece in markdown_pieces(page.source):
                yield piece
        else:
            page.diff = await self._runtime.inbox.diff(item, since_done=tab is Tab.SINCE_DONE)
            page.source = page.diff.patch
            async for piece in diff_pieces(page.diff):
                yield piece

    def _comment_rows(self, target: Target, width: int) -> list[Text]:
        if not (self.draft.comments and (comment := self.draft.comment_at(target.place))):
            return []
        text = Text.assemble(("comment: ", "blue"), shown(comment[:SHOWN_COMMENT].strip()))
        text.stylize("bold")
        return hang(wrap(text, width - 2), Text("┗ ", "blue"), Text("  "))
