"""One complete key sequence, in any of the three encodings, as a `Key`."""

import re
import sys
from dataclasses import replace

from vibelink_tui.terminal.keys import (
    ALT,
    CTRL,
    KEYPAD_CODES,
    KITTY_NAMES,
    LETTER_KEYS,
    LOCKS,
    PRESS,
    PRIVATE_CODES,
    SHIFT,
    TILDE_KEYS,
    Form,
    Key,
    Stroke,
)

_CSI_KEY = re.compile(r"\x1b[\[O]((?:[0-9]{0,7}[;:])*[0-9]{0,7})([A-Za-z~])")
_BY_LETTER = {letter: name for name, letter in LETTER_KEYS.items()}
_BY_TILDE = {code: name for name, code in TILDE_KEYS.items()}
_BY_TILDE |= {1: "home", 4: "end", 7: "home", 8: "end", 11: "f1", 12: "f2", 13: "f3", 14: "f4"}
_KEYPAD_CODE = {name: code for code, name in KEYPAD_CODES.items()}
_APPLICATION_KEYPAD = dict(zip("pqrstuvwxyjklmnoX", "0123456789*+,-./=", strict=True))
_APPLICATION_KEYPAD["M"] = "enter"
_CONTROLS = {
    **{chr(code): Stroke(chr(code + 0x60), CTRL) for code in range(0x01, 0x1B)},
    **{chr(code): Stroke(chr(code + 0x40), CTRL) for code in range(0x1C, 0x20)},
    **{character: Stroke(KITTY_NAMES[ord(character)]) for character in "\t\r\x1b\x7f"},
    "\0": Stroke("space", CTRL),
}
_MODIFY_OTHER_KEYS = 27


def decode_key(raw: bytes) -> Key:
    """A key that is not understood has no name, and still reaches a pane as it came."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        return Key(raw, "")
    if len(text) <= 2:
        stroke = _CONTROLS.get(text[-1]) or Stroke.of(text[-1])
        if len(text) == 2:
            stroke = replace(stroke, modifiers=stroke.modifiers | ALT)
        return Key.of(raw, stroke)
    match = _CSI_KEY.fullmatch(text)
    if match is None:
        return Key(raw, "")
    fields = [[int(part or 0) for part in field.split(":")] for field in match[1].split(";")]
    if text[1] == "O":
        return _decode_ss3(raw, fields[-1][0], match[2])
    return _decode_csi(raw, fields, match[2])


def _decode_ss3(raw: bytes, modifier_field: int, final: str) -> Key:
    modifiers = max(modifier_field - 1, 0)
    if name := _BY_LETTER.get(final):
        return Key.of(raw, Stroke(name, modifiers))
    if name := _APPLICATION_KEYPAD.get(final):
        return Key.of(raw, Stroke(name, modifiers, code=_KEYPAD_CODE[name]))
    return Key(raw, "")


def _decode_csi(raw: bytes, fields: list[list[int]], final: str) -> Key:
    codes, state, extra, *_ = *fields, [0], [0]
    modifiers, event = max(state[0] - 1, 0), (*state, 0)[1] or PRESS
    if final == "u":
        text = "".join(map(_character, extra))
        stroke = replace(_stroke(codes, modifiers), event=event, text=text)
        return Key.of(raw, stroke, Form.KITTY)
    if final == "~" and codes[0] == _MODIFY_OTHER_KEYS and extra[0]:
        # Here the code is the character with Shift already applied.
        stroke = _stroke([extra[0], extra[0] if modifiers & SHIFT else 0], modifiers)
        if stroke.shifted.islower():
            stroke = replace(stroke, shifted="")
        return Key.of(raw, stroke, Form.MODIFY_OTHER_KEYS)
    if final == "Z":
        return Key.of(raw, Stroke("tab", modifiers | SHIFT))
    name = _BY_TILDE.get(codes[0]) if final == "~" else _BY_LETTER.get(final)
    if name is None:
        return Key(raw, "")
    # Kitty keeps the legacy sequences, but adds event types and locks, and moves F1 to F4.
    moved = (final in "PQS" and not modifiers) or (final == "~" and name == "f3")
    kitty = moved or len(state) > 1 or modifiers & LOCKS
    return Key.of(raw, Stroke(name, modifiers, event), Form.KITTY if kitty else Form.LEGACY)


def _stroke(codes: list[int], modifiers: int) -> Stroke:
    code, shifted, base, *_ = *codes, 0, 0
    if code in PRIVATE_CODES:
        return Stroke(KITTY_NAMES.get(code, f"key_{code}"), modifiers, code=code)
    if name := KITTY_NAMES.get(127 if code == 8 else code):
        return Stroke(name, modifiers)
    stroke = Stroke.of(_character(code), modifiers)
    return replace(stroke, shifted=_character(shifted) or stroke.shifted, base=_character(base))


def _character(code: int) -> str:
    """The character with this code, unless it is a control or no character at all."""
    valid = 0x20 <= code < 0x7F or 0xA0 <= code < 0xD800 or 0xE000 <= code <= sys.maxunicode
    return chr(code) if valid else ""
