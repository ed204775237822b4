"""Decides which of an agent's turns, if any, is the one that a pasted prompt started."""

from dataclasses import dataclass

from vibelink_tui.prompts.queue import Prompt, is_same_prompt

# A report is as old as its process, whose start is known only to the clock tick before it.
CLOCK_SLACK_SECONDS = 0.02


@dataclass(eq=False, slots=True)
class Attempt:
    """The latest prompt pasted into a pane.

    A turn is ours if the agent names our text as its prompt. Many agents name none, and some name
    it only after the turn has begun, so the first turn after our Enter is ours until shown not to
    be, unless something else may have started it.
    """

    prompt: Prompt
    entered_at: float | None = None  # None if Enter was withheld, or a rival may have followed it
    turn_id: str | None = None
    _named: bool = False

    def see_turn(self, turn_id: str, reported_prompt: str, at: float) -> None:
        if self._named or self.turn_id not in (None, turn_id):
            return
        if not reported_prompt:
            if self.entered_at is not None and at >= self.entered_at - CLOCK_SLACK_SECONDS:
                self.turn_id = turn_id
        elif is_same_prompt(self.prompt.text, reported_prompt):
            self.turn_id, self._named = turn_id, True
        else:
            self.turn_id = self.entered_at = None

    def see_rival(self) -> None:
        """The user submitted something, so a turn with no named prompt is theirs."""
        self.entered_at = None
