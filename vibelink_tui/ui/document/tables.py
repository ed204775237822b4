"""Markdown tables, drawn a row at a time."""

import re
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from vibelink_tui.ui.document.inline import inline_text
from vibelink_tui.ui.document.pieces import hang, wrap

NARROWEST_COLUMN = 8

_DIVIDER = Text.assemble((" │ ", "dim"))
_CELL = re.compile(r"((?:`[^`]*`|\\.|[^|])*)(?:\||\Z)")


def whole_cells(line: str, parsed: list[str]) -> list[str]:
    """A row's cells. The parser ends one even at a bar in code, and drops those left over."""
    row = line.lstrip("> \t").rstrip().removeprefix("|").removesuffix("|")
    if row.count("|") - row.count("\\|") < len(parsed):
        return parsed
    cells = [cell.strip().replace("\\|", "|") for cell in _CELL.findall(row)]
    cells += [""] * len(parsed)
    last = len(parsed) - 1
    return [*cells[:last], " | ".join(filter(None, cells[last:]))]


class MarkdownTable:
    """The columns that a table's rows share. Cells are given as Markdown."""

    def __init__(self, header: list[str], alignments: list[str]) -> None:
        self._header = header
        self._alignments = alignments
        self._wanted = [1] * len(header)
        self.measure(header)

    def measure(self, cells: list[str]) -> None:
        """Make room for a row. Its source is a close enough guide, and needs no parsing."""
        for column, cell in enumerate(cells):
            width = cell_len(cell) - cell.count("`") - 2 * cell.count("**")
            self._wanted[column] = max(self._wanted[column], width)

    def draw_header(self, width: int) -> list[Text]:
        titles = [self._cell(cell, "bold") for cell in self._header]
        if (widths := self._widths(width)) is None:
            return wrap(_DIVIDER.join(titles), width)
        rule = Text("─┼─".join("─" * each for each in widths), "dim")
        return [*self._side_by_side(titles, widths), rule]

    def draw_row(self, cells: list[str], width: int) -> list[Text]:
        texts = [self._cell(cell) for cell in cells]
        if (widths := self._widths(width)) is not None:
            return self._side_by_side(texts, widths)
        # Too many columns for the screen: each row becomes a list of its named cells.
        rows = [Text("─" * width, "dim")]
        for title, text in zip(self._header, texts, strict=True):
            named = Text.assemble(self._cell(title, "dim"), (": ", "dim"), text)
            rows += hang(wrap(named, width - 2), Text(), Text("  "))
        return rows

    def _cell(self, source: str, style: str = "") -> Text:
        text = inline_text(source)
        text.stylize_before(style)
        return text

    def _widths(self, width: int) -> list[int] | None:
        """Narrow columns get what they want, and the wide ones share the rest."""
        room = width - len(_DIVIDER) * (len(self._wanted) - 1)
        if sum(min(wanted, NARROWEST_COLUMN) for wanted in self._wanted) > room:
            return None
        widths = self._wanted.copy()
        for served, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
            widths[column] = min(widths[column], room // (len(widths) - served))
            room -= widths[column]
        return widths

    def _side_by_side(self, texts: list[Text], widths: list[int]) -> list[Text]:
        columns = [wrap(text, width) for text, width in zip(texts, widths, strict=True)]
        return [
            _DIVIDER.join(map(_aligned, row, widths, self._alignments))
            for row in zip_longest(*columns, fillvalue=Text())
        ]


def _aligned(text: Text, width: int, alignment: str) -> Text:
    spare = max(0, width - text.cell_len)
    left = {"right": spare, "center": spare // 2}.get(alignment, 0)
    return Text.assemble(" " * left, text, " " * (spare - left))
