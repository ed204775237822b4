"""A screen with a short list on top, the selected row's details below, and its keys at the foot."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.screen import FullScreen, key_hints

MAX_LIST_ROWS = 9
_NAVIGATION = (("j/k", "move"), ("space", "scroll"), ("esc", "back"))
_CLICKED_KEYS = {"j/k": "j", "esc": "escape"}


class ListDetailScreen(FullScreen):
    """A subclass calls `show_rows`, and answers `describe` with `show_detail`."""

    CSS_PATH = "list_detail.tcss"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down,tab", "move(1)"),
        Binding("k,up,shift+tab", "move(-1)"),
        Binding("space,pagedown", "page(1)"),
        Binding("b,pageup", "page(-1)"),
        Binding("escape,q,ctrl+c", "dismiss(None)"),
    ]

    def __init__(self, runtime: Runtime, title: str, subtitle: str) -> None:
        super().__init__(runtime)
        self.index = 0
        self._rows: Sequence[Text] = ()
        self._hints: Sequence[tuple[str, str]] = ()
        self._heading = Text.assemble((title, theme.BOLD), "   ", (subtitle, theme.DIM))
        self._list = Canvas(self._draw_list, id="list")
        self._detail = Static()
        self._scroll = VerticalScroll(self._detail, can_focus=False)
        self._keys = Canvas(self._draw_keys, id="keys")

    def compose(self) -> ComposeResult:
        yield from (Static(self._heading, id="heading"), self._list, self._scroll, self._keys)

    async def describe(self) -> None:
        """Show the details of the row at `index`."""
        raise NotImplementedError

    async def show_rows(self, rows: Sequence[Sequence[Text]]) -> None:
        """Each row is a list of cells, which are set in columns."""
        widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
        for row in rows:
            for cell, width in zip(row[:-1], widths, strict=False):
                cell.truncate(width, pad=True)
        self._rows = [Text("  ").join(row) for row in rows]
        self._list.styles.height = min(len(rows), MAX_LIST_ROWS)
        await self._select(self.index)

    def show_detail(self, paragraphs: Sequence[Text], hints: Sequence[tuple[str, str]]) -> None:
        self._hints = hints
        self._detail.update(Text("\n\n").join(filter(None, paragraphs)))
        self._scroll.scroll_home(animate=False)
        self._keys.redraw()

    def tidy(self, text: object) -> str:
        """`text` made safe to show, with the home folder as `~`."""
        home = self.runtime.environment.latest.get("HOME", "").rstrip("/")
        return printable(str(text).replace(f"{home}/", "~/") if home else str(text))

    async def action_move(self, rows: int) -> None:
        await self._select(self.index + rows)

    def action_page(self, pages: int) -> None:
        rows = max(1, self._scroll.size.height - 1)
        self._scroll.scroll_relative(y=pages * rows, animate=False)

    async def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if event.action.isdigit():
            await self._select(int(event.action))
        else:
            self.app.simulate_key(_CLICKED_KEYS.get(event.action, event.action))

    async def _select(self, index: int) -> None:
        if self._rows:
            self.index = max(0, min(len(self._rows) - 1, index))
            self._list.redraw()
            await self.describe()

    def _draw_list(self, width: int, height: int) -> list[Text]:
        top, lines = max(0, self.index - height + 1), []
        for index, row in list(enumerate(self._rows))[top : top + height]:
            line = Text.assemble(("▌" if index == self.index else " ", theme.ACCENT), row)
            line.truncate(width, overflow="ellipsis", pad=True)
            lines.append(clickable(line, str(index)))
        return lines

    def _draw_keys(self, width: int, _: int) -> list[Text]:
        return [key_hints([*self._hints, *_NAVIGATION], width)]
