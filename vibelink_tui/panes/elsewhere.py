"""Panes on other hosts. They are in no layout, and no service but Review's has to know of them."""

from dataclasses import dataclass
from typing import Protocol

from vibelink_tui.panes.pane import Pane, StatusChanged

# In a window's launch, which outlives the server: the pane that it shows.
SHOWS = "VIBELINK_REMOTE_PANE"


def shown_in(window: Pane) -> str | None:
    """The id of the host's pane, if this is a window on one."""
    return window.launch.env.get(SHOWS)


class PanesElsewhere(Protocol):
    def remote_panes(self) -> list[Pane]: ...

    def remote_pane(self, pane_id: str) -> Pane | None: ...

    def window_on(self, pane: Pane) -> Pane:
        """The local pane that shows it, opened if need be."""


@dataclass(frozen=True, slots=True)
class RemotePaneChanged(StatusChanged):
    """Its status or its screen. Those who listen for `StatusChanged` do not get this."""
