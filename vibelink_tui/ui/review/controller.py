"""Decides, by mode, what a key, a paste or a click means."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.terminal import encode_key_name, encode_paste
from vibelink_tui.ui.review.actions import ReviewActions
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.keys import EDITOR_KEY, NEWLINE_KEYS, Mode, action_of, line_for
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.review.text_field import TextField
from vibelink_tui.ui.review.tool_actions import ToolActions
from vibelink_tui.wire.errors import VibeLinkError

WHEEL_ROWS = 3
HELP_SCROLLING = {"down": 1, "up": -1, "page-down": 15, "page-up": -15}  # rows
MAX_SEARCH_CHARACTERS = 200


class ReviewController:
    """Input is handled strictly in order, so keys typed ahead mean what the typist meant."""

    def __init__(
        self,
        session: ReviewSession,
        actions: ReviewActions,
        tools: ToolActions,
        inbox: Inbox,
        delivery: Delivery,
    ) -> None:
        self._session = session
        self._actions = actions
        self._by_name = actions.by_name()
        self._inbox = inbox
        self._delivery = delivery
        self._tools = tools

    async def start(self) -> None:
        async with self._handling():
            await self._session.listing.fetch()

    async def press(self, key: str) -> None:
        """`key` is the character that it types, if any, and otherwise its name."""
        session = self._session
        async with self._handling():
            if pane := session.in_place.pane:
                # It was on its way here already when Enter handed the keys over.
                typed = key.encode() if len(key) == 1 else encode_key_name(key, pane.terminal.modes)
                pane.write(typed, "user")
            elif session.in_place.pausing:
                session.in_place.heard(enter=key == "enter")
            elif session.helping:
                self._in_help(line_for(session.keymap, key) or "")
            elif session.composer and session.opened:
                await self._write(session.composer, session.opened, key)
            elif session.search:
                await self._search(session.search, key)
            elif line := line_for(session.keymap, key):
                await self._run(line)

    async def run(self, line: str) -> None:
        """A command that came by a click or from outside: never text, or a dialog's answer."""
        session = self._session
        async with self._handling():
            if session.mode is Mode.HELP:
                self._in_help(line)
            elif not (self._take_keys_back() or session.in_place.pausing):
                session.composer = session.search = None
                await self._run(line)

    async def paste(self, text: str) -> None:
        session = self._session
        async with self._handling():
            if pane := session.in_place.pane:
                pane.write(encode_paste(text.encode(), pane.terminal.modes), "user")
            elif session.composer:
                session.composer.insert(text)
            elif session.search:
                session.search.insert(one_line(text)[:MAX_SEARCH_CHARACTERS])
                await self._run_search(session.search)

    async def click(self, meaning: str) -> None:
        """A hint or a tab stands for a command, or for a key of a text field."""
        if action_of(meaning):
            await self.run(meaning)
        elif not self._take_keys_back():
            await self.press(meaning)

    async def click_entry(self, key: str) -> None:
        """The first click selects an entry, and the next opens it."""
        session = self._session
        async with self._handling():
            again = session.mode is Mode.LIST and session.entry and session.entry.key == key
            self._to_list()
            session.listing.select(key)
            if again:
                await self._actions.enter()

    async def click_body(self, y: int) -> None:
        session = self._session
        async with self._handling():
            if session.opened and session.mode in (Mode.LIST, Mode.READ):
                session.opened.page.viewport.point_at(y)
                await self._actions.enter()

    async def wheel(self, direction: int, *, over_list: bool) -> None:
        session = self._session
        async with self._handling():
            if over_list and session.mode in (Mode.LIST, Mode.READ, Mode.SEARCH):
                session.reading = False
                await session.listing.move(direction)
            elif session.live_pane:
                session.dialog_scroll -= direction * WHEEL_ROWS
            elif session.opened:
                (await session.opened.page.ready()).scroll(direction * WHEEL_ROWS)

    @asynccontextmanager
    async def _handling(self) -> AsyncIterator[None]:
        session = self._session
        async with session.lock:
            session.message = ""
            try:
                yield
                await session.catch_up()
            except VibeLinkError as error:
                session.view.tell(str(error), "warning")
            except Exception as error:
                report_failure("handling input in Review", error)
            session.host.repaint()

    async def _run(self, line: str) -> None:
        session, action = self._session, action_of(line)
        if action != "open":
            session.in_place.forget_typing()
        if action in self._by_name:
            await self._by_name[action]()
        else:
            self._tools.run(line)
        session.last_action = action or ""

    def _in_help(self, line: str) -> None:
        rows = HELP_SCROLLING.get(action_of(line) or "", 0)
        self._session.help_scroll += rows
        self._session.helping = bool(rows)

    def _take_keys_back(self) -> bool:
        session = self._session
        if answering := session.mode is Mode.ANSWER:
            session.in_place.stop()
            session.in_place.forget_typing()
            session.host.repaint()
        return answering

    def _to_list(self) -> None:
        session = self._session
        session.in_place.stop()
        session.in_place.forget_typing()
        session.stop_writing()
        session.search, session.reading, session.last_action = None, False, ""

    async def _write(self, composer: Composer, opened: Opened, key: str) -> None:
        if key in NEWLINE_KEYS:
            composer.insert("\n")
        elif key == EDITOR_KEY:
            spawn(self._write_in_editor(composer))
        elif key == "enter" and composer.place is None:
            await self._send(opened)
        elif key in ("enter", "escape", "ctrl+c"):
            self._session.stop_writing()
        else:
            composer.press(key)

    async def _write_in_editor(self, composer: Composer) -> None:
        if (text := await self._session.view.edit(composer.field.text)) is not None:
            composer.rewrite(text)
            self._session.host.repaint()

    async def _send(self, opened: Opened) -> None:
        entry = opened.entry
        if opened.draft:
            pane = self._inbox.pane_to_reply_to(entry.pane_id, entry.agent)
            # The draft goes only once the queue has its text on disk.
            text = opened.draft.as_prompt()
            async with self._delivery.submit(pane, text, wants_answer=False) as ticket:
                opened.keep(Draft())
                self._session.sent.add(ticket.prompt.id)
            await self._inbox.drafts.flush()
            self._session.reading = False
        self._session.in_place.heard(enter=True)
        self._session.stop_writing()

    async def _search(self, field: TextField, key: str) -> None:
        session = self._session
        if key in ("up", "down"):
            await session.listing.move(1 if key == "down" else -1)
        elif key == "enter":
            session.search = None
        elif key in ("escape", "ctrl+c"):
            session.search = None
            await session.listing.filter(replace(session.listing.query, words=""))
        else:
            field.press(key)
            await self._run_search(field)

    async def _run_search(self, field: TextField) -> None:
        query = replace(self._session.listing.query, words=field.text.strip())
        if query != self._session.listing.query:
            await self._session.listing.filter(query)
