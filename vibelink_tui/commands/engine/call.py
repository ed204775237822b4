"""One run of a command: who asked, from where, and which pane or workspace they mean."""

import json
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vibelink_tui.wire.client import NoServer, exchange
from vibelink_tui.wire.errors import Ambiguous, InvalidArguments, NotFound, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

if TYPE_CHECKING:
    from vibelink_tui.commands.engine.runtime import Runtime
    from vibelink_tui.panes.pane import Pane
    from vibelink_tui.panes.workspaces import Workspace

ASK_SECONDS = 10.0


@dataclass(frozen=True)
class Call:
    request: Request
    paths: Paths
    timeout: float | None = None
    json: bool = False
    scope: str | None = None  # the `--workspace` that goes with a `--pane`
    from_keys: bool = False  # run by a key or the palette, not by a script
    server: "Runtime | VibeLinkError | None" = None  # or why there is none
    stream: Callable[[str], Awaitable[None]] | None = None

    @property
    def has_runtime(self) -> bool:
        return self.server is not None and not isinstance(self.server, VibeLinkError)

    @property
    def runtime(self) -> "Runtime":
        if self.server is None or isinstance(self.server, VibeLinkError):
            raise self.server or NoServer()
        return self.server

    @property
    def cwd(self) -> Path:
        return Path(self.request.cwd)

    @property
    def env(self) -> Mapping[str, str]:
        return self.request.env

    @property
    def calling_pane(self) -> "Pane | None":
        """The pane that the command was run in; for a key, the focused one."""
        return self.runtime.panes.get(self.env.get("VIBELINK_PANE_ID"))

    @property
    def caller_env(self) -> Mapping[str, str] | None:
        """For `Panes.open`."""
        return None if self.from_keys else self.env

    def takes_focus(self, asked: bool) -> bool:
        """Whether a new pane is shown at once. A script never takes the keys from a person."""
        unattended = not self.runtime.view.attached and self.calling_pane is None
        return asked or self.from_keys or unattended

    def path(self, text: str) -> Path:
        """A path as the caller means it."""
        if text == "~" or text.startswith("~/"):
            text = self.env.get("HOME", "~") + text[1:]
        return Path(os.path.normpath(self.cwd / text))

    async def write(self, text: str) -> None:
        """Print at once, for a command that streams. Waits while the reader is behind."""
        if self.stream is None:
            raise InvalidArguments("This command prints a stream. Run it in a shell.")
        await self.stream(text)

    def ask_server(self, *argv: str) -> Any:
        """For a local command: the result of a command that runs in the server."""
        request = Request(["--json", *argv], self.request.env, self.request.cwd)
        _, output, _ = exchange(self.paths.socket, request.encode(), time.monotonic() + ASK_SECONDS)
        reply = json.loads(output)
        if not reply["ok"]:
            raise VibeLinkError.from_code(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]

    def workspace(self, selector: str | None = None) -> "Workspace":
        """By id or name; else the caller's; else the one on show."""
        workspaces = self.runtime.workspaces
        if selector is None:
            selector = self.scope or self.env.get("VIBELINK_SESSION_ID") or None
        if selector is None:
            if workspaces.current is None:
                raise NotFound("There is no workspace yet. `vibelink workspace create` makes one.")
            return workspaces.current
        named = (w for w in workspaces if w.name.casefold() == selector.casefold())
        if workspace := workspaces.get(selector) or next(named, None):
            return workspace
        raise NotFound(f"There is no workspace {selector!r}. `vibelink workspace list` shows them.")

    def pane(self, selector: str | None = None, *, or_focused: bool = False) -> "Pane":
        """By id or title; else the caller's. Only what cannot do harm falls back on the focus."""
        panes = self.runtime.panes
        if selector is None:
            selector = self.env.get("VIBELINK_PANE_ID") or None
        if selector is None:
            if not or_focused:
                raise InvalidArguments(
                    "Which pane? Give --pane an id from `vibelink terminal list`."
                )
            tab = self.workspace().tab
            if tab is None:
                raise NotFound("This workspace has no pane. `vibelink terminal create` opens one.")
            return panes[tab.focused]
        if pane := panes.get(selector):
            return pane
        return self._pane_titled(selector) or panes[selector]

    def _pane_titled(self, title: str) -> "Pane | None":
        titled = [pane for pane in self.runtime.panes if pane.title.casefold() == title.casefold()]
        if not titled:
            return None
        near = _within(titled, self.workspace().id if self.scope else self._own_workspace_id)
        found = near if near or self.scope else titled
        if len(found) > 1:
            ids = ", ".join(pane.id for pane in found)
            raise Ambiguous(f"{len(found)} panes are titled {title!r}. Use an id: {ids}.")
        return found[0] if found else None

    @property
    def _own_workspace_id(self) -> str | None:
        current = self.runtime.workspaces.current
        return self.env.get("VIBELINK_SESSION_ID") or (current.id if current else None)


def _within(panes: Iterable["Pane"], workspace_id: str | None) -> list["Pane"]:
    return [pane for pane in panes if pane.workspace_id == workspace_id]
