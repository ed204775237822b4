"""Putting text on the screen: wrapping, inserting, and clusters that arrive in pieces."""

from collections.abc import Sequence

from vibelink_tui.terminal.cells import (
    FILLER,
    JOINER,
    append_text,
    cells_of,
    joins,
    shaped,
    to_cells,
)
from vibelink_tui.terminal.pen import PLAIN, Pen
from vibelink_tui.terminal.screen import Screen


class DrawingScreen(Screen):
    def draw_text(self, text: str) -> None:
        """Draw printable text."""
        if not text.isascii():
            shape = shaped(text)
            if shape.joiner and joins(self._previous_cluster(), shape.joiner):
                self._write_by_character(text)
            elif shape.width:
                self.draw_measured(shape.text, shape.width, shape.is_narrow)
        elif text:
            self.draw_measured(text, len(text), True)

    def draw_measured(self, text: str, width: int, is_narrow: bool) -> None:
        """Draw whole clusters. Nearly all output passes through here."""
        cursor = self.cursor
        x = cursor.x
        if x + width > self.columns or self.inserting or self.translation is not None:
            self._draw_with_care(text, width, is_narrow)
        else:
            self.last_drawn = text
            cursor.x = x + width
            self._edit().draw(x, text, width, self.pen)

    def _draw_with_care(self, text: str, width: int, is_narrow: bool) -> None:
        """Draw text that wraps, overflows, is inserted or is in another character set."""
        flows = self.autowrap and not self.inserting
        if flows and is_narrow and self.translation is None:
            self._draw_wrapped(text)
        elif flows or is_narrow:
            self._place(self._translated(cells_of(text)), [self.pen] * width)
        else:
            self._write_by_character(text)

    def _draw_wrapped(self, text: str) -> None:
        """Draw text of which each character takes one cell."""
        cursor = self.cursor
        start = 0
        while start < len(text):
            if cursor.x >= self.columns:
                self._wrap(self.pen)
            part = self.last_drawn = text[start : start + self.columns - cursor.x]
            self._edit().draw(cursor.x, part, len(part), self.pen)
            cursor.x += len(part)
            start += len(part)

    def repeat(self, count: int) -> None:
        last = to_cells(self.last_drawn)
        cluster = list(last[-2:] if last and last[-1] == FILLER else last[-1:])
        if not cluster:
            return
        per_row = self.columns // len(cluster)
        if count > per_row:
            allowed = max(self.bulk_rows, 1) * per_row
            if count > allowed:
                count = allowed + count % per_row  # the cursor ends in the same column
            self.bulk_rows -= count // per_row
        self._place(cluster * count, [self.pen] * (count * len(cluster)))

    def _translated(self, cells: Sequence[str]) -> Sequence[str]:
        table = self.translation
        return [cell.translate(table) for cell in cells] if table else cells

    def _place(self, cells: Sequence[str], pens: list[Pen]) -> None:
        """Draw cells that may wrap, overflow or be inserted."""
        cursor, cols = self.cursor, self.columns
        self.last_drawn = "".join(cells[-2:] if cells[-1] == FILLER else cells[-1:])
        start, total = 0, len(pens)
        while start < total:
            end = min(start + cols - cursor.x, total)
            if end < total and cells[end] == FILLER:
                end -= 1
            if end > start:
                row = self._edit()
                if self.inserting:
                    row.insert(cursor.x, end - start, PLAIN, cols)
                row.put(cursor.x, cells[start:end], pens[start:end])
                cursor.x += end - start
                start = end
            elif self.autowrap:
                self._wrap(pens[start])
            elif cells[-1] == FILLER:
                return  # a wide cluster that does not fit is not drawn
            else:
                cursor.x, start = cols - 1, total - 1  # each overwrites the one before

    def _wrap(self, pen: Pen) -> None:
        row = self._edit()
        row.crop(self.cursor.x)
        row.pad(self.cursor.x)
        row.wrapped = True
        final, self.pen = self.pen, pen  # a new row takes the background of that moment
        self.next_line()
        self.pen = final

    def follows_joiner(self) -> bool:
        return self._previous_cluster().endswith(JOINER)

    def _previous_cluster(self) -> str:
        return self.grid[self.cursor.y].cluster_before(self.cursor.x)

    def _write_by_character(self, text: str) -> None:
        for character in text:
            self._write_character(character)

    def _write_character(self, character: str) -> None:
        cursor = self.cursor
        cells: list[str] = []
        if not joins(self._previous_cluster(), character):
            append_text(cells, character)
            if cells:
                self._place(self._translated(cells), [self.pen] * len(cells))
            return
        row = self._edit()
        x = cursor.x - (2 if row.cells[cursor.x - 1] == FILLER else 1)
        cells = row.cells[x : cursor.x]
        append_text(cells, character)
        row.cells[x] = self.last_drawn = cells[0]
        if x + len(cells) == cursor.x:
            return
        if self.autowrap or cursor.x < self.columns:  # the cluster has grown wide: redraw it
            pen = row.pens[x]
            if self.inserting:
                row.delete(x, 1)
            cursor.x = x
            self._place(cells, [pen, pen])
        else:
            row.cells[x] = self.last_drawn = cells[0][:-1]
