"""The kinds of evidence about an agent's state, and the order in which things happened."""

from dataclasses import dataclass
from enum import StrEnum


class Source(StrEnum):
    PROCESS = "process"
    STATUS = "status"  # in band, by OSC 7501
    HOOK = "hook"
    TITLE = "title"
    SCREEN = "screen"
    KEYS = "keys"


class Meaning(StrEnum):
    """What a hook's report comes to, once the adapter has looked at it."""

    BIND = "bind"
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"
    COMPLETE = "complete"
    PROGRESS = "progress"  # working, within a turn: weaker than an open dialog or an interrupt
    WAKE = "wake"  # working, and the prompt is the agent's own
    MAY_ASK = "may_ask"  # waiting, unless the agent has an in-band status to say so itself
    MAY_FAIL = "may_fail"  # a request has failed; if the turn now stops by itself, that is why
    RESOLVED = "resolved"  # a dialog has closed; says nothing unless the pane is waiting
    INTERIM = "interim"  # carries an answer, but the turn goes on
    EARLY_ANSWER = "early_answer"  # filed at once, though background work keeps the turn open
    CONTINUED = "continued"  # completes a turn that another hook had sent back to work
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    ENDED = "ended"  # the conversation is closed
    CHILD_STARTED = "child_started"
    CHILD_ASKS = "child_asks"  # waiting, even after the parent has answered
    CHILD_STOPPED = "child_stopped"
    NESTED = "nested"  # from a headless run, which counts only as the pane's own program
    IGNORE = "ignore"


@dataclass(frozen=True, slots=True, order=True)
class Stamp:
    """When something was raised. Processes start on a 10 ms clock, hence the tie-breakers."""

    time: float
    seq: int = 0
    pid: int = 0


@dataclass(frozen=True, slots=True)
class Evidence:
    """One line of `agent explain`. It never holds a prompt or an answer."""

    time: float
    source: Source
    saw: str
    effect: str
