"""The Textual driver. It has no terminal: frames go to the painter and input comes as events."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver

from vibelink_tui.terminal import Key, Mouse, Paste
from vibelink_tui.ui.widgets.private import key_name

_POINTER_SHAPE = "\x1b]22;"  # nothing would give the user's own pointer back
_JOINERS = ("\u200c", "\u200d")
_WHEEL = {
    "wheel_up": events.MouseScrollUp,
    "wheel_down": events.MouseScrollDown,
    "wheel_left": events.MouseScrollLeft,
    "wheel_right": events.MouseScrollRight,
}
_MOUSE_EVENTS: dict[str, type[events.MouseEvent]] = {
    "press": events.MouseDown,
    "release": events.MouseUp,
    "move": events.MouseMove,
    **_WHEEL,
}


def driver_class(on_frame: Callable[[str], None]) -> type[Driver]:
    class SocketDriver(Driver):
        def __init__(self, app: App[Any], **options: Any) -> None:
            super().__init__(app, **options)
            self.frame: list[str] = []

        def write(self, data: str) -> None:
            if not data.startswith(_POINTER_SHAPE):
                self.frame.append(data)

        def flush(self) -> None:
            # Every row is addressed anyway, and a line feed would scroll a tiny terminal.
            frame = "".join(self.frame).replace("\n", "")
            self.frame.clear()
            on_frame(frame)

        def start_application_mode(self) -> None:
            """Each client sets up its own terminal."""

        def disable_input(self) -> None:
            """The router decides where input goes."""

        def stop_application_mode(self) -> None:
            """Each client restores its own terminal."""

    return SocketDriver


def textual_event(event: Key | Mouse | Paste) -> events.Event:
    if isinstance(event, Paste):
        text = event.data.decode(errors="replace")
        return events.Paste(text.replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(event, Key) and event.text in _JOINERS:
        return events.Paste(event.text)  # as keys, Textual's fields drop them for unprintable
    if isinstance(event, Key):
        return key_event(event.name, event.text)
    x, y = event.x, event.y
    button = 0 if event.action in _WHEEL else event.button
    kind = _MOUSE_EVENTS[event.action]
    return kind(None, x, y, 0, 0, button, event.shift, event.alt, event.ctrl, x, y)


def key_event(name: str, text: str | None) -> events.Key:
    return events.Key(key_name(name) if len(name) == 1 else name, text or None)
