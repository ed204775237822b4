"""What `vibelink` does when it is run in a terminal: which workspace it shows, what it opens."""

import asyncio
import os
from contextlib import suppress
from typing import TYPE_CHECKING

from vibelink_tui.base.background import spawn
from vibelink_tui.commands.engine.dispatch import failure
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.wire.errors import Conflict, VibeLinkError
from vibelink_tui.wire.request import Request

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

COLOURS_SECONDS = 0.15  # a program asks for the colours as it starts, so we learn them first


def admit(interface: "Interface", client: Client, request: Request) -> None:
    runtime = interface.runtime
    _refuse_nesting(runtime, request)
    runtime.environment.adopt(request.env)
    known = list(runtime.workspaces)
    workspace = _workspace_for(runtime, request)
    if workspace.tab is not None:
        runtime.workspaces.focus(workspace.tab.focused)
    else:
        runtime.workspaces.current = workspace
    client.greet()
    interface.activate(client, repaint=True)
    if request.argv or workspace.tab is None:
        interface.uncover()
        opening = _open_pane(runtime, client, request, workspace, is_new=workspace not in known)
        interface.router.hold(spawn(opening))


def _refuse_nesting(runtime: Runtime, request: Request) -> None:
    pane = runtime.panes.get(request.env.get("VIBELINK_PANE_ID"))
    if pane is not None and pane.instance_id == request.env.get("VIBELINK_PANE_INSTANCE_ID"):
        keys = key_for(runtime.settings, "terminal create") or "`vibelink terminal create`"
        raise Conflict(
            f"You are already inside VibeLink, in pane {pane.id}, and it does not nest. "
            f"{keys} opens a tab, and `vibelink workspace open --folder .` this folder. "
            "If this is another terminal after all, unset VIBELINK_PANE_ID."
        )


def _workspace_for(runtime: Runtime, request: Request) -> Workspace:
    """From the home folder, as after an ssh login, or a deleted one: where the user was."""
    current = runtime.workspaces.current
    no_project = request.cwd in (request.env.get("HOME"), "/") or not os.path.isdir(request.cwd)
    if current is not None and no_project and not request.argv:
        return current
    return runtime.workspace_service.for_folder(request.cwd)


async def _open_pane(
    runtime: Runtime, client: Client, request: Request, workspace: Workspace, *, is_new: bool
) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(client.answered.wait(), COLOURS_SECONDS)
    panes = runtime.panes
    if request.argv or workspace.tab is None:  # a second client may have been quicker
        folder = request.cwd if os.path.isdir(request.cwd) else workspace.folder
        launch = Launch(tuple(request.argv), folder) if request.argv else panes.shell(folder)
        try:
            panes.open(launch, workspace, focus=True)
        except VibeLinkError as error:
            client.dismiss(failure(error, as_json=False))
            if is_new and workspace.tab is None:
                await runtime.workspace_service.delete(workspace)
