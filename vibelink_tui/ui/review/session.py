"""One visit to Review: what is selected, which mode it is in, and how it follows the agents."""

import asyncio
from functools import partial
from typing import Protocol

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.config.settings import Settings
from vibelink_tui.hosts.remote_panes import RemotePane
from vibelink_tui.panes.elsewhere import RemotePaneChanged
from vibelink_tui.panes.events import LayoutChanged, PaneExited
from vibelink_tui.panes.pane import Pane, PaneInput, PaneOutput, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.prompts.delivery import Delivery, QueueChanged
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.events import DraftChanged, ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Status
from vibelink_tui.tasks.task import TaskChanged
from vibelink_tui.terminal.colours import Colours
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.review.browser_notes import browser_pieces
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.departure import Departure
from vibelink_tui.ui.review.diff_tabs import DiffTabs
from vibelink_tui.ui.review.entries import ItemTab, QueueEntry
from vibelink_tui.ui.review.in_place import InPlace
from vibelink_tui.ui.review.keys import Keymap, Mode, first_key, line_of
from vibelink_tui.ui.review.listing import Listing
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.question import Question
from vibelink_tui.ui.review.text_field import TextField
from vibelink_tui.ui.widgets.screen import ScreenHost

BLINK_SECONDS = 0.05  # the old text stays this long, so that no empty frame shows before the new

_ENTER_ENDINGS = (b"\r", b"\x1b[13u")


class SessionScreen(Protocol):
    """The screen that shows a session."""

    def repaint(self) -> None: ...
    def leave(self, for_pane: Pane | None = None) -> None: ...


