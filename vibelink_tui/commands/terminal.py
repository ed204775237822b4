"""`terminal`: opening, listing, naming and closing panes."""

import asyncio
import os
import time
from dataclasses import replace
from typing import Annotated, Any, Literal

from vibelink_tui.agents.service import Agents
from vibelink_tui.base.text import iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent, table
from vibelink_tui.commands.engine.table import Flag, Json, Trailing, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.moving import open_popup
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.restore.saved_layout import MAX_SIZE
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import InvalidArguments

PaneFlag = Annotated[str | None, Flag("A pane's id or title (default: the pane this runs in)")]
WorkspaceFlag = Annotated[str | None, Flag("A workspace's id or name")]
FocusFlag = Annotated[bool, Flag("Show the new pane at once")]
_Program = Annotated[str | None, Flag("What to run (default: your shell)")]
_Arguments = Annotated[list[str], Trailing("The program's arguments")]
_Folder = Annotated[str | None, Flag("The folder to run it in")]
_Title = Annotated[str | None, Flag("A name for the pane")]

MIN_SIZE = 2
SETUP_WAIT_SECONDS = 3.0
SETUP_POLL_SECONDS = 0.02


def pane_json(pane: Pane) -> dict[str, object]:
    status = pane.status
    pane.check_foreground()
    return {
        "id": pane.id,
        "workspaceId": pane.workspace_id,
        "instanceId": pane.instance_id,
        "title": pane.title,
        "alive": pane.alive,
        "pid": pane.pid,
        "exitCode": pane.exit_code,
        "cwd": pane.cwd,
        "cols": pane.size.cols,
        "rows": pane.size.rows,
        "agent": status.agent if status else None,
        "state": status.state.value if status else None,
        "stateSince": iso_time(status.since) if status else None,
    }


async def started_json(agents: Agents, pane: Pane) -> dict[str, object]:
    """A new pane, once its program has had a moment to get past the shell's set-up."""
    deadline = time.monotonic() + SETUP_WAIT_SECONDS
    while pane.alive and pane.awaits_setup and time.monotonic() < deadline:
        await asyncio.sleep(SETUP_POLL_SECONDS)
    agents.in_foreground(pane)  # which looks at what runs there
    return pane_json(pane)


def render_id(result: dict[str, Any]) -> str:
    return str(result["id"])


def _render_list(panes: list[dict[str, Any]]) -> str:
    rows = [
        [p["id"], p["workspaceId"], p["title"], p["agent"], _condition(p), p["cwd"]] for p in panes
    ]
    return table(["id", "workspace", "title", "agent", "state", "folder"], rows, "No panes.")


def _condition(pane: dict[str, Any]) -> object:
    if pane["alive"]:
        return pane["state"]
    return "stopped" if pane["exitCode"] is None else f"exit {pane['exitCode']}"


@command(
    "terminal create",
    examples=["terminal create --program npm --title web -- run dev"],
    render=render_id,
    hint="tab",
)
async def create(
    call: Call,
    targets: Targets,
    panes: Panes,
    agents: Agents,
    args: _Arguments,
    program: _Program = None,
    cwd: _Folder = None,
    title: _Title = None,
    cols: Annotated[int | None, Flag("Its width until a client shows it")] = None,
    rows: Annotated[int | None, Flag("Its height until a client shows it")] = None,
    workspace: WorkspaceFlag = None,
    focus: FocusFlag = False,
) -> Json:
    """Open a new tab."""
    stage = panes.stage
    size = Size(stage.cols if cols is None else cols, stage.rows if rows is None else rows)
    if (cols, rows) != (None, None) and not all(MIN_SIZE <= cells <= MAX_SIZE for cells in size):
        raise InvalidArguments(f"--cols and --rows must be from {MIN_SIZE} to {MAX_SIZE}.")
    async with targets.workspace_for_new_pane(workspace, cwd) as place:
        here = targets.calling_pane
        near = here is not None and here.workspace_id == place.id
        folder = _folder_of(targets, here) if here and near else place.folder
        launch = _launch(call, panes, program, args, cwd or folder, title)
        pane = panes.open(
            launch, place, focus=targets.takes_focus(focus), size=size, caller_env=call.caller_env
        )
    return await started_json(agents, pane)


