"""Key names and characters, as the events that a US keyboard would give Chrome."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vibelink_tui.browser.frames import Frame
from vibelink_tui.wire.errors import InvalidArguments

ALT, CONTROL, META, SHIFT = 1, 2, 4, 8
_MODIFIERS = {
    "alt": ALT,
    "option": ALT,
    "control": CONTROL,
    "ctrl": CONTROL,
    "meta": META,
    "cmd": META,
    "command": META,
    "shift": SHIFT,
}
# On macOS these shortcuts belong to the menu bar, which synthetic keys never pass through.
_MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


@dataclass(frozen=True)
class PageKey:
    key: str
    code: str = ""
    key_code: int = 0
    text: str = ""
    modifiers: int = 0

    def events(self) -> tuple[Frame, Frame]:
        """The parameters of `Input.dispatchKeyEvent` for pressing it, and for letting go."""
        common = {
            "key": self.key,
            "code": self.code,
            "windowsVirtualKeyCode": self.key_code,
            "modifiers": self.modifiers,
        }
        down: Frame = {"type": "rawKeyDown", **common}
        if self.text and not self.modifiers & ~SHIFT:
            down |= {"type": "keyDown", "text": self.text}
        if self.modifiers == META and self.key in _MAC_COMMANDS:
            down["commands"] = [_MAC_COMMANDS[self.key]]
        return down, {"type": "keyUp", **common}


_KEY_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_NAMED = {name.lower(): PageKey(name, name, code) for name, code in _KEY_CODES.items()}
_NAMED |= {"enter": PageKey("Enter", "Enter", 13, "\r"), "space": PageKey(" ", "Space", 32, " ")}
_NAMED |= {way: _NAMED[f"arrow{way}"] for way in ("left", "up", "right", "down")}
_NAMED |= {"esc": _NAMED["escape"], "return": _NAMED["enter"], "del": _NAMED["delete"]}

# Each key's plain and shifted character, its `code`, and its `keyCode`.
_CAPS = (
    *((letter.lower() + letter, f"Key{letter}", ord(letter)) for letter in string.ascii_uppercase),
    *((f"{digit}{sign}", f"Digit{digit}", 48 + digit) for digit, sign in enumerate(")!@#$%^&*(")),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
)
_CHARACTERS = {" ": _NAMED["space"], "\n": _NAMED["enter"], "\t": _NAMED["tab"]} | {
    character: PageKey(character, code, key_code, character, modifiers)
    for pair, code, key_code in _CAPS
    for character, modifiers in zip(pair, (0, SHIFT), strict=True)
}
_SHIFTED = {pair[0]: pair[1] for pair, _, _ in _CAPS}


def key_for(character: str) -> PageKey:
    return _CHARACTERS.get(character) or PageKey(character, text=character)


def parse_modifiers(names: Sequence[str]) -> int:
    """Such as `Shift`, or `Control+Shift`."""
    words = [word.lower() for name in names for word in re.split(r"[+,]", name)]
    if unknown := [word for word in words if word not in _MODIFIERS]:
        raise InvalidArguments(f"{unknown[0]!r} is not one of Control, Shift, Alt and Meta.")
    return sum({_MODIFIERS[word] for word in words})


def parse_key(text: str) -> PageKey:
    """A key such as `Enter`, `a` or `Control+Shift+ArrowLeft`."""
    *held, name = re.split(r"(?<=\w)\+(?=.)", text)
    if not all(word.lower() in _MODIFIERS for word in held) or not (
        len(name) == 1 or name.lower() in _NAMED
    ):
        raise InvalidArguments(
            f"{text!r} is not a key. Use one character, or a name such as Enter, Tab, Escape or "
            "ArrowDown, with any of Control+, Shift+, Alt+ and Meta+ in front."
        )
    modifiers = parse_modifiers(held)
    if len(name) == 1 and modifiers:
        # People write Control+A for the key marked A, without meaning Shift.
        name = _SHIFTED.get(name, name) if modifiers & SHIFT else name.lower()
    key = key_for(name) if len(name) == 1 else _NAMED[name.lower()]
    return replace(key, modifiers=key.modifiers | modifiers)
