"""What `vibelink` does when it is run in a terminal: which workspace it shows, what it opens."""

import asyncio
import os
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass

from vibelink_tui.commands.engine.dispatch import failure
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.wire.errors import Conflict, VibeLinkError
from vibelink_tui.wire.request import Request

COLOURS_SECONDS = 0.15  # a program asks for the colours as it starts, so we learn them first


@dataclass(frozen=True, slots=True)
class Arrival:
    panes: Panes
    workspaces: Workspaces
    workspace_service: WorkspaceService
    environment: Environment
    configuration: Configuration

    def admit(self, client: Client, request: Request) -> Coroutine[None, None, None] | None:
        """Show the workspace. The result opens its pane, if one is to be opened."""
        self._refuse_nesting(request)
        self.environment.adopt(request.env)
        known = list(self.workspaces)
        workspace = self._workspace_for(request)
        if workspace.tab is not None:
            self.workspaces.focus(workspace.tab.focused)
        else:
            self.workspaces.current = workspace
        client.greet()
        if request.argv or workspace.tab is None:
            return self._open_pane(client, request, workspace, is_new=workspace not in known)
        return None

    def _refuse_nesting(self, request: Request) -> None:
        pane = self.panes.get(request.env.get("VIBELINK_PANE_ID"))
        if pane is not None and pane.instance_id == request.env.get("VIBELINK_PANE_INSTANCE_ID"):
            keys = (
                key_for(self.configuration.settings, "terminal create")
                or "`vibelink terminal create`"
            )
            raise Conflict(
                f"You are already inside VibeLink, in pane {pane.id}, and it does not nest. "
                f"{keys} opens a tab, and `vibelink workspace open --folder .` this folder. "
                "If this is another terminal after all, unset VIBELINK_PANE_ID."
            )

    def _workspace_for(self, request: Request) -> Workspace:
        """From the home folder, as after an ssh login, or a deleted one: where the user was."""
        current = self.workspaces.current
        no_project = request.cwd in (request.env.get("HOME"), "/") or not os.path.isdir(request.cwd)
        if current is not None and no_project and not request.argv:
            return current
        return self.workspace_service.for_folder(request.cwd)

    async def _open_pane(
        self, client: Client, request: Request, workspace: Workspace, *, is_new: bool
    ) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(client.answered.wait(), COLOURS_SECONDS)
        panes = self.panes
        if request.argv or workspace.tab is None:  # a second client may have been quicker
            folder = request.cwd if os.path.isdir(request.cwd) else workspace.folder
            launch = Launch(tuple(request.argv), folder) if request.argv else panes.shell(folder)
            try:
                panes.open(launch, workspace, focus=True)
            except VibeLinkError as error:
                client.dismiss(failure(error, as_json=False))
                if is_new and workspace.tab is None:
                    await self.workspace_service.delete(workspace)
