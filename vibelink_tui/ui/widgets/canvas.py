"""A widget that shows lines of text which a function draws for its size."""

from collections.abc import Callable, Sequence

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from vibelink_tui.ui.widgets.strips import strip_of_text

Draw = Callable[[int, int], Sequence[Text]]


def clickable(text: Text, action: str) -> Text:
    """Makes a click on `text` post `Canvas.Clicked`."""
    text.stylize(Style(meta={"action": action}))
    return text


class Canvas(Widget):
    class Clicked(Message):
        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, draw: Draw, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._lines: Sequence[Text] | None = None
        self._drawn_for = (0, 0)

    def redraw(self) -> None:
        """Draw again, and repaint only if that changed anything."""
        before, self._lines = self._lines, None
        if before is None or _looks(before) != _looks(self._current_lines()):
            self.refresh()

    def render_line(self, y: int) -> Strip:
        lines = self._current_lines()
        return strip_of_text(lines[y] if y < len(lines) else Text(), self.size.width)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if action := event.style.meta.get("action"):
            event.stop()
            self.post_message(self.Clicked(action))

    def _current_lines(self) -> Sequence[Text]:
        size = (self.size.width, self.size.height)
        if self._lines is None or size != self._drawn_for:
            self._lines, self._drawn_for = self._draw(*size) if all(size) else [], size
        return self._lines


def _looks(lines: Sequence[Text]) -> list[object]:
    return [(line.plain, line.style, line.spans) for line in lines]
