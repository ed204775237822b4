"""What the rest of the program knows about the agent in a pane."""

import time
from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.adapters.state import State

_SAME_DAY_SECONDS = 20 * 3600  # sooner than this, the time alone says enough


class Outcome(StrEnum):
    """How a turn ended."""

    ANSWERED = "answered"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    EXITED = "exited"  # the agent or its pane went away mid-turn
    UNREPORTED = "unreported"  # it finished, but no hook gave the answer


@dataclass(frozen=True, slots=True)
class UsageLimit:
    """An account has used up its plan."""

    until: float | None  # Unix time, if the agent said

    @property
    def label(self) -> str:
        if self.until is None:
            return "limited"
        shape = "%H:%M" if self.until - time.time() < _SAME_DAY_SECONDS else "%a %H:%M"
        return f"limited until {time.strftime(shape, time.localtime(self.until))}"


@dataclass(frozen=True, slots=True)
class OpenTurn:
    id: str
    prompt: str = ""  # if a hook has told


@dataclass(frozen=True, slots=True)
class AgentStatus:
    agent: str
    state: State
    since: float  # Unix time
    detail: str = ""  # what a waiting agent asks, such as "approve: rm -r dist"
    starting: bool = False
    menu_open: bool = False  # on its screen, whatever state it reports
    conversation: str | None = None
    first_prompt: str = ""
    resume: tuple[str, ...] | None = None  # the command that reopens this very conversation
    failed: bool = False  # its last turn
    limit: UsageLimit | None = None  # on its account

    @property
    def label(self) -> str:
        """The state as the user reads it. To scripts, a failed or limited agent is idle."""
        if self.busy:
            return self.state.value
        return self.limit.label if self.limit else "failed" if self.failed else self.state.value

    @property
    def busy(self) -> bool:
        return self.state is not State.IDLE

    @property
    def ready(self) -> bool:
        """False while it would drop, or misread, a prompt."""
        return not (self.starting or self.menu_open)
