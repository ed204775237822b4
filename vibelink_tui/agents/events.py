"""What the agents service tells the packages above it."""

from dataclasses import dataclass

from vibelink_tui.agents.payload import Payload
from vibelink_tui.panes.pane import Pane


@dataclass(frozen=True, slots=True)
class ReportReceived:
    pane: Pane
    agent: str
    state: str | None  # None for a completion
    payload: Payload
