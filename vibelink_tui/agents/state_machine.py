"""The state of the agent in one pane, weighed from every source of evidence.

Two rules. The newest transition wins, where a hook's report is as old as its process and not as
new as its arrival. And a source that only repeats itself has made no transition: an in-band
`working` that outlasts the answer does not wake the pane again.

The sources rank as process, in-band status, hook, title, screen, keys. The rank settles near-ties,
and silences the weak sources while a stronger one is speaking. Time is passed in, on the clock that
processes start by; call `tick` when `deadline` comes, and collect the changes from `turns`.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from vibelink_tui.adapters.evidence import Evidence, Meaning, Source, Stamp
from vibelink_tui.adapters.state import State
from vibelink_tui.agents.hook_work import ECHO_SECONDS, Hook, work_on
from vibelink_tui.agents.key_watch import INTERRUPT_SECONDS, REDRAW_SECONDS, KeyKind, KeyWatch
from vibelink_tui.agents.program_status import Activity, Record
from vibelink_tui.agents.turns import Ending, Turn, Turns
from vibelink_tui.panes.agent_status import Outcome

ANSWER_GRACE_SECONDS = 2.0  # an idle may overtake its completion by this much
ERROR_GRACE_SECONDS = 1.0  # a failure hook, if the agent has one, tells more than the status
NEAR_TIE_SECONDS = 0.1  # output is read a little after it was written
DOUBT_SECONDS = 1.0
COMMAND_SECONDS = 2.0  # an agent may say `working` for this long over a command such as /clear
DENIAL_SECONDS = 2.0  # a turn that stops this soon after its dialog was refused there
MAX_EVIDENCE = 40

_STATE_OF_ACTIVITY = {
    Activity.WORKING: State.WORKING,
    Activity.BLOCKED: State.WAITING,
}
_OUTCOME_OF_ACTIVITY = {
    Activity.DONE: Outcome.UNREPORTED,
    Activity.ERROR: Outcome.FAILED,
}
_STATE_OF_MEANING = {
    Meaning.WORKING: State.WORKING,
    Meaning.PROGRESS: State.WORKING,
    Meaning.WAKE: State.WORKING,
    Meaning.RESOLVED: State.WORKING,
    Meaning.WAITING: State.WAITING,
    Meaning.MAY_ASK: State.WAITING,
    Meaning.CHILD_ASKS: State.WAITING,
    Meaning.IDLE: State.IDLE,
    Meaning.INTERRUPTED: State.IDLE,
    Meaning.ENDED: State.IDLE,
}


@dataclass(frozen=True, slots=True)
class DoubtfulIdle:
    """An unconvincing idle, which is believed if nothing contradicts it in time."""

    source: Source
    deadline: float


class Machine:
    def __init__(self, now: float, new_turn_id: Callable[[], str]) -> None:
        self.state = State.IDLE
        self.since = now
        self.detail = ""
        self.reason = Evidence(now, Source.PROCESS, "started", "idle")
        self.evidence: deque[Evidence] = deque(maxlen=MAX_EVIDENCE)
        self.turns = Turns(new_turn_id)
        self._newest = Stamp(float("-inf"))
        self._newest_source = Source.PROCESS
        self._last_completion = self._newest
        self._cut_short_at = float("-inf")
        self._unblocked_at = float("-inf")
        self._user_stepped_in_at = float("-inf")  # by an interrupt key, or at a dialog
        self._escaped_at = float("-inf")
        self._closed_dialog: tuple[float, str] | None = None  # when, and what it asked
        self._child_asks = False
        self._asking_child = ""
        self._status: Record | None = None
        self._title: State | None = None
        self._screen: State | None = None
        self._doubt: DoubtfulIdle | None = None
        self._key: KeyWatch | None = None

    @property
    def dialog_on_screen(self) -> bool:
        return self._screen is State.WAITING

    @property
    def deadline(self) -> float | None:
        times = (pending.deadline for pending in (self.turns, self._doubt, self._key) if pending)
        return min((time for time in times if time is not None), default=None)

    def note(self, source: Source, saw: str, effect: str, time: float) -> None:
        self.evidence.append(Evidence(time, source, saw, effect))

    def recall(self, state: State, since: float, detail: str, status: Record | None) -> None:
        """Take up the state that an earlier server had found."""
        self.note(Source.PROCESS, "taken over from the last server", state, since)
        self.state, self.since, self.detail, self.reason = state, since, detail, self.evidence[-1]
        self._status, self._newest = status, Stamp(since - NEAR_TIE_SECONDS)

    def is_stale(self, stamp: Stamp) -> bool:
        if stamp < self._last_completion:
            return True
        if self._newest_source in (Source.TITLE, Source.SCREEN, Source.KEYS):
            return stamp.time + NEAR_TIE_SECONDS < self._newest.time
        return stamp < self._newest

    def hook(self, hook: Hook, now: float) -> None:
        state, saw = _STATE_OF_MEANING[hook.meaning], hook.label or hook.meaning
        if objection := self._objection(hook):
            self.note(Source.HOOK, saw, f"ignored: {objection}", hook.stamp.time)
            self._learn_from_late(hook)
            return
        if hook.meaning is Meaning.WORKING:
            self._closed_dialog = None
        if hook.meaning is not Meaning.PROGRESS:  # which may trail an interrupt
            self._key = self._doubt = None
        if hook.meaning is Meaning.RESOLVED and not self.turns.running:
            state = State.IDLE  # a subagent asked after its parent had answered
        if state is State.WORKING:
            work_on(self.turns, hook)
            if hook.meaning is not Meaning.RESOLVED and self._dialog_stands:
                self.note(Source.HOOK, saw, "a dialog still stands", hook.stamp.time)
                return
        elif hook.meaning is Meaning.INTERRUPTED:
            self._interrupt(hook)
        elif state is State.IDLE:
            outcome = self._outcome_of_idle(hook.stamp.time)
            self._stop(Ending(outcome, hook.stamp.time, now + ANSWER_GRACE_SECONDS))
        self._move(state, Source.HOOK, saw, hook.stamp, hook.detail)
        if hook.meaning is Meaning.CHILD_ASKS:
            self._child_asks, self._asking_child = True, hook.child

    def request_failed(self, label: str, stamp: Stamp) -> None:
        self.note(Source.HOOK, label, "a request failed", stamp.time)
        if turn := self.turns.current:
            turn.stumbled = True
            if turn.ending:
                self._stop(turn.ending)

    def turn_at(self, stamp: Stamp) -> Turn | None:
        return self.turns.owner(self._with_benefit_of_doubt(stamp))

    def claim(self, stamp: Stamp, agent_turn: str | None = None) -> Turn:
        """Hold the turn that a completion ends, while its answer is found and filed."""
        self._last_completion = max(stamp, self._last_completion)
        turn = self.turns.claim(self._with_benefit_of_doubt(stamp), agent_turn)
        self.start_typed_ahead(turn, stamp)
        if self.state is State.WORKING and not self.turns.current and self._overtaken(stamp):
            self.turns.work(self._newest)  # what looked like more of this turn was the next one
        return turn

    def start_typed_ahead(self, answered: Turn, stamp: Stamp) -> None:
        """No hook and no status tells when an agent goes on to a prompt that it held back."""
        just_after = replace(max(stamp, self._newest), pid=max(stamp, self._newest).pid + 1)
        if self.state is not State.IDLE and self.turns.start_typed_ahead(answered, just_after):
            self._move(self.state, Source.HOOK, "a prompt that was typed ahead", just_after)

    def complete(self, stamp: Stamp, label: str) -> None:
        if self._overtaken(stamp):
            self.note(Source.HOOK, label, "filed; a newer state stands", stamp.time)
        elif self._dialog_stands:
            self.note(Source.HOOK, label, "filed; a dialog still stands", stamp.time)
        else:
            self.turns.abort(Outcome.UNREPORTED, stamp.time)
            self._move(State.IDLE, Source.HOOK, label, stamp)

    def status(self, record: Record | None, now: float) -> None:
        """The in-band status is now `record`, or has been cleared."""
        previous, self._status = self._status, record
        before = previous.activity if previous else Activity.CLEAR
        activity = record.activity if record else Activity.CLEAR
        state = _STATE_OF_ACTIVITY.get(activity, State.IDLE)
        if before is Activity.BLOCKED and activity is not before:
            self._unblocked_at = now
        if activity is Activity.IDLE and before not in _STATE_OF_ACTIVITY and self.turns.running:
            # It never said that this turn began, so it may be lagging behind the prompt's hook.
            if record is not previous:
                self._doubt = DoubtfulIdle(Source.STATUS, now + DOUBT_SECONDS)
        elif activity is not before and (record or before in _STATE_OF_ACTIVITY):
            outcome = _OUTCOME_OF_ACTIVITY.get(activity) or self._outcome_of_idle(now)
            grace = ERROR_GRACE_SECONDS if outcome is Outcome.FAILED else ANSWER_GRACE_SECONDS
            # An agent also clears its status as it is suspended, and then goes on after `fg`.
            message = record.message if record else ""
            ending = Ending(outcome, now, now + grace, message, guessed=record is None)
            self._signal(state, Source.STATUS, activity, ending)
        if record and state is self.state is State.WAITING:
            self.detail = record.message or self.detail or record.kind
            self._child_asks |= bool(record.path)

    def title(self, state: State | None, now: float, *, or_waiting: bool = False) -> None:
        previous, self._title = self._title, state
        if state is previous or state is None or self._status:
            return
        # A first title may lag behind the hook of a prompt that was given as an argument.
        if not or_waiting and (state is not State.IDLE or previous is not None):
            self._signal(state, Source.TITLE, state, self._ending(now))
        elif self.state is State.WORKING:
            self._doubt = DoubtfulIdle(Source.TITLE, now + DOUBT_SECONDS)

    def screen(self, state: State | None, detail: str, now: float) -> None:
        """What the screen rules make of the screen now; None if no rule matches."""
        previous, self._screen = self._screen, state
        if self._status and not self._status.message and state is self.state is State.WAITING:
            self.detail = detail or self.detail
        if state is previous or self._status:
            return
        ending = self._ending(now, guessed=True)
        if state is not None:
            self._signal(state, Source.SCREEN, state, ending, self.detail or detail)
        elif self.state is previous and self._title is not previous:
            resumes = previous is State.WAITING and self.turns.running
            after = State.WORKING if resumes else State.IDLE
            self._signal(after, Source.SCREEN, f"no longer {previous}", ending)
            if resumes and self._title is State.IDLE:
                self._doubt = DoubtfulIdle(Source.TITLE, now + DOUBT_SECONDS)

    def key(self, key: KeyKind, now: float) -> None:
        if key is KeyKind.INTERRUPT or self.state is State.WAITING:
            self._user_stepped_in_at = now
        if key is KeyKind.INTERRUPT:
            self._escaped_at = now
        if key is KeyKind.INTERRUPT and self.state is State.WORKING:
            self._closed_dialog = None
        in_band = _STATE_OF_ACTIVITY.get(self._status.activity) if self._status else None
        if in_band is self.state or State.WAITING in (self._title, self._screen):
            return  # a better source will say what the key did
        if key is KeyKind.INTERRUPT and self.state is not State.IDLE:
            waiting = self.state is State.WAITING
            self._key = KeyWatch(now, State.IDLE, INTERRUPT_SECONDS, needs_redraw=waiting)
        elif key is KeyKind.ANSWER and self.state is State.WAITING:
            # With a title that says idle, an answer followed by silence was a refusal.
            if_silent = State.IDLE if self._title is State.IDLE else None
            self._key = KeyWatch(now, if_silent, REDRAW_SECONDS, needs_redraw=True)

    def output(self, now: float) -> None:
        if self._key:
            self._key.last_output = now

    def suspended(self, now: float) -> None:
        """Its process is stopped. The turn stays open, to go on when the process does."""
        self._key = self._doubt = None
        self.note(Source.PROCESS, "suspended", "the turn waits", now)
        if (turn := self.turns.current) and turn.ending and turn.ending.guessed:
            self.turns.work(Stamp(now))
            self._move(State.WORKING, Source.PROCESS, "suspended mid-turn", Stamp(now))

    def exited(self, why: str, now: float) -> None:
        self._status = self._title = self._screen = None
        turn, was_command = self.turns.current, self._outcome_of_idle(now) is Outcome.UNREPORTED
        if turn and turn.ending and turn.ending.outcome is Outcome.INTERRUPTED:
            unprovoked = self._user_stepped_in_at < turn.ending.at - ECHO_SECONDS
            if unprovoked:  # what looked like an interrupt was its farewell
                turn.ending = turn.denied = None
        outcome = Outcome.UNREPORTED if was_command else Outcome.EXITED
        # Its last act may have been to spawn the process that carries its answer.
        self.turns.stop(Ending(outcome, now, now + ERROR_GRACE_SECONDS))
        self._move(State.IDLE, Source.PROCESS, why, Stamp(now))

    def tick(self, now: float) -> None:
        guess = self._ending(now, guessed=True)
        if self._doubt and now >= self._doubt.deadline:
            self._signal(State.IDLE, self._doubt.source, "idle, and nothing since", guess)
        if self._key and (state := self._key.verdict(now)):
            self._key = None
            if state is not self.state:
                saw = "silence after a key" if state is State.IDLE else "output after a key"
                self._signal(state, Source.KEYS, saw, guess)
        self.turns.expire(now)

    @property
    def _dialog_stands(self) -> bool:
        """The main agent may work, and answer, while a subagent's dialog is open."""
        blocked = self._status is not None and self._status.activity is Activity.BLOCKED
        return self.state is State.WAITING and (blocked or self._child_asks)

    def _objection(self, hook: Hook) -> str | None:
        """Why a report must not set the state, if it must not."""
        meaning, time = hook.meaning, hook.stamp.time
        blocked = self._status is not None and self._status.activity is Activity.BLOCKED
        if self.is_stale(hook.stamp):
            return "raised before the latest change"
        if meaning is Meaning.RESOLVED and self.state is not State.WAITING:
            return "no dialog is open"
        if meaning is Meaning.RESOLVED and self._asking_child not in ("", hook.child):
            return "another subagent asks"
        if meaning is Meaning.MAY_ASK and self._status:
            return "the in-band status tells of dialogs"
        if meaning in (Meaning.PROGRESS, Meaning.RESOLVED) and blocked:
            return "the in-band status says that a dialog is open"
        just_cut_short = time - self._cut_short_at < ECHO_SECONDS
        if meaning is Meaning.PROGRESS and self.state is State.IDLE and just_cut_short:
            return "it trails an interrupt"
        just_unblocked = not blocked and time - self._unblocked_at < ECHO_SECONDS
        if meaning in (Meaning.WAITING, Meaning.CHILD_ASKS) and hook.label and just_unblocked:
            return "that dialog has been answered already"
        return None

    def _learn_from_late(self, hook: Hook) -> None:
        """A report too late to set the state may still be the only word of a prompt."""
        if hook.meaning not in (Meaning.WORKING, Meaning.WAKE):
            return
        current, named = self.turns.current, self.turns.named(hook.agent_turn)
        is_new = hook.stamp > self._last_completion
        if named and named is not current:
            still_works = self._status is not None and self._status.activity is Activity.WORKING
            if hook.may_wait and still_works and not current and hook.prompt not in named.prompt:
                self.turns.work(self._newest, hook.prompt)
                just_after = replace(self._newest, pid=self._newest.pid + 1)
                self._move(State.WORKING, Source.HOOK, "a prompt that was typed ahead", just_after)
        elif is_new and (self.turns.running if current else self.state is State.WAITING):
            if not (current and current.prompt) or named:
                work_on(self.turns, hook)
        elif (turn := current if is_new else self.turn_at(hook.stamp)) and not turn.prompt:
            self.turns.describe(turn, hook.stamp, hook.prompt, hook.agent_turn)

    def _interrupt(self, hook: Hook) -> None:
        time = self._cut_short_at = hook.stamp.time
        if turn := self.turns.current:
            self._stop(Ending(Outcome.INTERRUPTED, time, time))
            turn.silent = hook.reason == ""
            if hook.reason is not None:
                turn.denied = (turn.denied or "") if hook.reason == "denied" else None
        self.turns.abort(Outcome.INTERRUPTED, time)

    def _stop(self, ending: Ending) -> None:
        turn = self.turns.current
        if turn and turn.stumbled and self._escaped_at < ending.at - DENIAL_SECONDS:
            ending = replace(ending, outcome=Outcome.FAILED)
        if turn and turn.ending is None and ending.outcome is Outcome.INTERRUPTED:
            closed = (
                (ending.at, self.detail) if self.state is State.WAITING else self._closed_dialog
            )
            if closed and ending.at - closed[0] < DENIAL_SECONDS:
                turn.denied = closed[1]
        self.turns.stop(ending)

    def _overtaken(self, stamp: Stamp) -> bool:
        return self._with_benefit_of_doubt(stamp) < self._newest

    def _with_benefit_of_doubt(self, stamp: Stamp) -> Stamp:
        if self._newest_source is Source.HOOK:
            return stamp
        return replace(stamp, time=stamp.time + NEAR_TIE_SECONDS)

    def _outcome_of_idle(self, at: float) -> Outcome:
        """An interrupt, unless it ends a moment's work that no hook told of and nobody stopped."""
        turn = self.turns.current
        if turn is None or turn.start is None or turn.hooked or turn.prompt:
            return Outcome.INTERRUPTED
        was_command = self._user_stepped_in_at < at - COMMAND_SECONDS < turn.start.time
        return Outcome.UNREPORTED if was_command else Outcome.INTERRUPTED

    def _ending(self, now: float, *, guessed: bool = False) -> Ending:
        hooked = self.turns.current is not None and self.turns.current.hooked
        outcome = Outcome.INTERRUPTED if hooked else Outcome.UNREPORTED
        return Ending(outcome, now, now + ANSWER_GRACE_SECONDS, guessed=guessed)

    def _signal(
        self, state: State, source: Source, saw: str, ending: Ending, detail: str = ""
    ) -> None:
        """Follow a source that speaks at once. `ending` gives the time, and applies if idle."""
        stamp = Stamp(ending.at)
        if state is State.WORKING and self.state is not State.WORKING:
            self.turns.work(stamp)
        elif state is State.IDLE:
            if self.turns.running and not ending.guessed:
                self._cut_short_at = ending.at
            self._stop(ending)
        if state is self.state:
            self._doubt = self._key = None
            self.note(source, saw, "agrees", ending.at)
        else:
            self._move(state, source, saw, stamp, detail)

    def _move(self, state: State, source: Source, saw: str, stamp: Stamp, detail: str = "") -> None:
        self._newest, self._newest_source = max(stamp, self._newest), source
        changed = state is not self.state
        self.note(source, saw, state if changed else "agrees", stamp.time)
        if source is Source.HOOK and state is State.WORKING:
            self._closed_dialog = None
        elif changed and self.state is State.WAITING and state is State.WORKING:
            # After Esc it is a refusal, however long the agent takes to stop.
            escaped = self._escaped_at >= self.since
            self._closed_dialog = (float("inf") if escaped else stamp.time, self.detail)
        elif state is State.IDLE:
            self._closed_dialog = None
        if changed:
            self.state, self.since, self.reason = state, stamp.time, self.evidence[-1]
            self.detail, self._child_asks, self._asking_child = "", False, ""
            self._key = self._doubt = None
        if state is State.WAITING:
            told_in_band = self._status is not None and self._status.message == self.detail != ""
            self.detail = self.detail if told_in_band else detail or self.detail
