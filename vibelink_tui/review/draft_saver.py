"""Saves drafts as they are typed, without making the typist wait for the disk."""

import asyncio
from collections.abc import Callable

from vibelink_tui.base.events import EventBus
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.events import DraftChanged
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.wire.errors import VibeLinkError


class DraftSaver:
    def __init__(
        self, store: ReviewStore, events: EventBus, on_failure: Callable[[str], None]
    ) -> None:
        self._events = events
        self._store = store
        self._on_failure = on_failure
        self._unsaved: dict[str, Draft] = {}
        self._saving: asyncio.Task[None] | None = None
        self._failing = False

    async def get(self, subject: str) -> Draft:
        if subject in self._unsaved:
            return self._unsaved[subject]
        return await self._store.draft(subject)

    def keep(self, subject: str, draft: Draft) -> None:
        self._unsaved[subject] = draft
        self._events.publish(DraftChanged(subject, draft))
        self._start_saving()

    async def flush(self) -> None:
        await asyncio.shield(self._start_saving())

    def _start_saving(self) -> asyncio.Task[None]:
        if self._saving is None or self._saving.done():
            self._saving = asyncio.create_task(self._save())
        return self._saving

    async def _save(self) -> None:
        """Write the latest of each draft. What cannot be written waits in memory."""
        try:
            while self._unsaved:
                subject, draft = next(iter(self._unsaved.items()))
                await self._store.save_draft(subject, draft)
                if self._unsaved[subject] is draft:
                    del self._unsaved[subject]
        except VibeLinkError as error:
            if not self._failing:
                self._on_failure(f"Your draft is not saved yet. {error}")
            self._failing = True
        else:
            self._failing = False
