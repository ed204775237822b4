"""What each control sequence does.

A sequence is compiled once into a function and its argument, and looked up from then on.
Anything that is not in the tables does nothing.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from vibelink_tui.terminal import tokenizer
from vibelink_tui.terminal.device import APPLICATION_KEYPAD, Device
from vibelink_tui.terminal.strings import ST, run_dcs, run_osc

MAX_PARAMETER = 65_535
MAX_COMPILED = 8192

Handler: TypeAlias = Callable[[Device, Any], None]
Action: TypeAlias = tuple[Handler, Any]

_CSI = re.compile(r"\x1b\[([<=>?]?)([0-9;]*)([ -/]*[@-~])")
_SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_INNER_CONTROL = re.compile(r"[\x00-\x1a\x1c-\x1f\x7f]")


def interpret(device: Device, text: str) -> None:
    """Apply output that does not end inside a sequence."""
    tokens = iter(tokenizer.split(text))
    write, compiled = device.write, _compiled
    if run := next(tokens):
        write(run)
    for control, run in zip(tokens, tokens, strict=True):
        handler, argument = compiled.get(control) or _compile_and_remember(control)
        handler(device, argument)
        if run:
            write(run)


def _call(device: Device, method: Callable[[Device], None]) -> None:
    method(device)


def _run_all(device: Device, actions: Sequence[Action]) -> None:
    for handler, argument in actions:
        handler(device, argument)


_NOTHING: Action = (_run_all, ())

_FIXED: dict[str, Action] = {
    "\r\n": (_call, Device.next_line),
    "\x07": (_call, Device.ring),
    "\x08": (Device.cursor_back, 1),
    "\t": (Device.tab_forward, 1),
    "\n": (_call, Device.linefeed),
    "\x0b": (_call, Device.linefeed),
    "\x0c": (_call, Device.linefeed),
    "\r": (_call, Device.carriage_return),
    "\x0e": (Device.shift, 1),
    "\x0f": (Device.shift, 0),
    "\x1b7": (_call, Device.save_cursor),
    "\x1b8": (_call, Device.restore_cursor),
    "\x1b=": (Device.set_private_modes, [APPLICATION_KEYPAD]),
    "\x1b>": (Device.reset_private_modes, [APPLICATION_KEYPAD]),
    "\x1bD": (_call, Device.index),
    "\x1bE": (_call, Device.next_line),
    "\x1bH": (_call, Device.set_tab_stop),
    "\x1bM": (_call, Device.reverse_index),
    "\x1bZ": (Device.report_primary_attributes, 0),
    "\x1bc": (_call, Device.full_reset),
    "\x1b#8": (_call, Device.alignment_display),
    "\x1b[s": (_call, Device.save_cursor),
    "\x1b[u": (_call, Device.restore_cursor),
    "\x1b[?u": (_call, Device.report_kitty_flags),
    "\x1b[!p": (_call, Device.soft_terminal_reset),
    "\x1b[>4n": (Device.set_key_modifiers, [4]),
}


def _count(parameters: list[int]) -> int:
    return parameters[0] or 1


def _first(parameters: list[int]) -> int:
    return parameters[0]


def _pair(parameters: list[int]) -> tuple[int, int]:
    return parameters[0], parameters[1] if len(parameters) > 1 else 0


def _position(parameters: list[int]) -> tuple[int, int]:
    line, column = _pair(parameters)
    return max(line - 1, 0), max(column - 1, 0)


def _set_margins(device: Device, margins: tuple[int, int]) -> None:
    device.set_margins(*margins)


def _define_charset(device: Device, sequence: str) -> None:
    device.define_charset(code=sequence[2], mode=sequence[1])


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
    "H": (Device.move_to, _position),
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
    "f": (Device.move_to, _position),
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

_compiled: dict[str, Action] = {}


def _compile_and_remember(control: str) -> Action:
    action = _compile(control)
    if len(control) <= tokenizer.MAX_SEQUENCE_LENGTH:
        if len(_compiled) >= MAX_COMPILED:
            _compiled.clear()
        _compiled[control] = action
    return action


def _compile(control: str) -> Action:
    if action := _FIXED.get(control):
        return action
    if control.startswith(("\x1b]", "\x1bP", "\x1bX", "\x1b^", "\x1b_")):
        return _compile_string(control)
    if not control.startswith("\x1b") or len(control) > tokenizer.MAX_SEQUENCE_LENGTH:
        return _NOTHING
    if inner := _INNER_CONTROL.findall(control):
        return _run_all, [*map(_compile, inner), _compile(_INNER_CONTROL.sub("", control))]
    if control.startswith(("\x1b(", "\x1b)")) and len(control) == 3 and control[2] >= "0":
        return _define_charset, control
    return _compile_csi(control)


def _compile_csi(control: str) -> Action:
    if match := _SGR.fullmatch(control):  # one that had a control inside it
        return _apply_sgr, match[1]
    match = _CSI.fullmatch(control)
    if match is None or (entry := _CSI_HANDLERS.get(match[1] + match[3])) is None:
        return _NOTHING
    handler, argument_from = entry
    parameters = [min(int(field or 0), MAX_PARAMETER) for field in match[2].split(";")]
    return handler, argument_from(parameters)


def _apply_sgr(device: Device, parameters: str) -> None:
    device.pen = device.pen.apply(parameters)


def _compile_string(control: str) -> Action:
    if len(control) <= tokenizer.MAX_STRING_LENGTH:
        if control[1] == "]" and control.endswith((ST, "\x07")):
            return run_osc, control[2:]
        if control[1] == "P" and control.endswith(ST):
            return run_dcs, control[2:-2]
    return _NOTHING
