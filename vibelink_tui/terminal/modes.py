"""The modes that decide which bytes a program expects to read."""

from dataclasses import dataclass
from enum import IntFlag


class Kitty(IntFlag):
    """The flags of the kitty keyboard protocol."""

    DISAMBIGUATE = 1
    EVENT_TYPES = 2
    ALTERNATE_KEYS = 4
    ALL_KEYS = 8
    TEXT = 16


@dataclass(frozen=True, slots=True)
class InputModes:
    bracketed_paste: bool = False
    focus_events: bool = False
    mouse_tracking: int = 0  # 0, 9, 1000, 1002 or 1003
    mouse_encoding: int = 0  # 0, 1005, 1006 or 1015
    application_cursor: bool = False
    application_keypad: bool = False
    alternate_scroll: bool = False  # the wheel sends arrow keys; only on the alternate screen
    kitty_flags: int = 0
    modify_other_keys: int = 0
