"""Searching the scrollback of every pane at once."""

import asyncio
import time

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.terminal import Match
from vibelink_tui.terminal.search import search_in_steps
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Picker, choice
from vibelink_tui.ui.widgets.row_list import ListRow
from vibelink_tui.ui.widgets.summary import Summaries

Found = tuple[Pane, Match, str]

MAX_MATCHES_PER_PANE = 50
PAUSE_SECONDS = 0.1
SLICE_SECONDS = 0.004  # how long the search keeps the loop to itself
REST_SECONDS = 0.001  # long enough for a key and its echo, which take several turns of the loop
CONTEXT_CHARACTERS = 20


class SearchAll(Picker[Found]):
    placeholder = "text to find in any pane"

    def __init__(self, panes: Panes, workspaces: Workspaces, summaries: Summaries) -> None:
        super().__init__("Search all panes", [], "go there")
        self.shown.nothing = ""
        self._panes, self._workspaces, self._summaries = panes, workspaces, summaries
        self._search: asyncio.Task[None] | None = None

    def matching(self, query: str) -> list[ListRow[Found]]:
        if self._search is not None:
            self._search.cancel()
        self.shown.nothing = "Searching…" if query else ""
        self._search = spawn(self._run(query)) if query else None
        return []

    def on_input_submitted(self) -> None:
        """An Enter that comes before the results takes the first of them."""
        if self._search is not None and not self._search.done():
            self._search.add_done_callback(lambda _: self.call_later(self._submit_again))

    def on_unmount(self) -> None:
        if self._search is not None:
            self._search.cancel()

    async def _submit_again(self) -> None:
        await self.line.action_submit()

    async def _run(self, query: str) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        found: list[ListRow[Found]] = []
        rested = time.monotonic()
        for pane in self._panes:
            if not self._panes.get(pane.id):
                continue
            label, enough = self._label(pane), len(found) + MAX_MATCHES_PER_PANE
            for match in search_in_steps(pane.terminal, query, backward=True):
                if match:
                    found.append(choice((pane, match, query), label, _excerpt(match, query)))
                if len(found) == enough:
                    break
                if time.monotonic() - rested > SLICE_SECONDS:
                    await asyncio.sleep(REST_SECONDS)
                    rested = time.monotonic()
        self.shown.nothing = "Not found in any pane."
        self.shown.show(found, from_top=True)

    def _label(self, pane: Pane) -> str:
        workspace, tab = self._workspaces.locate(pane.id)
        name = self._summaries.of_pane(pane).name
        return f"{workspace.name} {workspace.tabs.index(tab) + 1} {name}"


def _excerpt(match: Match, query: str) -> Text:
    line = one_line(match.text)
    start = max(0, line.casefold().find(query.casefold()) - CONTEXT_CHARACTERS)
    text = Text("…" * bool(start) + line[start:])
    text.highlight_words([query], theme.REVERSE, case_sensitive=False)
    return text
