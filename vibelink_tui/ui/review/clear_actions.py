"""The `inbox` commands that clear items away, and bring them back."""

from dataclasses import replace

from vibelink_tui.base.host_ids import host_of
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Status
from vibelink_tui.ui.document.wording import counted
from vibelink_tui.ui.review.question import Action, Question
from vibelink_tui.ui.review.session import ReviewSession


class ClearActions:
    def __init__(self, session: ReviewSession, inbox: Inbox) -> None:
        self._session = session
        self._inbox = inbox
        self._listing = session.listing

    def by_name(self) -> dict[str, Action]:
        return {
            "done": self.done,
            "all-read-done": self.all_read_done,
            "unread": self.unread,
            "undo": self.undo,
            "delete": self.delete,
        }

    async def done(self) -> None:
        self._session.just_done = []
        if (item := self._item) and item.status is not Status.DONE:
            self._session.just_done = [item.id]
            await self._inbox.mark([item.id], Status.DONE)
            self._session.reading = False
            self._session.message = f"Done. {self._session.key_of('undo')} undoes it."
            self._listing.select_next_open()
        # A dialog may be next, and the Enter of a quick "Enter, e, Enter, e" is not meant for one.
        self._session.in_place.heard(enter=False)

    async def all_read_done(self) -> None:
        query = self._listing.query
        read = tuple(status for status in query.statuses if status is Status.READ)
        item_ids = await self._inbox.store.ids_matching(replace(query, statuses=read))
        self._session.just_done = item_ids
        if not item_ids:
            self._session.message = "There are no read items."
            return
        await self._inbox.mark(item_ids, Status.DONE)
        undo = self._session.key_of("undo")
        self._session.message = f"{counted(len(item_ids), 'item')} done. {undo} undoes it."
        if self._item and self._item.id in item_ids:
            self._session.reading = False
            self._listing.selected = None

    async def unread(self) -> None:
        """Straight after `e` or `E` this means what they cleared, which is no longer selected."""
        session = self._session
        if session.last_action in ("done", "all-read-done") and session.just_done:
            await self.undo()
            if session.last_action == "done":
                await self._inbox.mark(session.just_done, Status.UNREAD)
        elif item := self._item:
            self._session.reading = False
            self._listing.keep_in_place(item.id)
            await self._inbox.mark([item.id], Status.UNREAD)

    async def delete(self) -> None:
        async def for_good() -> None:
            self._session.reading = False
            self._listing.select_next_open()
            await self._inbox.delete([item.id])
            self._listing.drop(item.id)
            self._session.message = "Deleted."

        if found := self._item:
            item = found
            choices = {"y": ("for good", for_good)}
            host = host_of(item.pane_id)
            what = f"this copy of an item of {host}" if host else "this item and its snapshots"
            self._session.question = Question(f"Delete {what}", choices)

    async def undo(self) -> None:
        if not (item_ids := await self._inbox.undo_done()):
            self._session.message = "There is nothing to undo."
            return
        await self._listing.fetch(select=item_ids[0])
        self._session.message = f"{counted(len(item_ids), 'item')} brought back."

    @property
    def _item(self) -> Item | None:
        return self._session.entry.item if self._session.entry else None
