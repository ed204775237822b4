"""Runs output on a device.

Programs repeat their sequences endlessly, so each is parsed once and looked up from then on.
Uncompiled, one pattern cuts the output up. Compiled, making a string costs more than anything
else, so the output is read in place and a short sequence is looked up by a number that spells it.
"""

from types import FunctionType
from typing import Final

from vibelink_tui.terminal.cache_budget import CacheBudget
from vibelink_tui.terminal.controls import step_for
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.steps import OutputStep
from vibelink_tui.terminal.tokenizer import MAX_SEQUENCE_LENGTH, sequence_end, split_at_controls

_IS_COMPILED: Final = not isinstance(step_for, FunctionType)
_ESC: Final = 0x1B
_LINE_FEED: Final = 0x0A
_CSI: Final = 0x5B
_DESIGNATE_G0: Final = 0x28
_THREE: Final = 0x33
_FOUR: Final = 0x34
_EIGHT: Final = 0x38
_FIRST_PARAMETER: Final = 0x20  # intermediates included
_FIRST_FINAL: Final = 0x40
_LAST_FINAL: Final = 0x7E
_SHORT: Final = 8  # characters, of seven bits each, that a machine word holds
_STEP_BYTES: Final = 250

_budget: Final = CacheBudget(2_000_000)
_short_steps: Final[dict[int, OutputStep]] = {}
_steps: Final[dict[str, OutputStep]] = {}


def interpret(device: Device, text: str) -> None:
    """Apply output that does not end inside a sequence."""
    if _IS_COMPILED:
        _run_in_place(device, text)
    else:
        _run_by_pattern(device, text)


def _run_by_pattern(device: Device, text: str) -> None:
    tokens = iter(split_at_controls(text))
    device.draw_text(next(tokens))
    for control, run in zip(tokens, tokens, strict=True):
        (_steps.get(control) or _new_step(control)).run(device)
        if run:
            device.draw_text(run)


def _new_step(control: str) -> OutputStep:
    step = step_for(control)
    if len(control) <= MAX_SEQUENCE_LENGTH:
        _budget.charge(_steps, _STEP_BYTES + 2 * len(control))
        _steps[control] = step
    return step


def _run_in_place(device: Device, text: str) -> None:
    start, length = 0, len(text)
    while start < length:
        if ord(text[start]) == _ESC:
            start = (
                _run_short_sequence(device, text, start)
                or _run_known_sgr(device, text, start)
                or _run_any_sequence(device, text, start)
            )
        else:
            end = text.find("\x1b", start)
            if end < 0:
                end = length
            run = text[start:end]
            if run.isprintable():
                device.draw_text(run)
            else:
                _run_lines(device, run)
            start = end


# Each of the next three takes the place of an ESC, and gives the end of its sequence, or else 0.


def _run_short_sequence(device: Device, text: str, start: int) -> int:
    length = len(text)
    if start + 2 >= length:
        return 0
    introducer, key = ord(text[start + 1]), ord(text[start + 2])
    end = start + 3
    if introducer == _CSI:
        if end < length and ord(text[end]) == _EIGHT and _THREE <= key <= _FOUR:
            return 0  # 38 and 48 most likely start a colour of many digits
        code, limit = key, min(length, start + 2 + _SHORT)
        while _FIRST_PARAMETER <= code < _FIRST_FINAL and end < limit:
            code = ord(text[end])
            key = key * 128 + code
            end += 1
        if not _FIRST_FINAL <= code <= _LAST_FINAL:
            return 0
    elif introducer == _DESIGNATE_G0 and _FIRST_FINAL <= key <= _LAST_FINAL:
        key = -key  # curses sends this with every reset of attributes
    else:
        return 0
    step = _short_steps.get(key)
    if step is None:
        _budget.charge(_short_steps, _STEP_BYTES)
        step = _short_steps[key] = step_for(text[start:end])
    step.run(device)
    return end


def _run_known_sgr(device: Device, text: str, start: int) -> int:
    if start + 1 < len(text) and ord(text[start + 1]) == _CSI:
        end = text.find("m", start, start + 64)
        pen = device.pen.after_sgr.get(text[start + 2 : end]) if end > 0 else None
        if pen is not None:
            device.pen = pen
            return end + 1
    return 0


def _run_any_sequence(device: Device, text: str, start: int) -> int:
    end = sequence_end(text, start)
    sequence = text[start:end]
    (_steps.get(sequence) or _new_step(sequence)).run(device)
    return end


def _run_lines(device: Device, text: str) -> None:
    """Apply text and control characters, among which there is no ESC."""
    start, length = 0, len(text)
    while (end := text.find("\r", start)) >= 0:
        if end > start:
            _run_line(device, text[start:end])
        start = end + 1
        device.cursor.x = 0
        if start < length and ord(text[start]) == _LINE_FEED:
            start += 1
            device.index()
    if start < length:
        _run_line(device, text[start:])


def _run_line(device: Device, line: str) -> None:
    if line.isprintable():
        device.draw_text(line)
    else:
        _run_by_pattern(device, line)
