"""Local panes that each show one pane of a host, through `terminal mirror` there."""

import os
import shlex
from collections.abc import Iterator

from vibelink_tui.base.host_ids import host_of, own_id
from vibelink_tui.hosts.host import Feature, Host
from vibelink_tui.panes.elsewhere import SHOWS, shown_in
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.mirror import PAUSE, RESUME
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.wire.errors import NotFound

# ssh needs the hosts' folder. The pane stays in its workspace's, for tabs that open from it.
_IN_FOLDER = ("/bin/sh", "-c", '(cd "$0" && exec "$@"); exit')


class Windows:
    def __init__(self, panes: Panes, workspaces: Workspaces) -> None:
        self._panes = panes
        self._workspaces = workspaces
        self._streaming: dict[str, bool] = {}  # by instance id

    def __iter__(self) -> Iterator[Pane]:
        return (pane for pane in self._panes if shown_in(pane))

    def find(self, pane_id: str) -> Pane | None:
        return next((window for window in self if shown_in(window) == pane_id), None)

    def open(self, host: Host, pane: Pane) -> Pane:
        """The window on a host's pane, in a new tab if there is none."""
        if window := self.find(pane.id):
            return window
        host.require(Feature.WINDOWS)
        if (workspace := self._workspaces.current) is None:
            raise NotFound("There is no workspace to show it in. Run `vibelink` first.")
        # The login shell there reads this line. The path is the host's own, and an id is one word.
        link = host.open_link
        line = shlex.join([link.program, "terminal", "mirror", "--pane", own_id(pane.id)])
        argv = (*_IN_FOLDER, str(link.ssh.folder), *link.ssh.session(line, terminal=True))
        folder = workspace.folder if os.path.isdir(workspace.folder) else "/"
        launch = Launch(argv, folder, {SHOWS: pane.id}, f"{host.name}: {pane.title}")
        return self._panes.open(launch, workspace)

    def of(self, host_name: str) -> list[Pane]:
        return [window for window in self if host_of(shown_in(window)) == host_name]

    def reopen(self, host_name: str) -> None:
        """Their sessions ended with the last link."""
        for window in self.of(host_name):
            if not window.alive:
                self._panes.restart(window)

    def stream_those_in_view(self, _: object = None) -> None:
        tabs = (each.tab for each in self._workspaces.viewpoints if each.attached_at)
        in_view = {pane_id for tab in tabs if tab for pane_id in tab.pane_ids}
        before, self._streaming = self._streaming, {}
        for window in self:
            streams = self._streaming[window.instance_id] = window.id in in_view
            # Before ssh has made the terminal raw, the pty would echo it.
            if window.reads_by_line():
                self._streaming[window.instance_id] = True
            elif streams != before.get(window.instance_id):
                window.report(RESUME if streams else PAUSE)
