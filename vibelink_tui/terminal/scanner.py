"""Runs output on a device, a character at a time: the compiled build's way.

Compiled, a look at a character costs next to nothing, and making an object costs more than all the
rest. So text, SGR, links and the commonest moves are read in place. Whatever is unusual or
malformed goes to `interpreter.py`, which defines what all of it means.

Each `_run` function is given where a token starts. It returns where that ends, or 0 to pass.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from vibelink_tui.terminal.cells import CONTINUES, SHAPED_CODES, SHAPES, WIDE
from vibelink_tui.terminal.controls import step_for
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.interpreter import known_step
from vibelink_tui.terminal.look import DIRECT, with_attribute, with_background, with_foreground
from vibelink_tui.terminal.pen import MAX_SGR_LENGTH, pen_of
from vibelink_tui.terminal.steps import OutputStep
from vibelink_tui.terminal.strings import MAX_TEXT_LENGTH
from vibelink_tui.terminal.tokenizer import sequence_end

if TYPE_CHECKING:
    from mypy_extensions import i64

_CANCEL: Final = "\x18"
_BELL: Final = 0x07
_LINE_FEED: Final = 0x0A
_RETURN: Final = 0x0D
_ESC: Final = 0x1B
_SPACE: Final = 0x20
_FIRST_FINAL: Final = 0x40
_DELETE: Final = 0x7F
_AFTER_C1: Final = 0xA0

_MAX_DIGITS: Final = 4  # of a number that is read in place
_SHORT: Final = 8  # characters, of seven bits each, that a machine word holds
_SHORT_SLOTS: Final = 1021

_CONTROL_STEPS: Final = [step_for(chr(code)) for code in range(_AFTER_C1)]
# A short sequence is known by a number that spells it. A slot keeps the latest that fell in it.
_short_keys: Final = [0] * _SHORT_SLOTS
_short_steps: Final = [OutputStep()] * _SHORT_SLOTS


def scan(device: Device, text: str) -> None:
    """Apply output that does not end inside a sequence."""
    at: i64 = 0
    length: i64 = len(text)
    text += _CANCEL  # it ends any token, so no loop below has to watch for the end
    while at < length:
        code: i64 = ord(text[at])
        if code == _ESC:
            at = _run_sequence(device, text, at)
        elif _SPACE <= code < _DELETE or code >= _AFTER_C1:
            at = _run_text(device, text, at)
        else:
            at += 1
            if code == _RETURN:
                device.cursor.x = 0
            elif code == _LINE_FEED:
                device.linefeed()
            else:
                _CONTROL_STEPS[code].run(device)


def _run_text(device: Device, text: str, start: i64) -> i64:
    end = start
    wide: i64 = 0
    is_simple = True
    while True:
        code: i64 = ord(text[end])
        if not _SPACE <= code < _DELETE:
            if code < _AFTER_C1:
                break
            shape: i64 = SHAPES[code] if code < SHAPED_CODES else 0
            if not shape or (end == start and shape & CONTINUES and device.follows_joiner()):
                is_simple = False
            elif shape & WIDE:
                wide += 1
        end += 1
    if is_simple:
        device.draw_measured(text[start:end], end - start + wide, not wide)
    else:
        device.draw_text(text[start:end])
    return end


def _run_sequence(device: Device, text: str, start: i64) -> i64:
    introducer: i64 = ord(text[start + 1])
    end: i64 = 0
    if introducer == ord("["):
        end = _run_csi(device, text, start)
    elif introducer == ord("]"):
        end = _run_link(device, text, start)
    elif introducer == ord("("):
        if _FIRST_FINAL <= ord(text[start + 2]) < _DELETE:
            end = _run_short(device, text, start, start + 3)
    elif ord("7") <= introducer <= ord("O"):
        end = _run_short(device, text, start, start + 2)
    if not end:
        end = sequence_end(text, start)
        known_step(text[start:end]).run(device)
    return end


def _run_csi(device: Device, text: str, start: i64) -> i64:
    at = start + 2
    numbers: i64 = 0  # that have ended
    first: i64 = 0
    number: i64 = 0
    digits: i64 = 0
    while True:
        code: i64 = ord(text[at])
        at += 1
        if ord("0") <= code <= ord("9") and digits < _MAX_DIGITS:
            number = number * 10 + code - ord("0")
            digits += 1
        elif code == ord(";") and not numbers:
            if number in (0, 38, 48) and (end := _run_sgr(device, text, start)):
                return end  # as is likely, after such a number
            numbers, first, number, digits = 1, number, 0, 0
        else:
            break
    if code == ord("m") and not numbers and number not in (38, 48, 58):
        device.pen = pen_of(with_attribute(device.pen.look, number), device.pen.link)
    elif code == ord("m") or code == ord(";"):
        return _run_sgr(device, text, start)
    elif code == ord("H"):
        line, column = (int(first), int(number)) if numbers else (int(number), 1)
        device.move_to(max(column - 1, 0), max(line - 1, 0))
    elif code == ord("K") and not numbers:
        device.erase_line(number)
    elif code == ord("C") and not numbers:
        device.cursor.x = min(device.cursor.x + int(number or 1), device.columns - 1)
    elif code == ord("G") and not numbers:
        device.cursor.x = min(int(number or 1), device.columns) - 1
    else:
        while _SPACE <= code < _FIRST_FINAL and at - start <= _SHORT:
            code = ord(text[at])
            at += 1
        return _run_short(device, text, start, at) if _FIRST_FINAL <= code < _DELETE else 0
    return at


def _run_sgr(device: Device, text: str, start: i64) -> i64:
    look = device.pen.look
    at = start + 2
    number: i64 = 0
    target: i64 = 0  # 38 or 48, while its arguments are being read
    wanted: i64 = 0  # how many of them are to come, once that is known
    colour: i64 = 0
    while at - start < MAX_SGR_LENGTH:
        code: i64 = ord(text[at])
        at += 1
        if ord("0") <= code <= ord("9"):
            number = number * 10 + code - ord("0")
            if number > 255:
                return 0
            continue
        if code != ord(";") and code != ord("m"):
            return 0
        if wanted:
            colour = colour * 256 + number
            wanted -= 1
            if not wanted:
                colour += colour < DIRECT  # a palette index is kept plus one
                if target == 38:
                    look = with_foreground(look, colour)
                else:
                    look = with_background(look, colour)
                target = 0
        elif target:
            if number not in (2, 5):
                return 0
            wanted, colour = (3, 1) if number == 2 else (1, 0)  # the 1 grows into `DIRECT`
        elif number in (38, 48):
            target = number
        elif number == 58:
            return 0
        else:
            look = with_attribute(look, number)
        if code == ord("m"):
            device.pen = pen_of(look, device.pen.link)
            return at
        number = 0
    return 0


def _run_link(device: Device, text: str, start: i64) -> i64:
    if ord(text[start + 2]) != ord("8") or ord(text[start + 3]) != ord(";"):
        return 0
    at = start + 4
    address: i64 = 0
    while _SPACE < (code := ord(text[at])) < _DELETE:
        at += 1
        if code == ord(";") and not address:
            address = at
    is_ended = code == _BELL or (code == _ESC and ord(text[at + 1]) == ord("\\"))
    if not (is_ended and address and at - start <= MAX_TEXT_LENGTH):
        return 0
    device.set_link(text[address:at])
    return at + 1 if code == _BELL else at + 2


def _run_short(device: Device, text: str, start: i64, end: i64) -> i64:
    if end - start - 1 > _SHORT:
        return 0
    key: i64 = 0
    for at in range(start + 1, end):
        key = key * 128 + ord(text[at])
    slot = key % _SHORT_SLOTS
    if _short_keys[slot] != key:
        _short_keys[slot], _short_steps[slot] = key, known_step(text[start:end])
    _short_steps[slot].run(device)
    return end
