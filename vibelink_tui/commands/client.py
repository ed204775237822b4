"""`client`: the attached terminals."""

from typing import Any

from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.panes.audience import Audience


def _render_list(clients: list[dict[str, Any]]) -> str:
    rows = [[c["id"], f"{c['cols']}x{c['rows']}", c["workspaceId"], c["paneId"]] for c in clients]
    return table(["id", "size", "workspace", "pane"], rows, "No terminal is attached.")


@command("client list", examples=["--json client list"], render=_render_list)
async def list_clients(audience: Audience) -> Json:
    """List the attached terminals, and where each is."""
    return [
        {
            "id": view.id,
            "cols": view.size.cols,
            "rows": view.size.rows,
            "workspaceId": view.viewpoint.workspace.id if view.viewpoint.workspace else None,
            "paneId": view.viewpoint.pane_id,
        }
        for view in audience
    ]
