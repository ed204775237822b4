"""The keys, as they are bound now."""

from itertools import zip_longest

from rich.text import Text

from vibelink_tui.core.settings import Settings
from vibelink_tui.core.text import one_line
from vibelink_tui.ui import theme
from vibelink_tui.ui.bindings import help_rows, key_label

COLUMN_WIDTH = 35


def help_text(settings: Settings, width: int) -> Text:
    prefix = key_label(settings.prefix)
    rows = help_rows(settings)
    count = 2 if width >= 2 * COLUMN_WIDTH else 1
    length = -(-len(rows) // count)
    columns = [_column(rows[start : start + length]) for start in range(0, len(rows), length or 1)]
    lines = [
        Text.assemble("Press ", (prefix, theme.KEY), ", then a key. Twice sends it to the pane."),
        Text(),
    ]
    for cells in zip_longest(*columns, fillvalue=Text()):
        for cell in cells[:-1]:
            cell.truncate(width // count, overflow="ellipsis", pad=True)
        line = Text().join(cells)
        line.truncate(width, overflow="ellipsis")
        lines.append(line)
    return Text("\n").join(lines)


def _column(rows: list[tuple[str, str]]) -> list[Text]:
    width = max(len(keys) for keys, _ in rows)
    return [Text.assemble((f"{keys:>{width}} ", theme.KEY), one_line(what)) for keys, what in rows]
