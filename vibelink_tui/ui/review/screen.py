"""Review as a Textual screen: one widget that shows frames, and input passed on in order.

Nothing in it takes the focus. A change of focus is asynchronous, and keys typed ahead of it would
go to the wrong place.
"""

import asyncio
import time

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.notices import Notice
from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.events import FocusChanged
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.events import ReviewActionAsked
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.review.actions import ReviewActions
from vibelink_tui.ui.review.bookmark import bookmark_of
from vibelink_tui.ui.review.clear_actions import ClearActions
from vibelink_tui.ui.review.controller import ReviewController
from vibelink_tui.ui.review.diff_actions import DiffActions
from vibelink_tui.ui.review.diff_tabs import DiffTabs
from vibelink_tui.ui.review.entries import EntryMaker
from vibelink_tui.ui.review.frame import Frame, FramePainter
from vibelink_tui.ui.review.keys import line_of
from vibelink_tui.ui.review.listing import Listing
from vibelink_tui.ui.review.question import Action
from vibelink_tui.ui.review.replies import Replies
from vibelink_tui.ui.review.reply_actions import ReplyActions
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.review.subject import DiffSubject
from vibelink_tui.ui.review.task_keys import TaskKeys
from vibelink_tui.ui.review.tool_actions import ToolActions
from vibelink_tui.ui.runner import RowRunner, go_to
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.private import context_of, paint_now
from vibelink_tui.ui.widgets.screen import FullScreen

FRAME_SECONDS = 1 / 50
AGES_SECONDS = 1.0


class Sheet(Widget):
    """Shows a frame, and repaints only the rows that differ from the last."""

    frame = Frame()

    def show(self, frame: Frame) -> None:
        before, self.frame = self.frame.rows, frame
        for y, row in enumerate(frame.rows):
            if y >= len(before) or row != before[y]:
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        rows = self.frame.rows
        row = rows[y] if y < len(rows) else Strip([])
        return row.adjust_cell_length(self.size.width, theme.PLAIN)


class ReviewScreen(FullScreen):
    CSS_PATH = "screen.tcss"

    def __init__(
        self,
        inbox: Inbox,
        panes: Panes,
        workspaces: Workspaces,
        entries: EntryMaker,
        delivery: Delivery,
        configuration: Configuration,
        diffs: Diffs,
        browser_turns: BrowserTurns,
        desks: Desks,
        hosts: Hosts,
        runner: RowRunner,
        subject: DiffSubject | None = None,
    ) -> None:
        """With a `subject`, it shows that diff alone."""
        super().__init__()
        self._sheet = Sheet()
        listing = Listing(inbox, delivery, entries, subject)
        session = self._session = ReviewSession(
            self,
            self.view,
            listing,
            inbox,
            DiffTabs(inbox, diffs, hosts),
            browser_turns,
            panes,
            delivery,
            configuration,
        )
        replies = Replies(session, inbox, delivery)
        tools = ToolActions(session, panes, workspaces, hosts, runner)
        actions: dict[str, Action] = {
            **ReviewActions(session, inbox, panes, workspaces).by_name(),
            **ReplyActions(session, inbox, delivery).by_name(),
            **ClearActions(session, inbox).by_name(),
            **DiffActions(session, inbox, diffs.reverts, hosts, replies).by_name(),
            **TaskKeys(session, desks).by_name(),
            **tools.by_name(),
        }
        self._controller = ReviewController(session, actions, tools, replies)
        self._painter = FramePainter(self._session)
        self._next_frame: asyncio.TimerHandle | None = None
        self._painted_at = 0.0

    def compose(self) -> ComposeResult:
        yield self._sheet

    async def on_mount(self) -> None:
        self.listen(Notice, lambda _: self.repaint())
        self.listen(FocusChanged, lambda _: self.repaint())  # a terminal may have attached
        self.listen(SettingsChanged, lambda _: self.repaint())
        self.listen(ReviewActionAsked, self._on_action_asked)
        self.set_interval(AGES_SECONDS, self.repaint)
        self.set_interval(AGES_SECONDS, self._session.look_again)
        await self._controller.start()
        self._paint()

    def on_unmount(self) -> None:
        self._session.close()

    def on_screen_suspend(self) -> None:
        self._session.in_place.stop()
        self._session.departure.cancel()

    def on_resize(self, event: events.Resize) -> None:
        self.repaint()

    async def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.view.notice:
            self.view.clear_notice()
        # An input method may commit several characters as one key.
        for key in event.character if event.character and event.is_printable else [event.key]:
            await self._controller.press(key)

    async def on_paste(self, event: events.Paste) -> None:
        event.stop()
        await self._controller.paste(event.text)

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        frame, (x, y) = self._sheet.frame, event.screen_offset
        if meaning := event.style.meta.get("action"):
            await self._controller.click(meaning)
        elif y in frame.entries and (x < frame.list_width or y < frame.top):
            await self._controller.click_entry(frame.entries[y])
        elif x >= frame.list_width and y in frame.body:
            await self._controller.click_body(y - frame.body.start, in_tree=x < frame.tree_width)

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self._controller.wheel(1, over_list=event.screen_x < self._sheet.frame.list_width)

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self._controller.wheel(-1, over_list=event.screen_x < self._sheet.frame.list_width)

    def _on_action_asked(self, asked: ReviewActionAsked) -> None:
        if asked.view is self.view:
            asked.work = spawn(self._controller.run(line_of(asked.action)))

    def leave(self, for_pane: Pane | None = None) -> None:
        if not (self.is_attached and self.is_active):
            return
        with context_of(self):  # a timer may be the caller
            app = self.app
            if for_pane and not go_to(self.view, for_pane):
                return
            app.pop_screen()
            while for_pane and len(app.screen_stack) > 1:  # the screen that opened this one
                app.pop_screen()

    def repaint(self) -> None:
        """Draw soon: at once after a lull, and then at the frame rate."""
        if self._next_frame is None and self._session.view.attached:
            loop = asyncio.get_running_loop()
            self._next_frame = loop.call_at(self._painted_at + FRAME_SECONDS, self._paint_due)

    def _paint_due(self) -> None:
        self._next_frame = None
        self._painted_at = asyncio.get_running_loop().time()
        if self.is_attached:
            # An event may have asked for this frame, and Textual's timers need their app.
            with context_of(self):
                self._paint()
                if self.is_current:
                    paint_now(self)

    def _paint(self) -> None:
        view = self.view
        view.open_screen.moved_to(bookmark_of(self._session))
        try:
            frame = self._painter.paint(
                *view.size,
                time.time(),
                view.notice,
                prefixed=view.prefix_pending,
                dark=self.app.current_theme.dark,
            )
        except Exception as error:
            report_failure("drawing Review", error)
            return
        if frame.cursor:
            self.app.cursor_position = frame.cursor  # where an input method shows its candidates
        self._sheet.show(frame)
