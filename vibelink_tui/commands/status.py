"""`status` and `config`: how the server is, and what it was told."""

import os

from vibelink_tui import __version__
from vibelink_tui.base.text import iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.services import Uptime
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.config.configuration import Configuration, configured_shell, load_settings
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.inbox import Inbox


@command("status", examples=["--json status"])
async def status(
    call: Call,
    panes: Panes,
    workspaces: Workspaces,
    audience: Audience,
    configuration: Configuration,
    inbox: Inbox,
    uptime: Uptime,
) -> Json:
    """Show the running server."""
    return {
        "state": "running",
        "pid": os.getpid(),
        "version": __version__,
        "clientVersion": call.request.version,
        "startedAt": iso_time(uptime.started_at),
        "socket": call.paths.socket,
        "dataDir": call.paths.data_dir,
        "config": call.paths.config,
        "configProblem": configuration.problem,
        "attached": audience.attached,
        "workspaces": len(workspaces),
        "panes": len(panes),
        "focusedPaneId": workspaces.focused_pane_id,
        "waiting": len(inbox.waiting()),
        "unread": inbox.unread_count,
    }


@command("config path", needs_server=False, render=lambda result: result["path"])
async def config_path(call: Call) -> Json:
    """Print where config.toml belongs."""
    return {"path": call.paths.config, "exists": os.path.exists(call.paths.config)}


@command("config check", needs_server=False, render=lambda result: f"{result['path']} is fine.")
async def config_check(call: Call) -> Json:
    """Check config.toml for mistakes."""
    path = call.paths.config
    configured_shell(load_settings(path, parse_binding), path, str(call.cwd), call.env)
    return {"path": call.paths.config}
