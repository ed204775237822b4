"""A key as the bytes that a pane expects, in its own keyboard mode."""

from vibelink_tui.terminal.keys import (
    ALT,
    CONTROL_KEYS,
    CTRL,
    CTRL_BYTES,
    CURSOR_KEYS,
    KEYPAD_CODES,
    KITTY_CODES,
    LETTER_KEYS,
    LOCKS,
    PRESS,
    RELEASE,
    SHIFT,
    TILDE_KEYS,
    Form,
    Key,
    Stroke,
    parse_stroke,
)
from vibelink_tui.terminal.modes import InputModes, Kitty

_KITTY_F3 = 13  # `CSI R` would be a cursor position report
# Kitty leaves these as they are, so that `reset` can still be typed after a crash.
_SHELL_KEYS = ("enter", "tab", "backspace")


def encode_key(key: Key, modes: InputModes, outer: InputModes) -> bytes:
    stroke = key.stroke
    if stroke is None or _already_right(key, stroke, modes, outer):
        return key.raw
    if key.is_modifier and not modes.kitty_flags & Kitty.ALL_KEYS:
        return b""
    if (encoded := _encode(stroke, modes)) is not None:
        return encoded.encode()
    # The legacy encoding has no such key. If the user's terminal sends it unasked, the pane
    # would have got it without us; if we asked for it, the pane would have got the nearest.
    if outer.kitty_flags or outer.modify_other_keys:
        return _nearest_legacy(stroke, modes).encode()
    return key.raw


def encode_key_name(name: str, modes: InputModes) -> bytes:
    """The bytes for a key written like `ctrl+c`. Raises ValueError if there is no such key."""
    stroke = parse_stroke(name)
    return (_encode(stroke, modes) or _kitty(stroke, Kitty.DISAMBIGUATE)).encode()


def _already_right(key: Key, stroke: Stroke, modes: InputModes, outer: InputModes) -> bool:
    if modes.kitty_flags:
        mirrored = modes.kitty_flags == outer.kitty_flags
        return mirrored and key.form is not Form.MODIFY_OTHER_KEYS
    if key.form is Form.MODIFY_OTHER_KEYS:
        return modes.modify_other_keys > 0 and modes.modify_other_keys == outer.modify_other_keys
    if key.form is Form.KITTY:
        return False
    if stroke.code in KEYPAD_CODES:
        return modes.application_keypad
    return not (stroke.key in CURSOR_KEYS and len(key.raw) == len(b"\x1b[A"))


def _encode(stroke: Stroke, modes: InputModes) -> str | None:
    if stroke.event == RELEASE and not modes.kitty_flags & Kitty.EVENT_TYPES:
        return ""
    if modes.kitty_flags:
        return _kitty(stroke, modes.kitty_flags)
    legacy = _legacy(stroke, modes)
    if modes.modify_other_keys and (legacy is None or modes.modify_other_keys > 1):
        return _modify_other_keys(stroke) or legacy
    return legacy


def _legacy(stroke: Stroke, modes: InputModes) -> str | None:
    """None if the legacy encoding cannot say this key with these modifiers."""
    key, modifiers = stroke.key, stroke.modifiers & ~LOCKS
    if key in LETTER_KEYS:
        if modifiers:
            return f"\x1b[1;{modifiers + 1}{LETTER_KEYS[key]}"
        ss3 = modes.application_cursor or key.startswith("f")
        return f"\x1b{'O' if ss3 else '['}{LETTER_KEYS[key]}"
    if key in TILDE_KEYS:
        return f"\x1b[{TILDE_KEYS[key]}{f';{modifiers + 1}' if modifiers else ''}~"

    escape = "\x1b" if modifiers & ALT else ""
    modifiers &= ~ALT
    if key == "tab" and modifiers == SHIFT:
        return escape + "\x1b[Z"
    if modifiers in (0, SHIFT) and (stroke.character or not key):
        return escape + stroke.character
    if not modifiers and key in CONTROL_KEYS:
        return escape + chr(CONTROL_KEYS[key])
    if modifiers == CTRL | SHIFT and not key.isalpha():
        key, modifiers = stroke.shifted, CTRL
    byte = CTRL_BYTES.get(key if key.isascii() else stroke.base) if modifiers == CTRL else None
    return None if byte is None else escape + chr(byte)


def _nearest_legacy(stroke: Stroke, modes: InputModes) -> str:
    if stroke.modifiers & ~(SHIFT | ALT | CTRL | LOCKS):
        return ""
    for dropped in (SHIFT, CTRL, SHIFT | CTRL):
        simpler = Stroke(stroke.key, stroke.modifiers & ~dropped, base=stroke.base)
        if (legacy := _legacy(simpler, modes)) is not None:
            return legacy
    return ""


def _modify_other_keys(stroke: Stroke) -> str | None:
    modifiers = stroke.modifiers & ~LOCKS
    code = CONTROL_KEYS.get(stroke.key) or (ord(stroke.character[0]) if stroke.character else 0)
    shift_is_enough = modifiers == SHIFT and (len(stroke.key) <= 1 or stroke.key == "tab")
    if not modifiers or not code or shift_is_enough:
        return None
    return f"\x1b[27;{modifiers + 1};{code}~"


def _kitty(stroke: Stroke, flags: int) -> str:
    key, modifiers = stroke.key, stroke.modifiers
    event = stroke.event if flags & Kitty.EVENT_TYPES else PRESS
    if not key and not (flags & Kitty.ALL_KEYS and flags & Kitty.TEXT):
        return stroke.text
    if not flags & Kitty.ALL_KEYS:
        if key in _SHELL_KEYS and not modifiers & ~LOCKS:
            return "" if event == RELEASE else chr(CONTROL_KEYS[key])
        if stroke.typed and event != RELEASE:
            return stroke.typed

    state = f"{modifiers + 1}:{event}" if event != PRESS else f"{modifiers + 1}" * bool(modifiers)
    if number := _KITTY_F3 if key == "f3" else TILDE_KEYS.get(key):
        return f"\x1b[{_fields(str(number), state)}~"
    if key in LETTER_KEYS:
        return f"\x1b[{_fields('1' if state else '', state)}{LETTER_KEYS[key]}"

    code = str(stroke.code or KITTY_CODES.get(key) or ord(key or "\0"))
    if flags & Kitty.ALTERNATE_KEYS:
        shifted = stroke.shifted if modifiers & SHIFT else ""
        code = ":".join((code, _code_points(shifted), _code_points(stroke.base))).rstrip(":")
    text = stroke.typed if flags & Kitty.TEXT and event != RELEASE else ""
    return f"\x1b[{_fields(code, state, _code_points(text))}u"


def _fields(*fields: str) -> str:
    return ";".join(fields).rstrip(";")


def _code_points(text: str) -> str:
    return ":".join(str(ord(character)) for character in text)
