"""Cutting the outer terminal's bytes into keys, pastes, mouse reports and replies."""

import re
from functools import lru_cache

from vibelink_tui.terminal import events
from vibelink_tui.terminal.colours import ColourReport, parse_colour
from vibelink_tui.terminal.events import Focus, InputEvent, Mouse, MouseAction, OtherReply, Paste
from vibelink_tui.terminal.key_decoding import decode_key

MAX_SEQUENCE_BYTES = 8192  # an IME can commit a whole sentence as one kitty key
MAX_PASTE_BYTES = 64 * 1024 * 1024  # a larger paste is handed on in pieces
_MAX_CACHED_BYTES = 32
_CTRL_C = (b"\x03", b"\x1b[99;5u", b"\x1b[27;5;99~")

_CHARACTER = (
    rb"(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^\x1b])"
)
_PARTIAL_CHARACTER = rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})"
# Replies start in ways that nobody types, which tells them from Alt+], Alt+P and Alt+_.
_STRING = rb"(?:\][0-9]|P[0-9>!]|_G)[^\x00-\x1f]*+"
_TOKEN = re.compile(
    rb"\x1b(?:\[M[ -\xff]{3}|\[\[[A-E]|\[[0-9]{1,2}\$|\[[0-?]*+[ -/]*+[@-~]|O[0-9;]*+[@-~]"
    rb"|%b(?:\x07|\x1b\\)|%b)?|%b" % (_STRING, _CHARACTER, _CHARACTER)
)
# Certainly the start of something longer, so it is worth waiting for however slow the link is.
# The exception is rxvt, which ends some shifted keys with a `$`.
_UNFINISHED = re.compile(rb"\x1b(?:\[(?![0-9]{1,2}\$)[0-?]++[ -/]*+|%b\x1b?)" % _STRING)
# A key by itself, or the start of something longer: only time can tell.
_AMBIGUOUS = re.compile(
    rb"\x1b(?:\[M[ -\xff]{0,2}|\[\[|\[[ -/]*+|O[0-9;]*+|[\]P_])?|\x1b?%b" % _PARTIAL_CHARACTER
)
_SGR_MOUSE = re.compile(rb"\x1b\[<([0-9]{1,3});([0-9]{1,5});([0-9]{1,5})([Mm])")
_COLOUR = re.compile(rb"\x1b\](?:(1[012])|4;([0-9]{1,3}));([ -~]+)")
_REPLY = re.compile(rb"\x1b(?:[\]P_].|\[[<=>?]|\[.*[cnty]\Z|\[(?!1;)[0-9]+;[0-9]+R|\[201~)")


class InputParser:
    def __init__(self) -> None:
        self._rest = b""
        self._paste: bytearray | None = None
        self._paste_stalled = False

    @property
    def pending(self) -> bool:
        """Whether held bytes, such as a lone Esc, need `flush` if nothing follows them soon."""
        return bool(self._rest) and _AMBIGUOUS.fullmatch(self._rest) is not None

    def feed(self, data: bytes) -> list[InputEvent]:
        if self._paste_stalled and data in _CTRL_C:
            data = events.PASTE_END + data
        data, self._rest = self._rest + data, b""
        return self._parse(data, wait=True)

    def feed_after_silence(self, data: bytes) -> list[InputEvent]:
        """What is still unfinished never will be, and must not swallow the keys that follow.

        The rest of a stalled paste would run as typed commands, so only Ctrl+C gives that up.
        """
        self._paste_stalled = self._paste is not None
        held, self._rest = self._rest, b""
        return self._parse(held, wait=False) + self.feed(data)

    def flush(self) -> list[InputEvent]:
        """Take what is pending as it stands."""
        if not self.pending:
            return []
        data, self._rest = self._rest, b""
        return self._parse(data, wait=False)

    def _parse(self, data: bytes, wait: bool) -> list[InputEvent]:
        found: list[InputEvent] = []
        position = 0
        while position < len(data):
            if self._paste is not None:
                position = self._continue_paste(self._paste, data, position, found)
                continue
            if wait and _may_grow(data, position):
                self._rest = data[position:]
                break
            token = _TOKEN.match(data, position)
            assert token, "every byte starts some token"
            raw, position = token[0], token.end()
            if raw == events.PASTE_START:
                self._paste = bytearray()
            else:
                found.append(_cached_event(raw) if len(raw) <= _MAX_CACHED_BYTES else _event(raw))
        return found

    def _continue_paste(
        self, paste: bytearray, data: bytes, position: int, found: list[InputEvent]
    ) -> int:
        overlap = len(events.PASTE_END) - 1  # the end marker may straddle two chunks
        before = len(paste)
        end = data.find(events.PASTE_END, position)
        paste += data[position : end + len(events.PASTE_END) if end >= 0 else None]
        end = paste.find(events.PASTE_END, max(0, before - overlap))
        if end >= 0:
            del paste[end:]
            found.append(Paste(bytes(paste)))
            self._paste, self._paste_stalled = None, False
            return position + end - before + len(events.PASTE_END)
        if len(paste) > MAX_PASTE_BYTES:
            found.append(Paste(bytes(paste[:-overlap])))
            del paste[:-overlap]
        return len(data)


def _may_grow(data: bytes, position: int) -> bool:
    first = data[position]
    if (first != 0x1B and first < 0x80) or len(data) - position > MAX_SEQUENCE_BYTES:
        return False
    return bool(_AMBIGUOUS.fullmatch(data, position) or _UNFINISHED.fullmatch(data, position))


def _event(raw: bytes) -> InputEvent:
    if raw in (b"\x1b[I", b"\x1b[O"):
        return Focus(gained=raw.endswith(b"I"))
    if match := _SGR_MOUSE.fullmatch(raw):
        return _mouse(int(match[1]), int(match[2]), int(match[3]), released=match[4] == b"m")
    if raw.startswith(b"\x1b[M") and len(raw) == 6:
        bits, x, y = (byte - 32 for byte in raw[3:])
        kind = bits & ~(events.MOUSE_SHIFT | events.MOUSE_ALT | events.MOUSE_CTRL)
        return _mouse(bits, x, y, released=kind == events.NO_BUTTON_BITS)
    if (match := _COLOUR.match(raw)) and (colour := parse_colour(match[3].decode())):
        return ColourReport(int(match[1] or 4), colour, int(match[2] or 0))
    return OtherReply(raw) if _REPLY.match(raw) else decode_key(raw)


_cached_event = lru_cache(maxsize=1024)(_event)


def _mouse(bits: int, column: int, line: int, released: bool) -> Mouse:
    low = bits & 3
    action: MouseAction = "release" if released else "move" if bits & events.MOUSE_MOVE else "press"
    if bits & events.MOUSE_EXTRA:
        button = events.FIRST_EXTRA_BUTTON + low
    elif bits & events.MOUSE_WHEEL:
        button, action = 0, events.WHEEL[low]
    else:
        button = 0 if low == events.NO_BUTTON_BITS else low + 1
    return Mouse(
        max(column - 1, 0),
        max(line - 1, 0),
        button,
        action,
        shift=bool(bits & events.MOUSE_SHIFT),
        alt=bool(bits & events.MOUSE_ALT),
        ctrl=bool(bits & events.MOUSE_CTRL),
    )
