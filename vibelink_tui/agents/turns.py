"""The turns of one agent. Each starts once and ends once, however many sources tell of it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.adapters.evidence import Stamp
from vibelink_tui.panes.agent_status import Outcome

REMEMBERED_TURNS = 8
# A completion raised this long after a turn ended without one is not that turn's.
LATE_ANSWER_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class Ending:
    """The agent has stopped. Unless a completion comes by `deadline`, this is how it ended."""

    outcome: Outcome
    at: float
    deadline: float
    message: str = ""
    guessed: bool = False  # if work resumes in time, it never stopped


@dataclass(slots=True, eq=False)
class Turn:
    id: str
    start: Stamp | None  # None if nothing but its completion was seen
    prompt: str = ""
    agent_turn: str | None = None
    hooked: bool = False
    asked: bool = False  # a hook told of its prompt, and not just of work going on
    ending: Ending | None = None
    ended_at: float | None = None
    item_id: str | None = None
    claimed: bool = False  # its item is being written


@dataclass(frozen=True, slots=True)
class Started:
    turn: Turn


@dataclass(frozen=True, slots=True)
class Prompted:
    turn: Turn


@dataclass(frozen=True, slots=True)
class Failed:
    """Only the in-band status told of this failure. The listener files it, and calls `finish`."""

    turn: Turn
    ending: Ending


@dataclass(frozen=True, slots=True)
class Ended:
    turn: Turn
    outcome: Outcome
    at: float


TurnChange = Started | Prompted | Failed | Ended


class Turns:
    def __init__(self, new_id: Callable[[], str]) -> None:
        self.current: Turn | None = None
        self.last_prompt = ""
        self._new_id = new_id
        self._recent: deque[Turn] = deque(maxlen=REMEMBERED_TURNS)
        self._changes: list[TurnChange] = []

    @property
    def running(self) -> bool:
        return self.current is not None and self.current.ending is None

    @property
    def deadline(self) -> float | None:
        return self.current.ending.deadline if self.current and self.current.ending else None

    def take_changes(self) -> list[TurnChange]:
        changes, self._changes = self._changes, []
        return changes

    def work(self, stamp: Stamp, prompt: str = "", agent_turn: str | None = None) -> Turn:
        """The agent is working: go on with the open turn, or start the next."""
        turn = self.current
        if turn and turn.ending and not turn.ending.guessed:
            self._give_up(turn, turn.ending)
        elif turn and prompt and turn.prompt and _differs(turn, prompt, agent_turn):
            self._give_up(turn, Ending(Outcome.INTERRUPTED, stamp.time, stamp.time))
        if self.current is None:
            self.current = Turn(self._new_id(), stamp, prompt)
            self._recent.append(self.current)
            self._changes.append(Started(self.current))
        self.current.ending = None
        self.describe(stamp, prompt, agent_turn)
        return self.current

    def describe(self, stamp: Stamp, prompt: str, agent_turn: str | None) -> None:
        """Add what a report says about the open turn, even one too late to set the state."""
        if turn := self.current:
            turn.agent_turn = turn.agent_turn or agent_turn
            if prompt:
                turn.start = min(turn.start or stamp, stamp)
                turn.prompt = self.last_prompt = prompt
                self._changes.append(Prompted(turn))

    def stop(self, ending: Ending) -> None:
        """The first word on how a turn ended stands, unless it was a guess or this is an error."""
        if (turn := self.current) is None:
            return
        if turn.ending is None or turn.ending.guessed or ending.outcome is Outcome.FAILED:
            turn.ending = ending

    def abort(self, outcome: Outcome, at: float) -> None:
        if self.current:
            self.finish(self.current, outcome, at)

    def expire(self, now: float) -> None:
        if self.current and self.current.ending and now >= self.current.ending.deadline:
            self._give_up(self.current, self.current.ending)

    def owner(self, stamp: Stamp) -> Turn | None:
        """The latest turn that had begun when a completion was raised."""
        begun = (turn for turn in reversed(self._recent) if not turn.start or turn.start <= stamp)
        return next(begun, None)

    def claim(self, stamp: Stamp) -> Turn:
        """The turn that a completion answers. Nothing but `finish` can now end it."""
        turn = self.owner(stamp)
        if turn is None or not _awaits_answer(turn, stamp):
            turn = Turn(self._new_id(), None)
            if self.current is None:
                self._recent.append(turn)
        turn.claimed = True
        if turn is self.current:
            self.current = None
        return turn

    def finish(self, turn: Turn, outcome: Outcome, at: float, item_id: str | None = None) -> None:
        turn.claimed = False
        turn.item_id = item_id
        if turn is self.current:
            self.current = None
        if turn.ended_at is None:
            turn.ended_at = at
            self._changes.append(Ended(turn, outcome, at))

    def _give_up(self, turn: Turn, ending: Ending) -> None:
        if ending.outcome is Outcome.FAILED:
            self.current, turn.claimed = None, True
            self._changes.append(Failed(turn, ending))
        else:
            self.finish(turn, ending.outcome, ending.at)


def _differs(turn: Turn, prompt: str, agent_turn: str | None) -> bool:
    if turn.agent_turn and agent_turn:
        return turn.agent_turn != agent_turn
    return turn.prompt != prompt


def _awaits_answer(turn: Turn, stamp: Stamp) -> bool:
    if turn.claimed or turn.item_id:
        return False
    return turn.ended_at is None or stamp.time - turn.ended_at < LATE_ANSWER_SECONDS
