"""The keys, as they are bound now."""

from itertools import zip_longest

from rich.text import Text
from textual import events

from vibelink_tui.base.text import one_line
from vibelink_tui.config.settings import Settings
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import help_rows, key_label
from vibelink_tui.ui.widgets.dialogs import Reader
from vibelink_tui.ui.widgets.screen import NARROW_COLUMNS

GAP = 2
TWO_COLUMNS_FROM = 64  # cells
_MOUSE = "Drag to copy; at the edge it scrolls on. The middle button pastes."
_BOX_WIDTH, _BOX_PERCENT, _BOX_MARGINS = 100, 94, 5  # as in app.tcss, with a scrollbar


class Help(Reader):
    def __init__(self, settings: Settings) -> None:
        super().__init__("Keys", Text())
        self._settings = settings

    def on_resize(self, event: events.Resize) -> None:
        columns = event.size.width
        percent = 100 if columns < NARROW_COLUMNS else _BOX_PERCENT
        width = min(_BOX_WIDTH, columns * percent // 100) - _BOX_MARGINS
        self.body.update(help_text(self._settings, width))


def help_text(settings: Settings, width: int) -> Text:
    prefix = (key_label(settings.prefix), theme.KEY)
    head = Text.assemble("Press ", prefix, ", then a key. Twice sends it to the pane.")
    lines = [head, Text(), *_table(help_rows(settings.keys), width)]
    if settings.direct_keys:
        lines += [
            Text(),
            Text("Without the prefix"),
            *_table(help_rows(settings.direct_keys), width),
        ]
    if settings.mouse:
        lines += [Text(), Text(_MOUSE, theme.DIM)]
    return Text("\n").join(lines)


def _table(rows: list[tuple[str, str]], width: int) -> list[Text]:
    if width < TWO_COLUMNS_FROM:
        lines = _column(rows)
    else:
        half = (len(rows) + 1) // 2
        left, right = _column(rows[:half]), _column(rows[half:])
        left_width = min(max((cell.cell_len for cell in left), default=0), width * 3 // 5)
        for cell in left:
            cell.truncate(left_width, overflow="ellipsis", pad=True)
        lines = [Text(" " * GAP).join(pair) for pair in zip_longest(left, right, fillvalue=Text())]
    for line in lines:
        line.truncate(max(1, width), overflow="ellipsis")
    return lines


def _column(rows: list[tuple[str, str]]) -> list[Text]:
    width = max((len(keys) for keys, _ in rows), default=0)
    return [Text.assemble((f"{keys:>{width}} ", theme.KEY), one_line(what)) for keys, what in rows]
