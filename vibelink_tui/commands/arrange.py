"""Reshaping the layout: `tab`, and the `terminal` commands that move panes."""

from typing import Annotated, Literal

from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag, pane_json
from vibelink_tui.panes import layout, moving, presets
from vibelink_tui.panes.layout import Direction, Node
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.presets import Preset
from vibelink_tui.panes.workspaces import Tab, Workspace, Workspaces
from vibelink_tui.wire.errors import Conflict, NotFound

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


@command("terminal break", examples=["terminal break --pane web"], render=silent)
async def break_out(
    targets: Targets, panes: Panes, workspaces: Workspaces, pane: PaneFlag = None
) -> Json:
    """Give the pane its own tab."""
    target = targets.pane(pane, or_focused=True)
    moving.break_out(workspaces, target.id)
    return _moved(panes, target)


@command("terminal join", examples=["terminal join --pane logs --to web"], render=silent)
async def join(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    pane: PaneFlag = None,
    to: Annotated[str | None, Flag("The pane to put it beside")] = None,
    direction: Annotated[Literal["right", "down"], Flag("On which side")] = "right",
) -> Json:
    """Join the pane back.

    Without --to it returns to the place that `terminal break` took it from, or else joins the
    last tab.
    """
    target, here = targets.pane(pane, or_focused=True), workspaces.leader
    if to is None and moving.join_back(workspaces, target.id):
        return _moved(panes, target)
    if to is not None:
        beside = targets.pane(to).id
    elif tab := here.last_tab if here.tab is workspaces.locate(target.id)[1] else here.tab:
        beside = here.layout_of(tab).focused
    else:
        raise NotFound("There is no last tab to join. Give --to a pane.")
    moving.join(workspaces, target.id, beside, across=direction == "right")
    return _moved(panes, target)


@command("tab next", render=silent, hint="next tab")
async def next_tab(panes: Panes, workspaces: Workspaces) -> Json:
    """Go to the next tab."""
    return _step(panes, workspaces, 1)


@command("tab previous", render=silent)
async def previous_tab(panes: Panes, workspaces: Workspaces) -> Json:
    """Go to the previous tab."""
    return _step(panes, workspaces, -1)


@command("tab last", render=silent)
async def last_tab(panes: Panes, workspaces: Workspaces) -> Json:
    """Go back to the last tab."""
    if (tab := workspaces.leader.last_tab) is None:
        raise NotFound("No other tab has been shown here yet.")
    return _show(panes, workspaces, tab)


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


@command("tab layout", examples=["tab layout tiled"], render=silent)
async def lay_out(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    name: Annotated[Preset, Positional("In the main layouts, the first pane is the large one")],
    pane: PaneFlag = None,
) -> Json:
    """Pick a layout."""
    target, tab = _place(targets, workspaces, pane)
    root = presets.build(name, tab.pane_ids)
    if not presets.fits(root, tab.area):
        raise Conflict(f"There is no room for {len(tab.pane_ids)} panes as {name}.")
    return _reshape(panes, workspaces, tab, root, target)


@command("tab next-layout", render=silent)
async def next_layout(
    targets: Targets, panes: Panes, workspaces: Workspaces, pane: PaneFlag = None
) -> Json:
    """Try the next layout."""
    target, tab = _place(targets, workspaces, pane)
    root = presets.following(tab.root, tab.pane_ids, tab.area)
    return _reshape(panes, workspaces, tab, root, target)


@command("tab sync", examples=["tab sync off"], render=silent)
async def synchronize(
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    state: Annotated[Literal["on", "off", "toggle"], Positional("What to do")] = "toggle",
    pane: PaneFlag = None,
) -> Json:
    """Type in all panes."""
    _, tab = _place(targets, workspaces, pane)
    wanted = not tab.synchronized if state == "toggle" else state == "on"
    if wanted and len(tab.pane_ids) == 1:
        raise Conflict("This tab has only one pane.")
    tab.synchronized = wanted
    panes.rearrange()
    return {"synchronized": wanted, "paneIds": tab.pane_ids}


def _reshape(panes: Panes, workspaces: Workspaces, tab: Tab, root: Node, target: Pane) -> Json:
    tab.root, tab.zoomed = root, False
    workspaces.leader.zoomed.difference_update(tab.pane_ids)
    panes.rearrange()
    return pane_json(target)


def _moved(panes: Panes, pane: Pane) -> Json:
    """The focus stays on its pane, wherever that now is."""
    panes.focus(panes.focused or pane)
    return pane_json(pane)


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
