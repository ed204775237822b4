"""The `view` commands that act on the focused pane: rename, close, paste, scroll back, search."""

import re
from dataclasses import dataclass

from vibelink_tui.commands.engine.invocation import bind
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.terminal import encode_paste
from vibelink_tui.ui.actions import Actions
from vibelink_tui.ui.client.clipboard import Clipboard
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.screens.search import Found
from vibelink_tui.ui.widgets.dialogs import Confirm, TextQuestion
from vibelink_tui.ui.widgets.summary import Summaries
from vibelink_tui.wire.errors import NotFound


@dataclass(frozen=True, slots=True)
class PaneTools:
    panes: Panes
    viewpoint: Viewpoint
    summaries: Summaries
    screens: ScreenStack
    scrolling: Scrolling
    clipboard: Clipboard

    def rename(self) -> None:
        pane = self.summaries.naming_pane(tab) if (tab := self.viewpoint.layout) else self._focused

        def rename(name: str | None) -> None:
            if name is not None:
                self.panes.rename(pane, name)

        self.screens.push(TextQuestion("Name this tab", pane.name or ""), rename)

    def move_tab(self, actions: Actions) -> None:
        def move(number: str | None) -> None:
            if number and re.fullmatch("[0-9]{1,9}", number.strip()):
                actions.run(bind("tab move", number=int(number)))
            elif number:
                actions.tell(f"{number!r} is not a tab's number.", "warning")

        self.screens.push(TextQuestion("Move this tab to"), move)

    def close(self) -> None:
        pane = self._focused

        def close(confirmed: bool | None) -> None:
            if confirmed:
                self.panes.close(pane)

        if work := _work_in(pane):
            question = f"{work} in this pane. Close it, and end what runs there?"
            self.screens.push(Confirm("Close pane?", question, "close"), close)
        else:
            close(True)

    def paste(self) -> None:
        if not (text := self.clipboard.text):
            raise NotFound("Nothing has been copied yet.")
        pane = self._focused
        self.scrolling.leave(pane)
        self.panes.note_typing(self.viewpoint, pane)
        pane.write(encode_paste(text.encode(errors="replace"), pane.terminal.modes), "user")

    def scroll_back(self) -> None:
        self.scrolling.enter(self._focused)

    def search(self) -> None:
        self.scrolling.ask_search(self._focused, backward=True)

    def go_to_match(self, found: Found | None) -> None:
        if found and self.panes.get(found[0].id):
            pane, match, query = found
            self.panes.focus(pane, self.viewpoint)
            mode = self.scrolling.enter(pane)
            mode.search(query, True)
            mode.go_to(match.line, match.column)

    @property
    def _focused(self) -> Pane:
        if (pane := self.panes.get(self.viewpoint.pane_id)) is None:
            raise NotFound("No pane is open here.")
        return pane


def _work_in(pane: Pane) -> str:
    """What closing the pane would end, in words. Empty if nothing would be lost."""
    pane.check_foreground()
    if pane.status:
        return f"{pane.status.agent} is {pane.status.state}" if pane.status.busy else ""
    if pane.alive and pane.launch.is_shell and pane.foreground_pid() not in (None, pane.pid):
        return f"{pane.job} is running"
    return ""
