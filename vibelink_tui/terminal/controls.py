"""What each control sequence does. Anything that is not in the tables does nothing."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from vibelink_tui.terminal import tokenizer
from vibelink_tui.terminal.device import APPLICATION_KEYPAD, Device
from vibelink_tui.terminal.steps import (
    CallHandler,
    CallMethod,
    ChangePen,
    MoveTo,
    OutputStep,
    SeveralSteps,
)
from vibelink_tui.terminal.strings import ST, link_in, run_dcs, run_osc

MAX_PARAMETER = 65_535

Handler: TypeAlias = Callable[[Device, Any], None]

_CSI = re.compile(r"\x1b\[([<=>?]?)([0-9;]*)([ -/]*[@-~])")
_SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_INNER_CONTROL = re.compile(r"[\x00-\x1a\x1c-\x1f\x7f]")

_NOTHING = OutputStep()

_FIXED: dict[str, OutputStep] = {
    "\r\n": CallMethod(Device.next_line),
    "\x07": CallMethod(Device.ring),
    "\x08": CallHandler(Device.cursor_back, 1),
    "\t": CallHandler(Device.tab_forward, 1),
    "\n": CallMethod(Device.linefeed),
    "\x0b": CallMethod(Device.linefeed),
    "\x0c": CallMethod(Device.linefeed),
    "\r": CallMethod(Device.carriage_return),
    "\x0e": CallHandler(Device.shift, 1),
    "\x0f": CallHandler(Device.shift, 0),
    "\x1b7": CallMethod(Device.save_cursor),
    "\x1b8": CallMethod(Device.restore_cursor),
    "\x1b=": CallHandler(Device.set_private_modes, [APPLICATION_KEYPAD]),
    "\x1b>": CallHandler(Device.reset_private_modes, [APPLICATION_KEYPAD]),
    "\x1bD": CallMethod(Device.index),
    "\x1bE": CallMethod(Device.next_line),
    "\x1bH": CallMethod(Device.set_tab_stop),
    "\x1bM": CallMethod(Device.reverse_index),
    "\x1bZ": CallHandler(Device.report_primary_attributes, 0),
    "\x1bc": CallMethod(Device.full_reset),
    "\x1b#8": CallMethod(Device.alignment_display),
    "\x1b[s": CallMethod(Device.save_cursor),
    "\x1b[u": CallMethod(Device.restore_cursor),
    "\x1b[?u": CallMethod(Device.report_kitty_flags),
    "\x1b[!p": CallMethod(Device.soft_terminal_reset),
    "\x1b[>4n": CallHandler(Device.set_key_modifiers, [4]),
}


def _count(parameters: list[int]) -> int:
    return parameters[0] or 1


def _first(parameters: list[int]) -> int:
    return parameters[0]


def _pair(parameters: list[int]) -> tuple[int, int]:
    return parameters[0], parameters[1] if len(parameters) > 1 else 0


def _set_margins(device: Device, margins: tuple[int, int]) -> None:
    device.set_margins(*margins)


# By private marker, intermediates and final: the handler, and how to get its argument.
_CSI_HANDLERS: dict[str, tuple[Handler, Callable[[list[int]], object]]] = {
    "@": (Device.insert_characters, _count),
    "A": (Device.cursor_up, _count),
    "B": (Device.cursor_down, _count),
    "C": (Device.cursor_forward, _count),
    "D": (Device.cursor_back, _count),
    "E": (Device.cursor_down1, _count),
    "F": (Device.cursor_up1, _count),
    "G": (Device.cursor_to_column, _count),
    "I": (Device.tab_forward, _count),
    "J": (Device.erase_display, _first),
    "K": (Device.erase_line, _first),
    "L": (Device.insert_lines, _count),
    "M": (Device.delete_lines, _count),
    "P": (Device.delete_characters, _count),
    "S": (Device.scroll_up, _count),
    "T": (Device.scroll_down, _count),
    "X": (Device.erase_characters, _count),
    "Z": (Device.tab_back, _count),
    "`": (Device.cursor_to_column, _count),
    "a": (Device.cursor_forward, _count),
    "b": (Device.repeat, _count),
    "c": (Device.report_primary_attributes, _first),
    "d": (Device.cursor_to_line, _count),
    "e": (Device.cursor_down, _count),
    "g": (Device.clear_tab_stop, _first),
    "h": (Device.set_ansi_modes, tuple),
    "l": (Device.reset_ansi_modes, tuple),
    "n": (Device.report_status, _first),
    "r": (_set_margins, _pair),
    "t": (Device.window_operation, _first),
    " q": (Device.set_cursor_shape, _first),
    "$p": (Device.report_ansi_mode, _first),
    "?$p": (Device.report_private_mode, _first),
    "?h": (Device.set_private_modes, tuple),
    "?l": (Device.reset_private_modes, tuple),
    "?m": (Device.report_key_modifiers, _first),
    "?n": (Device.report_private_status, _first),
    "?r": (Device.restore_private_modes, tuple),
    "?s": (Device.save_private_modes, tuple),
    ">c": (Device.report_secondary_attributes, _first),
    ">m": (Device.set_key_modifiers, tuple),
    ">q": (Device.report_version, _first),
    ">u": (Device.push_kitty_flags, _first),
    "<u": (Device.pop_kitty_flags, _count),
    "=u": (Device.change_kitty_flags, tuple),
}


def step_for(control: str) -> OutputStep:
    """The effect of one control character, sequence or string."""
    if step := _FIXED.get(control):
        return step
    if control.startswith(("\x1b]", "\x1bP", "\x1bX", "\x1b^", "\x1b_")):
        return _string_step(control)
    if not control.startswith("\x1b") or len(control) > tokenizer.MAX_SEQUENCE_LENGTH:
        return _NOTHING
    if not control[1:].isprintable():
        inner = [step_for(each) for each in _INNER_CONTROL.findall(control)]
        return SeveralSteps([*inner, step_for(_INNER_CONTROL.sub("", control))])
    if control.startswith(("\x1b(", "\x1b)")) and len(control) == 3 and control[2] >= "0":
        return CallHandler(Device.set_g0 if control[1] == "(" else Device.set_g1, control[2])
    return _csi_step(control)


def _csi_step(control: str) -> OutputStep:
    if match := _SGR.fullmatch(control):
        return ChangePen(match[1])
    match = _CSI.fullmatch(control)
    if match is None:
        return _NOTHING
    name = match[1] + match[3]
    parameters = [min(int(field or 0), MAX_PARAMETER) for field in match[2].split(";")]
    if name in ("H", "f"):
        line, column = _pair(parameters)
        return MoveTo(max(column - 1, 0), max(line - 1, 0))
    if name not in _CSI_HANDLERS:
        return _NOTHING
    handler, argument_from = _CSI_HANDLERS[name]
    return CallHandler(handler, argument_from(parameters))


def _string_step(control: str) -> OutputStep:
    if len(control) <= tokenizer.MAX_STRING_LENGTH:
        if control[1] == "]" and control.endswith((ST, "\x07")):
            if control.startswith("\x1b]8;"):
                return CallHandler(Device.set_link, link_in(control[4:]))
            return CallHandler(run_osc, control[2:])
        if control[1] == "P" and control.endswith(ST):
            return CallHandler(run_dcs, control[2:-2])
    return _NOTHING
