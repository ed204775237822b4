"""Acts on a row of Review or the board, on whichever machine that row is."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import cast

from vibelink_tui.base.background import spawn
from vibelink_tui.base.host_ids import own_id
from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.parsing import parse, read_line
from vibelink_tui.hosts.forwarding import output_of
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ui.widgets.screen import ScreenHost
from vibelink_tui.wire.errors import VibeLinkError

MAX_MESSAGE = 400  # characters in the bottom line

# Any other group is about a pane, an item, a task or their files.
_ABOUT_THIS_MACHINE = frozenset(("client", "config", "help", "host", "server", "tab", "view"))


@dataclass(frozen=True, slots=True)
class RowRunner:
    dispatcher: Dispatcher
    hosts: Hosts
    panes: Panes
    workspaces: Workspaces

    async def run(
        self, view: ScreenHost, words: Sequence[str], pane_id: str | None, workspace_id: str | None
    ) -> str:
        """As if it were typed in that pane. Returns what it prints."""
        line = read_line(list(words))
        invocation = parse(line)
        pane, workspace = view.pane, view.workspace
        if owner := self.hosts.acting_for(pane_id or workspace_id):
            if invocation.command.name.split()[0] not in _ABOUT_THIS_MACHINE:
                ids = {"VIBELINK_PANE_ID": pane_id, "VIBELINK_SESSION_ID": workspace_id}
                env = {name: own_id(value or "") for name, value in ids.items()}
                return await output_of(owner.host, words, env)
        elif pane_id or workspace_id:
            pane, workspace = self.panes.get(pane_id), self.workspaces.get(workspace_id or "")
        result = await self.dispatcher.run(
            invocation, cast(View, view), pane=pane, workspace=workspace
        )
        return invocation.command.as_text(result)


def go_to(view: ScreenHost, pane: Pane) -> bool:
    """Whether it could. A host may be offline, or too old to show its panes."""
    try:
        view.go_to(pane)
    except VibeLinkError as error:
        view.tell(str(error), "warning")
        return False
    return True


def perform(view: ScreenHost, action: Awaitable[str]) -> None:
    """Run it to its end even if the screen is left, and say how it went. No key waits for it."""

    async def run() -> None:
        try:
            if said := one_line(await action, MAX_MESSAGE):
                view.tell(said)
        except VibeLinkError as error:
            view.tell(one_line(str(error), MAX_MESSAGE), "warning")

    view.clear_notice()
    spawn(run())
