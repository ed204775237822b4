"""A screen with a list on top, the selected row's details below, and its keys at the foot."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from vibelink_tui.base.text import printable
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas
from vibelink_tui.ui.widgets.dialogs import LineInput
from vibelink_tui.ui.widgets.row_list import ListRow, RowList, rows_matching
from vibelink_tui.ui.widgets.screen import FullScreen, key_hints

Value = TypeVar("Value")

_NAVIGATION = (("j/k", "move"), ("space", "scroll"), ("esc", "back"), ("/", "filter"))
_WHILE_FILTERING = (("↑↓", "move"), ("enter", "keep"), ("esc", "clear"))
_CLICKED_KEYS = {"j/k": "j", "↑↓": "down", "esc": "escape", "/": "slash", "!": "exclamation_mark"}


class ListDetailScreen(FullScreen, Generic[Value]):
    """A subclass calls `show_rows`, and answers `describe` with `show_detail`."""

    CSS_PATH = Path(__file__).with_suffix(".tcss")  # a bare name is sought beside the subclass
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down,tab", "move(1)"),
        Binding("k,up,shift+tab", "move(-1)"),
        Binding("space,pagedown", "page(1)"),
        Binding("b,pageup", "page(-1)"),
        Binding("slash", "filter"),
        Binding("escape,q,ctrl+c", "back"),
    ]
    max_list_rows = 9
    hint_rows = 1

    def __init__(self, title: str, subtitle: str | Text, home: str) -> None:
        super().__init__()
        self._title, self._home = title, home.rstrip("/")
        self._rows: Sequence[ListRow[Value]] = ()
        self._hints: Sequence[tuple[str, str]] = ()
        self._heading = Static(id="heading")
        self._filter = LineInput(placeholder="type to filter")
        self._filter.display = False
        self.listed: RowList[Value] = RowList(nothing="Nothing matches.", id="list")
        self._detail = Static()
        self._scroll = VerticalScroll(self._detail, can_focus=False)
        self._keys = Canvas(self._draw_keys, id="keys")
        self._keys.styles.height = self.hint_rows
        self.show_subtitle(subtitle)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._filter, self.listed, self._scroll, self._keys)

    async def describe(self, value: Value) -> None:
        """Show the details of the selected row."""
        raise NotImplementedError

    def navigation_hints(self) -> Sequence[tuple[str, str]]:
        return _NAVIGATION

    def show_subtitle(self, subtitle: str | Text) -> None:
        said = Text(subtitle, theme.DIM) if isinstance(subtitle, str) else subtitle
        self._heading.update(Text.assemble((self._title, theme.BOLD), "   ", said))

    async def show_rows(self, rows: Sequence[ListRow[Value]], *, from_top: bool = False) -> None:
        self._rows = rows
        self.listed.styles.height = min(len(rows), self.max_list_rows)
        self.listed.show(rows_matching(rows, self._filter.value), from_top=from_top)
        await self.on_row_list_moved()

    def show_detail(self, paragraphs: Sequence[Text], hints: Sequence[tuple[str, str]]) -> None:
        self._hints = hints
        detail = Text("\n\n").join(filter(None, paragraphs))
        if self._detail.content != detail:
            self._detail.update(detail)
            self._scroll.scroll_home(animate=False)
        self._keys.redraw()

    def tidy(self, text: object) -> str:
        """`text` made safe to show, with the home folder as `~`."""
        return printable(str(text).replace(f"{self._home}/", "~/") if self._home else str(text))

    def action_move(self, rows: int) -> None:
        self.listed.move(rows)

    def action_page(self, pages: int) -> None:
        rows = max(1, self._scroll.size.height - 1)
        self._scroll.scroll_relative(y=pages * rows, animate=False)

    def action_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)
        self._keys.redraw()

    def action_back(self) -> None:
        if self._filter.display:
            self._filter.value = ""
            self.on_input_submitted()
        else:
            self.dismiss(None)

    async def on_input_changed(self) -> None:
        await self.show_rows(self._rows, from_top=bool(self._filter.value))

    def on_input_submitted(self) -> None:
        self.set_focus(None)
        self._filter.display = bool(self._filter.value)
        self._keys.redraw()

    async def on_row_list_moved(self) -> None:
        if (value := self.listed.selected) is not None:
            await self.describe(value)
        elif self._rows:
            self.show_detail([], [])

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        self.app.simulate_key(_CLICKED_KEYS.get(event.action, event.action))

    def _draw_keys(self, width: int, height: int) -> list[Text]:
        filtering = self.focused is self._filter
        rows: list[list[tuple[str, str]]] = [[]]
        for hint in _WHILE_FILTERING if filtering else [*self._hints, *self.navigation_hints()]:
            if len(rows) < height and key_hints([*rows[-1], hint]).cell_len > width:
                rows.append([])
            rows[-1].append(hint)
        return [Text()] * (height - len(rows)) + [key_hints(row, width) for row in rows]
