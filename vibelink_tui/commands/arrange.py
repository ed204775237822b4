"""Moving about the layout and reshaping it: `terminal focus|resize|zoom|swap` and `tab`."""

from typing import Annotated, Literal

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.terminal import PaneFlag, pane_json
from vibelink_tui.panes import layout
from vibelink_tui.panes.layout import Direction
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.workspaces import Tab, Workspace
from vibelink_tui.wire.errors import NotFound

_STEPS = {"next": 1, "previous": -1}


@command("terminal focus", examples=["terminal focus --pane web"], render=silent, hint="focus")
async def focus(
    call: Call,
    pane: PaneFlag = None,
    direction: Annotated[Direction | None, Flag("Its neighbour on this side instead")] = None,
) -> Json:
    """Focus a pane."""
    target, tab = _place(call, pane)
    if direction is not None:
        neighbour = layout.neighbour(tab.root, tab.area, target.id, direction)
        target = call.runtime.panes.get(neighbour) or target
    return _go_to(call, target)


@command("terminal last", render=silent)
async def last(call: Call) -> Json:
    """Go back to the last pane."""
    previous = call.runtime.panes.get(call.runtime.workspaces.last_pane_id)
    if previous is None:
        raise NotFound("No other pane has had the focus yet.")
    return _go_to(call, previous)


@command(
    "terminal resize", examples=["terminal resize --direction left"], render=silent, repeats=True
)
async def resize(
    call: Call,
    direction: Annotated[Direction, Flag("Which way the nearest divider moves")],
    cells: Annotated[int, Flag("How far")] = 2,
    pane: PaneFlag = None,
) -> Json:
    """Resize the pane."""
    target, tab = _place(call, pane)
    tab.root = layout.resize(tab.root, tab.area, target.id, direction, cells)
    call.runtime.panes.rearrange()
    return pane_json(target)


@command("terminal zoom", render=silent, hint="zoom")
async def zoom(call: Call, pane: PaneFlag = None) -> Json:
    """Zoom or unzoom the pane."""
    target, tab = _place(call, pane)
    tab.zoomed = len(tab.pane_ids) > 1 and not (tab.zoomed and tab.focused == target.id)
    tab.focused = target.id
    call.runtime.panes.focus(call.runtime.panes.focused or target)
    return pane_json(target)


@command("terminal swap", examples=["terminal swap --direction left"], render=silent)
async def swap(
    call: Call,
    direction: Annotated[
        Literal["next", "previous", "left", "right", "up", "down"], Flag("With which pane")
    ] = "next",
    pane: PaneFlag = None,
) -> Json:
    """Swap panes."""
    target, tab = _place(call, pane)
    if direction == "next" or direction == "previous":
        ids = tab.pane_ids
        other: str | None = ids[(ids.index(target.id) + _STEPS[direction]) % len(ids)]
    else:
        other = layout.neighbour(tab.root, tab.area, target.id, direction)
    if other is not None:
        tab.root = layout.substitute(tab.root, {target.id: other, other: target.id})
        call.runtime.panes.rearrange()
    return pane_json(target)


@command("tab next", render=silent, hint="next tab")
async def next_tab(call: Call) -> Json:
    """Go to the next tab."""
    return _step(call, 1)


@command("tab previous", render=silent)
async def previous_tab(call: Call) -> Json:
    """Go to the previous tab."""
    return _step(call, -1)


@command("tab select", examples=["tab select 2"], render=silent)
async def select_tab(call: Call, number: Annotated[int, Positional("Counted from 1")]) -> Json:
    """Go to a tab."""
    tabs = _shown(call)[0].tabs
    if not 1 <= number <= len(tabs):
        raise NotFound(f"There is no tab {number}.")
    return _go_to(call, call.runtime.panes[tabs[number - 1].focused])


@command("tab move", examples=["tab move 1"], render=silent)
async def move_tab(call: Call, number: Annotated[int, Positional("Its new number")]) -> Json:
    """Move the tab to another place in the bar."""
    workspace, tab = _shown(call)
    workspace.tabs.remove(tab)
    workspace.tabs.insert(min(max(0, number - 1), len(workspace.tabs)), tab)
    return _go_to(call, call.runtime.panes[tab.focused])


def _place(call: Call, selector: str | None) -> tuple[Pane, Tab]:
    pane = call.pane(selector, or_focused=True)
    return pane, call.runtime.workspaces.locate(pane.id)[1]


def _shown(call: Call) -> tuple[Workspace, Tab]:
    workspace = call.runtime.workspaces.current
    if workspace is None or workspace.tab is None:
        raise NotFound("No tab is open.")
    return workspace, workspace.tab


def _step(call: Call, step: int) -> Json:
    workspace, tab = _shown(call)
    following = workspace.tabs[(workspace.tabs.index(tab) + step) % len(workspace.tabs)]
    return _go_to(call, call.runtime.panes[following.focused])


def _go_to(call: Call, pane: Pane) -> Json:
    call.runtime.panes.focus(pane)
    return pane_json(pane)
