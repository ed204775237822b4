"""Decides, by mode, what a key, a paste or a click means."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.pane import Pane
from vibelink_tui.terminal import encode_key_name, encode_paste
from vibelink_tui.ui.review.bookmark import return_to_bookmark
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.keys import EDITOR_KEY, NEWLINE_KEYS, Mode, action_of, line_for, line_of
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.question import Action
from vibelink_tui.ui.review.replies import Replies
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.review.text_field import TextField
from vibelink_tui.ui.review.tool_actions import ToolActions
from vibelink_tui.wire.errors import VibeLinkError

WHEEL_ROWS = 3
HELP_SCROLLING = {"down": 1, "up": -1, "page-down": 15, "page-up": -15}  # rows
MAX_SEARCH_CHARACTERS = 200
BURST_SECONDS = 0.01  # a move that comes this soon after the last was already waiting
LONGEST_UNDRAWN_SECONDS = 0.25


class ReviewController:
    """Input is handled strictly in order, so keys typed ahead mean what the typist meant."""

    def __init__(
        self,
        session: ReviewSession,
        actions: Mapping[str, Action],
        tools: ToolActions,
        replies: Replies,
    ) -> None:
        self._session = session
        self._actions = actions
        self._tools = tools
        self._replies = replies
        self._idle_since = 0.0
        self._drawn_at = 0.0
        self._put_off: asyncio.TimerHandle | None = None  # the drawing of a burst of moves

    async def start(self) -> None:
        async with self._handling():
            await self._session.listing.fetch()
            await return_to_bookmark(self._session, self._actions)

    async def press(self, key: str) -> None:
        """`key` is the character that it types, if any, and otherwise its name."""
        session = self._session
        action = action_of(line_for(session.keymap, key) or "")
        moving = action in ("down", "up") and session.mode in (Mode.LIST, Mode.READ)
        async with self._handling(may_put_off=moving):
            if session.departure.action:
                await self._while_leaving(key, action)
            elif pane := session.in_place.pane:
                # It was on its way here already when Enter handed the keys over.
                _type_into(pane, key)
            elif session.in_place.pausing:
                session.in_place.heard(enter=key == "enter")
            elif session.helping:
                self._in_help(line_for(session.keymap, key) or "")
            elif question := session.question:
                session.question = None
                if key in question.choices:
                    await question.choices[key][1]()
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
                session.composer = session.search = session.question = None
                await self._run(line)

    async def paste(self, text: str) -> None:
        session = self._session
        async with self._handling():
            if pane := session.in_place.pane or self._leave_now():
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
                await self._actions["open"]()

    async def click_body(self, y: int, *, in_tree: bool) -> None:
        """In a diff, a second click on a row folds or unfolds it."""
        session = self._session
        async with self._handling():
            if not (session.opened and session.mode in (Mode.LIST, Mode.READ)):
                return
            reader = session.reader
            if reader is None:
                await session.opened.body.point_at(y)
                await self._actions["open"]()
            elif not in_tree:
                before = reader.cursor
                await reader.point_at(y)
                if reader.cursor == before:
                    await reader.toggle_fold()
            elif (index := reader.document.tree.file_at(y)) is not None:
                await reader.go_to_file(index)

    async def wheel(self, direction: int, *, over_list: bool) -> None:
        session = self._session
        async with self._handling():
            if over_list and session.mode in (Mode.LIST, Mode.READ, Mode.SEARCH):
                session.reading = False
                await session.listing.move(direction)
            elif session.live_pane:
                session.dialog_scroll -= direction * WHEEL_ROWS
            elif session.opened:
                await (await session.opened.ready()).scroll(direction * WHEEL_ROWS)

    @asynccontextmanager
    async def _handling(self, *, may_put_off: bool = False) -> AsyncIterator[None]:
        """Of moves that come faster than they can be drawn, only the last is."""
        session, loop = self._session, asyncio.get_running_loop()
        now = loop.time()
        in_burst = now - self._idle_since < BURST_SECONDS
        put_off = may_put_off and in_burst and now - self._drawn_at < LONGEST_UNDRAWN_SECONDS
        async with session.lock:
            session.message = ""
            try:
                if self._put_off:
                    self._put_off.cancel()
                    self._put_off = None
                    if not may_put_off:
                        await session.catch_up()
                yield
                if not put_off:
                    await session.catch_up()
            except VibeLinkError as error:
                session.view.tell(str(error), "warning")
            except Exception as error:
                report_failure("handling input in Review", error)
            self._idle_since = loop.time()
            if put_off:
                self._put_off = loop.call_later(BURST_SECONDS, session.update_soon)
            else:
                self._drawn_at = self._idle_since
                session.screen.repaint()

    async def _run(self, line: str) -> None:
        session, action = self._session, action_of(line)
        if action != "open":
            session.in_place.forget_typing()
        if action and action in self._actions:
            await self._actions[action]()
        else:
            await self._tools.run(line)
        session.last_action = action or ""

    async def _while_leaving(self, key: str, action: str | None) -> None:
        departure = self._session.departure
        if action != departure.action:
            if pane := self._leave_now():
                _type_into(pane, key)
        elif action == "go-to-pane":
            departure.cancel()
            await self._run(line_of("start"))
        else:
            await self._run(line_of("back"))

    def _leave_now(self) -> Pane | None:
        """If Review was about to close: the pane that has the keys from now on."""
        if not self._session.departure.action:
            return None
        self._session.departure.finish()
        pane = self._session.view.pane
        return pane if pane and pane.alive else None

    def _in_help(self, line: str) -> None:
        rows = HELP_SCROLLING.get(action_of(line) or "", 0)
        self._session.help_scroll += rows
        self._session.helping = bool(rows)

    def _take_keys_back(self) -> bool:
        session = self._session
        if answering := session.mode is Mode.ANSWER:
            session.in_place.stop()
            session.in_place.forget_typing()
            session.screen.repaint()
        return answering

    def _to_list(self) -> None:
        session = self._session
        session.in_place.stop()
        session.in_place.forget_typing()
        session.stop_writing()
        session.search = session.question = None
        session.reading, session.last_action = False, ""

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
            self._session.screen.repaint()

    async def _send(self, opened: Opened) -> None:
        if opened.draft:
            await self._replies.send_draft(opened)
        self._session.in_place.heard(enter=True)
        self._session.stop_writing()

    async def _search(self, field: TextField, key: str) -> None:
        session = self._session
        if reader := session.reader:
            if key in ("enter", "escape", "ctrl+c"):
                session.search, words = None, field.text * (key == "enter")
                if not await reader.search(words) and words:
                    session.message = "Not found in this diff."
            else:
                field.press(key)
        elif key in ("up", "down"):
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
        if query != self._session.listing.query and not self._session.reader:
            await self._session.listing.filter(query)


def _type_into(pane: Pane, key: str) -> None:
    pane.write(key.encode() if len(key) == 1 else encode_key_name(key, pane.terminal.modes), "user")
