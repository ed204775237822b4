"""What `vibelink` does when it is run in a terminal: which workspace it shows, what it opens."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass

from vibelink_tui.commands.engine.dispatch import failure
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Viewpoint, Workspace, Workspaces
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.wire.errors import Conflict, VibeLinkError
from vibelink_tui.wire.request import Request

COLOURS_SECONDS = 0.15  # a program asks for the colours as it starts, so we learn them first


@dataclass(frozen=True, slots=True)
class Admission:
    viewpoint: Viewpoint
    workspace: Workspace
    is_new: bool  # the workspace was made for this terminal


@dataclass(frozen=True, slots=True)
class Arrival:
    panes: Panes
    workspaces: Workspaces
    workspace_service: WorkspaceService
    environment: Environment
    configuration: Configuration

    def admit(self, request: Request) -> Admission:
        """Find where the terminal starts. One that attaches again from its folder returns."""
        self._refuse_nesting(request)
        self.environment.adopt(request.env)
        terminal = _terminal_of(request)
        returning = self.workspaces.left_by(terminal) is not None and not request.argv
        known = list(self.workspaces)
        viewpoint = self.workspaces.attach(terminal)
        try:
            with self.workspaces.acting_for(viewpoint):
                workspace = (returning and viewpoint.workspace) or self._workspace_for(request)
        except VibeLinkError:
            self.workspaces.detach(viewpoint)
            raise
        viewpoint.go_to(workspace)
        return Admission(viewpoint, workspace, is_new=workspace not in known)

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

    async def open_pane(self, client: Client, request: Request, admission: Admission) -> None:
        """Run the program of the command line, or a shell where there is no pane."""
        workspace = admission.workspace
        with suppress(TimeoutError):
            await asyncio.wait_for(client.answered.wait(), COLOURS_SECONDS)
        panes = self.panes
        if request.argv or workspace.tab is None:  # a second client may have been quicker
            folder = request.cwd if os.path.isdir(request.cwd) else workspace.folder
            launch = Launch(tuple(request.argv), folder) if request.argv else panes.shell(folder)
            try:
                with self.workspaces.acting_for(admission.viewpoint):
                    panes.open(launch, workspace, focus=True)
            except VibeLinkError as error:
                client.dismiss(failure(error, as_json=False))
                if admission.is_new and workspace.tab is None:
                    await self.workspace_service.delete(workspace)


def _terminal_of(request: Request) -> str:
    """A terminal's shell leads a session, which every `vibelink` that it runs belongs to."""
    try:
        session = os.getsid(request.pid)
    except OSError:
        session = request.pid
    return f"{session} {request.cwd}"
