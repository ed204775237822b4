"""The box in which a first prompt is typed. Enter is left to its dialog."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import TextArea

from vibelink_tui.base.text import printable


class PromptInput(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter,alt+enter", "new_line")]

    def __init__(self, placeholder: str, offered: str) -> None:
        super().__init__(
            offered, id="prompt", placeholder=placeholder, compact=True, highlight_cursor_line=False
        )
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.select_all()  # a new prompt that is typed ahead must not join the offered one

    def type(self, text: str) -> None:
        self.replace(_typeable(text), *self.selection, maintain_selection_offset=False)

    def action_new_line(self) -> None:
        self.type("\n")

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()  # it bubbles up to the screen, which starts the agent

    def on_paste(self, event: events.Paste) -> None:
        event.text = _typeable(event.text)  # TextArea's own handler runs next, and inserts it
        event.stop()


def _typeable(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))
