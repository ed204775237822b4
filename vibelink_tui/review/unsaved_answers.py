"""Answers that came while the disk was full. Review shows them, and they are stored when it can."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.events import PaneStarted
from vibelink_tui.panes.panes import Panes
from vibelink_tui.review.database import StorageError
from vibelink_tui.review.items import NewItem
from vibelink_tui.review.store import ReviewStore

MAX_UNSAVED_BYTES = 64 * 1024 * 1024
RETRY_SECONDS = 1.0
_NOTE = "answer.v1/"  # and the item's key: the holder keeps a copy, in case this server dies


class UnsavedAnswers:
    def __init__(
        self,
        store: ReviewStore,
        panes: Panes,
        events: EventBus,
        file: Callable[[NewItem], Awaitable[object]],
    ) -> None:
        self._store = store
        self._panes = panes
        self._events = events
        self._file = file
        self._items: dict[str, NewItem] = {}
        self._retrying: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._events.subscribe(PaneStarted, self._take_over)

    async def stop(self) -> None:
        if self._retrying:
            self._retrying.cancel()
            with suppress(StorageError):
                await self._store.store_held()

    def check_room_for(self, new: NewItem) -> None:
        held = {**self._items, new.key: new}.values()
        if self._items and sum(len(i.text) + len(i.payload) for i in held) > MAX_UNSAVED_BYTES:
            raise StorageError(
                f"The disk is full, and {MAX_UNSAVED_BYTES >> 20} MiB of answers wait in memory "
                "already, so this one was not kept. Free some space."
            )

    def keep(self, new: NewItem) -> None:
        self._items[new.key] = new
        if pane := self._panes.get(new.pane_id):
            pane.notes.put(_NOTE + new.key, msgspec.to_builtins(new))
        if self._retrying is None:
            self._retrying = spawn(self._retry())
            text = "The disk is full. New answers are kept in memory until there is room."
            self._events.publish(Notice(text, "error"))

    def _take_over(self, event: PaneStarted) -> None:
        for name, value in list(event.pane.notes.values.items()):
            if value and name.startswith(_NOTE):
                self._items[name.removeprefix(_NOTE)] = msgspec.convert(value, NewItem)
        if self._items and self._retrying is None:
            self._retrying = spawn(self._retry())

    async def _retry(self) -> None:
        while items := list(self._items.values()):
            try:
                for item in items:
                    await self._file(item)
                await self._store.store_held()
            except StorageError:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            for item in items:
                del self._items[item.key]
                if pane := self._panes.get(item.pane_id):
                    pane.notes.put(_NOTE + item.key, None)
        self._retrying = None
        self._events.publish(Notice("There is room on the disk again, and every answer is stored."))
