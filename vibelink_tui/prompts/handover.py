"""How far a pane's latest prompt had got, kept by the holder so that the next server can go on."""

from enum import StrEnum

from vibelink_tui.panes.pane import Pane
from vibelink_tui.prompts.attempt import Attempt
from vibelink_tui.prompts.queue import Prompt

DRAFT_NOTE = "draft.v1"  # whether the user has typed something into the agent's box
_ATTEMPT_NOTE = "attempt.v1"


class Step(StrEnum):
    UNTOUCHED = "untouched"  # nothing is written, so it can go back in the queue
    PASTING = "pasting"  # nobody can say how much arrived
    PASTED = "pasted"  # only Enter is missing
    ENTERED = "entered"


def note_step(pane: Pane, attempt: Attempt, step: Step) -> None:
    prompt = attempt.prompt
    note = {
        "step": step,
        "prompt": [prompt.id, prompt.agent, prompt.text, prompt.created_at],
        "enteredAt": attempt.entered_at,
        "turnId": attempt.turn_id,
    }
    pane.notes.put(_ATTEMPT_NOTE, note)


def last_step(pane: Pane) -> tuple[Attempt, Step] | None:
    if (note := pane.notes.get(_ATTEMPT_NOTE)) is None:
        return None
    prompt_id, agent, text, created_at = note["prompt"]
    prompt = Prompt(prompt_id, pane.id, agent, text, created_at)
    return Attempt(prompt, note["enteredAt"], note["turnId"]), Step(note["step"])
