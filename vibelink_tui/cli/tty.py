"""The user's terminal: taking it over, and giving it back as it was."""

import os
import select
import termios

FALLBACK_SIZE = (80, 24)

_ENTER = (
    b"\x1b[22;0t"  # save the title
    b"\x1b[?1049h"  # alternate screen
    b"\x1b[>0u"  # a kitty keyboard entry of our own, which the server then sets
    b"\x1b[?7l"  # no autowrap: a terminal that disagrees on a width must not spill a row
    b"\x1b[?1004h\x1b[?2004h"  # focus reports, bracketed paste
    b"\x1b[?2027s\x1b[?2027h"  # grapheme clusters, which some terminals have on anyway
    b"\x1b[?2031h"  # reports of a change of theme
)
# Undoes _ENTER and all that the server may have set since, because the server may be dead by now.
_LEAVE = (
    b"\x18\x1b[?2026l"  # abandon a half-sent sequence or frame
    b"\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"
    b"\x1b[?1004l\x1b[?2004l\x1b[?2027l\x1b[?2027r\x1b[?2031l"
    b"\x1b[>4m\x1b[<u\x1b>"
    b"\x1b]8;;\x1b\\\x1b[0m\x1b[0 q\x1b[?25h\x1b[?7h"
    b"\x1b[?1049l\x1b[23;0t"
)
# What a server that is gone had set, and the next one takes to be off.
_FORGET_SERVER = b"\x18\x1b[?2026l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[>4m\x1b[=0u\x1b]8;;\x1b\\"
_IFLAG, _OFLAG, _LFLAG, _CC = 0, 1, 3, 6


class Tty:
    def __init__(self) -> None:
        self._cooked = termios.tcgetattr(0)
        self.entered = False
        self.lost = False

    def size(self) -> tuple[int, int]:
        try:
            cols, rows = os.get_terminal_size(1)
        except OSError:
            return FALLBACK_SIZE
        return (cols, rows) if cols and rows else FALLBACK_SIZE

    def enter(self) -> None:
        try:
            raw = termios.tcgetattr(0)
            raw[_IFLAG] = raw[_OFLAG] = raw[_LFLAG] = 0
            raw[_CC][termios.VMIN], raw[_CC][termios.VTIME] = 1, 0
            termios.tcsetattr(0, termios.TCSANOW, raw)
        except termios.error:
            self.lost = True
            return
        self.entered = True
        self.write(_ENTER)

    def leave(self) -> None:
        if not self.entered:
            return
        self.entered = False
        self.write(_LEAVE)
        try:
            # Flushing drops mouse and focus reports that would otherwise land in the shell.
            termios.tcsetattr(0, termios.TCSAFLUSH, self._cooked)
        except termios.error:
            self.lost = True

    def show_wait(self, text: str) -> None:
        """Between two servers: put `text` on the last row. Keys wait in the terminal."""
        row = self.size()[1]
        self.write(_FORGET_SERVER + b"\x1b[%dH\x1b[0;7m %s \x1b[m\x1b[K" % (row, text.encode()))

    def read(self) -> bytes:
        try:
            keys = os.read(0, 1 << 16)
        except BlockingIOError:
            return b""
        except OSError:
            keys = b""
        self.lost = not keys
        return keys

    def write(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent and not self.lost:
            try:
                unsent = unsent[os.write(1, unsent) :]
            except BlockingIOError:  # some other program left the terminal non-blocking
                select.select([], [1], [])
            except OSError:
                self.lost = True
