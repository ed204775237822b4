"""Brings the evidence from one instance to its tracker, and publishes what comes of it.

Everything here is set off by output, input or a report, so a quiet pane costs nothing.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import replace

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.input_rules import ModeRule
from vibelink_tui.adapters.state import State
from vibelink_tui.agents import key_watch, memory, process_tree, turns
from vibelink_tui.agents.completions import Completions
from vibelink_tui.agents.earlier_screen import EarlierScreen
from vibelink_tui.agents.filer import ItemFiler
from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.limits import UsageLimits
from vibelink_tui.agents.presence import AgentProcess
from vibelink_tui.agents.tracker import Tracker
from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.agent_status import AgentStatus, OpenTurn, Outcome
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import LayoutChanged, TurnEnded, TurnPrompted, TurnStarted
from vibelink_tui.panes.pane import Pane
from vibelink_tui.ptys import processes
from vibelink_tui.ptys.processes import unix_time
from vibelink_tui.terminal import ProgramStatus, PromptMark, Signal, TitleChanged

LOOK_SECONDS = 0.2
# For this long after a key that answers or interrupts, the screen is read more often.
REACTION_SECONDS, QUICK_LOOK_SECONDS = 1.0, 0.03
# After Enter in a shell: soon, before an agent renames its process; and again, for a slow start.
LOOKS_AFTER_ENTER = (0.05, 0.5)
SEARCH_AFTER_ENTER = 1.0  # for an agent under a pty wrapper
MAX_KEY_BYTES = 4096
REDRAW_SECONDS = 1.0  # after a resize, the screen says nothing until the agent has drawn it again


def new_turn_id() -> str:
    return secrets.token_hex(8)


class AgentWatch:
    def __init__(
        self,
        events: EventBus,
        filer: ItemFiler,
        limits: UsageLimits,
        adapters: Adapters,
        environment: Environment,
        pane: Pane,
        instance: Instance,
    ) -> None:
        self._events = events
        self._limits = limits
        self.pane = pane
        self.instance = instance
        self.tracker = Tracker(adapters, processes.clock(), new_turn_id)
        self.process = AgentProcess(pane, self.tracker, adapters)
        self.completions = Completions(
            filer, adapters, environment, instance, self.tracker, self.publish
        )
        self._earlier_screen = EarlierScreen(pane.terminal)
        self._adapters = adapters
        self._open_turn: turns.Turn | None = None
        self._catching_up = False  # the screen is ahead of the spooled reports until they are heard
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._since = (0.0, 0.0)  # on our clock and as Unix time, converted once
        self._size = pane.size
        self._key_at = self._looked_at = -REACTION_SECONDS
        self._last_status: AgentStatus | None = None

    @property
    def live(self) -> bool:
        return self.pane.alive and self.pane.instance_id == self.instance.id

    def take_over(self) -> None:
        """The instance has run under an earlier server, which left a note of its agent."""
        self._catching_up = True
        if note := self.pane.notes.get(memory.AGENT_NOTE):
            memory.recall(self.tracker, note, self._adapters, processes.clock())
            self.process.recall(note["pids"])
        self._earlier_screen.forget()
        self.publish()

    def catch_up(self, missed: list[Signal]) -> None:
        self._catching_up = False
        self.process.signal_came()
        job = process_tree.describe(self.pane.foreground_pid())
        if not (job and job.is_interactive_shell):
            bodies = [signal.body for signal in missed if isinstance(signal, ProgramStatus)]
            self.tracker.statuses_missed(bodies, self.pane.job, processes.clock())
            self.process.status_came()
        self.tracker.title_seen(self.pane.terminal.title, processes.clock())
        self.look()

    def output(self) -> None:
        now = processes.clock()
        self.tracker.machine.output(now)
        if "look" not in self._timers and self.live:
            self._after("look", self._time_to_look(now), self.look)

    def _time_to_look(self, now: float) -> float:
        if now < self._key_at + REACTION_SECONDS:
            return QUICK_LOOK_SECONDS
        if now < self._looked_at + LOOK_SECONDS:  # streaming panes share one waking of the loop
            return LOOK_SECONDS - now % LOOK_SECONDS
        return LOOK_SECONDS

    def input(self, data: bytes) -> None:
        if (key := key_watch.classify(data[-MAX_KEY_BYTES:])) is None:
            return
        if self.tracker.occupant:
            self.tracker.machine.key(key, processes.clock())
            if self.tracker.machine.state is not State.IDLE:
                self._key_at = processes.clock()
                self._after("look", QUICK_LOOK_SECONDS, self.look)
            self.publish()
        elif key_watch.is_enter(data[-MAX_KEY_BYTES:]):
            self._earlier_screen = EarlierScreen(self.pane.terminal)
            self.process.command_entered()
            self._set_crashed(None)
            for delay in LOOKS_AFTER_ENTER:
                self._after(f"enter+{delay}", delay, self.look)
            self._after("search", SEARCH_AFTER_ENTER, lambda: spawn(self._search()))

    async def _search(self) -> None:
        if self.live:
            await self.process.search()
            self.look()

    def signal(self, signal: Signal) -> None:
        if not self.live or not isinstance(signal, ProgramStatus | TitleChanged | PromptMark):
            return
        tracker = self.tracker
        self.process.signal_came()
        if isinstance(signal, ProgramStatus):
            tracker.status_seen(signal.body, self.pane.job, processes.clock())
            self.process.status_came()
        elif isinstance(signal, TitleChanged):
            tracker.title_seen(signal.title, processes.clock())
        elif signal.kind == "A":
            self.process.check_still_there()
            tracker.shell_prompt_seen(processes.clock())
        self.publish()

    def look(self) -> None:
        """Look at the processes and the screen."""
        if self.live and not self._catching_up:
            self._looked_at = processes.clock()
            self.process.look()
            if self._size != self.pane.size:
                self._size = self.pane.size
                if self.tracker.machine.dialog_on_screen:
                    self._after("redrawn", REDRAW_SECONDS, self.look)
            if self.tracker.reads_screen and "redrawn" not in self._timers:
                self.tracker.screen_seen(self._earlier_screen.fresh_rows(), processes.clock())
            self.publish()

    def input_mode(self) -> ModeRule | None:
        return self.tracker.input_mode(self._earlier_screen.fresh_rows())

    def exited(self) -> None:
        self.tracker.process_gone("the pane's program ended", processes.clock())
        self.publish()

    def retire(self) -> None:
        """The pane has closed, or has a new instance: no report can end a turn any more."""
        self.tracker.machine.turns.abort(Outcome.EXITED, processes.clock())
        self.publish()
        self._set_crashed(None)
        self.pane.turn = None  # even one whose item is still being written
        self.cancel_timers()

    def cancel_timers(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()

    def publish(self) -> None:
        """Turns start before the status says working, and end after it says idle."""
        machine = self.tracker.machine
        changes = machine.turns.take_changes()
        starts = [i for i, change in enumerate(changes) if isinstance(change, turns.Started)]
        split = starts[-1] + 1 if starts else 0
        for change in changes[:split]:
            self._announce(change)
        if self.live:
            self._publish_status()
        for change in changes[split:]:
            self._announce(change)
        if self.live:
            note = memory.remember(self.tracker, self._open_turn)
            pids = {"pids": self.process.watched_pids}
            self.pane.notes.put(memory.AGENT_NOTE, note and note | pids)
        if (deadline := machine.deadline) is not None:
            self._after("tick", deadline - processes.clock(), self._tick)
        looks = [due for due in (self.tracker.next_look, self.process.next_look) if due is not None]
        if looks and self.live:
            self._after("again", min(looks) - processes.clock(), self.look)

    def _publish_status(self) -> None:
        status = self.tracker.status(self._unix_time_of_change)
        if status and (occupant := self.tracker.occupant):
            if limit := self._limits.of_account(occupant.account):
                status = replace(status, limit=limit)
            self._last_status, self.pane.crashed = status, None
        self.pane.set_status(status)

    def _set_crashed(self, status: AgentStatus | None) -> None:
        if status != self.pane.crashed:
            self.pane.crashed = status
            self._events.publish(LayoutChanged())

    def _announce(self, change: turns.TurnChange) -> None:
        publish, turn = self._events.publish, change.turn
        match change:
            case turns.Started():
                at = unix_time(turn.start.time) if turn.start else time.time()
                self.pane.turn, self._open_turn = OpenTurn(turn.id, turn.prompt), turn
                publish(TurnStarted(self.pane, turn.id, turn.prompt, at))
            case turns.Prompted():
                if self._is_open(turn):
                    self.pane.turn = OpenTurn(turn.id, turn.prompt)
                publish(TurnPrompted(self.pane, turn.id, turn.prompt))
            case turns.Failed(ending=ending):
                self.completions.file_unreported_failure(turn, ending)
            case turns.Ended(outcome=outcome, at=at):
                if was_open := self._is_open(turn):
                    self.pane.turn = self._open_turn = None
                publish(
                    TurnEnded(self.pane, turn.id, outcome, turn.item_id, unix_time(at), was_open)
                )
                self.completions.turn_ended(turn, outcome, at)
                if outcome is Outcome.EXITED and self.tracker.occupant is None:
                    last = self._last_status
                    self._set_crashed(last and replace(last, since=unix_time(at)))

    def _is_open(self, turn: turns.Turn) -> bool:
        return self.pane.turn is not None and self.pane.turn.id == turn.id

    def _tick(self) -> None:
        self.tracker.machine.tick(processes.clock())
        self.publish()

    def _unix_time_of_change(self, since: float) -> float:
        if since != self._since[0]:
            self._since = (since, unix_time(since))
        return self._since[1]

    def _after(self, name: str, delay: float, action: Callable[[], object]) -> None:
        def run() -> None:
            del self._timers[name]
            try:
                action()
            except Exception as error:
                report_failure(f"watching pane {self.pane.id}", error)

        if earlier := self._timers.get(name):
            earlier.cancel()
        self._timers[name] = asyncio.get_running_loop().call_later(max(0.0, delay), run)
