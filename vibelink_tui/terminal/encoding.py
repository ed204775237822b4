"""An input event as the bytes that a pane should read."""

from vibelink_tui.terminal import events
from vibelink_tui.terminal.events import Focus, InputEvent, Mouse, Paste
from vibelink_tui.terminal.key_encoding import encode_key, encode_key_name
from vibelink_tui.terminal.keys import Key
from vibelink_tui.terminal.modes import InputModes

LINES_PER_WHEEL_STEP = 3
_WHEEL_KEYS = {"wheel_up": "up", "wheel_down": "down"}
_MOUSE_OFFSET = 32  # the older encodings keep clear of control characters
_MAX_UTF8_MOUSE = 2047


def encode(event: InputEvent, modes: InputModes, outer: InputModes) -> bytes:
    """What a pane in `modes` reads for an event from a terminal in `outer`; often nothing."""
    match event:
        case Key():
            return encode_key(event, modes, outer)
        case Paste(data):
            return encode_paste(data, modes)
        case Mouse():
            return _encode_mouse(event, modes)
        case Focus(gained) if modes.focus_events:
            return b"\x1b[I" if gained else b"\x1b[O"
    return b""


def encode_paste(data: bytes, modes: InputModes) -> bytes:
    """One paste. An end marker inside it loses its ESC, so the rest cannot be taken for keys."""
    if not modes.bracketed_paste:
        return data
    *pieces, last = data.split(events.PASTE_END)
    body = events.PASTE_END[1:].join([*(piece.rstrip(b"\x1b") for piece in pieces), last])
    return b"".join((events.PASTE_START, body, events.PASTE_END))


def _encode_mouse(mouse: Mouse, modes: InputModes) -> bytes:
    if not modes.mouse_tracking:
        if modes.alternate_scroll and mouse.action in _WHEEL_KEYS:
            return encode_key_name(_WHEEL_KEYS[mouse.action], modes) * LINES_PER_WHEEL_STEP
        return b""
    if not _is_tracked(mouse, modes.mouse_tracking):
        return b""
    bits, column, line = _mouse_bits(mouse, modes), max(mouse.x, 0) + 1, max(mouse.y, 0) + 1
    if modes.mouse_encoding == 1006:
        return f"\x1b[<{bits};{column};{line}{'m' if mouse.action == 'release' else 'M'}".encode()
    if modes.mouse_encoding == 1015:
        return f"\x1b[{bits + _MOUSE_OFFSET};{column};{line}M".encode()
    values = [value + _MOUSE_OFFSET for value in (bits, column, line)]
    if modes.mouse_encoding == 1005:
        return b"\x1b[M" + "".join(chr(min(value, _MAX_UTF8_MOUSE)) for value in values).encode()
    return b"\x1b[M" + bytes(min(value, 0xFF) for value in values)


def _is_tracked(mouse: Mouse, tracking: int) -> bool:
    if mouse.action == "move":
        return tracking == 1003 or (tracking == 1002 and mouse.button != 0)
    return tracking != 9 or mouse.action == "press"


def _mouse_bits(mouse: Mouse, modes: InputModes) -> int:
    if mouse.action in events.WHEEL:
        bits = events.MOUSE_WHEEL + events.WHEEL.index(mouse.action)
    elif not mouse.button or (mouse.action == "release" and modes.mouse_encoding != 1006):
        bits = events.NO_BUTTON_BITS
    elif mouse.button >= events.FIRST_EXTRA_BUTTON:
        bits = events.MOUSE_EXTRA + mouse.button - events.FIRST_EXTRA_BUTTON
    else:
        bits = mouse.button - 1
    if modes.mouse_tracking == 9:
        return bits
    return (
        bits
        + events.MOUSE_MOVE * (mouse.action == "move")
        + events.MOUSE_SHIFT * mouse.shift
        + events.MOUSE_ALT * mouse.alt
        + events.MOUSE_CTRL * mouse.ctrl
    )
