"""Moving about the layout and reshaping it: `terminal focus|resize|zoom|swap` and `tab`."""

from typing import Annotated, Literal

from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag, pane_json
from vibelink_tui.panes import layout
from vibelink_tui.panes.layout import Direction
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Tab, Workspace, Workspaces
from vibelink_tui.wire.errors import NotFound

_STEPS = {"next": 1, "previous": -1}


@command("terminal focus", examples=["terminal focus --pane web"], render=silent, hint="focus")
async def focus(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    pane: PaneFlag = None,
    direction: Annotated[Direction | None, Flag("Its neighbour on this side instead")] = None,
) -> Json:
    """Focus a pane."""
    target, tab = _place(targets, workspaces, pane)
    if direction is not None:
        neighbour = layout.neighbour(tab.root, tab.area, target.id, direction)
        target = panes.get(neighbour) or target
    return _go_to(panes, target)


@command("terminal last", render=silent)
async def last(panes: Panes, workspaces: Workspaces) -> Json:
    """Go back to the last pane."""
    previous = panes.get(workspaces.last_pane_id)
    if previous is None:
        raise NotFound("No other pane has had the focus yet.")
    return _go_to(panes, previous)


@command(
    "terminal resize", examples=["terminal resize --direction left"], render=silent, repeats=True
)
async def resize(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    direction: Annotated[Direction, Flag("Which way the nearest divider moves")],
    cells: Annotated[int, Flag("How far")] = 2,
    pane: PaneFlag = None,
) -> Json:
    """Resize the pane."""
    target, tab = _place(targets, workspaces, pane)
    tab.root = layout.resize(tab.root, tab.area, target.id, direction, cells)
    panes.rearrange()
    return pane_json(target)


@command("terminal zoom", render=silent, hint="zoom")
async def zoom(
    targets: Targets, panes: Panes, workspaces: Workspaces, pane: PaneFlag = None
) -> Json:
    """Zoom or unzoom the pane."""
    target, tab = _place(targets, workspaces, pane)
    own = workspaces.leader.layout_of(tab)
    workspaces.zoom(
        target.id, len(tab.pane_ids) > 1 and not (own.zoomed and own.focused == target.id)
    )
    panes.focus(panes.focused or target)
    return pane_json(target)


@command("terminal swap", examples=["terminal swap --direction left"], render=silent)
async def swap(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    direction: Annotated[
        Literal["next", "previous", "left", "right", "up", "down"], Flag("With which pane")
    ] = "next",
    pane: PaneFlag = None,
) -> Json:
    """Swap panes."""
    target, tab = _place(targets, workspaces, pane)
    if direction == "next" or direction == "previous":
        ids = tab.pane_ids
        other: str | None = ids[(ids.index(target.id) + _STEPS[direction]) % len(ids)]
    else:
        other = layout.neighbour(tab.root, tab.area, target.id, direction)
    if other is not None:
        tab.root = layout.substitute(tab.root, {target.id: other, other: target.id})
        panes.rearrange()
    return pane_json(target)


@command("tab next", render=silent, hint="next tab")
async def next_tab(panes: Panes, workspaces: Workspaces) -> Json:
    """Go to the next tab."""
    return _step(panes, workspaces, 1)


@command("tab previous", render=silent)
async def previous_tab(panes: Panes, workspaces: Workspaces) -> Json:
    """Go to the previous tab."""
    return _step(panes, workspaces, -1)


@command("tab select", examples=["tab select 2"], render=silent)
async def select_tab(
    panes: Panes, workspaces: Workspaces, number: Annotated[int, Positional("Counted from 1")]
) -> Json:
    """Go to a tab."""
    tabs = _shown(workspaces)[0].tabs
    if not 1 <= number <= len(tabs):
        raise NotFound(f"There is no tab {number}.")
    return _show(panes, workspaces, tabs[number - 1])


@command("tab move", examples=["tab move 1"], render=silent)
async def move_tab(
    panes: Panes, workspaces: Workspaces, number: Annotated[int, Positional("Its new number")]
) -> Json:
    """Move the tab to another place in the bar."""
    workspace, tab = _shown(workspaces)
    workspace.tabs.remove(tab)
    workspace.tabs.insert(min(max(0, number - 1), len(workspace.tabs)), tab)
    return _show(panes, workspaces, tab)


def _place(targets: Targets, workspaces: Workspaces, selector: str | None) -> tuple[Pane, Tab]:
    pane = targets.pane(selector, or_focused=True)
    return pane, workspaces.locate(pane.id)[1]


def _shown(workspaces: Workspaces) -> tuple[Workspace, Tab]:
    workspace, tab = workspaces.current, workspaces.tab
    if workspace is None or tab is None:
        raise NotFound("No tab is open.")
    return workspace, tab


def _step(panes: Panes, workspaces: Workspaces, step: int) -> Json:
    workspace, tab = _shown(workspaces)
    following = workspace.tabs[(workspace.tabs.index(tab) + step) % len(workspace.tabs)]
    return _show(panes, workspaces, following)


def _show(panes: Panes, workspaces: Workspaces, tab: Tab) -> Json:
    return _go_to(panes, panes[workspaces.leader.layout_of(tab).focused])


def _go_to(panes: Panes, pane: Pane) -> Json:
    panes.focus(pane)
    return pane_json(pane)
