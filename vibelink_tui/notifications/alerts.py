"""What to tell a user who is not looking, and how a burst becomes one message."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.base.text import one_line

MAX_TITLE = 80
MAX_TASK = 40
MAX_BODY = 200


class AlertKind(StrEnum):
    """Most urgent first."""

    WAITING = "waiting"
    FAILED = "failed"
    LIMITED = "limited"
    FINISHED = "finished"


_HEADLINES = {
    AlertKind.WAITING: "{agent} is waiting in {workspace}",
    AlertKind.FAILED: "{agent} failed in {workspace}",
    AlertKind.LIMITED: "{agent} has reached its usage limit",
    AlertKind.FINISHED: "{agent} finished in {workspace}",
}


@dataclass(frozen=True, slots=True)
class Alert:
    kind: AlertKind
    pane_id: str
    agent: str
    workspace_id: str
    workspace: str
    detail: str = ""
    item_id: str = ""
    task: str = ""  # its title


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    body: str
    lead: Alert  # the most urgent of those merged
    count: int


def merge(alerts: Sequence[Alert]) -> Message:
    ranked = sorted(alerts, key=lambda alert: list(AlertKind).index(alert.kind))
    lead = ranked[0]
    if len(ranked) == 1:
        title = _HEADLINES[lead.kind].format(agent=lead.agent, workspace=lead.workspace)
        title = f"{one_line(lead.task, MAX_TASK)}: {title}" if lead.task else title
        body = lead.detail
    else:
        counts = Counter(alert.kind for alert in ranked)
        title = ", ".join(f"{count} {kind}" for kind, count in counts.items())
        names = (alert.task or f"{alert.agent} in {alert.workspace}" for alert in ranked)
        body = ", ".join(dict.fromkeys(names))
    return Message(one_line(title, MAX_TITLE), one_line(body, MAX_BODY), lead, len(ranked))


def window_title(waiting: int, unread: int) -> str:
    counts = [f"{n} {word}" for n, word in ((waiting, "waiting"), (unread, "unread")) if n]
    return " · ".join([*counts, "VibeLink"])
