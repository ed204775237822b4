"""`workspace`: one for each project folder."""

import os
from typing import Annotated, Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent, table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import FocusFlag, render_id
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspace, Workspaces

_Which = Annotated[str | None, Positional("Its id or name (default: the current one)")]


def _workspace_json(workspaces: Workspaces, workspace: Workspace) -> dict[str, object]:
    return {
        "id": workspace.id,
        "name": workspace.name,
        "folder": workspace.folder,
        "folderExists": os.path.isdir(workspace.folder),
        "paneCount": len(workspace.pane_ids),
        "current": workspace is workspaces.current,
    }


def _render_list(workspaces: list[dict[str, Any]]) -> str:
    rows = [
        [w["id"], w["name"], w["paneCount"], w["folder"] + " (gone)" * (not w["folderExists"])]
        for w in workspaces
    ]
    return table(["id", "name", "panes", "folder"], rows, "No workspaces.")


@command("workspace list", render=_render_list)
async def list_workspaces(workspaces: Workspaces) -> Json:
    """List the workspaces."""
    return [_workspace_json(workspaces, workspace) for workspace in workspaces]


@command("workspace show", examples=["workspace show api"])
async def show(targets: Targets, workspaces: Workspaces, workspace: _Which = None) -> Json:
    """Describe a workspace."""
    return _workspace_json(workspaces, targets.workspace(workspace))


@command(
    "workspace create", examples=["workspace create --name api --folder ~/api"], render=render_id
)
async def create(
    call: Call,
    workspaces: Workspaces,
    workspace_service: WorkspaceService,
    folder: Annotated[str, Flag("The project's folder")] = ".",
    name: Annotated[str | None, Flag("Its name (default: the folder's)")] = None,
    focus: FocusFlag = False,
) -> Json:
    """Make a workspace for a folder."""
    workspace = workspace_service.create(str(call.path(folder)), name)
    if focus or call.from_keys:
        workspace_service.show(workspace)
    return _workspace_json(workspaces, workspace)


@command("workspace open", examples=["workspace open api"], render=silent)
async def open_workspace(
    call: Call,
    targets: Targets,
    workspaces: Workspaces,
    workspace_service: WorkspaceService,
    workspace: _Which = None,
    folder: Annotated[str | None, Flag("The workspace of this folder, made if need be")] = None,
) -> Json:
    """Switch to a workspace."""
    opened = (
        workspace_service.for_folder(str(call.path(folder)))
        if folder
        else targets.workspace(workspace)
    )
    workspace_service.show(opened)
    return _workspace_json(workspaces, opened)


@command("workspace rename", examples=["workspace rename api --name backend"], render=silent)
async def rename(
    targets: Targets,
    workspaces: Workspaces,
    workspace_service: WorkspaceService,
    name: Annotated[str, Flag("The new name")],
    workspace: _Which = None,
) -> Json:
    """Rename a workspace."""
    renamed = targets.workspace(workspace)
    workspace_service.rename(renamed, name)
    return _workspace_json(workspaces, renamed)


@command("workspace delete", examples=["workspace delete api"], render=silent)
async def delete(
    targets: Targets,
    workspaces: Workspaces,
    workspace_service: WorkspaceService,
    workspace: Annotated[str, Positional("Its id or name")],
    confirm: Annotated[bool, Flag("Accepted, and not needed")] = False,
) -> Json:
    """Close a workspace and its panes. Its folder is left as it is."""
    deleted = targets.workspace(workspace)
    await workspace_service.delete(deleted)
    return _workspace_json(workspaces, deleted)
