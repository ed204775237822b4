"""The agents in all panes: it hears their reports, and keeps a watch on each pane's instance."""

import asyncio
import contextlib
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.evidence import Meaning, Source, Stamp
from vibelink_tui.adapters.input_rules import ModeRule
from vibelink_tui.adapters.rules import REPORTED_AS
from vibelink_tui.adapters.state import State
from vibelink_tui.agents import process_tree
from vibelink_tui.agents.completions import Completion, Completions
from vibelink_tui.agents.events import ReportReceived
from vibelink_tui.agents.filer import ItemFiler
from vibelink_tui.agents.instance_history import Instance, InstanceHistory
from vibelink_tui.agents.limits import LimitsChanged, UsageLimits
from vibelink_tui.agents.payload import Payload
from vibelink_tui.agents.reports import Report, interpret
from vibelink_tui.agents.speaker import Ancestry
from vibelink_tui.agents.tracker import Occupant, Tracker
from vibelink_tui.agents.watch import AgentWatch, new_turn_id
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes.elsewhere import shown_in
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import PaneCaughtUp, PaneClosed, PaneExited, PaneStarted
from vibelink_tui.panes.pane import Pane, PaneInput, PaneOutput, PaneSignal
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ptys import processes
from vibelink_tui.wire.errors import Conflict, NewerFormat
from vibelink_tui.wire.request import Request

HISTORY_NAME = "instances.jsonl"
MAX_PAYLOAD_ON_LOOP = 64 * 1024  # bytes; a larger one is parsed in a thread
# A report waits for the git snapshot that it sets off, but only until this long after its start.
SNAPSHOT_SECONDS = 1.3
MAX_RETIRED = 32


