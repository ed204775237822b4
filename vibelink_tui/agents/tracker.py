"""Which agent is in one pane, and what it is doing. No I/O: its watch brings the evidence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.adapters.evidence import Meaning, Source, Stamp
from vibelink_tui.adapters.input_rules import ModeRule
from vibelink_tui.adapters.state import State
from vibelink_tui.agents import program_status
from vibelink_tui.agents.hook_work import Hook
from vibelink_tui.agents.limits import Account
from vibelink_tui.agents.program_status import Activity, Record, StatusBoard
from vibelink_tui.agents.reports import Report
from vibelink_tui.agents.speaker import Ancestry, Run, why_not_the_panes_agent
from vibelink_tui.agents.state_machine import Machine
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.agent_status import AgentStatus, Outcome
from vibelink_tui.panes.launch import with_variables

MAX_AGENT_NAME_LENGTH = 64
MAX_FIRST_PROMPT_LENGTH = 200
MAX_BACKGROUND_TASKS = 64

_CHILD_COUNT = {Meaning.CHILD_STARTED: 1, Meaning.CHILD_STOPPED: -1}
_BEFORE_START_UP = (Activity.BLOCKED, Activity.CLEAR)
_SETS_NO_STATE = {Meaning.BIND, Meaning.INTERIM, *_CHILD_COUNT}


@dataclass(slots=True)
class Occupant:
    """One run of an agent in the pane. A shell may see many come and go."""

    agent: str
    adapter: Adapter | None
    run: Run | None = None  # its process, if an adapter recognised that
    executable: str | None = None  # what starts it again
    home_variables: Mapping[str, str] = field(default_factory=dict)
    started_up: bool = False
    loading: bool = False  # it has said that it is up, but is resuming a conversation
    ready_at: float | None = None  # if its input box stays on the screen until then
    hooked: bool = False
    conversation: str | None = None
    transcript: Path | None = None
    unsaved: bool = False  # the conversation has an id, but nothing on disk to resume
    launch_prompt: str = ""  # the first prompt of the run, which may be among its arguments
    first_prompt: str = ""  # the first of the present conversation
    ancestry: Ancestry = field(default_factory=Ancestry)
    children: int = 0
    background: dict[str, str] = field(default_factory=dict)  # by id, the prompt that set it off
    seen_modes: set[int] = field(default_factory=set)  # places in the adapter's list

    @property
    def account(self) -> Account:
        return Account.of(self.agent, self.home_variables)

    @property
    def resume(self) -> tuple[str, ...] | None:
        if not (self.adapter and self.executable) or (self.run and self.run.headless):
            return None
        conversation = None if self.unsaved else self.conversation
        if self.run is None and conversation is None:
            return None
        args = self.run.command[1:] if self.run else ()
        again = self.adapter.launch.again(args, conversation, self.launch_prompt)
        return with_variables(self.home_variables, (self.executable, *again))


class Tracker:
    def __init__(self, adapters: Adapters, now: float, new_turn_id: Callable[[], str]) -> None:
        self.machine = Machine(now, new_turn_id)
        self.occupant: Occupant | None = None
        self._adapters = adapters
        self._board = StatusBoard()
        self.left_at = float("-inf")  # when the last agent went
        self._previous: Occupant | None = None
        self.is_suspended = False  # the previous one, which may yet go on

    @property
    def last_occupant(self) -> Occupant | None:
        return self.occupant or self._previous

    @property
    def next_look(self) -> float | None:
        """When the screen needs another look, even if nothing is drawn."""
        occupant = self.occupant
        return (
            occupant.ready_at
            if occupant and not occupant.started_up and self.reads_screen
            else None
        )

    @property
    def reads_screen(self) -> bool:
        occupant = self.occupant
        if not (occupant and occupant.adapter):
            return False
        if self._board.reading and self.machine.state is State.WORKING:
            return self.machine.dialog_on_screen
        return bool(occupant.adapter.screens or occupant.adapter.modes) or not occupant.started_up

    def status(self, to_unix_time: Callable[[float], float]) -> AgentStatus | None:
        if (occupant := self.occupant) is None:
            return None
        return AgentStatus(
            agent=occupant.agent,
            state=self.machine.state,
            since=to_unix_time(self.machine.since),
            detail=self.machine.detail,
            starting=not occupant.started_up,
            menu_open=self.machine.dialog_on_screen,
            conversation=occupant.conversation,
            first_prompt=occupant.first_prompt,
            resume=occupant.resume,
            failed=self.machine.turns.last_outcome is Outcome.FAILED,
        )

    @property
    def statuses(self) -> list[Record]:
        return list(self._board)

    def recall(
        self, occupant: Occupant, statuses: list[Record], state: State, since: float, detail: str
    ) -> None:
        self.occupant = occupant
        for record in statuses:
            self._board.apply(record)
        reading = self._board.reading
        self.machine.recall(state, since, detail, reading and _as_meant(reading, occupant.adapter))

    def statuses_missed(self, bodies: Sequence[str], program: str, now: float) -> None:
        """Only where they ended counts. The spool has told of the turns in between."""
        for record in filter(None, map(program_status.parse, bodies[:-1])):
            self._board.apply(record)
        for body in bodies[-1:]:
            self.status_seen(body, program, now)

    def process_seen(self, run: Run, executable: str, env: Mapping[str, str], now: float) -> None:
        if self.occupant and self.occupant.run:
            return
        if self._previous and self._previous.run and self._previous.run.pid == run.pid:
            self.process_continued(now)
        occupant = self.occupant or self._arrive(run.adapter.id, run.adapter, now)
        if not occupant.hooked or occupant.adapter not in (None, run.adapter):
            occupant.agent = run.adapter.id
        if occupant.adapter not in (None, run.adapter):
            occupant.conversation, occupant.started_up = None, False
        occupant.adapter, occupant.run = run.adapter, run
        occupant.executable = executable
        occupant.home_variables = run.adapter.home_variables(env)
        occupant.conversation = occupant.conversation or run.resumes
        self.machine.note(Source.PROCESS, f"{run.adapter.name}, pid {run.pid}", "recognised", now)

    def process_gone(self, why: str, now: float) -> None:
        self._previous = self.occupant or self._previous
        self.occupant, self._board, self.left_at = None, StatusBoard(), now
        self.is_suspended = False
        self.machine.exited(why, now)

    def process_suspended(self, now: float) -> None:
        self._previous, self.occupant = self.occupant, None
        self.left_at, self.is_suspended = now, True
        self.machine.suspended(now)

    def process_continued(self, now: float) -> None:
        self.occupant, self.is_suspended = self._previous, False
        self.machine.note(Source.PROCESS, "continued", self.machine.state, now)

    def input_mode(self, rows: Sequence[str]) -> ModeRule | None:
        """The rule by which typed text would not be a prompt just now, if there is one."""
        if not ((occupant := self.occupant) and occupant.adapter):
            return None
        found = []
        for place, rule in enumerate(occupant.adapter.modes):
            if rule.when == "shown":
                found += [rule] if rule.is_on(rows) else []
            elif rule.is_on(rows):
                occupant.seen_modes.add(place)
            elif place in occupant.seen_modes:
                found.append(rule)
        return next(iter(found), None)

    def status_seen(self, body: str, program: str, now: float) -> None:
        """An OSC 7501 report. `program` names the agent if nothing else does."""
        if (record := program_status.parse(body)) is None:
            return
        if self.occupant is None and record.activity is not Activity.CLEAR:
            adapter = self._adapters.for_status_app(record.app)
            name = adapter.id if adapter else one_line(record.app or program, MAX_AGENT_NAME_LENGTH)
            self._arrive(name, adapter, now)
        self._board.apply(record)
        if self.occupant and not record.path and record.activity not in _BEFORE_START_UP:
            self._started_up_by(Source.STATUS, self.occupant, now)
        self._follow_board(now)

    def shell_prompt_seen(self, now: float) -> None:
        if self._board.reading and not self.is_suspended:
            self._board.drop_busy()
            self._follow_board(now)

    def title_seen(self, title: str, now: float) -> None:
        if self.occupant and self.occupant.adapter:
            rules = (rule for rule in self.occupant.adapter.titles if rule.pattern.search(title))
            if rule := next(rules, None):
                self.machine.title(rule.state, now, or_waiting=rule.or_waiting)
            else:
                self.machine.title(None, now)

    def screen_seen(self, rows: Sequence[str], now: float) -> None:
        if not ((occupant := self.occupant) and (adapter := occupant.adapter)):
            return
        rule = next((rule for rule in adapter.screens if rule.matches(rows)), None)
        self.machine.screen(rule.state if rule else None, rule.detail if rule else "", now)
        self.input_mode(rows)  # to learn how the ordinary prompt looks
        box = adapter.input_box
        takes_keys = box and (not box.is_ruled_out(rows) if occupant.loading else box.matches(rows))
        if occupant.started_up or (rule and rule.state is not State.IDLE) or not takes_keys:
            occupant.ready_at = None
            return
        occupant.ready_at = occupant.ready_at or now + adapter.input_box_seconds
        if now >= occupant.ready_at:
            occupant.started_up = True
            self.machine.note(Source.SCREEN, "the input box", "ready", now)

    def objection(self, report: Report, ancestry: Ancestry) -> str | None:
        """Why a report is not the pane's own agent speaking, if it is not."""
        if report.meaning in (Meaning.IGNORE, Meaning.NESTED):
            return report.why or "the adapter drops it"
        if reason := why_not_the_panes_agent(ancestry.runs(self._adapters), report.adapter):
            return reason
        if (occupant := self.occupant) is None:
            return "the agent has gone" if report.meaning is Meaning.ENDED else None
        conversations = {report.conversation, occupant.conversation}
        other_conversation = None not in conversations and len(conversations) > 1
        if other_conversation and report.meaning is Meaning.ENDED:
            return "it closes another conversation"
        stranger = other_conversation or (occupant.hooked and report.agent != occupant.agent)
        if stranger and ancestry.is_below(occupant.ancestry):
            return "a run that the pane's agent started"
        return None

    def bind(self, report: Report, ancestry: Ancestry, stamp: Stamp) -> Occupant:
        """Learn what a report says about who the agent is."""
        occupant = self.occupant or self._arrive(report.agent, report.adapter, stamp.time)
        if report.agent != occupant.agent and occupant.run is None:
            occupant = self.occupant = Occupant(report.agent, report.adapter)
        occupant.agent, occupant.hooked = report.agent, True
        conversation = report.conversation
        # A report that names no conversation may be a nested run's, so it is no yardstick.
        if ancestry.inside and (conversation or not occupant.conversation):
            occupant.ancestry = ancestry
        if conversation and not (occupant.conversation and self.machine.is_stale(stamp)):
            if occupant.conversation not in (None, conversation):
                occupant.first_prompt = ""
            occupant.conversation = conversation
        self._started_up_by(Source.HOOK, occupant, stamp.time)
        if report.meaning not in (Meaning.BIND, Meaning.ENDED):
            occupant.started_up, occupant.unsaved = True, False
        self.prompt_seen(report.prompt)
        if turn := self.machine.turns.current:
            for task in report.background:
                occupant.background.setdefault(task, turn.prompt)
            for task in list(occupant.background)[:-MAX_BACKGROUND_TASKS]:
                del occupant.background[task]
        return occupant

    def prompt_seen(self, prompt: str) -> None:
        if prompt and (occupant := self.occupant):
            occupant.launch_prompt = occupant.launch_prompt or prompt
            start = one_line(
                prompt.lstrip()[: MAX_FIRST_PROMPT_LENGTH * 2], MAX_FIRST_PROMPT_LENGTH
            )
            occupant.first_prompt = occupant.first_prompt or start

    def report_seen(self, report: Report, stamp: Stamp, now: float) -> None:
        """Apply a report from the occupant that files nothing."""
        meaning = report.meaning
        if self.occupant:
            children = self.occupant.children + _CHILD_COUNT.get(meaning, 0)
            self.occupant.children = 0 if meaning is Meaning.INTERRUPTED else max(0, children)
        if meaning is Meaning.MAY_FAIL:
            self.machine.request_failed(report.event, stamp)
        elif meaning in _SETS_NO_STATE:
            self.machine.note(
                Source.HOOK, report.event or meaning, report.why or meaning, stamp.time
            )
        else:
            hook = Hook(
                meaning,
                stamp,
                report.event,
                self._origin_of(report) if meaning is Meaning.WAKE else report.prompt,
                report.turn,
                report.detail,
                report.child,
                may_wait=report.adapter is not None and report.adapter.input.queues_prompts,
                reason=report.stated_reason,
            )
            self.machine.hook(hook, now)

    def _origin_of(self, wake: Report) -> str:
        """The prompt that set off the background work which this report names."""
        background = self.occupant.background if self.occupant else {}
        notice = wake.payload.text("prompt")
        return next((prompt for task, prompt in background.items() if task in notice), "")

    def _arrive(self, agent: str, adapter: Adapter | None, now: float) -> Occupant:
        if self.is_suspended:
            self.machine.turns.abort(Outcome.INTERRUPTED, now)
            self.process_gone("another agent took its place", self.left_at)
        self.machine.since, self.machine.turns.last_outcome = now, None
        self.occupant = Occupant(agent, adapter)
        return self.occupant

    def _started_up_by(self, source: Source, occupant: Occupant, now: float) -> None:
        """An adapter's rule is about its own program. Anything else is ready once it speaks."""
        if (run := occupant.run) is None:
            occupant.started_up = True
        elif source in run.adapter.ready_on and run.resumes and run.adapter.input_box_seconds:
            # It loads its conversation only now, and takes no keys meanwhile.
            occupant.loading, occupant.ready_at = True, now + run.adapter.input_box_seconds
        elif source in run.adapter.ready_on:
            occupant.started_up = True

    def _follow_board(self, now: float) -> None:
        if (occupant := self.occupant) is None:
            return
        reading = self._board.reading
        self.machine.status(reading and _as_meant(reading, occupant.adapter), now)
        if reading is None and not (occupant.run or occupant.hooked or self._board):
            self.process_gone("cleared its status", now)


def _as_meant(record: Record, adapter: Adapter | None) -> Record:
    patterns = adapter.idle_messages if adapter and record.activity is Activity.WORKING else ()
    only_background = any(pattern.search(record.message) for pattern in patterns)
    return replace(record, activity=Activity.DONE) if only_background else record
