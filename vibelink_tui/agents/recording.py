"""A pane's recording: its format, and what an adapter makes of it on a clock of its own.

A recording is JSON lines. The first is a header. Each later one has `t`, in seconds, and one of:

    output   text that the program wrote       keys     text that was typed into it
    size     [columns, rows]                   report   a state or "complete", with `payload`
    expect   the state that it must be in
"""

import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.adapters.evidence import Meaning, Stamp
from vibelink_tui.agents import key_watch
from vibelink_tui.agents.payload import Payload
from vibelink_tui.agents.reports import interpret
from vibelink_tui.agents.speaker import Ancestry, Run
from vibelink_tui.agents.tracker import Tracker
from vibelink_tui.agents.watch import LOOK_SECONDS
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.terminal import ProgramStatus, Terminal, TitleChanged

FORMAT_VERSION = 1
MAX_SIDE = 1000  # columns or rows

_ENDS_TURN = (Meaning.COMPLETE, Meaning.CONTINUED, Meaning.FAILED)


@dataclass(frozen=True, slots=True)
class ReplayStep:
    """A change of state or of input mode, or an expectation that did not hold."""

    t: float
    state: str
    because: str
    expected: str | None = None


class Replay:
    def __init__(self, adapters: Adapters, adapter: Adapter, header: Mapping[str, Any]) -> None:
        self.terminal = Terminal(*_size(header["size"]))
        self.steps: list[ReplayStep] = []
        self._adapter = adapter
        self._tracker = Tracker(adapters, 0.0, map(str, itertools.count()).__next__)
        self._look_at: float | None = None
        self._mode = ""
        program = adapter.program.executables[0]
        self._tracker.process_seen(Run(0, adapter, (program,)), program, {}, 0.0)

    def play(self, rows: Iterable[Mapping[str, Any]], until: float) -> None:
        for row in sorted(rows, key=lambda row: float(row["t"])):
            if (now := float(row["t"])) > until:
                break
            self._advance_to(now)
            self._take(row, now)
            self._note(now)
        self._advance_to(until)

    @property
    def state(self) -> str:
        status = self._tracker.status(float)
        return (
            "gone"
            if status is None
            else "starting"
            if status.starting and not status.busy
            else status.state.value
        )

    def _advance_to(self, now: float) -> None:
        tracker = self._tracker
        while True:
            times = (self._look_at, tracker.next_look, tracker.machine.deadline)
            due = min((time for time in times if time is not None), default=None)
            if due is None or due > now:
                return
            if due != tracker.machine.deadline:
                self._look_at = None
                rows = self.terminal.screen_text().splitlines()
                tracker.screen_seen(rows, due)
                mode = tracker.input_mode(rows)
                self._mode = mode.name if mode else ""
            tracker.machine.tick(due)
            self._note(due)

    def _take(self, row: Mapping[str, Any], now: float) -> None:
        if "output" in row:
            self._output(_bytes(row["output"]), now)
        elif "keys" in row and (key := key_watch.classify(_bytes(row["keys"]))):
            self._tracker.machine.key(key, now)
        elif "size" in row:
            self.terminal.resize(*_size(row["size"]))
        elif "report" in row:
            self._report(row["report"], Payload.parse(json.dumps(row["payload"]).encode()), now)
        elif "expect" in row and row["expect"] != self.state:
            self.steps.append(ReplayStep(now, self.state, "", str(row["expect"])))

    def _output(self, data: bytes, now: float) -> None:
        for signal in self.terminal.feed(data):
            if isinstance(signal, ProgramStatus):
                self._tracker.status_seen(signal.body, self._adapter.id, now)
            elif isinstance(signal, TitleChanged):
                self._tracker.title_seen(signal.title, now)
        self._tracker.machine.output(now)
        self._look_at = self._look_at or now + LOOK_SECONDS

    def _report(self, word: str, payload: Payload, now: float) -> None:
        tracker, stamp, state = self._tracker, Stamp(now), None if word == "complete" else word
        report = interpret(self._adapter.id, self._adapter, state, payload, {})
        if tracker.objection(report, Ancestry()):
            return
        tracker.bind(report, Ancestry(), stamp)
        if report.meaning in _ENDS_TURN:
            turn = tracker.machine.claim(stamp, report.turn)
            tracker.machine.turns.finish(turn, Outcome.ANSWERED, now, "item")
            tracker.machine.complete(stamp, report.event or word)
        elif report.meaning is not Meaning.EARLY_ANSWER:
            tracker.report_seen(report, stamp, now)

    def _note(self, now: float) -> None:
        state = self.state
        if state == "idle" and self._mode:
            state = f"idle, in its {self._mode} mode"
        last = next((step.state for step in reversed(self.steps) if not step.expected), None)
        if state != last:
            reason = self._tracker.machine.reason
            self.steps.append(ReplayStep(now, state, f"{reason.source}: {reason.saw}"))


def as_text(data: bytes) -> str:
    """Bytes as they stand in a recording. A character that a read cut in two survives this."""
    return data.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _size(size: list[int]) -> tuple[int, int]:
    columns, rows = map(int, size)
    if not (0 < columns <= MAX_SIDE and 0 < rows <= MAX_SIDE):
        raise ValueError(f"a size is from 1 to {MAX_SIDE} each way")
    return columns, rows