@command(
    "terminal split",
    examples=["terminal split --direction down --program make -- test"],
    render=render_id,
    hint="split",
)
async def split(
    call: Call,
    targets: Targets,
    panes: Panes,
    agents: Agents,
    args: _Arguments,
    direction: Annotated[Literal["right", "down"], Flag("Where the new pane goes")] = "right",
    program: _Program = None,
    cwd: _Folder = None,
    title: _Title = None,
    pane: PaneFlag = None,
    focus: FocusFlag = False,
) -> Json:
    """Split the pane."""
    beside = targets.pane(pane, or_focused=True)
    launch = _launch(call, panes, program, args, cwd or _folder_of(targets, beside), title)
    opened = panes.split(
        launch,
        beside,
        across=direction == "right",
        focus=targets.takes_focus(focus),
        caller_env=call.caller_env,
    )
    return await started_json(agents, opened)


@command("terminal popup", examples=["terminal popup -- lazygit"], render=render_id)
async def popup(
    call: Call,
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    args: _Arguments,
    program: _Program = None,
    cwd: _Folder = None,
    title: _Title = None,
) -> Json:
    """Open a popup.

    It floats over the layout and takes the focus. In all else it is a tab of one pane.
    """
    over = targets.pane(or_focused=True)
    launch = _launch(call, panes, program, args, cwd or _folder_of(targets, over), title)
    workspace = targets.workspace(over.workspace_id)
    return pane_json(open_popup(panes, workspaces, launch, workspace, call.caller_env))


@command("terminal list", examples=["--json terminal list"], render=_render_list)
async def list_panes(
    call: Call,
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    workspace: WorkspaceFlag = None,
    everywhere: Annotated[bool, Flag("Every workspace, even from a pane", name="all")] = False,
) -> Json:
    """List the panes."""
    narrowed = workspace is not None or (call.env.get("VIBELINK_SESSION_ID") and not everywhere)
    places = [targets.workspace(workspace)] if narrowed else workspaces
    return [pane_json(panes[pane_id]) for place in places for pane_id in place.pane_ids]


@command("terminal show", examples=["terminal show --pane web"])
async def show(targets: Targets, pane: PaneFlag = None) -> Json:
    """Describe a pane."""
    return pane_json(targets.pane(pane, or_focused=True))


@command("terminal rename", examples=["terminal rename --title fix-login"], render=silent)
async def rename(
    targets: Targets,
    panes: Panes,
    title: Annotated[str, Flag("The new name; empty goes back to the program's own")],
    pane: PaneFlag = None,
) -> Json:
    """Name a pane, and so its tab."""
    renamed = targets.pane(pane)
    panes.rename(renamed, title)
    return pane_json(renamed)


@command("terminal restart", examples=["terminal restart --pane web"], render=silent)
async def restart(
    call: Call,
    targets: Targets,
    panes: Panes,
    pane: PaneFlag = None,
    new: Annotated[bool, Flag("Start a new conversation")] = False,
) -> Json:
    """Run a pane's program again, as a new instance.

    An agent that was killed, or that failed to resume, gets its conversation back.
    """
    restarted = targets.pane(pane)
    panes.restart(restarted, call.caller_env, new=new)
    return pane_json(restarted)


@command("terminal close", examples=["terminal close --pane web"], render=silent)
async def close(
    call: Call,
    targets: Targets,
    panes: Panes,
    pane: PaneFlag = None,
    confirm: Annotated[bool, Flag("Accepted, and not needed: only the key asks first")] = False,
) -> Json:
    """Close a pane and end its processes. No file is deleted."""
    closed = targets.pane(pane)
    if call.view and closed is panes.focused:
        call.view.open("close")  # which asks first if the pane is busy
        return None
    await panes.close(closed)
    return {**pane_json(closed), "closed": closed.id}


def _folder_of(targets: Targets, pane: Pane) -> str:
    """Where the pane works, or its workspace's folder if that has been deleted."""
    pane.check_foreground()
    return pane.cwd if os.path.isdir(pane.cwd) else targets.workspace(pane.workspace_id).folder


def _launch(
    call: Call, panes: Panes, program: str | None, args: list[str], folder: str, title: str | None
) -> Launch:
    folder = str(call.path(folder))
    if program == "":
        raise InvalidArguments("--program is empty. Leave it out for a shell.")
    argv = [program, *args] if program else args
    if not argv:
        return replace(panes.shell(folder), title=title)
    if "/" in argv[0] and call.path(argv[0]).exists():
        argv[0] = str(call.path(argv[0]))
    return Launch(tuple(argv), folder, title=title)
