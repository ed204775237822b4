"""The state machine alone: a list of evidence goes in, and a state and ended turns come out."""

import itertools

import pytest

from vibelink_tui.adapters.evidence import Meaning, Stamp
from vibelink_tui.adapters.state import State
from vibelink_tui.agents.hook_work import Hook
from vibelink_tui.agents.key_watch import KeyKind
from vibelink_tui.agents.program_status import Activity, Record
from vibelink_tui.agents.state_machine import Machine
from vibelink_tui.agents.turns import Ended, Failed
from vibelink_tui.panes.agent_status import Outcome

STEP_SECONDS = 0.2


def play(story):
    """Steps are `SOURCE WHAT`, with commas between. A `late` one predates the step before it.

    `#1` is the agent's own id for a turn.
    """
    now, machine, endings = 100.0, Machine(100.0, map(str, itertools.count()).__next__), []
    for step in story.split(", "):
        now += STEP_SECONDS
        late = step.startswith("late ")
        stamp = Stamp(now - late * 1.75 * STEP_SECONDS)
        match step.removeprefix("late ").split():
            case ["hook", "may_fail"]:
                machine.request_failed("Event", stamp)
            case ["hook", meaning, *prompt]:
                text, _, turn_id = " ".join(prompt).partition("#")
                hook = Hook(Meaning(meaning), stamp, "Event", text, turn_id or None, may_wait=True)
                machine.hook(hook, now)
            case ["complete", *turn_id]:
                turn = machine.claim(stamp, "".join(turn_id).lstrip("#"))
                machine.turns.finish(turn, Outcome.ANSWERED, now, "item")
                machine.complete(stamp, "Stop")
            case ["status", activity, *path]:
                record = Record(Activity(activity), tuple(path))
                machine.status(None if activity == "clear" else record, now)
            case ["title", state]:
                machine.title(State(state), now)
            case ["screen", state]:
                machine.screen(None if state == "blank" else State(state), "", now)
            case ["key", key]:
                machine.key(KeyKind[key.upper()], now)
            case ["output"]:
                machine.output(now)
            case ["suspend"]:
                machine.suspended(now)
            case ["exit"]:
                machine.exited("exited", now)
            case ["wait", seconds]:
                now += float(seconds)
                while machine.deadline is not None and machine.deadline <= now:
                    machine.tick(machine.deadline)
            case _:
                raise ValueError(step)
        for change in machine.turns.take_changes():
            if isinstance(change, Ended | Failed):
                outcome = change.outcome if isinstance(change, Ended) else change.ending.outcome
                word = outcome if change.turn.denied is None else "denied"
                endings.append(" ".join([word, *change.turn.prompt.split()]))
    return machine.state, ", ".join(endings)