class Agents:
    def __init__(
        self,
        data_dir: Path,
        events: EventBus,
        workspaces: Workspaces,
        filer: ItemFiler,
        limits: UsageLimits,
        diffs: Diffs,
        adapters: Adapters,
        environment: Environment,
    ) -> None:
        self._events = events
        self._workspaces = workspaces
        self._filer = filer
        self._limits = limits
        self._diffs = diffs
        self._adapters = adapters
        self._environment = environment
        self.instances = InstanceHistory(data_dir / HISTORY_NAME)
        self._watches: dict[str, AgentWatch] = {}  # by pane id
        self._retired: dict[str, Completions] = {}  # by instance id, for what the spool holds
        self._warned_of_sharing: set[str] = set()

    async def start(self) -> None:
        try:
            if moved := self.instances.load():
                self._events.publish(
                    Notice(f"{HISTORY_NAME} was damaged; it is now {moved}.", "error")
                )
        except NewerFormat as error:  # an OSError stops the start, or the spool would look stale
            self._events.publish(Notice(str(error), "error"))
        subscribe = self._events.subscribe
        subscribe(PaneStarted, self._on_started)
        subscribe(PaneCaughtUp, self._on_caught_up)
        subscribe(PaneExited, self._on_exited)
        subscribe(PaneClosed, self._on_closed)
        subscribe(PaneOutput, self._on_output)
        subscribe(PaneInput, self._on_input)
        subscribe(PaneSignal, self._on_signal)
        subscribe(LimitsChanged, self._on_limits_changed)

    async def stop(self) -> None:
        """Let the items that are being written reach the store."""
        watches, self._watches = list(self._watches.values()), {}
        for watch in watches:
            watch.cancel_timers()
        everyone = (*(watch.completions for watch in watches), *self._retired.values())
        if unfinished := [task for completions in everyone for task in completions.unfinished]:
            await asyncio.wait(unfinished)
        await self._filer.finish()

    def tracker(self, pane: Pane) -> Tracker | None:
        """What is known about the pane's agent, after a fresh look."""
        if watch := self._watches.get(pane.id):
            watch.look()
        return watch.tracker if watch else None

    def in_foreground(self, pane: Pane) -> bool:
        """Whether keys typed into the pane right now would reach its agent."""
        if watch := self._watches.get(pane.id):
            watch.look()
        return bool(watch and pane.status and watch.process.in_foreground)

    def input_mode(self, pane: Pane) -> ModeRule | None:
        """The rule by which text typed into the pane would not be a prompt, if there is one."""
        watch = self._watches.get(pane.id)
        return watch.input_mode() if watch else None

    def is_suspended_mid_turn(self, pane: Pane) -> bool:
        watch = self._watches.get(pane.id)
        return bool(watch and watch.tracker.is_suspended and watch.tracker.machine.turns.running)

    def expects_prompt(self, pane: Pane) -> bool:
        """Whether the open turn began by other evidence, and a hook may yet name its prompt."""
        occupant, watch = self._occupant(pane), self._watches.get(pane.id)
        turn = watch.tracker.machine.turns.current if watch else None
        return bool(turn and not turn.hooked and occupant and (occupant.hooked or occupant.adapter))

    def accept_screen(self, pane: Pane) -> None:
        """The user says that what the pane shows now is its agent's ordinary prompt."""
        if occupant := self._occupant(pane):
            occupant.seen_modes.clear()

    def lift_limit(self, pane: Pane) -> None:
        if occupant := self._occupant(pane):
            self._limits.lift(occupant.account)

    def _occupant(self, pane: Pane) -> Occupant | None:
        watch = self._watches.get(pane.id)
        return watch.tracker.occupant if watch else None

    async def report(
        self, instance: Instance, agent: str, state: str | None, seq: int, request: Request
    ) -> str | None:
        """Act on a report whose ids are valid: a `state`, or a completion if that is None.

        Returns the id of the item that it filed, if it filed one.
        """
        watch = self._watches.get(instance.pane_id)
        if watch and watch.instance.id != instance.id:
            watch = None
        stamp = _stamp_of(request, seq)
        ancestry = Ancestry()
        if watch and not request.spooled:
            ancestry = process_tree.ancestry_of(request.pid, watch.pane.pid)
        payload = await _parse(request)
        adapter = self._adapters.get(agent)
        headless = watch is not None and watch.process.is_headless_job(ancestry)
        report = interpret(agent, adapter, state, payload, request.env, headless_pane=headless)
        if watch is None:
            completion = Completion(report, request, stamp)
            return await _file(self._completions_of_retired(instance), completion)
        self._events.publish(ReportReceived(watch.pane, agent, state, payload))
        if not self._admit(watch, report, ancestry, stamp):
            return None
        if ancestry.inside:
            # Its ancestors are alive, so it is not from an agent whose exit was only just noticed.
            stamp = replace(stamp, time=max(stamp.time, watch.tracker.left_at))
        item_id = await self._apply(watch, Completion(report, request, stamp), ancestry)
        if REPORTED_AS[report.meaning] in (None, State.WORKING) and not request.spooled:
            await self._snapshots_settled(watch.pane, stamp)
        return item_id

    def _admit(self, watch: AgentWatch, report: Report, ancestry: Ancestry, stamp: Stamp) -> bool:
        label, machine = report.event or report.meaning, watch.tracker.machine
        if report.adapter and ancestry.passes_through_shared_server(report.adapter):
            machine.note(Source.HOOK, label, "refused: from a shared server", stamp.time)
            problem = (
                f"{report.adapter.name} reports through a server that several terminals share, so "
                "its pane cannot be known and its answers are not filed. "
                f"Start it with `{' '.join(report.adapter.launch_command()[0])}`."
            )
            if watch.instance.id not in self._warned_of_sharing:
                self._warned_of_sharing.add(watch.instance.id)
                self._events.publish(Notice(problem, "warning"))
            raise Conflict(problem)
        if watch.live:
            watch.process.look()
        if objection := watch.tracker.objection(report, ancestry):
            machine.note(Source.HOOK, label, f"ignored: {objection}", stamp.time)
        watch.publish()
        return objection is None

    async def _apply(
        self, watch: AgentWatch, completion: Completion, ancestry: Ancestry
    ) -> str | None:
        report, stamp = completion.report, completion.stamp
        files = REPORTED_AS[report.meaning] is None
        if report.meaning in (Meaning.WORKING, Meaning.WAKE):
            await watch.completions.before_prompt(bool(report.prompt))
        if watch.live and stamp.time >= watch.tracker.left_at:
            watch.process.reported_from(ancestry)
            occupant = watch.tracker.bind(report, ancestry, stamp)
            _locate(occupant, report, self._environment.latest | completion.request.env)
            if not files or report.meaning is Meaning.INTERIM:
                watch.tracker.report_seen(report, stamp, processes.clock())
                watch.publish()
        return await _file(watch.completions, completion)

    async def _snapshots_settled(self, pane: Pane, stamp: Stamp) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(1.0, stamp.time + SNAPSHOT_SECONDS - processes.clock())):
                await self._diffs.settled(pane.id)

    def _completions_of_retired(
        self, instance: Instance, tracker: Tracker | None = None
    ) -> Completions:
        if instance.id not in self._retired:
            tracker = tracker or Tracker(self._adapters, processes.clock(), new_turn_id)
            self._retired[instance.id] = Completions(
                self._filer, self._adapters, self._environment, instance, tracker, lambda: None
            )
            if len(self._retired) > MAX_RETIRED:
                del self._retired[next(iter(self._retired))]
        return self._retired[instance.id]

    def _on_started(self, event: PaneStarted) -> None:
        pane = event.pane
        self._retire(pane)
        workspace = self._workspaces.get(pane.workspace_id)
        name = workspace.name if workspace else ""
        instance = Instance(pane.instance_id, pane.id, pane.workspace_id, name, pane.cwd)
        watch = self._watches[pane.id] = AgentWatch(
            self._events,
            self._filer,
            self._limits,
            self._adapters,
            self._environment,
            pane,
            instance,
        )
        with self._writing_history():
            self.instances.begin(instance, time.time())
            spawn(asyncio.to_thread(self.instances.sync))
        if event.adopted:
            watch.take_over()
        watch.look()

    def _on_caught_up(self, event: PaneCaughtUp) -> None:
        if watch := self._watches.get(event.pane.id):
            watch.catch_up(event.missed)

    def _on_exited(self, event: PaneExited) -> None:
        if watch := self._watches.get(event.pane.id):
            watch.exited()

    def _on_closed(self, event: PaneClosed) -> None:
        self._retire(event.pane)
        with self._writing_history():
            self.instances.end(event.pane.id, time.time())

    def _on_output(self, event: PaneOutput) -> None:
        if watch := self._watches.get(event.pane.id):
            watch.output()

    def _on_input(self, event: PaneInput) -> None:
        if event.source != "delivery" and (watch := self._watches.get(event.pane.id)):
            watch.input(event.data)

    def _on_signal(self, event: PaneSignal) -> None:
        # The agent in a window is its host's, which tells of it.
        if not shown_in(event.pane) and (watch := self._watches.get(event.pane.id)):
            watch.signal(event.signal)

    def _on_limits_changed(self, _: LimitsChanged) -> None:
        for watch in list(self._watches.values()):
            watch.publish()

    def _retire(self, pane: Pane) -> None:
        if watch := self._watches.pop(pane.id, None):
            self._warned_of_sharing.discard(watch.instance.id)
            watch.retire()
            if watch.tracker.last_occupant:  # so that a late answer still finds its turn
                self._completions_of_retired(watch.instance, watch.tracker)

    @contextlib.contextmanager
    def _writing_history(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._events.publish(
                Notice(
                    f"Cannot write {HISTORY_NAME}: {error.strerror}. Answers that arrive while the "
                    "server is down may be lost; free some disk space.",
                    "error",
                )
            )


def _stamp_of(request: Request, seq: int) -> Stamp:
    started = None if request.spooled else processes.started_at(request.pid)
    if started is None:
        started = processes.clock() - max(0.0, time.time() - request.raised_at)
    return Stamp(started, seq, request.pid)


async def _parse(request: Request) -> Payload:
    if len(request.payload) <= MAX_PAYLOAD_ON_LOOP:
        return Payload.parse(request.payload, cut=request.payload_cut)
    return await asyncio.to_thread(Payload.parse, request.payload, cut=request.payload_cut)


async def _file(completions: Completions, completion: Completion) -> str | None:
    meaning = completion.report.meaning
    if meaning is Meaning.INTERIM:
        await completions.keep_interim(completion)
    elif meaning in (Meaning.COMPLETE, Meaning.EARLY_ANSWER, Meaning.CONTINUED, Meaning.FAILED):
        return await completions.complete(completion)
    return None


def _locate(occupant: Occupant, report: Report, env: Mapping[str, str]) -> None:
    """Find what resuming needs: the executable, and whether the conversation is on disk yet."""
    if (adapter := occupant.adapter) is None:
        return
    if occupant.executable is None and occupant.conversation:
        occupant.executable = adapter.find_executable(env)
    if (named := report.payload.text("transcript_path")) and "\0" not in named:
        occupant.transcript = Path(named)
        if report.meaning is Meaning.BIND and occupant.transcript.is_relative_to(adapter.home(env)):
            occupant.unsaved = not os.path.exists(named)
