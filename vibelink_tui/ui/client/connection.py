"""An attached terminal: what it can show, what it has been told, and what it types."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.dispatch import Reply
from vibelink_tui.panes.variables import has_true_colour
from vibelink_tui.restore.saved_layout import MAX_SIZE
from vibelink_tui.terminal import (
    ColourReport,
    Colours,
    Focus,
    InputEvent,
    InputModes,
    InputParser,
    OtherReply,
    downgrade_colours,
)
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.client.input_queue import Input
from vibelink_tui.wire import frames
from vibelink_tui.wire.errors import InvalidArguments, Unavailable

ESCAPE_SECONDS = 0.008  # how long a lone Esc waits to see if it begins a sequence
SILENCE_SECONDS = 2.0
MIN_SIZE = Size(10, 5)

_COLOUR_SLOTS = ("10", "11", "12", *(f"4;{index}" for index in range(16)))
_ASK_COLOURS = "".join(f"\x1b]{slot};?\x1b\\" for slot in _COLOUR_SLOTS)
_ASK_IDENTITY = "\x1b[c"  # every terminal answers this, so it marks the end of the other answers
_THEME_CHANGED = b"\x1b[?997;"
_CURSOR_MOVE = re.compile(r"(?=\x1b\[(\d+);(\d+)H)")


def colour_depth(env: Mapping[str, str]) -> int | None:
    """How many colours a terminal has; None for all."""
    term = env.get("TERM", "")
    if has_true_colour(env):
        return None
    return 256 if "256" in term or term.startswith("foot") else 16


class ClientListener(Protocol):
    """Hears what a client's terminal does."""

    def on_input(self, events: Sequence[Input]) -> None: ...

    def on_resize(self) -> None: ...

    def on_window_focus(self) -> None: ...

    def on_colours(self) -> None: ...

    def on_contents_lost(self) -> None:
        """The terminal has missed output, so all must be sent again."""

    def on_open_screen(self, kept: bytes) -> None:
        """The terminal says what it had open when it lost its server."""

    def on_close(self) -> None: ...

    def tell(self, text: str) -> None: ...


class Client:
    def __init__(
        self, listener: ClientListener, peer: Peer, env: Mapping[str, str], size: tuple[int, int]
    ) -> None:
        self._listener = listener
        self._peer = peer
        self.env = env
        self.attached = True
        self._real_size = Size(*size)
        self.colours = Colours()
        self.focused = True  # until it says otherwise: not every terminal reports focus
        self.answered = asyncio.Event()
        self.modes = InputModes()  # as last set on the terminal
        self._depth = colour_depth(env)
        self._parser = InputParser()
        self._escape_timer: asyncio.TimerHandle | None = None
        self._heard_at = 0.0
        self._missed_frames = False
        self._edit: asyncio.Future[bytes] | None = None

    @property
    def size(self) -> Size:
        """What is drawn for. A terminal too small for anything shows a corner of it."""
        return _usable(self._real_size)

    def greet(self) -> None:
        self._peer.send(frames.ATTACHED)
        self.send(_ASK_COLOURS + _ASK_IDENTITY)

    def keep_open_screen(self, record: bytes) -> None:
        if self.attached:
            self._peer.send(frames.OPEN_SCREEN, record)

    def dismiss(self, reply: Reply) -> None:
        self._peer.finish(reply)
        self.closed()

    def send(self, sequence: str) -> None:
        """A client that is not reading loses output, and gets a whole repaint when it is back."""
        if self._peer.stalled or self._edit is not None:
            self._missed_frames = True
        else:
            self._peer.print(sequence.encode(errors="replace"))

    def show(self, frame: str) -> None:
        if self._real_size != self.size:
            frame = _clip(frame, self._real_size)
        self.send(frame if self._depth is None else downgrade_colours(frame, self._depth))

    def set_modes(self, wanted: InputModes) -> None:
        if wanted != self.modes and not self._peer.stalled and self._edit is None:
            self.send(_switch(self.modes, wanted))
            self.modes = wanted

    async def edit(self, text: str) -> str:
        if self._edit is not None:
            raise Unavailable("The editor is already open.")
        self._edit = asyncio.get_running_loop().create_future()
        self._peer.send(frames.EDIT, text.encode(errors="replace"))
        result = await asyncio.shield(self._edit)
        answer = result[1:].decode(errors="replace")
        if not result.startswith(b"+"):
            raise Unavailable(answer)
        return answer

    def receive(self, kind: bytes, body: bytes) -> None:
        if not self.attached:
            return
        if kind == frames.KEYS:
            last, self._heard_at = self._heard_at, time.monotonic()
            silent = self._heard_at - last > SILENCE_SECONDS
            self._handle((self._parser.feed_after_silence if silent else self._parser.feed)(body))
        elif kind == frames.RESIZE:
            self._real_size = Size(*frames.decode_size(body))
            self._listener.on_resize()
        elif kind == frames.RETURNED:
            self._listener.tell(one_line(body.decode(errors="replace")))
        elif kind == frames.OPEN_SCREEN:
            self._listener.on_open_screen(body)
        elif kind == frames.EDITED:
            self.modes = InputModes()  # it left the screen and came back
            self._end_edit(body)
            self._listener.on_contents_lost()
        else:
            raise InvalidArguments(f"Unexpected frame of kind {kind!r}.")

    def drained(self) -> None:
        if self._missed_frames:
            self._missed_frames = False
            self._listener.on_contents_lost()

    def closed(self) -> None:
        if self._escape_timer is not None:
            self._escape_timer.cancel()
        self._end_edit(b"-The terminal went away while the editor was open.")
        if self.attached:
            self.attached = False
            self._listener.on_close()

    def _end_edit(self, result: bytes) -> None:
        if self._edit is not None:
            self._edit.set_result(result)
            self._edit = None

    def _handle(self, events: list[InputEvent]) -> None:
        if self._escape_timer is not None:
            self._escape_timer.cancel()
            self._escape_timer = None
        if self._parser.pending:
            loop = asyncio.get_running_loop()
            self._escape_timer = loop.call_later(ESCAPE_SECONDS, self._give_up_waiting)
        colours = self.colours
        typed = []
        for event in events:
            if isinstance(event, ColourReport):
                self.colours = self.colours.with_report(event)
            elif isinstance(event, Focus):
                self.focused = event.gained
                self._listener.on_window_focus()
            elif isinstance(event, OtherReply):
                self._read_reply(event.raw)
            else:
                typed.append(event)
        if self.colours is not colours and self.colours != colours:
            self._listener.on_colours()
        if typed:
            self._listener.on_input(typed)

    def _give_up_waiting(self) -> None:
        self._handle(self._parser.flush())

    def _read_reply(self, raw: bytes) -> None:
        if raw.startswith(_THEME_CHANGED):
            self.send(_ASK_COLOURS)
        elif raw.endswith(b"c"):
            self.answered.set()


