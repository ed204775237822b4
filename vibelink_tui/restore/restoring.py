"""Brings the saved workspaces back to life when the server starts."""

import asyncio
import os
from pathlib import Path

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import printable
from vibelink_tui.base.versioned_files import Damaged
from vibelink_tui.panes.events import PaneStarted
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.resumption import Resumption
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.restore.adoption import Adoption
from vibelink_tui.restore.saved_layout import FORMAT, SavedLayout, SavedPane
from vibelink_tui.restore.scrollback import ScrollbackFiles
from vibelink_tui.wire.errors import VibeLinkError


def load_layout(events: EventBus, *candidates: Path) -> SavedLayout | None:
    """The first file that opens. A damaged one is set aside. Any other error stops the start."""
    for path in candidates:
        try:
            if layout := FORMAT.load(path, SavedLayout.parse):
                return layout
        except Damaged as error:
            events.publish(
                Notice(
                    f"{path.name} was damaged ({error}) and is set aside as {error.kept_as}. "
                    "The layout before it is restored, if there is one.",
                    "error",
                )
            )
    return None


async def restore(
    saved: SavedLayout,
    scrollback: ScrollbackFiles,
    adoption: Adoption,
    workspaces: Workspaces,
    panes: Panes,
    events: EventBus,
) -> None:
    for workspace in saved.workspaces:
        workspaces.add(workspace)
        if not os.path.isdir(workspace.folder):
            message = f"The folder of workspace {workspace.name}, {workspace.folder}, is gone."
            events.publish(Notice(message, "error"))
        for tab in workspace.tabs:
            for pane_id, size in tab.sizes().items():
                pane = panes.add_restored(pane_id, workspace.id, saved.panes[pane_id].launch, size)
                pane.cwd = saved.panes[pane_id].cwd
    if current := workspaces.get(saved.current or ""):
        workspaces.current = current
    for terminal, (workspace_id, *recent) in saved.terminals.items():
        if shown := workspaces.get(workspace_id):
            workspaces.remember(terminal, shown, [each for each in recent if each in saved.panes])
    for workspace in saved.workspaces:
        for pane_id in workspace.pane_ids:
            pane = panes[pane_id]
            if adoption.holds(pane_id):
                adoption.adopt(pane, scrollback)
                continue
            pane.terminal.feed(await asyncio.to_thread(scrollback.read, pane_id))
            pane.first_own_line = pane.terminal.bookmark(pane.terminal.screen_top)
            _revive(panes, events, pane, saved.panes[pane_id], workspace)


def _revive(
    panes: Panes, events: EventBus, pane: Pane, saved: SavedPane, workspace: Workspace
) -> None:
    launch = saved.launch
    try:
        if saved.resume and os.path.isdir(saved.cwd):
            panes.resume(pane, Resumption(saved.resume, saved.cwd))
            return
        if launch.is_shell:
            folders = (saved.cwd, launch.cwd, workspace.folder, os.path.expanduser("~"), "/")
            folder = next(filter(os.path.isdir, folders))
            if folder != saved.cwd:
                _say(pane, f"The folder {saved.cwd} is gone, so this shell opens in {folder}.")
            panes.revive(pane, launch.argv, folder)
            return
        if saved.resume:
            _say(pane, f"The folder {saved.cwd} is gone, so the conversation was not resumed.")
    except VibeLinkError as error:
        _say(pane, str(error))
    # Any other program may do harm if run unasked, so it waits for a key.
    events.publish(PaneStarted(pane))


def _say(pane: Pane, message: str) -> None:
    pane.show(f"\x1b[0;33m{printable(message)}\x1b[m\r\n".encode())
