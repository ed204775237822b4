"""One tab's text. It loads in slices, and only a little way ahead of the reader."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from vibelink_tui.review.drafts import CommentPlace
from vibelink_tui.ui.document.pieces import Piece
from vibelink_tui.ui.document.viewport import Viewport

SLICE_SECONDS = 0.004  # how long loading keeps the loop to itself
PATIENCE_SECONDS = 2.0  # how long keys typed ahead wait for the text that they are meant for
FIRST_SCREEN = 150  # pieces
READ_AHEAD = 1500  # pieces


class LazyPage:
    def __init__(self, viewport: Viewport, on_change: Callable[[], None]) -> None:
        self.viewport = viewport
        self.source = ""  # what copying all of it gives
        self._on_change = on_change
        self._readable = asyncio.Event()
        self._loaded = asyncio.Event()
        self._wanted = asyncio.Event()
        self._wanted_whole = False
        self._bound_for_end = False

    @property
    def loaded(self) -> bool:
        return self._loaded.is_set()

    def want_more(self) -> None:
        self._wanted.set()

    async def wanted(self) -> None:
        await self._wanted.wait()

    async def ready(self, patience: float = PATIENCE_SECONDS) -> Viewport:
        """The viewport, once it has a screenful."""
        return await self._wait_for(self._readable, patience)

    async def whole(self, patience: float | None = PATIENCE_SECONDS) -> Viewport:
        self._wanted_whole = True
        return await self._wait_for(self._loaded, patience)

    async def step(self, direction: int) -> None:
        (await self.ready()).step(direction)

    async def scroll(self, rows: int) -> None:
        (await self.ready()).scroll(rows)

    async def page(self, pages: float) -> None:
        (await self.ready()).page(pages)

    async def point_at(self, y: int) -> None:
        self.viewport.point_at(y)

    async def jump(self, direction: int) -> None:
        (await self.whole()).jump(direction)

    async def place(self) -> CommentPlace | None:
        return target.place if (target := (await self.ready()).target) else None

    async def block_text(self) -> str:
        viewport = await self.ready()
        if (target := viewport.target) and viewport.pieces[-1].target is target:
            await self.whole(patience=None)  # the block may go on
        return target.text if target else ""

    async def whole_text(self) -> str:
        await self.ready()
        return self.source

    async def go_to_start(self) -> None:
        (await self.ready()).go_to(0)

    async def go_to_end(self) -> None:
        (await self.whole()).go_to_end()
        self._bound_for_end = not self.loaded

    async def load(self, pieces: AsyncIterator[Piece]) -> None:
        viewport, rested = self.viewport, time.monotonic()
        try:
            async for piece in pieces:
                viewport.pieces.append(piece)
                if len(viewport.pieces) == FIRST_SCREEN:
                    self._readable.set()
                    self._on_change()
                while viewport.ahead > READ_AHEAD and not self._wanted_whole:
                    self._wanted.clear()
                    await self.wanted()
                if time.monotonic() - rested > SLICE_SECONDS:
                    await asyncio.sleep(0)
                    rested = time.monotonic()
        finally:
            self._readable.set()
            self._loaded.set()
        viewport.invalidate()  # later rows may have widened a table's columns
        if self._bound_for_end:
            viewport.go_to_end()
        self._on_change()

    async def _wait_for(self, event: asyncio.Event, patience: float | None) -> Viewport:
        self._bound_for_end = False
        self.want_more()
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await event.wait()
        return self.viewport
