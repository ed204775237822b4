"""Runs the commands that are not Review's own, for the selected entry."""

from typing import cast

from vibelink_tui.base.background import spawn
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.wire.errors import VibeLinkError

SHOWN_CHARACTERS = 400


class ToolActions:
    def __init__(
        self, session: ReviewSession, panes: Panes, workspaces: Workspaces, dispatcher: Dispatcher
    ) -> None:
        self._session = session
        self._panes = panes
        self._workspaces = workspaces
        self._dispatcher = dispatcher

    def run(self, line: str) -> None:
        self.start(parse_binding(line))

    def start(self, invocation: Invocation) -> None:
        """As if it were typed in the entry's pane. It may take long, so no key waits for it."""
        view, entry = self._session.view, self._session.entry
        pane = self._panes.get(entry.pane_id) if entry else view.pane
        workspace = self._workspaces.get(entry.workspace_id) if entry else view.workspace

        async def run() -> None:
            try:
                result = await self._dispatcher.run(
                    invocation, cast(View, view), pane=pane, workspace=workspace
                )
            except VibeLinkError as error:
                view.tell(str(error), "warning")
            else:
                if output := invocation.command.as_text(result).strip():
                    view.tell(output[:SHOWN_CHARACTERS])

        spawn(run())
