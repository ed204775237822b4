"""What the services and the commands may ask of a client's view, which is above them."""

from collections.abc import Mapping
from typing import Protocol

from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.terminal.size import Size


class View(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def env(self) -> Mapping[str, str]:
        """That of its client, which tells what terminal it is in."""

    @property
    def size(self) -> Size: ...

    @property
    def viewpoint(self) -> Viewpoint: ...

    @property
    def has_focus(self) -> bool:
        """Whether its terminal is the window that the user is in."""

    def shows(self, pane_id: str) -> bool:
        """Whether that pane is in sight, with no screen in front of it."""

    def open(self, name: str) -> None:
        """Do what `vibelink view NAME` names."""

    def copy(self, text: str) -> None:
        """Put text on the user's clipboard, and say how that went."""

    def write(self, sequence: str) -> None:
        """Send its terminal an escape sequence."""
