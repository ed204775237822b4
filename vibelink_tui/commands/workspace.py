"""`workspace`: one for each project folder."""

import os
from typing import Annotated, Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent, table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.terminal import FocusFlag, render_id
from vibelink_tui.panes.workspaces import Workspace

_Which = Annotated[str | None, Positional("Its id or name (default: the current one)")]


def _workspace_json(call: Call, workspace: Workspace) -> dict[str, object]:
    return {
        "id": workspace.id,
        "name": workspace.name,
        "folder": workspace.folder,
        "folderExists": os.path.isdir(workspace.folder),
        "paneCount": len(workspace.pane_ids),
        "current": workspace is call.runtime.workspaces.current,
    }


def _render_list(workspaces: list[dict[str, Any]]) -> str:
    rows = [
        [w["id"], w["name"], w["paneCount"], w["folder"] + " (gone)" * (not w["folderExists"])]
        for w in workspaces
    ]
    return table(["id", "name", "panes", "folder"], rows, "No workspaces.")


@command("workspace list", render=_render_list)
async def list_workspaces(call: Call) -> Json:
    """List the workspaces."""
    return [_workspace_json(call, workspace) for workspace in call.runtime.workspaces]


@command("workspace show", examples=["workspace show api"])
async def show(call: Call, workspace: _Which = None) -> Json:
    """Describe a workspace."""
    return _workspace_json(call, call.workspace(workspace))


@command(
    "workspace create", examples=["workspace create --name api --folder ~/api"], render=render_id
)
async def create(
    call: Call,
    folder: Annotated[str, Flag("The project's folder")] = ".",
    name: Annotated[str | None, Flag("Its name (default: the folder's)")] = None,
    focus: FocusFlag = False,
) -> Json:
    """Make a workspace for a folder."""
    workspace = call.runtime.workspace_service.create(str(call.path(folder)), name)
    if focus or call.from_keys:
        call.runtime.workspace_service.show(workspace)
    return _workspace_json(call, workspace)


@command("workspace open", examples=["workspace open api"], render=silent)
async def open_workspace(
    call: Call,
    workspace: _Which = None,
    folder: Annotated[str | None, Flag("The workspace of this folder, made if need be")] = None,
) -> Json:
    """Switch to a workspace."""
    projects = call.runtime.workspace_service
    opened = projects.for_folder(str(call.path(folder))) if folder else call.workspace(workspace)
    projects.show(opened)
    return _workspace_json(call, opened)


@command("workspace rename", examples=["workspace rename api --name backend"], render=silent)
async def rename(
    call: Call, name: Annotated[str, Flag("The new name")], workspace: _Which = None
) -> Json:
    """Rename a workspace."""
    renamed = call.workspace(workspace)
    call.runtime.workspace_service.rename(renamed, name)
    return _workspace_json(call, renamed)


@command("workspace delete", examples=["workspace delete api"], render=silent)
async def delete(
    call: Call,
    workspace: Annotated[str, Positional("Its id or name")],
    confirm: Annotated[bool, Flag("Accepted, and not needed")] = False,
) -> Json:
    """Close a workspace and its panes. Its folder is left as it is."""
    deleted = call.workspace(workspace)
    await call.runtime.workspace_service.delete(deleted)
    return _workspace_json(call, deleted)
