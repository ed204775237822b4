"""Draws a diff's part of the screen: the tree of files where there is room, and the rows."""

from dataclasses import dataclass, field

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.diff.tints import Tints
from vibelink_tui.ui.document.wording import joined, shortened, spread
from vibelink_tui.ui.widgets import theme

TREE_FROM = 100  # columns. Below this the tree shows only while it has the keys
TREE_COLUMNS = range(22, 45)
NARROWEST_ROWS = 40  # columns. With less than this beside it, the tree takes all


@dataclass(slots=True)
class DiffPicture:
    rows: list[Text] = field(default_factory=list)
    tree_width: int = 0


def draw_diff(
    reader: DiffReader, width: int, height: int, tints: Tints, *, active: bool, commenting: bool
) -> DiffPicture:
    """The first two columns of the rows are for the cursor's bar."""
    document = reader.document
    tree_width = _tree_width(reader, width) if active else 0
    if tree_width < width:
        reader.fit(width - tree_width - 3, height, tints)
    if not document.files:
        return DiffPicture([Text.assemble("  ", row) for row in document.preamble()])
    if commenting:
        reader.scroller.show_end_of_cursor()
    cursor, selection = reader.cursor, reader.selection
    rows = []
    edge = Text("│ " if tree_width or not active else "  ", "dim")
    bar = Text("┃ ", theme.DIM if reader.in_tree else theme.KEY)
    for at, line in reader.scroller.visible():
        marked = active and line.is_content and at.file == cursor.file and at.row in selection
        rows.append(Text.assemble(bar if marked else edge, line.text))
    rows += [edge] * (height - len(rows))
    if tree_width:
        tree = document.tree.draw(cursor.file, tree_width, height, active=reader.in_tree)
        tree += [Text()] * (height - len(tree))
        cells = (spread(row, Text(), tree_width) for row in tree)
        rows = list(cells) if tree_width == width else list(map(Text.assemble, cells, rows))
    return DiffPicture(rows, tree_width)


def diff_position(reader: DiffReader, width: int) -> Text:
    """Where the reader is, in at most `width` cells."""
    files = reader.document.files
    if not files:
        return Text()
    viewed = sum(file.viewed for file in files)
    count = f"{reader.cursor.file + 1:,}/{len(files):,}" if len(files) > 1 else ""
    facts = joined(count, f"{viewed:,} viewed" if viewed else "")
    facts = joined("no whitespace" if reader.document.hide_whitespace else "", facts)
    top = reader.scroller.valid(reader.scroller.top[0])
    room = width - facts.cell_len - 3
    name = shortened(one_line(files[top.file].diff.path), room) if top.row and room > 8 else ""
    facts.stylize("dim")
    return joined(name, facts)


def _tree_width(reader: DiffReader, width: int) -> int:
    document = reader.document
    if not (reader.in_tree or (width >= TREE_FROM and len(document.files) > 1)):
        return 0
    columns = min(
        document.tree.natural_width, width // (2 if reader.in_tree and width < TREE_FROM else 4)
    )
    columns = max(TREE_COLUMNS.start, min(columns, TREE_COLUMNS[-1]))
    return columns if width - columns >= NARROWEST_ROWS else width
