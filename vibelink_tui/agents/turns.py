"""The turns of one agent. Each starts once and ends once, however many sources tell of it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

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
    denied: str | None = None  # what it asked, if a refusal stopped it
    stumbled: bool = False  # a request failed, and no work has been told of since
    silent: bool = False  # a hook ended it, and wants nothing filed
    typed_ahead: list[str] = field(default_factory=list)  # prompts that the agent holds back
    early_item_id: str | None = None  # its latest word, while only background work goes on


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
        self.last_outcome: Outcome | None = None  # of the latest turn, once that has ended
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

    def named(self, agent_turn: str | None) -> Turn | None:
        """The latest turn that the agent knows by this id."""
        turns = (turn for turn in reversed(self._recent) if turn.agent_turn == agent_turn)
        return next(turns, None) if agent_turn else None

    def work(self, stamp: Stamp, prompt: str = "", agent_turn: str | None = None) -> Turn:
        """The agent is working: go on with the open turn, or start the next."""
        turn, named = self.current, self.named(agent_turn)
        if prompt and named and named is not turn and prompt != named.prompt:
            agent_turn = None  # typed just as the turn of that id ended
        if turn and (_has_stopped(turn) or _differs(turn, prompt, agent_turn)):
            outcome = Outcome.UNREPORTED if turn.early_item_id else Outcome.INTERRUPTED
            self._give_up(turn, turn.ending or Ending(outcome, stamp.time, stamp.time))
            if agent_turn not in (None, turn.agent_turn):
                prompt = prompt or _joined(*turn.typed_ahead)
        if self.current is None:
            self.current, self.last_outcome = Turn(self._new_id(), stamp, prompt), None
            self._recent.append(self.current)
            self._changes.append(Started(self.current))
        self.current.ending = self.current.denied = None
        self.describe(self.current, stamp, prompt, agent_turn)
        return self.current

    def reopen(self, turn: Turn) -> None:
        """Go on with a turn that began under an earlier server."""
        self.current = turn
        self._recent.append(turn)
        self._changes.append(Started(turn))

    def describe(self, turn: Turn, stamp: Stamp, prompt: str, agent_turn: str | None) -> None:
        """Add what a report says about a turn, even one too late to set the state."""
        turn.agent_turn = turn.agent_turn or agent_turn
        if prompt:
            turn.start = min(turn.start or stamp, stamp)
            turn.prompt = self.last_prompt = _joined(turn.prompt, prompt)
            self._changes.append(Prompted(turn))

    def take_in_typed_ahead(self, stamp: Stamp) -> None:
        """Between two tools, an agent adds the prompts that it held back to the open turn."""
        if turn := self.current:
            while turn.typed_ahead:
                self.describe(turn, stamp, turn.typed_ahead.pop(0), None)

    def start_typed_ahead(self, answered: Turn, stamp: Stamp) -> bool:
        """The prompts that it still held back at its answer are its next turn, if there are any."""
        prompts, answered.typed_ahead = answered.typed_ahead, []
        if not prompts or answered.ending or self.current not in (None, answered):
            return False
        self.abort(Outcome.UNREPORTED, stamp.time)
        self.work(stamp, _joined(*prompts))
        return True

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

    def claim(self, stamp: Stamp, agent_turn: str | None = None) -> Turn:
        """The turn that a completion answers. Nothing but `finish` can now end it."""
        turn = self.named(agent_turn)
        if turn is None or not _awaits_answer(turn, stamp):
            turn = self.owner(stamp)
        if turn and turn is self.current and turn.typed_ahead and _differs(turn, "", agent_turn):
            turn = self.work(stamp, "", agent_turn)  # Esc made it skip to what was typed ahead
        if turn is None or not _awaits_answer(turn, stamp):
            turn = Turn(self._new_id(), None)
            if self.current is None:
                self._recent.append(turn)
        turn.claimed = True
        if turn is self.current:
            self.current = None
        return turn

    def finish(self, turn: Turn, outcome: Outcome, at: float, item_id: str | None = None) -> None:
        if outcome is Outcome.UNREPORTED and turn.early_item_id:
            outcome, item_id = Outcome.ANSWERED, turn.early_item_id
        turn.claimed = False
        turn.item_id = item_id
        if self._recent and turn is self._recent[-1]:
            self.last_outcome = outcome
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


def _has_stopped(turn: Turn) -> bool:
    return turn.ending is not None and not turn.ending.guessed


def _differs(turn: Turn, prompt: str, agent_turn: str | None) -> bool:
    """Whether a report is about a later turn than this one."""
    if not (turn.prompt and (prompt or turn.typed_ahead)):
        return False
    if turn.agent_turn and agent_turn:
        return turn.agent_turn != agent_turn
    return bool(prompt) and turn.prompt != prompt


def _joined(*prompts: str) -> str:
    paragraphs: list[str] = []
    for prompt in filter(None, prompts):
        if not (paragraphs and f"\n\n{paragraphs[-1]}".endswith(f"\n\n{prompt}")):
            paragraphs.append(prompt)
    return "\n\n".join(paragraphs)


def _awaits_answer(turn: Turn, stamp: Stamp) -> bool:
    if turn.claimed or turn.item_id:
        return False
    return turn.ended_at is None or stamp.time - turn.ended_at < LATE_ANSWER_SECONDS