@lru_cache(maxsize=64)  # asked for at every frame
def outer_modes(pane: InputModes | None, *, mouse: bool) -> InputModes:
    """What to ask of the user's terminal: the keyboard mode of the pane that has the keys.

    Its bytes can then pass untouched. None means that our own screens have them.
    """
    if pane is None:
        return InputModes(kitty_flags=1, modify_other_keys=2, mouse_tracking=1002 * mouse)
    own_mouse = 1002 if mouse or pane.mouse_tracking else 0
    return replace(
        InputModes(),
        kitty_flags=pane.kitty_flags,
        # A terminal without the kitty protocol can still tell Shift+Enter this way.
        modify_other_keys=2 if pane.kitty_flags else pane.modify_other_keys,
        application_keypad=pane.application_keypad,
        mouse_tracking=max(own_mouse, pane.mouse_tracking),
    )


def _switch(old: InputModes, new: InputModes) -> str:
    sequence = ""
    if new.modify_other_keys != old.modify_other_keys:
        sequence += f"\x1b[>4;{new.modify_other_keys}m"
    if sequence or new.kitty_flags != old.kitty_flags:  # iTerm2 drops these flags at the above
        sequence += f"\x1b[={new.kitty_flags};1u"
    if new.application_keypad != old.application_keypad:
        sequence += "\x1b=" if new.application_keypad else "\x1b>"
    if new.mouse_tracking != old.mouse_tracking:
        if old.mouse_tracking:
            sequence += f"\x1b[?{old.mouse_tracking}l\x1b[?1000l\x1b[?1006l"
        if new.mouse_tracking:
            sequence += f"\x1b[?1000h\x1b[?{new.mouse_tracking}h\x1b[?1006h"
    return sequence


@lru_cache(maxsize=8)
def _usable(size: tuple[int, int]) -> Size:
    cols, rows = size
    return Size(min(MAX_SIZE, max(MIN_SIZE.cols, cols)), min(MAX_SIZE, max(MIN_SIZE.rows, rows)))


def _clip(frame: str, size: Size) -> str:
    """Leave out what is addressed beyond the terminal, which would pile it up at its edge."""
    head, *rest = _CURSOR_MOVE.split(frame)
    kept = [head]
    for row, column, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if int(row) <= size.rows and int(column) <= size.cols:
            kept.append(piece)
    return "".join(kept) + "\x1b[?2026l"
