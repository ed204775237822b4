"""Small dialogs: a question, a line of text, a choice, and something to read."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Static

from vibelink_tui.base.text import one_line, printable
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas
from vibelink_tui.ui.widgets.row_list import ListRow, RowList, rows_matching
from vibelink_tui.ui.widgets.screen import Dialog, key_hints

Value = TypeVar("Value")

FEW_CHOICES = 10


def box(title: str, *, classes: str = "") -> Vertical:
    frame = Vertical(classes=f"box {classes}")
    frame.border_title = Text(one_line(title), theme.BOLD)
    return frame


def hint_row(*hints: tuple[str, str]) -> Canvas:
    row = Canvas(lambda width, _: [key_hints(hints, width)])
    return row.add_class("hints")


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(one_line(value), placeholder, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def _on_paste(self, event: events.Paste) -> None:
        event.text = one_line(event.text)  # Input's own handler runs next, and inserts it


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,Y", "dismiss(True)"),
        Binding("n,N", "dismiss(False)"),
    ]

    def __init__(self, title: str, question: str, yes: str = "yes") -> None:
        super().__init__()
        self._title, self._question, self._yes = title, question, yes

    def compose(self) -> ComposeResult:
        with box(self._title, classes="narrow"):
            yield Static(Text(printable(self._question)))
            yield hint_row(("y", self._yes), ("n", "cancel"))

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        self.dismiss(event.action == "y")


class TextQuestion(Dialog[str]):
    """Asks in the bottom line, so that it hides nothing of the panes."""

    def __init__(self, label: str, value: str = "") -> None:
        super().__init__()
        self._label, self._value = label, value

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Static(Text(f" {self._label} ", theme.KEY))
            yield LineInput(self._value)
            yield Static(key_hints([("enter", "ok"), ("esc", "cancel")]), classes="keys")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Reader(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,enter", "dismiss(None)"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]

    def __init__(self, title: str, text: Text) -> None:
        super().__init__()
        self._title = title
        self.body = Static(text)
        self._scroll = VerticalScroll(self.body)

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield self._scroll
            yield hint_row(("j/k", "scroll"), ("esc", "back"))

    def action_scroll(self, rows: int) -> None:
        self._scroll.scroll_relative(y=rows, animate=False, immediate=True)


def choice(value: Value, label: str, detail: str | Text = "") -> ListRow[Value]:
    """A row of a `Picker`."""
    described = Text(one_line(detail), theme.DIM) if isinstance(detail, str) else detail
    return ListRow(value, [Text(one_line(label)), described])


class Picker(Dialog[Value]):
    """A list that typing narrows down."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n,tab", "move(1)", priority=True),
        Binding("up,ctrl+p,shift+tab", "move(-1)", priority=True),
        Binding("pagedown", "move(10)", priority=True),
        Binding("pageup", "move(-10)", priority=True),
    ]
    placeholder = "type to filter"

    def __init__(self, title: str, choices: Sequence[ListRow[Value]], verb: str = "open") -> None:
        super().__init__()
        self._title, self._verb, self._choices = title, verb, choices
        self.line = LineInput(placeholder=self.placeholder)
        self.shown: RowList[Value] = RowList(nothing="Nothing matches.", id="choices")
        self.shown.show(choices)
        if 0 < len(choices) < FEW_CHOICES:
            self.shown.styles.height = len(choices) + 1

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield self.line
            yield self.shown
            yield hint_row(("↑↓", "move"), ("enter", self._verb), ("esc", "back"))

    def matching(self, query: str) -> list[ListRow[Value]]:
        return rows_matching(self._choices, query)

    def choose(self, value: Value) -> None:
        self.dismiss(value)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.shown.show(self.matching(event.value), from_top=True)

    def on_input_submitted(self) -> None:
        if (value := self.shown.selected) is not None:
            self.choose(value)

    def on_row_list_row_clicked(self) -> None:
        self.on_input_submitted()

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if event.action == "enter":
            self.on_input_submitted()
        elif event.action == "esc":
            self.dismiss(None)

    def action_move(self, rows: int) -> None:
        self.shown.move(rows)
