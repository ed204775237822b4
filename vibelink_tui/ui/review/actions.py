"""What each `inbox` command does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from vibelink_tui.base.background import spawn
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Query, Status
from vibelink_tui.ui.document.wording import counted
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.departure import BACK_SECONDS, PANE_SECONDS
from vibelink_tui.ui.review.entries import ItemTab, waiting_key
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.question import Action, Question
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.review.text_field import TextField

T = TypeVar("T")

DIALOG_PAGE = 8  # rows


class ReviewActions:
    def __init__(
        self,
        session: ReviewSession,
        inbox: Inbox,
        panes: Panes,
        workspaces: Workspaces,
        delivery: Delivery,
    ) -> None:
        self._session = session
        self._inbox = inbox
        self._panes = panes
        self._workspaces = workspaces
        self._delivery = delivery
        self._listing = session.listing

    def by_name(self) -> dict[str, Action]:
        return {
            "down": partial(self.move, 1),
            "up": partial(self.move, -1),
            "next-item": partial(self.move_in_list, 1),
            "previous-item": partial(self.move_in_list, -1),
            "page-down": partial(self.page, 1),
            "page-up": partial(self.page, -1),
            "half-page-down": partial(self.page, 0.5),
            "half-page-up": partial(self.page, -0.5),
            "start": self.go_to_start,
            "end": self.go_to_end,
            "next-file": partial(self.jump, 1),
            "previous-file": partial(self.jump, -1),
            "next-match": partial(self.jump_to_match, 1),
            "previous-match": partial(self.jump_to_match, -1),
            "delete": self.delete,
            "open": self.enter,
            "read": self.read,
            "list": self.to_list,
            "back": self.back,
            **{tab.action: partial(self.toggle_tab, tab) for tab in ItemTab},
            "next-tab": partial(self.next_tab, 1),
            "previous-tab": partial(self.next_tab, -1),
            "reply": self.reply,
            "comment": self.comment,
            "remove-comment": self.remove_comment,
            "discard-draft": self.discard_draft,
            "cancel-reply": self.cancel_outgoing,
            "release-reply": self.release_outgoing,
            "done": self.done,
            "all-read-done": self.all_read_done,
            "unread": self.unread,
            "undo": self.undo,
            "go-to-pane": self.go_to_pane,
            "copy": self.copy_all,
            "copy-block": self.copy_block,
            "search": self.search,
            "next-agent": self.next_agent,
            "next-workspace": self.next_workspace,
            "next-status": self.next_status,
            "help": self.help,
        }

    # Moving

    async def move(self, steps: int) -> None:
        if opened := self._being_read:
            await (await opened.ready()).step(steps)
        else:
            await self._listing.move(steps)

    async def move_in_list(self, steps: int) -> None:
        await self._listing.move(steps)
        if self._session.reading:
            await self._session.open_selected()
            await self._read_unless_live()

    async def page(self, pages: float) -> None:
        """Pages turn the answer even from the list, so that it can be read without opening it."""
        if self._session.live_pane:
            self._session.dialog_scroll -= round(pages * DIALOG_PAGE)
        elif opened := self._session.opened:
            await (await opened.ready()).page(pages)

    async def go_to_start(self) -> None:
        if opened := self._being_read:
            await (await opened.ready()).go_to_start()
        else:
            await self._listing.move(-len(self._listing.entries))

    async def go_to_end(self) -> None:
        if opened := self._being_read:
            await (await opened.ready()).go_to_end()
        else:
            await self._listing.move(len(self._listing.entries))

    async def jump(self, direction: int) -> None:
        if opened := self._being_read:
            await (await opened.ready()).jump(direction)

    async def jump_to_match(self, direction: int) -> None:
        if not ((reader := self._session.reader) and reader.document.pattern):
            await self.jump(direction)
        elif not await reader.jump_to_match(direction):
            self._session.message = "Not found in this diff."

    async def enter(self) -> None:
        session = self._session
        if (reader := session.reader) and session.opened:
            await session.opened.ready()
            if reader.in_tree:
                reader.in_tree = False
                await reader.set_folded(False)
            else:
                await reader.toggle_fold()
        elif (pane := session.live_pane) and session.entry and session.entry.waiting:
            if pane in self._inbox.waiting():
                session.dialog_scroll = 0
                session.in_place.hand_keys_to(pane)
        else:
            await self.read()

    async def read(self) -> None:
        """Of an agent that has yet to answer, there is only the diff to read."""
        if (opened := self._session.opened) is None:
            return
        if opened.entry.live and opened.tab is ItemTab.ANSWER:
            opened.show(ItemTab.DIFF)
        self._session.reading = True
        await self._mark_read()

    async def _read_unless_live(self) -> None:
        if self._session.live_pane:
            self._session.reading = False
        else:
            await self.read()

    async def to_list(self) -> None:
        if self._listing.subject is None:
            self._session.reading = False
            if (opened := self._session.opened) and opened.entry.live:
                opened.show(ItemTab.ANSWER)

    async def back(self) -> None:
        session, reader = self._session, self._session.reader
        if reader and (reader.in_tree or reader.selecting_from):
            reader.in_tree, reader.selecting_from = False, None
        elif reader and reader.document.pattern:
            await reader.search("")
        elif self._listing.subject:
            session.host.leave()  # for the screen that opened it, where no key does harm
        elif session.reading:
            await self.to_list()
        elif self._listing.filtered:
            await self._listing.filter(Query())
        else:
            session.departure.begin("back", BACK_SECONDS, session.host.leave)

    async def go_to_pane(self) -> None:
        session = self._session
        if (entry := session.entry) is None:
            return
        if (pane := self._panes.get(entry.pane_id)) is None:
            session.message = "That pane has been closed."
            return

        def leave() -> None:
            if entry.item and entry.unread:
                spawn(self._inbox.mark([entry.item.id], Status.READ))
            if self._panes.get(pane.id):
                session.host.leave(for_pane=pane)

        session.message = f"To the pane. {session.key_of('go-to-pane')} again: to the start."
        session.departure.begin("go-to-pane", PANE_SECONDS, leave)

    async def help(self) -> None:
        self._session.helping, self._session.help_scroll = True, 0

    # Looking

    async def toggle_tab(self, tab: ItemTab) -> None:
        if (opened := self._session.opened) is None or opened.entry.outgoing:
            return
        if tab not in opened.entry.tabs:
            self._session.message = f"This has no {tab} tab."
            return
        opened.show(opened.entry.tabs[0] if opened.tab is tab else tab)
        await self._read_unless_live()

    async def next_tab(self, direction: int) -> None:
        if opened := self._session.opened:
            await self.toggle_tab(_after(opened.tab, opened.entry.tabs[::direction]))

    async def copy_all(self) -> None:
        if pane := self._session.live_pane:
            self._copy(pane.terminal.screen_text().strip("\n"))
        elif opened := self._session.opened:
            self._copy(await (await opened.ready()).whole_text())

    async def copy_block(self) -> None:
        if (opened := self._session.opened) and not self._session.live_pane:
            self._copy(await (await opened.ready()).block_text())

    async def search(self) -> None:
        if self._session.reader:
            self._session.search = TextField()
        else:
            self._session.reading = False
            self._session.search = TextField(self._listing.query.words)

    async def next_agent(self) -> None:
        known = (await self._inbox.store.facets()).agents
        live = (pane.status.agent for pane in self._panes if pane.status)
        agent = _after(self._listing.query.agent, [None, *sorted({*known, *live})])
        await self._filter(replace(self._listing.query, agent=agent))

    async def next_workspace(self) -> None:
        names = {workspace.id: workspace.name for workspace in self._workspaces}
        names |= (await self._inbox.store.facets()).workspaces | names
        chosen = _after(self._listing.query.workspace_id, [None, *names])
        self._session.workspace_name = names[chosen] if chosen else ""
        await self._filter(replace(self._listing.query, workspace_id=chosen))

    async def next_status(self) -> None:
        choices = [tuple(Status), *((status,) for status in Status)]
        statuses = _after(self._listing.query.statuses, choices)
        await self._filter(replace(self._listing.query, statuses=statuses))

    # Replying

    async def reply(self) -> None:
        if (opened := self._session.opened) and not opened.entry.outgoing:
            if opened.entry.item and not opened.draft.reply:
                await self._take_draft_begun_at_dialog(opened)
            self._session.composer = Composer(opened)
            await self._mark_read()

    async def comment(self) -> None:
        if not (opened := self._session.opened) or not (opened.entry.item or opened.reader):
            return
        if (place := await (await opened.ready()).place()) is None:
            self._session.message = "There is nothing here to comment on."
            return
        if reader := opened.reader:
            reader.end_selection()
        self._session.composer = Composer(opened, place)
        await self.read()

    async def remove_comment(self) -> None:
        if (opened := self._being_read) and (place := await (await opened.ready()).place()):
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

    # Clearing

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
            self._session.question = Question("Delete this item and its snapshots", choices)

    async def undo(self) -> None:
        if not (item_ids := await self._inbox.undo_done()):
            self._session.message = "There is nothing to undo."
            return
        await self._listing.fetch(select=item_ids[0])
        self._session.message = f"{counted(len(item_ids), 'item')} brought back."

    @property
    def _item(self) -> Item | None:
        return self._session.entry.item if self._session.entry else None

    @property
    def _being_read(self) -> Opened | None:
        return self._session.opened if self._session.reading else None

    async def _mark_read(self) -> None:
        if (item := self._item) and item.status is Status.UNREAD:
            self._listing.keep_in_place(item.id)
            await self._inbox.mark([item.id], Status.READ)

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

    async def _filter(self, query: Query) -> None:
        self._session.reading = False
        await self._listing.filter(query)

    def _copy(self, text: str) -> None:
        if text:
            self._session.view.copy(text)
        else:
            self._session.message = "There is nothing here to copy."


def _after(current: T, choices: Sequence[T]) -> T:
    index = choices.index(current) + 1 if current in choices else 0
    return choices[index % len(choices)]
