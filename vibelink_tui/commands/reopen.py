"""`review reopen`: from an item back to the conversation that it came from."""

import os
from pathlib import Path
from typing import Annotated

from vibelink_tui.agents.service import Agents
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import FocusFlag, render_id, started_json
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.wire.errors import Conflict


@command("review reopen", examples=["review reopen 12"], render=render_id, timeout=None)
async def reopen(
    call: Call,
    targets: Targets,
    inbox: Inbox,
    panes: Panes,
    workspaces: Workspaces,
    workspace_service: WorkspaceService,
    agents: Agents,
    tasks: Tasks,
    landings: Landings,
    id: Annotated[str, Positional("The item, as `review list` shows it")],
    focus: FocusFlag = False,
) -> Json:
    """Resume the conversation that an item came from, in a new tab.

    If its task was closed, that is restored first. If it is still open, this gives its pane.
    """
    item = await inbox.store.get(id)
    if not (item.resume and item.cwd):
        raise Conflict(
            f"Item {item.id} names no conversation that {item.agent} could resume. "
            "`vibelink agent start` begins a new one."
        )
    shown = targets.takes_focus(focus)
    pane = next((p for p in panes if p.status and p.status.resume == item.resume), None)
    if pane is None:
        ours = (task for task in tasks if task.path and Path(item.cwd).is_relative_to(task.path))
        task = max(ours, key=lambda task: task.created_at, default=None)
        if task and not task.has_worktree:
            await landings.restore(task)
        if not os.path.isdir(item.cwd):
            raise Conflict(f"The conversation's folder, {item.cwd}, is gone.")
        workspace = workspaces.get(item.workspace_id) or workspace_service.for_folder(item.cwd)
        launch = Launch(item.resume, item.cwd)
        pane = panes.open(launch, workspace, focus=shown, caller_env=call.caller_env)
    elif shown:
        panes.focus(pane)
    return await started_json(agents, pane)
