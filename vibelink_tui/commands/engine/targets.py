"""Which pane or workspace a caller means."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from vibelink_tui.base.host_ids import host_of, own_id
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.services import PerCall
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.wire.errors import Ambiguous, InvalidArguments, NotFound


@dataclass(frozen=True)
class Targets(PerCall):
    _call: Call
    _panes: Panes
    _workspaces: Workspaces
    _workspace_service: WorkspaceService
    _audience: Audience

    @property
    def calling_pane(self) -> Pane | None:
        """The pane that the command was run in; for a key, the focused one."""
        return self._panes.get(self._call.env.get("VIBELINK_PANE_ID"))

    def takes_focus(self, asked: bool) -> bool:
        """Whether a new pane is shown at once. A script never takes the keys from a person."""
        unattended = not self._audience.attached and self.calling_pane is None
        return asked or self._call.from_keys or unattended

    def workspace(self, selector: str | None = None) -> Workspace:
        """By id or name; else the caller's; else the one on show."""
        workspaces = self._workspaces
        if selector is None:
            selector = self._call.scope or self._call.env.get("VIBELINK_SESSION_ID") or None
        if selector is None:
            if workspaces.current is None:
                raise NotFound("There is no workspace yet. `vibelink workspace create` makes one.")
            return workspaces.current
        named = (w for w in workspaces if w.name.casefold() == selector.casefold())
        if workspace := workspaces.get(selector) or next(named, None):
            return workspace
        raise NotFound(f"There is no workspace {selector!r}. `vibelink workspace list` shows them.")

    @asynccontextmanager
    async def workspace_for_new_pane(
        self, selector: str | None, folder: str | None
    ) -> AsyncIterator[Workspace]:
        """As `workspace`, but the very first is made. It goes again if no pane opens in it."""
        if selector is not None or self._workspaces:
            yield self.workspace(selector)
            return
        first = self._workspace_service.create(str(self._call.path(folder or ".")))
        try:
            yield first
        finally:
            if not first.tabs and self._workspaces.get(first.id):
                await self._workspace_service.delete(first)

    def pane(self, selector: str | None = None, *, or_focused: bool = False) -> Pane:
        """By id or title; else the caller's. Only what cannot do harm falls back on the focus."""
        if selector is None:
            selector = self._call.env.get("VIBELINK_PANE_ID") or None
        if selector is None:
            if not or_focused:
                raise InvalidArguments(
                    "Which pane? Give --pane an id from `vibelink terminal list`."
                )
            focused = self._workspaces.leader.pane_in(self.workspace())
            if focused is None:
                raise NotFound("This workspace has no pane. `vibelink terminal create` opens one.")
            return self._panes[focused]
        if self._panes.get(selector) and (host := host_of(selector)):
            raise InvalidArguments(
                f"That is on {host}: use --host {host} --pane {own_id(selector)}."
            )
        return self._panes.get(selector) or self._pane_titled(selector) or self._panes[selector]

    def _pane_titled(self, title: str) -> Pane | None:
        titled = [pane for pane in self._panes if pane.title.casefold() == title.casefold()]
        if not titled:
            return None
        scope = self._call.scope
        workspace_id = self.workspace().id if scope else self._own_workspace_id
        near = [pane for pane in titled if pane.workspace_id == workspace_id]
        found = near if near or scope else titled
        if len(found) > 1:
            ids = ", ".join(pane.id for pane in found)
            raise Ambiguous(f"{len(found)} panes are titled {title!r}. Use an id: {ids}.")
        return found[0] if found else None

    @property
    def _own_workspace_id(self) -> str | None:
        current = self._workspaces.current
        return self._call.env.get("VIBELINK_SESSION_ID") or (current.id if current else None)
