"""What happens in the runtime, and the bus that tells whoever cares."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from vibelink_tui.panes.agent_status import AgentStatus, Outcome

if TYPE_CHECKING:
    from vibelink_tui.panes.pane import Pane
    from vibelink_tui.terminal import Signal

InputSource: TypeAlias = Literal["user", "script", "delivery"]
Level: TypeAlias = Literal["info", "warning", "error"]
Event = TypeVar("Event")


@dataclass(frozen=True, slots=True)
class PaneStarted:
    """The pane has a new instance: it was opened, restarted or restored."""

    pane: "Pane"


@dataclass(frozen=True, slots=True)
class PaneExited:
    """Its instance is over, by itself or because the pane is being closed or restarted."""

    pane: "Pane"


@dataclass(frozen=True, slots=True)
class PaneClosed:
    pane: "Pane"
    by_itself: bool = False  # its program ended, and nobody asked for it to close


@dataclass(frozen=True, slots=True)
class PaneOutput:
    """Its screen may have changed. This is frequent: note it, and do the work later."""

    pane: "Pane"


@dataclass(frozen=True, slots=True)
class PaneInput:
    """Keys or a paste went in. Mouse reports and replies to queries are not input."""

    pane: "Pane"
    data: bytes
    source: InputSource


@dataclass(frozen=True, slots=True)
class PaneSignal:
    pane: "Pane"
    signal: "Signal"


@dataclass(frozen=True, slots=True)
class ForegroundChanged:
    """Another job has the pane's terminal, or the job changed its folder."""

    pane: "Pane"


@dataclass(frozen=True, slots=True)
class StatusChanged:
    pane: "Pane"
    previous: AgentStatus | None


@dataclass(frozen=True, slots=True)
class ReportReceived:
    pane: "Pane"
    agent: str


@dataclass(frozen=True, slots=True)
class TurnStarted:
    pane: "Pane"
    turn_id: str
    prompt: str = ""
    at: float = field(default_factory=time.time)  # when the evidence was raised


@dataclass(frozen=True, slots=True)
class TurnPrompted:
    """A hook told the prompt of a turn that other evidence had already started."""

    pane: "Pane"
    turn_id: str
    prompt: str


@dataclass(frozen=True, slots=True)
class TurnEnded:
    pane: "Pane"
    turn_id: str
    outcome: Outcome
    item_id: str | None = None
    at: float = field(default_factory=time.time)  # when the evidence was raised


@dataclass(frozen=True, slots=True)
class ItemFiled:
    item_id: str


@dataclass(frozen=True, slots=True)
class ItemsChanged:
    pass


@dataclass(frozen=True, slots=True)
class LayoutChanged:
    """Something that the tabs, borders or status line show is different."""


@dataclass(frozen=True, slots=True)
class FocusChanged:
    """The user now looks at another pane, or at none, or has come back."""


@dataclass(frozen=True, slots=True)
class SettingsChanged:
    pass


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    level: Level = "info"


class EventBus:
    """Calls subscribers at once and in order. One that raises harms no other."""

    def __init__(self, on_failure: Callable[[str, Exception], None]) -> None:
        self._on_failure = on_failure
        self._subscribers: dict[type, tuple[Callable[[Any], object], ...]] = {}

    def subscribe(
        self, kind: type[Event], callback: Callable[[Event], object]
    ) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self._subscribers[kind] = (*self._subscribers.get(kind, ()), callback)

        def unsubscribe() -> None:
            self._subscribers[kind] = tuple(c for c in self._subscribers[kind] if c is not callback)

        return unsubscribe

    def publish(self, event: object) -> None:
        for callback in self._subscribers.get(type(event), ()):
            try:
                callback(event)
            except Exception as error:
                self._on_failure(f"handling {type(event).__name__}", error)
