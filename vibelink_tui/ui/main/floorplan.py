"""How a terminal's room is shared out between the bars, the sidebar and the panes."""

from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.layout import Rect
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.main import sidebar


class Floorplan:
    def __init__(self, workspaces: Workspaces, hosts: Hosts, size: Size) -> None:
        self._workspaces = workspaces
        self._hosts = hosts
        self.size = size
        self._sidebar_wanted: bool | None = None

    @property
    def sidebar_open(self) -> bool:
        if self._sidebar_wanted is None:
            several = len(self._workspaces) > 1 or any(self._hosts)
            return self.size.cols >= sidebar.OPENS_AT and several
        return self._sidebar_wanted and self.has_room_for_sidebar

    @property
    def has_room_for_sidebar(self) -> bool:
        return self.size.cols > 2 * sidebar.WIDTH

    @property
    def stage(self) -> Rect:
        x = sidebar.WIDTH if self.sidebar_open else 0
        return Rect(x, 1, self.size.cols - x, self.size.rows - 2)

    @property
    def room(self) -> Size:
        return Size(*self.stage[2:])

    def toggle_sidebar(self) -> None:
        self._sidebar_wanted = not self.sidebar_open
