"""Small dialogs: a question, a line of text, a choice, and something to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.fuzzy import FuzzySearch
from textual.widgets import Input, Static

from vibelink_tui.base.text import one_line, printable
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.screen import Dialog, key_hints

Value = TypeVar("Value")

WHEEL_ROWS = 3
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


class Prompt(Dialog[str]):
    """Asks in the bottom line, so that it hides nothing of the panes."""

    def __init__(self, label: str, value: str = "") -> None:
        super().__init__()
        self._label, self._value = label, value

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Static(Text(f" {self._label} ", theme.KEY))
            yield LineInput(self._value)
            yield Static(key_hints([("enter", "ok"), ("esc", "cancel")]))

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
        self._title, self._text = title, text

    def compose(self) -> ComposeResult:
        with box(self._title):
            with VerticalScroll():
                yield Static(self._text, id="text")
            yield hint_row(("j/k", "scroll"), ("esc", "back"))

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)


@dataclass(frozen=True)
class Choice(Generic[Value]):
    value: Value
    label: str
    detail: str | Text = ""


class Picker(Dialog[Value]):
    """A list that typing narrows down."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n,tab", "move(1)", priority=True),
        Binding("up,ctrl+p,shift+tab", "move(-1)", priority=True),
        Binding("pagedown", "move(10)", priority=True),
        Binding("pageup", "move(-10)", priority=True),
    ]
    placeholder = "type to filter"
    nothing = "Nothing matches."

    def __init__(self, title: str, choices: Sequence[Choice[Value]], verb: str = "open") -> None:
        super().__init__()
        self._title, self._verb = title, verb
        self.choices = choices
        self.shown = list(choices)
        self._index = self._top = 0
        self._fuzzy = FuzzySearch()
        self._list = Canvas(self._draw, id="choices")
        if 0 < len(choices) < FEW_CHOICES:
            self._list.styles.height = len(choices) + 1

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield LineInput(placeholder=self.placeholder)
            yield self._list
            yield hint_row(("↑↓", "move"), ("enter", self._verb), ("esc", "back"))

    def matching(self, query: str) -> list[Choice[Value]]:
        """Best first: by name, however loosely, then by the words of the detail."""
        query = query.strip().casefold()
        if not query:
            return list(self.choices)

        def rank(choice: Choice[Value]) -> tuple[bool, bool, float]:
            label = choice.label.casefold()
            described = all(word in f"{label} {choice.detail}".casefold() for word in query.split())
            return query in label, described, self._fuzzy.match(query, label)[0]

        ranked = sorted(self.choices, key=rank, reverse=True)
        return [choice for choice in ranked if any(rank(choice))]

    def show(self, choices: list[Choice[Value]]) -> None:
        self.shown, self._index, self._top = choices, 0, 0
        self._list.redraw()

    def choose(self, choice: Choice[Value]) -> None:
        self.dismiss(choice.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.show(self.matching(event.value))

    def on_input_submitted(self) -> None:
        if self.shown:
            self.choose(self.shown[self._index])

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if event.action.isdigit():
            self.choose(self.shown[int(event.action)])
        elif event.action == "enter":
            self.on_input_submitted()
        elif event.action == "esc":
            self.dismiss(None)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-WHEEL_ROWS)

    def action_move(self, rows: int) -> None:
        self._index = max(0, min(len(self.shown) - 1, self._index + rows))
        self._list.redraw()

    def _draw(self, width: int, height: int) -> list[Text]:
        if not self.shown:
            return [Text(f" {self.nothing}", theme.DIM)]
        self._top = max(self._index - height + 1, min(self._top, self._index))
        labels = [Text(one_line(choice.label)) for choice in self.shown]
        column = min(width // 2, max(label.cell_len for label in labels))
        rows = []
        for index in range(self._top, min(len(labels), self._top + height)):
            label, detail, here = labels[index], self.shown[index].detail, index == self._index
            label.truncate(column, overflow="ellipsis", pad=True)
            label.stylize(theme.BOLD if here else theme.PLAIN)
            if isinstance(detail, str):
                detail = Text(one_line(detail), theme.PLAIN if here else theme.DIM)
            row = Text.assemble(("▌" if here else " ", theme.ACCENT), label, "  ", detail)
            row.truncate(width, overflow="ellipsis", pad=True)
            rows.append(clickable(row, str(index)))
        return rows
