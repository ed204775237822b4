"""Cutting output into control sequences and the runs of text between them.

The grammar is Paul Williams's DEC parser (https://vt100.net/emu/dec_ansi_parser) as regular
expressions, with these departures:

- the stream is UTF-8, so C1 controls do nothing, and a non-ASCII character ends a CSI;
- a string that is not closed by ST (or BEL, for OSC) is dropped.
"""

import codecs
import re
from typing import Final

MAX_SEQUENCE_LENGTH: Final = 256
MAX_STRING_LENGTH = 2_000_000  # OSC 52 carries whole files

# Controls inside a sequence take effect without ending it, apart from CAN, SUB and ESC.
_INNER = r"\x00-\x17\x19\x1c-\x1f\x7f"
_CSI = rf"[{_INNER}]*+\[[ -?{_INNER}]*+"
_ESCAPE = rf"[ -/{_INNER}]*+"
_OSC = r"\][^\x07\x18\x1a\x1b]*+"
_STRING = r"[PX^_][^\x18\x1a\x1b]*+"

_AFTER_ESC = rf"{_CSI}[@-~]?|{_OSC}(?:\x07|\x1b\\)?|{_STRING}(?:\x1b\\)?|{_ESCAPE}[0-~]?"
_SEQUENCE: Final = re.compile(rf"\x1b(?:{_AFTER_ESC})")
# Starting with one character class lets `re` skip through text at full speed.
_CONTROL: Final = re.compile(rf"([\x00-\x1f\x7f-\x9f](?:(?<=\x1b)(?:{_AFTER_ESC})|(?<=\r)\n|))")
_UNFINISHED_SEQUENCE = re.compile(rf"\x1b(?:{_CSI}|{_ESCAPE})")
_UNFINISHED_STRING = re.compile(rf"\x1b(?:{_OSC}|{_STRING})\x1b?")
_MAY_END_STRING = re.compile(r"[\x07\x18\x1a\x1b]")


def sequence_end(text: str, start: int) -> int:
    """Where the sequence or string ends whose ESC is at `start`."""
    match = _SEQUENCE.match(text, start)
    return match.end() if match else start + 1


def split_at_controls(text: str) -> list[str]:
    """Gives text, control, text, control, ..., text. Any text may be empty.

    A control is a character, CR LF, a sequence or a string.
    """
    return _CONTROL.split(text)


class Decoder:
    """Turns chunks of bytes into text that never ends inside a character or a sequence."""

    def __init__(self) -> None:
        self._bytes = b""
        self._sequence = ""
        self._string: list[str] = []
        self._string_length = 0

    def decode(self, data: bytes) -> str:
        data = self._bytes + data
        text, used = codecs.utf_8_decode(data, "replace", False)
        self._bytes = data[used:]
        if self._string:
            if not text:
                return ""
            if not (self._string[-1].endswith("\x1b") or _MAY_END_STRING.search(text)):
                if self._string_length <= MAX_STRING_LENGTH:
                    self._string.append(text)
                    self._string_length += len(text)
                return ""
            text = "".join([*self._string, text])
            self._string = []
        elif self._sequence:
            text, self._sequence = self._sequence + text, ""
        return self._hold_back_unfinished(text)

    def _hold_back_unfinished(self, text: str) -> str:
        """What is held is cut just past its limit, so that it is still dropped when it ends."""
        last = text.rfind("\x1b")
        if last < 0:
            return text
        # An ESC at the very end may be the first half of a string's terminator.
        start = text.rfind("\x1b", 0, last) if last == len(text) - 1 else last
        if start >= 0 and _UNFINISHED_STRING.fullmatch(text, start):
            held = text[start:]
            if len(held) > MAX_STRING_LENGTH + 1:
                held = held[:MAX_STRING_LENGTH] + held[-1]
            self._string, self._string_length = [held], len(held)
            return text[:start]
        if _UNFINISHED_SEQUENCE.fullmatch(text, last):
            self._sequence = text[last : last + MAX_SEQUENCE_LENGTH] + (
                text[-1] if len(text) - last > MAX_SEQUENCE_LENGTH else ""
            )
            return text[:last]
        return text
