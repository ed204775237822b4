"""Review's modes, and its keys as they are bound now."""

from collections.abc import Mapping
from enum import Enum, auto

from vibelink_tui.terminal import InputParser, Key, latin_equivalent

NEWLINE_KEYS = ("shift+enter", "alt+enter", "ctrl+enter", "ctrl+j")
EDITOR_KEY = "ctrl+g"

_OWN_GROUP = "inbox"

Keymap = Mapping[str, str]  # command lines, by key


class Mode(Enum):
    LIST = auto()
    READ = auto()
    WRITE = auto()  # a reply or a comment
    SEARCH = auto()
    ANSWER = auto()  # a waiting agent has the keys
    SETTLE = auto()  # it has stopped waiting, and keys are dropped until the typing stops
    HELP = auto()
    ASK = auto()  # the next key answers a question


def line_for(keymap: Keymap, key: str) -> str | None:
    """A key works under a Korean or Cyrillic layout too, as it is left after writing a reply."""
    if len(key) == 1 and not key.isascii() and key not in keymap:
        typed = (each for each in InputParser().feed(key.encode()) if isinstance(each, Key))
        key = next((latin_equivalent(each).name for each in typed), key)
    return keymap.get("space" if key == " " else key)


def line_of(action: str) -> str:
    return f"{_OWN_GROUP} {action}"


def action_of(line: str) -> str | None:
    """None for a command that is not one of Review's own."""
    group, action, *_ = [*line.split(), "", ""]
    return action if group == _OWN_GROUP else None


def keys_for(keymap: Keymap, action: str) -> list[str]:
    return [key for key, line in keymap.items() if line.split() == [_OWN_GROUP, action]]


def label(key: str) -> str:
    return {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→"}.get(key, key)


def first_key(keymap: Keymap, action: str) -> str:
    """How a message or a hint names an action's key. Empty if it has none."""
    return next(map(label, keys_for(keymap, action)), "")
