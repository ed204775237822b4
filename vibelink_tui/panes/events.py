"""What happens to panes, to their turns and to the layout. A pane's own events are in `pane`."""

import time
from dataclasses import dataclass, field

from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.pane import Pane
from vibelink_tui.terminal import Signal


@dataclass(frozen=True, slots=True)
class PaneStarted:
    """The pane has a new instance: it was opened, restarted or restored."""

    pane: Pane
    adopted: bool = False  # the instance is new only to this server, and has been running


@dataclass(frozen=True, slots=True)
class PaneCaughtUp:
    """An adopted pane is about to be read again. Its spooled reports have been heard."""

    pane: Pane
    missed: list[Signal]  # what its output signalled while no server ran


@dataclass(frozen=True, slots=True)
class PaneExited:
    """Its instance is over, by itself or because the pane is being closed or restarted."""

    pane: Pane


@dataclass(frozen=True, slots=True)
class PaneClosed:
    pane: Pane
    by_itself: bool = False  # its program ended, and nobody asked for it to close


@dataclass(frozen=True, slots=True)
class TurnStarted:
    pane: Pane
    turn_id: str
    prompt: str = ""
    at: float = field(default_factory=time.time)  # when the evidence was raised


@dataclass(frozen=True, slots=True)
class TurnPrompted:
    """A hook told the prompt of a turn that other evidence had already started."""

    pane: Pane
    turn_id: str
    prompt: str


@dataclass(frozen=True, slots=True)
class TurnEnded:
    pane: Pane
    turn_id: str
    outcome: Outcome
    item_id: str | None = None
    at: float = field(default_factory=time.time)  # when the evidence was raised
    was_open: bool = True  # False if nothing but its end was seen


@dataclass(frozen=True, slots=True)
class LayoutChanged:
    """Something that the tabs, borders or status line show is different."""


@dataclass(frozen=True, slots=True)
class LayoutEdited:
    """Someone changed the layout on purpose, so the machine is not going down."""


@dataclass(frozen=True, slots=True)
class FocusChanged:
    """The user now looks at another pane, or at none, or has come back."""
