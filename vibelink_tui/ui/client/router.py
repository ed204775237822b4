"""Decides who gets each key: the pane, a key binding, copy mode or a screen of ours.

Input for a pane never passes through Textual, whose parser loses Alt and delays Esc.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.pane import Pane
from vibelink_tui.terminal import InputParser, Key, Mouse, Paste, encode, latin_equivalent
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.client.driver import textual_event
from vibelink_tui.ui.client.mouse import MouseRouter
from vibelink_tui.ui.widgets.bindings import repeats
from vibelink_tui.ui.widgets.screen import FullScreen
from vibelink_tui.wire.errors import VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

Input = Key | Mouse | Paste

HOLD_SECONDS = 1.0  # the longest that later keys wait for an earlier one to take effect
REPEAT_SECONDS = 0.5
_ESCAPE = b"\x1b"
_EDITING_CHORDS = ("alt+enter", "alt+backspace", "alt+b", "alt+f")  # our text fields use these


class Router:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self._runtime = interface.runtime
        self._mouse = MouseRouter(interface)
        self.prefix_pending = False
        self._queue: deque[tuple[Client, Input]] = deque()
        self._holds = 0
        self._heard_at = self._repeat_until = 0.0
        self._captured: tuple[Pane, Callable[[], None]] | None = None
        self._typed: list[bytes] = []  # for one pane, written as one piece as it was read
        self._typed_into: Pane | None = None
        self._pressed: set[str] = set()  # keys whose release, if reported, the pane should see

    @property
    def keyboard_pane(self) -> Pane | None:
        """The pane that an ordinary key would go to now."""
        if self._captured is not None:
            return self._captured[0]
        return None if self._interface.covered else self._runtime.panes.focused

    def capture(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        self._captured = (pane, on_leave)
        self._interface.update_modes()

    def release(self) -> None:
        self._captured = None
        self._interface.update_modes()

    def route(self, client: Client, events: Sequence[Input]) -> None:
        self._heard_at = time.monotonic()
        self._queue.extend((client, event) for event in events)
        self._drain()

    def hold(self, work: Awaitable[object]) -> None:
        """Keep later input waiting for `work`, which may change who should get it."""

        async def wait() -> None:
            try:
                await asyncio.wait([asyncio.ensure_future(work)], timeout=HOLD_SECONDS)
            finally:
                self._holds -= 1
                self._drain()

        self._holds += 1
        spawn(wait())

    def _drain(self) -> None:
        while self._queue and not self._holds:
            client, event = self._queue.popleft()
            if client not in self._interface.clients:  # typed after the key that detached it
                continue
            try:
                self._route(client, event)
            except Exception as error:
                report_failure("handling a key", error)
        self._write_typed()

    def _route(self, client: Client, event: Input) -> None:
        if isinstance(event, Mouse):
            self._route_mouse(client, event)
            return
        if isinstance(event, Key) and (event.released or event.is_modifier):
            self._pass_quietly(client, event)
            return
        self._interface.activate(client)
        if isinstance(event, Paste):
            self._set_prefix_pending(False)
        elif key := self._key_after_escape(event):
            self._queue.extendleft((client, each) for each in (key, _read_key(_ESCAPE)))
            return
        elif self._is_command(event):
            return
        if (pane := self.keyboard_pane) is None:
            self._send_to_screen(event)
        elif self._captured or not self._interface.scrolling.takes(pane, event):
            self._type(pane, client, event)

    def _key_after_escape(self, chord: Key) -> Key | None:
        """Esc and a key that arrive in one piece, as over a slow link, look like an Alt chord.

        A pane gets them as they came. For our own screens they are two keys if the second is the
        prefix or more follow. A chord by itself must not close a screen and type into the pane.
        """
        if len(chord.raw) != len(b"\x1bx") or not chord.raw.startswith(_ESCAPE):
            return None
        if self.prefix_pending:
            meant = chord.name in self._runtime.settings.keys
        elif pane := self.keyboard_pane:
            meant = self._captured is not None or not self._interface.scrolling.is_copying(pane)
        else:
            meant = chord.name in _EDITING_CHORDS
        if meant or self._is_prefix(chord):
            return None
        key = _read_key(chord.raw.removeprefix(_ESCAPE))
        return key if self._queue or self._is_prefix(key) else None

    def _is_prefix(self, key: Key) -> bool:
        prefix = self._runtime.settings.prefix
        # A plain letter of another layout is text, even where the prefix is on that key.
        return key.name == prefix or (not key.text and latin_equivalent(key).name == prefix)

    def _is_command(self, key: Key) -> bool:
        is_prefix = self._is_prefix(key)
        may_repeat, self._repeat_until = self._heard_at < self._repeat_until, 0.0
        if self.prefix_pending or (may_repeat and self._repeats(key)):
            self._set_prefix_pending(False)
            if not is_prefix:
                self._run_binding(key)
            return not is_prefix
        if is_prefix and self._captured is not None:
            on_leave = self._captured[1]
            self.release()
            with self._interface.in_app():
                on_leave()
        elif is_prefix:
            self._set_prefix_pending(True)
        return is_prefix

    def _repeats(self, key: Key) -> bool:
        """Never a letter, which would be someone's typing."""
        line = self._runtime.settings.keys.get(key.name)
        return line is not None and not key.text and repeats(line)

    def _run_binding(self, key: Key) -> None:
        self._write_typed()
        if self._repeats(key):
            self._repeat_until = time.monotonic() + REPEAT_SECONDS
        keys = self._runtime.settings.keys
        if command := keys.get(key.name) or keys.get(latin_equivalent(key).name):
            self._interface.actions.run(command)
        elif key.name not in ("escape", "ctrl+c"):
            self._interface.toasts.unbound(key.name)

    def _set_prefix_pending(self, pending: bool) -> None:
        if pending != self.prefix_pending:
            self.prefix_pending = pending
            self._interface.display.refresh()
            if (app := self._interface.app) and isinstance(app.screen, FullScreen):
                app.screen.repaint()

    def _route_mouse(self, client: Client, event: Mouse) -> None:
        self._write_typed()
        if event.action != "move":
            self._interface.activate(client)
        if client is self._interface.active and (
            self._interface.covered or not self._mouse.takes(client, event)
        ):
            self._send_to_screen(event)

    def _send_to_screen(self, event: Input) -> None:
        self._write_typed()
        if app := self._interface.app:
            with self._interface.in_app():
                app.post_message(textual_event(event))
            if not (isinstance(event, Mouse) and event.action == "move"):
                self.hold(app.settle())

    def _pass_quietly(self, client: Client, key: Key) -> None:
        """Releases and bare modifiers, for a program that asked for them. They are not typing."""
        pane = self.keyboard_pane
        own = key.is_modifier or _physical(key) in self._pressed
        self._pressed.discard(_physical(key))
        if pane is not None and own and not self.prefix_pending:
            self._write_typed()
            pane.report(encode(key, pane.terminal.modes, client.modes))

    def _type(self, pane: Pane, client: Client, event: Key | Paste) -> None:
        if not pane.alive:
            if isinstance(event, Key) and self._captured is None:
                self._interface.actions.press_in_stopped_pane(event.name)
            return
        if pane is not self._typed_into:
            self._write_typed()
        if isinstance(event, Key) and client.modes.kitty_flags:
            self._pressed.add(_physical(event))
        self._typed_into = pane
        self._typed.append(encode(event, pane.terminal.modes, client.modes))

    def _write_typed(self) -> None:
        if self._typed and self._typed_into is not None:
            pane, data = self._typed_into, b"".join(self._typed)
            self._typed, self._typed_into = [], None
            self._interface.painter.expect_echo(pane)
            try:
                pane.write(data, "user")
            except VibeLinkError as error:
                self._runtime.events.publish(Notice(str(error), "warning"))


def _read_key(raw: bytes) -> Key:
    parser = InputParser()
    (key,) = parser.feed(raw) + parser.flush()
    assert isinstance(key, Key), "one byte is no paste and no report"
    return key


def _physical(key: Key) -> str:
    return key.name.rpartition("+")[2].lower()
