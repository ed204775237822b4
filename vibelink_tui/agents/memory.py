"""What is known about a live agent, as the JSON that the holder keeps for the next server.

Times are on the clock that processes start by, which holds for as long as the agent can live.
"""

from pathlib import Path
from typing import Any

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.evidence import Stamp
from vibelink_tui.adapters.state import State
from vibelink_tui.agents.program_status import Activity, Record
from vibelink_tui.agents.speaker import Run
from vibelink_tui.agents.tracker import Occupant, Tracker
from vibelink_tui.agents.turns import Ending, Turn
from vibelink_tui.panes.agent_status import Outcome

AGENT_NOTE = "agent.v1"
ANSWER_SECONDS = 3.0  # for a turn that had stopped: its answer may be in the spool

_OCCUPANT_FIELDS = (
    *("executable", "started_up", "hooked", "conversation", "unsaved"),
    *("launch_prompt", "first_prompt", "children"),
)
_TURN_FIELDS = ("prompt", "agent_turn", "hooked", "asked", "denied", "early_item_id")


def remember(tracker: Tracker, turn: Turn | None) -> dict[str, Any] | None:
    """`turn` is the open one, even if its item is being written."""
    machine = tracker.machine
    if (occupant := tracker.last_occupant) is None:
        return None
    if not (tracker.occupant or turn or tracker.is_suspended):
        return None
    run = occupant.run
    return {
        "agent": occupant.agent,
        "adapter": occupant.adapter and occupant.adapter.id,
        "run": run and [run.pid, list(run.command)],
        "homeVariables": dict(occupant.home_variables),
        "transcript": occupant.transcript and str(occupant.transcript),
        "background": dict(occupant.background),
        "seenModes": sorted(occupant.seen_modes),
        "occupant": {name: getattr(occupant, name) for name in _OCCUPANT_FIELDS},
        "state": [machine.state, machine.since, machine.detail],
        "lastPrompt": machine.turns.last_prompt,
        "lastOutcome": machine.turns.last_outcome,
        "statuses": [(r.activity, r.path, r.app, r.kind, r.message) for r in tracker.statuses],
        "turn": turn and _turn_json(turn),
    }


def recall(tracker: Tracker, note: dict[str, Any], adapters: Adapters, now: float) -> None:
    adapter = adapters.get(note["adapter"] or "")
    occupant = Occupant(note["agent"], adapter, **note["occupant"])
    occupant.home_variables, occupant.background = note["homeVariables"], dict(note["background"])
    occupant.seen_modes = set(note["seenModes"])
    occupant.transcript = note["transcript"] and Path(note["transcript"])
    if adapter and note["run"]:
        occupant.run = Run(note["run"][0], adapter, tuple(note["run"][1]))
    statuses = [
        Record(Activity(activity), tuple(path), *rest) for activity, path, *rest in note["statuses"]
    ]
    state, since, detail = note["state"]
    tracker.recall(occupant, statuses, State(state), since, detail)
    turns = tracker.machine.turns
    turns.last_prompt = note["lastPrompt"]
    turns.last_outcome = note["lastOutcome"] and Outcome(note["lastOutcome"])
    if note["turn"]:
        turns.reopen(_turn(note["turn"], now))


def _turn_json(turn: Turn) -> dict[str, Any]:
    ending = turn.ending
    return {
        "id": turn.id,
        "start": turn.start and turn.start.time,
        "ending": ending and [ending.outcome, ending.at, ending.message, ending.guessed],
        "typedAhead": list(turn.typed_ahead),
        "fields": {name: getattr(turn, name) for name in _TURN_FIELDS},
    }


def _turn(stored: dict[str, Any], now: float) -> Turn:
    turn = Turn(stored["id"], stored["start"] and Stamp(stored["start"]), **stored["fields"])
    turn.typed_ahead = list(stored["typedAhead"])
    if stored["ending"]:
        outcome, at, message, guessed = stored["ending"]
        turn.ending = Ending(Outcome(outcome), at, now + ANSWER_SECONDS, message, guessed)
    return turn
