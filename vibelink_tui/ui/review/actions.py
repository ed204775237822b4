"""The `inbox` commands that move and look."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from vibelink_tui.base.background import spawn
from vibelink_tui.hosts.host import Feature
from vibelink_tui.hosts.remote_panes import RemotePane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Query, Status
from vibelink_tui.ui.review.departure import BACK_SECONDS, PANE_SECONDS
from vibelink_tui.ui.review.entries import ItemTab
from vibelink_tui.ui.review.question import Action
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
    ) -> None:
        self._session = session
        self._inbox = inbox
        self._panes = panes
        self._workspaces = workspaces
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
            "open": self.enter,
            "read": self._session.read,
            "list": self.to_list,
            "back": self.back,
            **{tab.action: partial(self.toggle_tab, tab) for tab in ItemTab},
            "next-tab": partial(self.next_tab, 1),
            "previous-tab": partial(self.next_tab, -1),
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
        if opened := self._session.being_read:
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
        if opened := self._session.being_read:
            await (await opened.ready()).go_to_start()
        else:
            await self._listing.move(-len(self._listing.entries))

    async def go_to_end(self) -> None:
        if opened := self._session.being_read:
            await (await opened.ready()).go_to_end()
        else:
            await self._listing.move(len(self._listing.entries))

    async def jump(self, direction: int) -> None:
        if opened := self._session.being_read:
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
            await self._session.read()

    async def _read_unless_live(self) -> None:
        if self._session.live_pane:
            self._session.reading = False
        else:
            await self._session.read()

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
            session.screen.leave()  # for the screen that opened it, where no key does harm
        elif session.reading:
            await self.to_list()
        elif self._listing.filtered:
            await self._listing.filter(Query())
        else:
            session.departure.begin("back", BACK_SECONDS, session.screen.leave)

    async def go_to_pane(self) -> None:
        session = self._session
        if (entry := session.entry) is None:
            return
        if (pane := self._panes.get(entry.pane_id)) is None:
            session.message = "That pane has been closed."
            return
        if isinstance(pane, RemotePane):
            pane.host.require(Feature.WINDOWS)  # now, so that nothing is marked read

        def leave() -> None:
            if entry.item and entry.unread:
                spawn(self._inbox.mark([entry.item.id], Status.READ))
            if self._panes.get(pane.id):
                session.screen.leave(for_pane=pane)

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
        live = (pane.status.agent for pane in self._panes.on_all_hosts() if pane.status)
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
