"""Shows one pane in a terminal of its own, with nothing around it, and takes that one's keys."""

import asyncio
import base64
import codecs

from vibelink_tui.panes.pane import Pane, PaneOutput, PaneSignal
from vibelink_tui.terminal import ClipboardWrite
from vibelink_tui.terminal.size import Size

# The terminal sends these as it goes out of view and comes back. No key makes an APC string.
PAUSE, RESUME = b"\x1b_vibelink;pause\x1b\\", b"\x1b_vibelink;resume\x1b\\"
MAX_BACKLOG_BYTES = 1024 * 1024  # a reader that is further behind gets the present state instead

_RESET = b"\x18\x1bc\x1b[3J"


class PaneMirror:
    """Passes the pane's own output on where it can, and else redraws from the emulator."""

    def __init__(self, pane: Pane, size: Size) -> None:
        self._pane = pane
        self.size = size
        self._paused = False
        self._backlog: bytearray | None = None  # None asks for a redraw
        self._copied: str | None = None  # since the last output; a redraw would not hold it
        self._changed = asyncio.Event()
        self._changed.set()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def note_output(self, event: PaneOutput) -> None:
        if event.pane is not self._pane:
            return
        if event.data is None or self._backlog is None or len(self._backlog) > MAX_BACKLOG_BYTES:
            self._backlog = None
        else:
            self._backlog += event.data
        if not self._paused:
            self._changed.set()

    def note_signal(self, event: PaneSignal) -> None:
        if event.pane is self._pane and isinstance(event.signal, ClipboardWrite):
            self._copied = event.signal.text

    def redraw(self) -> None:
        self.note_output(PaneOutput(self._pane))

    def keys_in(self, data: bytes) -> bytes:
        """What the terminal sent, less its word on whether it is in view."""
        if PAUSE in data or RESUME in data:
            self._paused = data.rfind(PAUSE) > data.rfind(RESUME)
            if not self._paused:
                self._changed.set()
        return data.replace(PAUSE, b"").replace(RESUME, b"")

    async def next_output(self) -> str:
        await self._changed.wait()
        self._changed.clear()
        copy, self._copied = _copying(self._copied), None
        if self._pane.size != self.size:
            self._backlog = None
            return copy + self._cropped()
        if self._backlog is None:
            self._decoder.reset()
            self._backlog = bytearray(_RESET + copy.encode() + self._pane.terminal.checkpoint())
        output, self._backlog = self._backlog, bytearray()
        return self._decoder.decode(output)

    def _cropped(self) -> str:
        """Someone at another terminal typed last, so the pane has their size."""
        terminal = self._pane.terminal
        rows = terminal.screen_text(ansi=True).split("\n")[-self.size.rows :]
        text = "\r\n".join(rows)
        return f"\x1b[?2026h\x1bc{terminal.checkpoint_of_modes()}\x1b[?7l\x1b[H{text}\x1b[?2026l"


def _copying(text: str | None) -> str:
    if text is None:
        return ""
    return f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07"
