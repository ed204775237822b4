"""Making, finding, showing and deleting workspaces: one for each project folder."""

import asyncio
import os
import secrets
from pathlib import Path

from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.events import FocusChanged, LayoutChanged, LayoutEdited
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound


class WorkspaceService:
    def __init__(
        self, workspaces: Workspaces, panes: Panes, events: EventBus, audience: Audience
    ) -> None:
        self._workspaces = workspaces
        self._panes = panes
        self._events = events
        self._audience = audience

    def create(self, folder: str, name: str | None = None) -> Workspace:
        if not os.path.isdir(folder):
            raise NotFound(f"The folder {folder} does not exist.")
        folder = os.path.realpath(folder)
        if name is None:
            name = self._workspaces.unused_name(os.path.basename(folder) or "root")
        workspace = Workspace("w" + secrets.token_hex(4), self._free_name(name), folder)
        self._workspaces.add(workspace)
        self._events.publish(LayoutEdited())
        self._events.publish(LayoutChanged())
        return workspace

    def for_folder(self, folder: str) -> Workspace:
        """The workspace of the project that `folder` is in, made if there is none."""
        path = Path(os.path.realpath(folder))
        root = next((p for p in (path, *path.parents) if os.path.exists(p / ".git")), None)
        current = self._workspaces.current
        for candidate in (path, *path.parents):
            # A workspace at the home folder must not swallow every project below it.
            if candidate != path and (candidate == Path.home() or candidate == candidate.parent):
                break
            found = [w for w in self._workspaces if w.folder == str(candidate)]
            if found:
                return current if current and current in found else found[0]
            if candidate == root:
                return self.create(str(root))
        return self.create(str(path))

    def show(self, workspace: Workspace) -> None:
        """Switch to a workspace. If someone is looking and it is empty, it gets a shell."""
        panes = self._panes
        if pane_id := self._workspaces.leader.pane_in(workspace):
            panes.focus(panes[pane_id])
        elif self._audience.attached:
            panes.open(panes.shell(workspace.folder), workspace, focus=True)
        else:
            self._workspaces.current = workspace
            self._events.publish(LayoutChanged())
            self._events.publish(FocusChanged())

    def rename(self, workspace: Workspace, name: str) -> None:
        workspace.name = self._free_name(name, but=workspace)
        self._events.publish(LayoutEdited())
        self._events.publish(LayoutChanged())

    async def delete(self, workspace: Workspace) -> None:
        """Close its panes and forget it. Its folder is not touched."""
        panes = self._panes
        endings = [panes.close(panes[pane_id]) for pane_id in workspace.pane_ids]
        self._workspaces.remove(workspace)
        self._events.publish(LayoutEdited())
        panes.rearrange()
        self._events.publish(FocusChanged())
        await asyncio.gather(*endings)

    def _free_name(self, name: str, but: Workspace | None = None) -> str:
        name = name.strip()
        if not name:
            raise InvalidArguments("A workspace needs a name that is not blank.")
        if any(w is not but and w.name.casefold() == name.casefold() for w in self._workspaces):
            raise Conflict(f"There is already a workspace named {name!r}. Choose another name.")
        return name
