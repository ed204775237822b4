"""A terminal's whole state, as the output that brings a new one of the same size to that state.

Any later emulator can read it, whatever has become of the internals that are read here.
"""

from collections.abc import Iterator, Sequence

from vibelink_tui.terminal import device as modes
from vibelink_tui.terminal.cells import FILLER
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.line import Row, to_ansi
from vibelink_tui.terminal.page import NEWLINE
from vibelink_tui.terminal.pen import END_LINK, RESET
from vibelink_tui.terminal.screen import ASCII, SavedCursor
from vibelink_tui.terminal.tokenizer import Decoder

_WIDE = "\u4e00"
_NEUTRAL = f"{RESET}{END_LINK}\x1b[?6l\x1b(B\x1b)B\x0f"
_SAVED_MODE_DEFAULTS = (modes.AUTOWRAP, modes.CURSOR_VISIBLE, modes.ALTERNATE_SCROLL)


def redraw(device: Device) -> str:
    screens = [(device.grid, device._saved), (device._other_grid, device._other_saved)]
    (main, main_saved), (alternate, alternate_saved) = screens[:: -1 if device.alternate else 1]
    cursor, history = device.cursor, device.history
    charsets = device.g0_charset, device.g1_charset, device.charset
    return "".join(
        [
            *_saved_modes(device),
            *(page.ansi() + ("" if page.continues else NEWLINE) for page in history.pages()),
            *_rows([*history.open_rows, *main], device.columns),
            _place(device, main, main_saved),
            _kitty_stack(device._kitty[0]),
            f"\x1b[?47h{_NEUTRAL}\x1b[H",  # which also saves the main screen's cursor
            *_rows(alternate, device.columns),
            _place(device, alternate, alternate_saved),
            _kitty_stack(device._kitty[1]),
            f"\x1b7{_NEUTRAL}",
            "" if device.alternate else "\x1b[?47l",
            "\x1b[3g",
            *(f"\x1b[{x + 1}G\x1bH" for x in sorted(device.tabstops) if x < device.columns),
            f"\x1b[{device.top + 1};{device.bottom + 1}r",
            _place(
                device,
                device.grid,
                SavedCursor(cursor.x, cursor.y, device.pen, device.origin, charsets),
                device.top,
            ),
            "" if device.autowrap else "\x1b[?7l",
            "\x1b[4h" * device.inserting + "\x1b[20h" * device.newline_mode,
            *(f"\x1b]2;{title}\x07\x1b[22t" for title in device._titles),
            f"\x1b]2;{device.title}\x07",
            "\x1b[?2026h" * (modes.SYNCHRONIZED in device.switches),
            _switches(device),
        ]
    )


def unfinished(decoder: Decoder) -> bytes:
    """The start of a character or a sequence, whose end has yet to come."""
    return ("".join(decoder._string) + decoder._sequence).encode() + decoder._bytes


def input_modes(device: Device) -> str:
    """Just what a program that redraws its screen would not send again."""
    return "".join(
        [
            _kitty_stack(device._kitty[0]),
            f"\x1b[?1049h{_kitty_stack(device._kitty[1])}" if device.alternate else "",
            _switches(device),
        ]
    )


def _switches(device: Device) -> str:
    keys = device.input_modes
    on = {*device.switches, keys.mouse_tracking, keys.mouse_encoding} - {0, modes.SYNCHRONIZED}
    return (
        "\x1b[?1007l"
        + "".join(_mode(mode, True) for mode in sorted(on))
        + _mode(modes.CURSOR_VISIBLE, not device.cursor.hidden)
        + f"\x1b[>4;{keys.modify_other_keys}m\x1b[{device.cursor_shape} q"
    )


def _mode(mode: int, on: bool) -> str:
    return f"\x1b[?{mode}{'h' if on else 'l'}"


def _saved_modes(device: Device) -> Iterator[str]:
    for mode, on in device._saved_modes.items():
        yield f"{_mode(mode, on)}\x1b[?{mode}s{_mode(mode, mode in _SAVED_MODE_DEFAULTS)}"


def _kitty_stack(stack: Sequence[int]) -> str:
    bottom, *pushed = stack
    return f"\x1b[={bottom}u" + "".join(f"\x1b[>{flags}u" for flags in pushed)


def _rows(rows: list[Row], cols: int) -> Iterator[str]:
    for row in rows[:-1]:
        yield to_ansi(row.cells, row.pens)
        # Only a character that does not fit makes a row wrap. A wide one also wraps a cell early.
        yield f"{' ' * (cols - 1 - len(row.cells))}{_WIDE}\r\x1b[2K" if row.wrapped else NEWLINE
    yield to_ansi(rows[-1].cells, rows[-1].pens)


def _place(device: Device, grid: list[Row], cursor: SavedCursor, top: int = 0) -> str:
    """The cursor gets there by drawing the cell before it again, as it may be about to wrap."""
    x, y = min(cursor.x, device.columns), min(cursor.y, device.lines - 1)
    row, start = grid[y], min(x, device.columns - 1)
    if 0 < x <= len(row.cells) and row.cells[x : x + 1] != [FILLER]:
        start = x - 2 if row.cells[x - 1] == FILLER else x - 1
    again = to_ansi(row.cells[start:x], row.pens[start:x]) or " " * (x - start)
    line = max(0, y - top) if cursor.origin else y
    g0, g1, active = cursor.charsets
    return (
        f"{_mode(modes.ORIGIN, cursor.origin)}\x1b[{line + 1};{start + 1}H{again}{cursor.pen.start}"
        f"\x1b({_charset(g0)}\x1b){_charset(g1)}" + "\x0e" * active
    )


def _charset(table: str) -> str:
    return "B" if table is ASCII else "A" if table[ord("#")] == "£" else "0"
