"""Keys: what one is, what it is called, and the codes that terminals give it."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

SHIFT, ALT, CTRL, SUPER, HYPER, META, CAPS_LOCK, NUM_LOCK = (1 << bit for bit in range(8))
LOCKS = CAPS_LOCK | NUM_LOCK
PRESS, REPEAT, RELEASE = 1, 2, 3

# In the order in which a name lists them.
_MODIFIERS = {
    "alt": ALT,
    "ctrl": CTRL,
    "hyper": HYPER,
    "meta": META,
    "shift": SHIFT,
    "super": SUPER,
}

CONTROL_KEYS = {"tab": 9, "enter": 13, "escape": 27, "space": 32, "backspace": 127}
CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
LETTER_KEYS = CURSOR_KEYS | {"kp_begin": "E", "f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
TILDE_KEYS = {"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6} | {
    f"f{number}": code for number, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)
}
_KEYPAD = (*"0123456789./*-+", "enter", "=", ",", "left", "right", "up", "down")
_KEYPAD += ("pageup", "pagedown", "home", "end", "insert", "delete", "kp_begin")
_MODIFIER_KEYS = [
    f"{side}_{name}"
    for side in ("left", "right")
    for name in ("shift", "control", "alt", "super", "hyper", "meta")
] + ["iso_level3_shift", "iso_level5_shift"]
_LOCK_KEYS = ["caps_lock", "scroll_lock", "num_lock"]

# The kitty protocol numbers keys that are not characters in Unicode's private use area.
PRIVATE_CODES = range(57344, 63744)
KEYPAD_CODES = dict(enumerate(_KEYPAD, 57399))
KITTY_NAMES = {
    **{code: name for name, code in CONTROL_KEYS.items()},
    **dict(enumerate([*_LOCK_KEYS, "print_screen", "pause", "menu"], 57358)),
    **{57376 + index: f"f{13 + index}" for index in range(23)},
    **KEYPAD_CODES,
    **dict(enumerate(_MODIFIER_KEYS, 57441)),
}
KITTY_CODES = {name: code for code, name in KITTY_NAMES.items() if code not in KEYPAD_CODES}

# What Ctrl makes of a key in the legacy encoding.
CTRL_BYTES = {
    **{chr(ord("a") + index): index + 1 for index in range(26)},
    **dict(zip("@[\\]^_", (0, 27, 28, 29, 30, 31), strict=True)),
    **dict(zip("2345678/?", (0, 27, 28, 29, 30, 31, 127, 31, 127), strict=True)),
    "space": 0,
    "backspace": 8,
}

_KEY_ALIASES = {
    "esc": "escape",
    "return": "enter",
    "cr": "enter",
    "bspace": "backspace",
    "bs": "backspace",
    "del": "delete",
    "dc": "delete",
    "ins": "insert",
    "ic": "insert",
    "pgup": "pageup",
    "ppage": "pageup",
    "page_up": "pageup",
    "pgdn": "pagedown",
    "npage": "pagedown",
    "page_down": "pagedown",
    "plus": "+",
    "minus": "-",
    "comma": ",",
    "slash": "/",
    "backslash": "\\",
}
_MODIFIER_ALIASES = _MODIFIERS | {
    "c": CTRL,
    "control": CTRL,
    "m": ALT,
    "a": ALT,
    "option": ALT,
    "s": SHIFT,
    "cmd": SUPER,
}
_SPELLING = re.compile(r"((?:[A-Za-z]+[+-])*)(.+)", re.DOTALL)

_LATIN = dict(
    zip(
        "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ"
        "йцукенгшщзхъфывапролджэячсмитьбюЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮіІ",
        "qwertyuiopasdfghjklzxcvbnmQWERTOP"
        "qwertyuiop[]asdfghjkl;'zxcvbnm,.QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>sS",
        strict=True,
    )
)


class Form(Enum):
    """How a key was encoded."""

    LEGACY = auto()
    KITTY = auto()
    MODIFY_OTHER_KEYS = auto()


@dataclass(frozen=True, slots=True)
class Stroke:
    """A key apart from its encoding."""

    key: str  # an unshifted character, or a name such as "enter"; empty for bare text
    modifiers: int = 0
    event: int = PRESS
    shifted: str = ""  # the character that Shift makes of it, if known
    base: str = ""  # the same key on a US layout, if known
    text: str = ""  # what the terminal says it types
    code: int = 0  # the kitty number, where `key` does not determine it

    @classmethod
    def of(cls, key: str, modifiers: int = 0) -> "Stroke":
        """From a name or from a character as typed, so that `A` is Shift and `a`."""
        if len(key) == 1 and key != key.lower() and len(key.lower()) == 1:
            return cls(key.lower(), modifiers | SHIFT, shifted=key)
        return cls("space" if key == " " else key, modifiers)

    @property
    def character(self) -> str:
        """What the key would type without Ctrl, Alt and the like."""
        if self.text or len(self.key) != 1:
            return self.text or (" " if self.key == "space" else "")
        shift, caps = bool(self.modifiers & SHIFT), bool(self.modifiers & CAPS_LOCK)
        if self.key.isalpha() and len(self.key.upper()) == 1:
            return (self.shifted or self.key.upper()) if shift != caps else self.key
        return (self.shifted or self.key) if shift else self.key

    @property
    def typed(self) -> str:
        return "" if self.modifiers & ~(SHIFT | LOCKS) else self.character

    @property
    def name(self) -> str:
        key, modifiers = self.key, self.modifiers & ~LOCKS
        if len(key) <= 1:
            if self.typed:
                return self.typed
            if modifiers & SHIFT and self.shifted and not key.isalpha():
                key, modifiers = self.shifted, modifiers & ~SHIFT
            elif self.base and not key.isascii():
                key = self.base
        return "+".join([*(name for name, bit in _MODIFIERS.items() if modifiers & bit), key])


@dataclass(frozen=True, slots=True)
class Key:
    """One key press, or one typed character, as the outer terminal sent it."""

    raw: bytes
    name: str  # such as "a", "A", "%", "space", "ctrl+b", "shift+enter"; empty if unknown
    text: str = ""  # what it types
    released: bool = False
    stroke: Stroke | None = None
    form: Form = Form.LEGACY

    @classmethod
    def of(cls, raw: bytes, stroke: Stroke, form: Form = Form.LEGACY) -> "Key":
        return cls(raw, stroke.name, stroke.typed, stroke.event == RELEASE, stroke, form)

    @property
    def is_modifier(self) -> bool:
        """Whether this is Shift, Ctrl or the like by itself, which some kitty modes report."""
        key = self.stroke.key if self.stroke else ""
        return key in _MODIFIER_KEYS or key in _LOCK_KEYS


def parse_stroke(text: str) -> Stroke:
    """Read a key as people write it: `ctrl+a`, `Ctrl-A`, `C-a`, `^A`, `Enter`."""
    match = _SPELLING.fullmatch(f"ctrl+{text[1]}" if len(text) == 2 and text[0] == "^" else text)
    words = re.findall("[a-z]+", match[1].lower()) if match else []
    key = match[2] if match else ""
    if len(key) > 1:
        key = _KEY_ALIASES.get(key.lower(), key.lower())
    if key in ("btab", "backtab"):
        words, key = [*words, "shift"], "tab"
    named = key in KITTY_CODES or key in LETTER_KEYS or key in TILDE_KEYS
    if not (named or (len(key) == 1 and key.isprintable())) or set(words) - set(_MODIFIER_ALIASES):
        raise ValueError(f"{text!r} is not a key; write it like 'ctrl+a', 'enter', 'f5' or 'x'")
    modifiers = sum({_MODIFIER_ALIASES[word] for word in words})
    if modifiers & CTRL and len(key) == 1:  # `Ctrl+A` does not mean Shift
        key = "space" if key == "@" else key.lower()
    return Stroke.of(key, modifiers)


def parse_key_name(text: str) -> str:
    """The name that `Key.name` has for the key written as `text`. Raises ValueError."""
    return parse_stroke(text).name


def latin_equivalent(key: Key) -> Key:
    """The same key on a US layout, so that bindings work with a Korean or Cyrillic one."""
    stroke = key.stroke
    if stroke is None or key.name.isascii():
        return key
    latin = _LATIN.get(stroke.character) or stroke.base
    if not latin:
        return key
    return replace(key, name=Stroke.of(latin, stroke.modifiers & ~LOCKS).name)
