"""Guesses what a key did to an agent that will not say, from the output that follows it.

Esc also closes menus, so the key alone proves nothing. But a working agent animates: if it falls
silent after Esc it was interrupted, and if it draws again after Enter its dialog was answered.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from vibelink_tui.adapters.state import State

QUIET_SECONDS = 1.5
REDRAW_SECONDS = 0.4  # time enough to take a dialog off the screen
INTERRUPT_SECONDS = 2.0  # output this long after Esc means that the agent has carried on

# Each key as plain bytes, in the kitty protocol and under modifyOtherKeys.
_INTERRUPT = re.compile(
    rb"\x1b{1,2}|\x03+|\x1b\[27(;\d+(:1)?)?u|\x1b\[99;(5|69|133|197)(:1)?u|\x1b\[27;5;99~"
)
_CHOICE = re.compile(rb"[1-9yYnN]")
_ENTER = re.compile(rb"[^\x1b]*[\r\n]|\x1b\[13(;(1|65|129|193)(:1)?)?u")


class KeyKind(Enum):
    INTERRUPT = auto()
    ANSWER = auto()


def classify(data: bytes) -> KeyKind | None:
    if _INTERRUPT.fullmatch(data):
        return KeyKind.INTERRUPT
    return KeyKind.ANSWER if is_enter(data) or _CHOICE.fullmatch(data) else None


def is_enter(data: bytes) -> bool:
    return bool(_ENTER.fullmatch(data))


@dataclass(slots=True)
class KeyWatch:
    pressed: float
    if_silent: State | None
    busy_after: float  # output later than this, counted from the key, means working
    needs_redraw: bool = False  # silence counts only once the agent has reacted at all
    last_output: float | None = None

    @property
    def deadline(self) -> float | None:
        """When `verdict` will have one, if no more output comes."""
        if self.last_output is None:
            return None if self.needs_redraw else self.pressed + QUIET_SECONDS
        if self.if_silent is None:
            return self.pressed + REDRAW_SECONDS
        return self.last_output if self._carried_on else self.last_output + QUIET_SECONDS

    def verdict(self, now: float) -> State | None:
        if self.deadline is None or now < self.deadline:
            return None
        return State.WORKING if self._carried_on or not self.if_silent else self.if_silent

    @property
    def _carried_on(self) -> bool:
        return self.last_output is not None and self.last_output > self.pressed + self.busy_after
