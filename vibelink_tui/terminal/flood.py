"""The fast path for output that only scrolls, where the emulator is not compiled.

Lines of text, SGR and erasing to the end of the line cause no signals and change no modes, so they
can wait. While they keep coming, all but the last screenful go to history as they are, never
parsed. The rest is drawn when other output arrives or somebody looks. The screen is then what
drawing everything would give.

A background colour rules this out, since erasing and scrolling would spread it over blank cells.
"""

import re

from vibelink_tui.terminal.cells import count_rows, to_cells
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.interpreter import interpret
from vibelink_tui.terminal.page import NEWLINE
from vibelink_tui.terminal.pen import PLAIN, SGR_BODY, pen_after, sets_background
from vibelink_tui.terminal.screen import TAB_WIDTH

MIN_CHUNK = 512  # less than this is an echo or a prompt, and is about to be shown anyway
SKIP_AT = 32_768  # characters held
MAX_HELD = 131_072  # reached only when nothing can be skipped, as with very long lines
PAUSE_AFTER_REFUSAL = 3  # chunks; what one holds, the next are likely to hold too

_ERASE = "\x1b[K"  # grep and compilers send it after each colour; on a new row it does nothing
_QUICKLY_SEEN = ("\t", "\x1b]", "\x1b[?", "\x1b[2K", "\x1b[H")  # each rules styled text out
_STYLING = re.compile(rf"\x1b({SGR_BODY})")
_MAY_SET_BACKGROUND = re.compile(
    r"\[((?!38;2;\d++;\d++;\d++m)(?:[0-9;:]*;)?0*(?:4[0-8]|10[0-7])(?:[;:][0-9;:]*)?)m"
)
_C1 = re.compile(rb"\xc2[\x80-\x9f]")
_HARMLESS_BYTES = bytes([9, *range(0x20, 0x7F), *range(0x80, 0x100)])


class Flood:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.held = ""
        self._plain = ""  # `held` without its sequences
        self._pause = 0

    def absorb(self, text: str) -> bool:
        """Take `text` if it can wait. If not, the caller must `draw` before interpreting it."""
        if not (self.held or self._worth_starting(text)):
            return False
        if "\r\r" in text:  # a program sent CR LF, and the pty added its own CR
            text = text.replace("\r\r\n", NEWLINE)
        plain = _without_styling(text)
        # A chunk may end between CR and LF.
        split_newline = "\r" if self.held.endswith("\r") else ""
        if plain is None or not _only_lines(split_newline + plain, split_newline + text):
            self._pause = PAUSE_AFTER_REFUSAL
            return False
        self.held += text
        self._plain += plain
        if len(self.held) >= SKIP_AT:
            self._skip()
            if len(self.held) > (SKIP_AT if "\t" in self.held else MAX_HELD):
                self.draw()
        return True

    def draw(self) -> None:
        """Bring the screen up to date."""
        self._skip()
        text, self.held, self._plain = self.held, "", ""
        interpret(self._device, text)

    def _worth_starting(self, text: str) -> bool:
        device = self._device
        if len(text) < MIN_CHUNK or device.margins or device.translation:
            return False
        if self._pause:
            self._pause -= 1
            return False
        flows = device.autowrap and not device.inserting
        return flows and "\n" in text and not device.pen.has_background

    def _skip(self) -> None:
        """Send the held lines that would only pass over the screen straight to history."""
        device = self._device
        # Drawing this many lines leaves the cursor on a new bottom row, below an unwrapped one.
        lead = 0 if device.placeholders else device.lines - device.cursor.y + 1
        if self._plain.count("\n") < lead + device.lines:
            return
        if lead:
            rest = self.held.split(NEWLINE, lead)[-1]
            interpret(device, self.held[: len(self.held) - len(rest)])
            self.held, self._plain = rest, self._plain.split(NEWLINE, lead)[-1]

        text = self.held.rsplit(NEWLINE, device.lines)[0]
        plain = self._plain.rsplit(NEWLINE, device.lines)[0]
        held, held_plain = self.held[len(text) + 2 :], self._plain[len(plain) + 2 :]
        text = text.replace(_ERASE, "")
        if "\t" in plain:
            if not self._tabs_are_spaces(text):
                return
            text = plain = text.expandtabs(TAB_WIDTH)
        lines = plain.split(NEWLINE)
        if not plain.isascii() and not all(map(to_cells, {line[0] for line in lines if line})):
            return  # drawing drops a combining mark that starts a line
        self.held, self._plain = held, held_plain

        if device.alternate:
            device.pen = pen_after(text, device.pen)
        else:
            for row in device.grid[device.placeholders : -1]:
                device.history.push(row)
            rows = count_rows(lines, device.columns)
            device.pen = device.history.push_text(text, device.pen, rows)
        device.grid[-1] = device.blank_row()
        device.placeholders = device.lines - 1
        last_line = next(filter(None, reversed(lines)), "")
        device.last_drawn = last_line or device.last_drawn

    def _tabs_are_spaces(self, text: str) -> bool:
        """Whether `expandtabs` gives what drawing would: plain ASCII, and no tab at the edge."""
        device = self._device
        return (
            device.pen is PLAIN
            and "\x1b" not in text
            and device.tabstops == set(range(TAB_WIDTH, device.columns, TAB_WIDTH))
            and all(
                line.isascii() and len(line[: line.rfind("\t") + 1].expandtabs()) < device.columns
                for line in text.split(NEWLINE)
                if "\t" in line
            )
        )


def _without_styling(text: str) -> str | None:
    """`text` without SGR and erasing, or None if its styling needs drawing."""
    if "\x1b" not in text:
        return text
    if any(other in text for other in _QUICKLY_SEEN):
        return None
    parts = _STYLING.split(text)
    if any(map(sets_background, _MAY_SET_BACKGROUND.findall("".join(set(parts[1::2]))))):
        return None
    plain = "".join(parts[::2])
    # Counted, because taking SGR out of a broken sequence could leave what looks like an erase.
    return plain.replace(_ERASE, "") if plain.count(_ERASE) == text.count(_ERASE) else None


def _only_lines(plain: str, text: str) -> bool:
    """Whether the only controls in `plain` are tabs and the CR LF pairs that `text` has too."""
    data = plain.encode()
    expected = b"\r\n" * text.count(NEWLINE) + (b"\r" if text.endswith("\r") else b"")
    if data.translate(None, _HARMLESS_BYTES) != expected:
        return False
    return plain.isascii() or not _C1.search(data)
