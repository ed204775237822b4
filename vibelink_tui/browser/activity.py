"""Who did what on which site. It holds no typed text and no URL beyond the site."""

from dataclasses import dataclass

MAX_ACTIONS = 200


@dataclass(frozen=True)
class Caller:
    pane_id: str | None
    """None outside any pane. All such callers share one current tab."""
    name: str
    turn_id: str | None = None


@dataclass
class Action:
    caller: Caller
    verb: str
    at: float
    tab_id: int | None = None
    site: str = ""
    element: str = ""
    outcome: str = "running"
    """Then "ok", or the code of the error."""
