"""Moves panes between tabs, and opens one that floats."""

from collections.abc import Mapping

from vibelink_tui.panes import layout
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Tab, Workspace, Workspaces
from vibelink_tui.wire.errors import Conflict


def break_out(workspaces: Workspaces, pane_id: str) -> None:
    """Give the pane a tab of its own. A popup has one, which stops floating."""
    workspace, tab = workspaces.locate(pane_id)
    if tab.floating:
        tab.floating = False
        return
    if len(tab.pane_ids) == 1:
        raise Conflict("This pane has its tab to itself already.")
    before = tab.root
    workspace.take_out(pane_id)
    workspaces.add_tab(workspace, Tab(pane_id, pane_id, tab.size, broken_from=(tab, before)))
    _unzoom(workspaces, pane_id, *tab.pane_ids)


def join_back(workspaces: Workspaces, pane_id: str) -> bool:
    """Undo `break_out` exactly. False if the tab that it left has gone, or has other panes now."""
    workspace, own = workspaces.locate(pane_id)
    if own.broken_from is None or own.root != pane_id:
        return False
    tab, before = own.broken_from
    if tab not in workspace.tabs or {*tab.pane_ids, pane_id} != set(layout.panes(before)):
        return False
    workspace.take_out(pane_id)
    tab.root, tab.zoomed = before, False
    _unzoom(workspaces, *tab.pane_ids)
    return True


def join(workspaces: Workspaces, pane_id: str, beside_id: str, *, across: bool) -> None:
    workspace, own = workspaces.locate(pane_id)
    tab = workspace.tab_of(beside_id)
    if tab is None:
        raise Conflict("A pane stays in its workspace, whose folder and variables it has.")
    if tab is own:
        raise Conflict("Those panes are in one tab already. `terminal swap` moves one within it.")
    tab.floating = False
    tab.split(beside_id, pane_id, across=across)  # first, as there may be no room
    workspace.take_out(pane_id, of=own)
    _unzoom(workspaces, *tab.pane_ids)


def open_popup(
    panes: Panes,
    workspaces: Workspaces,
    launch: Launch,
    workspace: Workspace,
    caller_env: Mapping[str, str] | None = None,
) -> Pane:
    """A popup is a tab that floats, so that leaving it or detaching ends nothing."""
    size = Tab("", "", panes.stage, floating=True).sizes()[""]
    pane = panes.open(launch, workspace, size=size, caller_env=caller_env)
    tab = workspaces.locate(pane.id)[1]
    tab.floating, tab.size = True, panes.stage
    panes.focus(pane)
    return pane


def _unzoom(workspaces: Workspaces, *pane_ids: str) -> None:
    for viewpoint in workspaces.viewpoints:
        viewpoint.zoomed.difference_update(pane_ids)
