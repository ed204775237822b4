"""A hook's report as the state machine gets it, and which turn a report of work belongs to."""

from dataclasses import dataclass, replace

from vibelink_tui.adapters.evidence import Meaning, Stamp
from vibelink_tui.agents.turns import Turn, Turns

ECHO_SECONDS = 1.0  # a hook can trail the event that it reports by this much


@dataclass(frozen=True, slots=True)
class Hook:
    """A hook's report, other than a completion."""

    meaning: Meaning
    stamp: Stamp
    label: str = ""
    prompt: str = ""
    agent_turn: str | None = None
    detail: str = ""
    child: str = ""  # the subagent that it is about
    may_wait: bool = False  # the agent may hold this prompt back for its next turn
    reason: str | None = None  # as `Report.stated_reason`


def work_on(turns: Turns, hook: Hook) -> None:
    """Go on with the open turn, start the next, or note a prompt that the agent holds back."""
    turn = turns.current
    if hook.meaning is Meaning.WAKE:
        turn = _wake(turns, hook)
    elif turn and turns.running and _is_typed_ahead(hook, turn):
        turn.typed_ahead.append(hook.prompt)
    else:
        turn = turns.work(hook.stamp, hook.prompt, hook.agent_turn)
        if hook.meaning is Meaning.PROGRESS:
            turns.take_in_typed_ahead(hook.stamp)
    turn.hooked, turn.stumbled = True, False
    turn.asked |= hook.meaning is Meaning.WORKING


def _wake(turns: Turns, hook: Hook) -> Turn:
    """Background work has ended. The hook's prompt, if it has one, is what set that off."""
    turn = turns.current
    prompt = hook.prompt or (turn and turn.prompt) or turns.last_prompt
    if turn and turns.running and _is_typed_ahead(replace(hook, prompt=prompt), turn):
        turn.typed_ahead.append(prompt)
        return turn
    turn = turns.work(hook.stamp, prompt)
    turn.agent_turn, turn.early_item_id = hook.agent_turn, None
    return turn


def _is_typed_ahead(hook: Hook, turn: Turn) -> bool:
    """Whether a prompt came under the id of a turn that already has one, and is no mere echo."""
    if not (hook.may_wait and hook.prompt and turn.prompt) or turn.early_item_id:
        return False
    is_echo = turn.start is not None and hook.stamp.time - turn.start.time < ECHO_SECONDS
    same_turn = hook.agent_turn is not None and turn.agent_turn in (None, hook.agent_turn)
    return same_turn and not (is_echo and hook.prompt == turn.prompt)
