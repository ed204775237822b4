"""Sends what was written in Review to the agent that it is meant for."""

import time

from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import Prompt
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.session import ReviewSession


class Replies:
    def __init__(self, session: ReviewSession, inbox: Inbox, delivery: Delivery) -> None:
        self._session = session
        self._inbox = inbox
        self._delivery = delivery

    async def send_draft(self, opened: Opened) -> None:
        entry, draft, written_at = opened.entry, opened.draft, time.time()
        # The draft goes only once the queue has its text on disk.
        prompt = await self._queue(entry.pane_id, entry.agent, entry.item, draft.as_prompt())
        opened.keep(Draft())
        if draft.comments:
            await self._inbox.store.note_sent(entry.pane_id, prompt.id, draft, written_at)
        await self._inbox.drafts.flush()

    async def tell(self, item: Item, text: str) -> None:
        await self._queue(item.pane_id, item.agent, item, text)

    async def _queue(self, pane_id: str, agent: str, item: Item | None, text: str) -> Prompt:
        pane = self._inbox.pane_to_reply_to(pane_id, agent)
        async with self._delivery.submit(pane, text, wants_answer=False, reply_to=item) as progress:
            self._session.sent.add(progress.prompt.id)
            return progress.prompt
