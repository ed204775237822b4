"""The keys, as they are bound now."""

from itertools import zip_longest

from rich.text import Text

from vibelink_tui.core.settings import Settings
from vibelink_tui.core.text import one_line
from vibelink_tui.ui import theme
from vibelink_tui.ui.bindings import help_rows, key_label

GAP = 3


def help_text(settings: Settings, width: int) -> Text:
    rows = help_rows(settings)
    half = (len(rows) + 1) // 2
    left, right = _column(rows[:half]), _column(rows[half:])
    left_width = _width(left) + GAP
    if left_width + _width(right) > width:
        lines = _column(rows)
    else:
        for cell in left:
            cell.pad_right(left_width - cell.cell_len)
        lines = [Text.assemble(*cells) for cells in zip_longest(left, right, fillvalue=Text())]
    prefix = (key_label(settings.prefix), theme.KEY)
    head = Text.assemble("Press ", prefix, ", then a key. Twice sends it to the pane.")
    return Text("\n").join([head, Text(), *lines])


def _width(column: list[Text]) -> int:
    return max((cell.cell_len for cell in column), default=0)


def _column(rows: list[tuple[str, str]]) -> list[Text]:
    width = max((len(keys) for keys, _ in rows), default=0)
    return [Text.assemble((f"{keys:>{width}} ", theme.KEY), one_line(what)) for keys, what in rows]