HOOKS = [
    ("hook working A", "working", ""),
    ("hook working A, complete", "idle", "answered A"),
    ("complete", "idle", "answered"),
    ("hook working A, hook waiting", "waiting", ""),
    ("hook working A, hook waiting, hook resolved", "working", ""),
    ("hook resolved", "idle", ""),
    ("hook working A, hook interrupted", "idle", "interrupted A"),
    ("hook working A, hook interrupted, hook progress", "idle", "interrupted A"),
    ("hook working A, hook idle, wait 1, complete", "idle", "answered A"),
    ("hook working A, hook idle, wait 3", "idle", "interrupted A"),
    ("hook working A, hook working B", "working", "interrupted A"),
    ("hook working A, complete, hook wake, complete", "idle", "answered A, answered A"),
    ("hook working A, hook child_asks, complete", "waiting", "answered A"),
    ("hook working A, complete, hook child_asks, hook resolved", "idle", "answered A"),
    ("hook working A, exit, wait 2", "idle", "exited A"),
    ("hook working A, exit, complete", "idle", "answered A"),
]
LATE_REPORTS = [
    ("hook working A, complete, late hook progress", "idle", "answered A"),
    ("hook working A, hook waiting, late hook progress", "waiting", ""),
    ("hook waiting, late hook working A, complete", "idle", "answered A"),
    ("status working, late hook working A, complete", "idle", "answered A"),
]
IN_BAND_STATUS = [
    ("status working", "working", ""),
    ("status working, status blocked", "waiting", ""),
    ("hook working A, status working, complete, status working", "idle", "answered A"),
    ("hook working A, status working, status done, wait 3", "idle", "unreported A"),
    ("hook working A, status working, status idle, wait 3", "idle", "interrupted A"),
    ("hook working A, status working, status error, wait 2", "idle", "failed A"),
    ("status working, status idle, wait 3", "idle", "unreported"),
    ("hook working A, status idle, status working, wait 3", "working", ""),
    ("hook working A, status blocked, hook progress", "waiting", ""),
    ("hook working A, status working, hook may_ask", "working", ""),
    ("hook working A, status blocked, status working, hook waiting", "working", ""),
    ("status working, title working, title idle, screen idle", "working", ""),
]
WEAK_SOURCES = [
    ("hook working A, hook may_fail, screen idle, wait 3", "idle", "failed A"),
    ("hook working A, screen idle, late hook may_fail, wait 3", "idle", "failed A"),
    ("hook working A, hook may_fail, complete", "idle", "answered A"),
    ("hook working A, hook may_fail, key interrupt, screen idle, wait 3", "idle", "interrupted A"),
    ("title working, title idle, wait 3", "idle", "unreported"),
    ("hook working A, title idle", "working", ""),
    ("hook working A, title working, title idle, wait 3", "idle", "interrupted A"),
    ("hook working A, screen waiting, screen blank", "working", ""),
    ("screen waiting, screen blank", "idle", ""),
    ("hook working A, screen idle, screen working, wait 3", "working", ""),
    ("hook working A, key interrupt, wait 5", "idle", "interrupted A"),
    ("hook working A, key interrupt, wait 1, output, wait 1, output, wait 5", "working", ""),
    ("hook working A, status working, key interrupt, wait 5", "working", ""),
    ("hook working A, hook waiting, key answer, wait 5", "waiting", ""),
    ("hook working A, hook waiting, key answer, output, wait 1", "working", ""),
]
TYPING_AHEAD = [
    ("hook working A#1, hook working B#1, complete #1", "working", "answered A"),
    (
        "hook working A#1, hook working B#1, complete #1, complete #2",
        "idle",
        "answered A, answered B",
    ),
    ("hook working A#1, hook working B#1, hook progress #1, complete #1", "idle", "answered A B"),
    ("hook working A#1, hook working B#1, complete #2", "idle", "interrupted A, answered B"),
    ("hook working A#1, hook working B#1, hook progress #2", "working", "interrupted A"),
    ("hook working A#1, hook working A#1, complete #1", "idle", "answered A"),
    ("hook working A#1, wait 2, hook working A#1, complete #1", "working", "answered A"),
    ("hook working A#1, complete #1, hook working B#1, hook progress #2", "working", "answered A"),
    (
        "status working, hook working A#1, complete #1, late hook working B#1",
        "working",
        "answered A",
    ),
    ("hook working A#1, hook working B#2, late complete #1", "working", "interrupted A"),
]
DIALOGS = [
    (
        "hook working A, screen waiting, key interrupt, screen working, wait 5, hook interrupted",
        "idle",
        "denied A",
    ),
    ("hook working A, status blocked, hook wake, hook progress, complete", "waiting", "answered A"),
    ("hook working A, hook child_asks, hook wake", "waiting", ""),
    ("hook working A, hook waiting, hook idle, wait 3", "idle", "denied A"),
    ("hook working A, status blocked, status working, hook interrupted", "idle", "denied A"),
    (
        "hook working A, status blocked, status working, key interrupt, hook interrupted",
        "idle",
        "interrupted A",
    ),
    ("hook working A, hook waiting, hook working, hook interrupted", "idle", "interrupted A"),
]
JOB_CONTROL = [
    ("hook working A, suspend, wait 60", "working", ""),
    (
        "hook working A, status working, status clear, suspend, wait 60, complete",
        "idle",
        "answered A",
    ),
    ("hook working A, suspend, exit, wait 2", "idle", "exited A"),
    ("hook working A, hook ended, exit, wait 2", "idle", "exited A"),
    ("hook working A, key interrupt, hook ended, exit, wait 3", "idle", "interrupted A"),
    ("status working, exit, wait 2", "idle", "unreported"),
]


@pytest.mark.parametrize(
    ("story", "state", "endings"),
    [*HOOKS, *LATE_REPORTS, *IN_BAND_STATUS, *WEAK_SOURCES, *TYPING_AHEAD, *DIALOGS, *JOB_CONTROL],
)
def test_evidence_leads_to_a_state_and_ends_each_turn_once(story, state, endings):
    assert play(story) == (state, endings)
