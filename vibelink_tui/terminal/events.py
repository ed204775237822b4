"""What the outer terminal sends."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from vibelink_tui.terminal.colours import ColourReport
from vibelink_tui.terminal.keys import Key

MouseAction: TypeAlias = Literal[
    "press", "release", "move", "wheel_up", "wheel_down", "wheel_left", "wheel_right"
]
WHEEL: tuple[MouseAction, ...] = ("wheel_up", "wheel_down", "wheel_left", "wheel_right")

PASTE_START = b"\x1b[200~"
PASTE_END = b"\x1b[201~"

# The bits of a mouse report's first number, above the two that hold the button.
MOUSE_SHIFT, MOUSE_ALT, MOUSE_CTRL, MOUSE_MOVE, MOUSE_WHEEL, MOUSE_EXTRA = 4, 8, 16, 32, 64, 128
NO_BUTTON_BITS = 3
FIRST_EXTRA_BUTTON = 8


@dataclass(frozen=True, slots=True)
class Paste:
    data: bytes


@dataclass(frozen=True, slots=True)
class Mouse:
    x: int  # from 0
    y: int
    button: int  # 1 left, 2 middle, 3 right, 8 to 11 the extra ones, 0 none
    action: MouseAction
    shift: bool = False
    alt: bool = False
    ctrl: bool = False


@dataclass(frozen=True, slots=True)
class Focus:
    gained: bool


@dataclass(frozen=True, slots=True)
class OtherReply:
    """An answer to some query. It is no key, and never reaches a pane."""

    raw: bytes


InputEvent: TypeAlias = Key | Paste | Mouse | Focus | ColourReport | OtherReply
