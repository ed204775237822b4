"""Decides who gets each key: the pane, a key binding, copy mode or a screen of ours.

Input for a pane never passes through Textual, whose parser loses Alt and delays Esc.
"""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from vibelink_tui.base.background import report_failure
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.terminal import InputParser, Key, Mouse, Paste, encode, latin_equivalent
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.client.input_queue import Input, InputQueue
from vibelink_tui.ui.client.mouse import MouseRouter
from vibelink_tui.ui.client.painter import Painter
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.main.toasts import Tell
from vibelink_tui.ui.widgets.bindings import repeats
from vibelink_tui.wire.errors import VibeLinkError

REPEAT_SECONDS = 0.5
_ESCAPE = b"\x1b"
_EDITING_CHORDS = ("alt+enter", "alt+backspace", "alt+b", "alt+f")  # our text fields use these


class KeyActions(Protocol):
    """Takes the keys that are commands."""

    def press_bound(self, key: Key) -> None: ...

    def run_line(self, line: str) -> None: ...

    def press_in_stopped_pane(self, key: Key, *, popup: bool) -> None: ...


class Router:
    def __init__(
        self,
        queue: InputQueue,
        client: Client,
        viewpoint: Viewpoint,
        configuration: Configuration,
        panes: Panes,
        screens: ScreenStack,
        scrolling: Scrolling,
        painter: Painter,
        mouse: MouseRouter,
        actions: KeyActions,
        tell: Tell,
        on_change: Callable[[], None],
    ) -> None:
        """`on_change` hears when the prefix is pressed or answered, or a capture begins or ends."""
        self._queue = queue
        self._client = client
        self._viewpoint = viewpoint
        self._configuration = configuration
        self._panes = panes
        self._screens = screens
        self._scrolling = scrolling
        self._painter = painter
        self._mouse = mouse
        self._actions = actions
        self._tell = tell
        self._on_change = on_change
        self.prefix_pending = False
        self._heard_at = self._repeat_until = 0.0
        self._captured: tuple[Pane, Callable[[], None]] | None = None
        self._typed: dict[Pane, list[bytes]] = {}  # written in one piece, as it was read
        self._pressed: set[str] = set()  # keys whose release, if reported, the pane should see

    @property
    def keyboard_pane(self) -> Pane | None:
        """The pane that an ordinary key would go to now."""
        if self._captured is not None:
            return self._captured[0]
        return None if self._screens.covered else self._panes.get(self._viewpoint.pane_id)

    def capture(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        self._captured = (pane, on_leave)
        self._on_change()

    def release(self) -> None:
        self._captured = None
        self._on_change()

    def route(self, events: Sequence[Input]) -> None:
        self._heard_at = time.monotonic()
        self._queue.extend(events)
        self.drain()

    def drain(self) -> None:
        for event in self._queue.until_held():
            try:
                self._route(event)
            except Exception as error:
                report_failure("handling a key", error)
        self._write_typed()

    def _route(self, event: Input) -> None:
        if isinstance(event, Mouse):
            self._route_mouse(event)
            return
        if isinstance(event, Key) and (event.released or event.is_modifier):
            self._pass_quietly(event)
            return
        if isinstance(event, Paste):
            self._set_prefix_pending(False)
        elif key := self._key_after_escape(event):
            self._queue.put_first(_read_key(_ESCAPE), key)
            return
        elif self._is_command(event):
            return
        if (pane := self.keyboard_pane) is None:
            self._write_typed()
            self._screens.send(event)
        elif self._captured or not self._scrolling.takes(pane, event):
            self._type(pane, event)

    def _key_after_escape(self, chord: Key) -> Key | None:
        """Esc and a key that arrive in one piece, as over a slow link, look like an Alt chord.

        A pane gets them as they came. For our own screens they are two keys if the second is the
        prefix or more follow. A chord by itself must not close a screen and type into the pane.
        """
        if len(chord.raw) != len(b"\x1bx") or not chord.raw.startswith(_ESCAPE):
            return None
        if self.prefix_pending:
            meant = chord.name in self._configuration.settings.keys
        elif pane := self.keyboard_pane:
            meant = self._captured is not None or not self._scrolling.is_copying(pane)
        else:
            meant = chord.name in _EDITING_CHORDS
        if meant or self._is_prefix(chord) or self._direct_binding(chord):
            return None
        key = _read_key(chord.raw.removeprefix(_ESCAPE))
        return key if self._queue or self._is_prefix(key) else None

    def _is_prefix(self, key: Key) -> bool:
        prefix = self._configuration.settings.prefix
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
            with self._screens.in_app():
                on_leave()
        elif is_prefix:
            self._set_prefix_pending(True)
        elif line := self._direct_binding(key):
            self._write_typed()
            self._actions.run_line(line)
            return True
        return is_prefix

    def _direct_binding(self, key: Key) -> str | None:
        """Our own screens keep all their keys."""
        keys = self._configuration.settings.direct_keys
        if not keys or key.text or self._screens.covered:
            return None
        return keys.get(key.name) or keys.get(latin_equivalent(key).name)

    def _repeats(self, key: Key) -> bool:
        """Never a letter, which would be someone's typing."""
        line = self._configuration.settings.keys.get(key.name)
        return line is not None and not key.text and repeats(line)

    def _run_binding(self, key: Key) -> None:
        self._write_typed()
        if self._repeats(key):
            self._repeat_until = time.monotonic() + REPEAT_SECONDS
        self._actions.press_bound(key)

    def _set_prefix_pending(self, pending: bool) -> None:
        if pending != self.prefix_pending:
            self.prefix_pending = pending
            self._on_change()

    def _route_mouse(self, event: Mouse) -> None:
        self._write_typed()
        if self._screens.covered or not self._mouse.takes(self._client.modes, event):
            self._screens.send(event)

    def _pass_quietly(self, key: Key) -> None:
        """Releases and bare modifiers, for a program that asked for them. They are not typing."""
        pane = self.keyboard_pane
        own = key.is_modifier or _physical(key) in self._pressed
        self._pressed.discard(_physical(key))
        if pane is not None and own and not self.prefix_pending:
            self._write_typed()
            pane.report(encode(key, pane.terminal.modes, self._client.modes))

    def _type(self, pane: Pane, event: Key | Paste) -> None:
        tab = None if self._captured else self._viewpoint.tab
        if not pane.alive:
            if isinstance(event, Key) and tab is not None:
                self._actions.press_in_stopped_pane(event, popup=tab.is_popup)
            return
        if isinstance(event, Key) and self._client.modes.kitty_flags:
            self._pressed.add(_physical(event))
        panes = [pane]
        if tab and tab.synchronized:
            panes[:0] = (each for each in self._painter.places if each is not pane and each.alive)
        for each in panes:
            data = encode(event, each.terminal.modes, self._client.modes)
            self._typed.setdefault(each, []).append(data)

    def _write_typed(self) -> None:
        typed, self._typed = self._typed, {}
        for pane, pieces in typed.items():
            self._panes.note_typing(self._viewpoint, pane)
            self._painter.expect_echo(pane)
            try:
                pane.write(b"".join(pieces), "user")
            except VibeLinkError as error:
                self._tell(str(error), "warning")


def _read_key(raw: bytes) -> Key:
    parser = InputParser()
    (key,) = parser.feed(raw) + parser.flush()
    assert isinstance(key, Key), "one byte is no paste and no report"
    return key


def _physical(key: Key) -> str:
    return key.name.rpartition("+")[2].lower()
