"""What the rest of the program knows about the agent in a pane."""

from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.adapters.state import State


class Outcome(StrEnum):
    """How a turn ended."""

    ANSWERED = "answered"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    EXITED = "exited"  # the agent or its pane went away mid-turn
    UNREPORTED = "unreported"  # it finished, but no hook gave the answer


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

    @property
    def busy(self) -> bool:
        return self.state is not State.IDLE

    @property
    def ready(self) -> bool:
        """False while it would drop, or misread, a prompt."""
        return not (self.starting or self.menu_open)