class ReviewSession:
    def __init__(
        self,
        screen: SessionScreen,
        view: ScreenHost,
        listing: Listing,
        inbox: Inbox,
        diff_tabs: DiffTabs,
        browser_turns: BrowserTurns,
        panes: Panes,
        delivery: Delivery,
        configuration: Configuration,
    ) -> None:
        self._configuration = configuration
        self._inbox = inbox
        self._diff_tabs = diff_tabs
        self._browser_turns = browser_turns
        self._panes = panes
        self._delivery = delivery
        self.screen = screen
        self.view = view
        self.listing = listing
        self.in_place = InPlace(view, self._after_pause)
        self.opened: Opened | None = None
        self.composer: Composer | None = None
        self.search: TextField | None = None
        self.question: Question | None = None
        self.departure = Departure()
        self.reading = listing.subject is not None
        self.helping = False
        self.help_scroll = 0
        self.workspace_name = ""  # of the filter
        self.message = ""  # about the last key; the next one clears it
        self.last_action = ""
        self.just_done: list[str] = []  # the items that the last `e` or `E` cleared
        self.sent: set[str] = set()  # the ids of the prompts written here
        self.dialog_scroll = 0  # rows up from the end of a waiting pane
        self.lock = asyncio.Lock()  # one key, or one update, at a time
        self._stale = False
        self._updating = False
        self._closed = False
        subscribe = view.events.subscribe
        self._subscriptions = [
            subscribe(DraftChanged, self._on_draft_changed),
            subscribe(TaskChanged, self.update_soon),
            subscribe(ItemsChanged, self._on_items_changed),
            subscribe(StatusChanged, self._on_pane_changed),
            subscribe(RemotePaneChanged, self._on_pane_changed),
            subscribe(PaneExited, self._on_pane_changed),
            subscribe(QueueChanged, self._on_queue_changed),
            subscribe(LayoutChanged, self.update_soon),
            subscribe(PaneOutput, self._on_output),
            subscribe(PaneInput, self._on_input),
        ]

    def close(self) -> None:
        self._closed = True
        self.departure.cancel()
        self.in_place.stop()
        while self._subscriptions:
            self._subscriptions.pop()()
        if self.opened:
            self.opened.close()

    @property
    def settings(self) -> Settings:
        return self._configuration.settings

    @property
    def keymap(self) -> Keymap:
        return self.settings.review.keys

    def key_of(self, action: str) -> str:
        return first_key(self.keymap, action) or f"`{line_of(action)}`"

    @property
    def mode(self) -> Mode:
        modes = {
            Mode.ANSWER: self.in_place.pane,
            Mode.SETTLE: self.in_place.pausing,
            Mode.HELP: self.helping,
            Mode.ASK: self.question,
            Mode.WRITE: self.composer,
            Mode.SEARCH: self.search,
            Mode.READ: self.reading,
        }
        return next((mode for mode, active in modes.items() if active), Mode.LIST)

    @property
    def entry(self) -> QueueEntry | None:
        return self.opened.entry if self.opened else None

    @property
    def live_pane(self) -> Pane | None:
        """The pane whose screen is shown."""
        opened = self.opened
        shown = opened and opened.entry.live and opened.tab is ItemTab.ANSWER
        return self._panes.get(opened.entry.pane_id) if opened and shown else None

    @property
    def reader(self) -> DiffReader | None:
        """The diff that is being read."""
        return self.opened.reader if self.opened and self.reading else None

    @property
    def being_read(self) -> Opened | None:
        return self.opened if self.reading else None

    @property
    def colours(self) -> Colours:
        return self._panes.colours

    @property
    def outgoing(self) -> list[Prompt]:
        """The unsent replies that belong with the selected entry."""
        if (entry := self.entry) is None:
            return []
        return [entry.outgoing] if entry.outgoing else self._delivery.pending(entry.pane_id)

    async def open_selected(self) -> None:
        entry = self.listing.selected
        before = self.entry
        if (
            self.opened
            and before
            and entry
            and (before.key, before.turn_id) == (entry.key, entry.turn_id)
        ):
            self.opened.update(entry)
            return
        opened = None
        if entry:
            draft = await self._inbox.drafts.get(entry.key)
            opened = Opened(
                self._inbox,
                self._diff_tabs,
                partial(browser_pieces, self._browser_turns, self.key_of("screenshots")),
                entry,
                draft,
                self.lock,
                self.screen.repaint,
            )
            await opened.ready(BLINK_SECONDS)
        if self.opened:
            self.opened.close()
        if opened and self._closed:
            opened.close()
        self.opened, self.composer, self.question, self.dialog_scroll = opened, None, None, 0
        self.reading = self.reading and entry is not None and not entry.live
        self.look_again()

    def look_again(self) -> None:
        """A host's screen does not stream, so the one on show is copied now and then."""
        if isinstance(pane := self.live_pane, RemotePane):
            pane.look_again()

    async def read(self) -> None:
        """Of an agent that has yet to answer, there is only the diff to read."""
        if (opened := self.opened) is None:
            return
        if opened.entry.live and opened.tab is ItemTab.ANSWER:
            opened.show(ItemTab.DIFF)
        self.reading = True
        await self.mark_read()

    async def mark_read(self) -> None:
        if (entry := self.entry) and entry.item and entry.unread:
            self.listing.keep_in_place(entry.item.id)
            await self._inbox.mark([entry.item.id], Status.READ)

    def stop_writing(self) -> None:
        self.composer = None
        self.refresh()  # the list marks the items that have drafts

    def refresh(self) -> None:
        self._stale = True
        self.update_soon()

    def _on_draft_changed(self, event: DraftChanged) -> None:
        """Another terminal may have Review open too."""
        opened = self.opened
        if opened is None or opened.entry.key != event.subject:
            self.refresh()  # the list marks the items that have drafts
        elif opened.draft is not event.draft:
            opened.take(event.draft)
            if self.composer:
                self.composer.reread()
            self.refresh()

    def _on_items_changed(self, _: ItemsChanged) -> None:
        self.refresh()

    def _on_queue_changed(self, event: QueueChanged) -> None:
        prompt = event.prompt
        if prompt.status is PromptStatus.DELIVERED and prompt.id in self.sent and not self.composer:
            self.message = f"{one_line(prompt.agent) or 'The agent'} took your reply."
        self.update_soon()

    def _on_pane_changed(self, event: StatusChanged | PaneExited) -> None:
        # This cannot wait for the lock: the very next key must not go to the pane.
        entry, pane = self.entry, event.pane
        if entry and entry.live and entry.pane_id == pane.id:
            busy = not isinstance(event, PaneExited) and pane.status and pane.status.busy
            waiting = busy and pane in self._inbox.waiting()
            if entry.waiting and not waiting and not self.reading:
                self.listing.held = entry
                if self.mode in (Mode.LIST, Mode.ANSWER):
                    self.in_place.pause()
            elif not busy and (self.reading or self.composer):
                self.listing.held = entry
            elif waiting and not entry.waiting:
                self.in_place.heard(enter=True)  # an Enter just now was not meant for a dialog
            self.screen.repaint()
        self.update_soon()

    def _on_output(self, event: PaneOutput) -> None:
        if event.pane is self.live_pane:
            self.screen.repaint()

    def _on_input(self, event: PaneInput) -> None:
        if event.pane is self.in_place.pane:
            self.in_place.heard(enter=event.data.endswith(_ENTER_ENDINGS))

    def _after_pause(self) -> None:
        self.update_soon()
        self.screen.repaint()

    def update_soon(self, _: object = None) -> None:
        if not (self._updating or self._closed):
            self._updating = True
            spawn(self._update())

    async def _update(self) -> None:
        async with self.lock:
            self._updating = False
            if not self._closed:
                await self.catch_up()

    async def catch_up(self) -> None:
        listing = self.listing
        if listing.held and not (self.in_place.pausing or self.composer or self.reading):
            moving_on = self.entry is not None and self.entry.key == listing.held.key
            listing.held = None
            listing.arrange()
            if moving_on:
                listing.select_first_open()
        if self._stale:
            self._stale = False
            await self._inbox.drafts.flush()
            await listing.fetch()
        else:
            listing.arrange()
        await self.open_selected()
        if self.opened:
            self.opened.seek(listing.query.words)
        self.screen.repaint()
