"""Decides, by mode, what a key, a paste or a click means."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.review.drafts import Draft
from vibelink_tui.terminal import encode_key_name, encode_paste
from vibelink_tui.ui.review.actions import Actions
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.editor import Editor
from vibelink_tui.ui.review.keys import EDITOR_KEY, NEWLINE_KEYS, Mode, binding_for
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.session import Session
from vibelink_tui.wire.errors import VibeLinkError

WHEEL_ROWS = 3
MAX_SEARCH_CHARACTERS = 200


class Controller:
    """Input is handled strictly in order, so keys typed ahead mean what the typist meant."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._runtime = session.runtime
        self._actions = Actions(session)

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
                session.helping = False
            elif session.composer and session.opened:
                await self._write(session.composer, session.opened, key)
            elif session.search:
                await self._search(session.search, key)
            elif binding := binding_for(key):
                if key != "enter":
                    session.in_place.forget_typing()
                arguments = () if binding.argument is None else (binding.argument,)
                await getattr(self._actions, binding.action)(*arguments)
                session.last_action = binding.action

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

    async def click_key(self, key: str) -> None:
        """A click on a hint or tab is that key for Review: never text, or a dialog's answer."""
        session = self._session
        if session.mode is Mode.ANSWER:
            session.in_place.stop()
            session.in_place.forget_typing()
            session.host.repaint()
            return
        if len(key) == 1:
            session.composer = session.search = None
        await self.press(key)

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
                self._runtime.events.publish(Notice(str(error), "warning"))
            except Exception as error:
                report_failure("handling input in Review", error)
            session.host.repaint()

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
        elif len(key) == 1:
            composer.insert(key)
        else:
            composer.press(key)

    async def _write_in_editor(self, composer: Composer) -> None:
        if (text := await self._runtime.view.edit(composer.editor.text)) is not None:
            composer.rewrite(text)
            self._session.host.repaint()

    async def _send(self, opened: Opened) -> None:
        runtime, entry = self._runtime, opened.entry
        if opened.draft:
            pane = runtime.inbox.pane_to_reply_to(entry.pane_id, entry.agent)
            # The draft goes only once the queue has its text on disk.
            text = opened.draft.as_prompt()
            async with runtime.delivery.submit(pane, text, wants_answer=False) as ticket:
                opened.keep(Draft())
                self._session.sent.add(ticket.prompt.id)
            await runtime.inbox.drafts.flush()
            self._session.reading = False
        self._session.in_place.heard(enter=True)
        self._session.stop_writing()

    async def _search(self, editor: Editor, key: str) -> None:
        session = self._session
        if key in ("up", "down"):
            await session.listing.move(1 if key == "down" else -1)
        elif key == "enter":
            session.search = None
        elif key in ("escape", "ctrl+c"):
            session.search = None
            await session.listing.filter(replace(session.listing.query, words=""))
        else:
            if len(key) == 1:
                editor.insert(key)
            else:
                editor.press(key)
            await self._run_search(editor)

    async def _run_search(self, editor: Editor) -> None:
        query = replace(self._session.listing.query, words=editor.text.strip())
        if query != self._session.listing.query:
            await self._session.listing.filter(query)
