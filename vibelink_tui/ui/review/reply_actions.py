"""The `inbox` commands that write a reply, and look after it until it is sent."""

from dataclasses import replace

from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Query
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.entries import waiting_key
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.question import Action
from vibelink_tui.ui.review.session import ReviewSession


class ReplyActions:
    def __init__(self, session: ReviewSession, inbox: Inbox, delivery: Delivery) -> None:
        self._session = session
        self._inbox = inbox
        self._delivery = delivery
        self._listing = session.listing

    def by_name(self) -> dict[str, Action]:
        return {
            "reply": self.reply,
            "comment": self.comment,
            "remove-comment": self.remove_comment,
            "discard-draft": self.discard_draft,
            "cancel-reply": self.cancel_outgoing,
            "release-reply": self.release_outgoing,
        }

    async def reply(self) -> None:
        if (opened := self._session.opened) and not opened.entry.outgoing:
            if opened.entry.item and not opened.draft.reply:
                await self._take_draft_begun_at_dialog(opened)
            self._session.composer = Composer(opened)
            await self._session.mark_read()

    async def comment(self) -> None:
        if not (opened := self._session.opened) or not (opened.entry.item or opened.reader):
            return
        if (place := await (await opened.ready()).place()) is None:
            self._session.message = "There is nothing here to comment on."
            return
        if reader := opened.reader:
            reader.end_selection()
        self._session.composer = Composer(opened, place)
        await self._session.read()

    async def remove_comment(self) -> None:
        if (opened := self._session.being_read) and (place := await (await opened.ready()).place()):
            opened.keep(opened.draft.with_comment(place, ""))
            self._session.refresh()

    async def discard_draft(self) -> None:
        if not ((opened := self._session.opened) and opened.draft):
            return
        if self._session.last_action != "discard-draft":
            key = self._session.key_of("discard-draft")
            self._session.message = f"Press {key} again to discard the draft and its comments."
            return
        opened.keep(Draft())
        self._session.refresh()
        self._session.message = "Draft discarded."

    async def cancel_outgoing(self) -> None:
        if not (prompts := self._session.outgoing):
            return
        prompt = await self._delivery.cancel(prompts[-1].id)
        await self._inbox.store.forget_sent(prompt.id)
        if prompts[-1].status is PromptStatus.UNCONFIRMED:
            self._session.message = "Reply dismissed."
        elif await self._keep_as_draft(prompt):
            self._session.message = "Cancelled, and kept as a draft."
        else:
            self._session.message = "Reply cancelled."

    async def release_outgoing(self) -> None:
        if not (prompts := self._session.outgoing):
            return
        if prompts[-1].status is PromptStatus.UNCONFIRMED:
            await self._delivery.resend(prompts[-1].id)
        else:
            await self._delivery.release(prompts[-1].pane_id)

    async def _take_draft_begun_at_dialog(self, opened: Opened) -> None:
        """Once the dialog is over, its entry is gone and nothing else would show that draft."""
        drafts, key = self._inbox.drafts, waiting_key(opened.entry.pane_id)
        if all(entry.key != key or not entry.waiting for entry in self._listing.entries) and (
            begun := await drafts.get(key)
        ):
            opened.keep(Draft(begun.reply, opened.draft.comments + begun.comments))
            drafts.keep(key, Draft())

    async def _keep_as_draft(self, prompt: Prompt) -> bool:
        """Put a cancelled reply back, so that one stray key cannot destroy it."""
        listing, opened = self._listing, self._session.opened
        if opened and opened.entry.outgoing:
            newest = await self._inbox.store.find(Query(pane_id=prompt.pane_id), 1)
            if newest:
                await listing.fetch(select=newest[0].id)
            elif not listing.select(waiting_key(prompt.pane_id)):
                return False
            await self._session.open_selected()
        if (opened := self._session.opened) is None:
            return False
        reply = "\n\n".join(filter(None, [prompt.text, opened.draft.reply]))
        opened.keep(replace(opened.draft, reply=reply))
        self._session.refresh()
        return True
