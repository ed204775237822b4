"""Putting text on the screen: wrapping, inserting, and clusters that arrive in pieces."""

from collections.abc import Sequence

from vibelink_tui.terminal.cells import FILLER, append_text, joins
from vibelink_tui.terminal.line import EMPTY_ROW, Row
from vibelink_tui.terminal.pen import PLAIN, Pen, shape_and_remember
from vibelink_tui.terminal.screen import Screen


class DrawingScreen(Screen):
    def write(self, run: str) -> None:
        """Draw printable text and SGR. Nearly all output passes through here."""
        pen = self.pen
        cells, pens, self.pen, joiner = pen.shaped.get(run) or shape_and_remember(run, pen)
        if joiner and self._continues_cluster(joiner):
            self._write_by_character(run, pen)
            return
        if not pens:
            return
        cursor = self.cursor
        x = cursor.x
        end = x + len(pens)
        if end > self.columns or self.inserting or self.translation:
            if (self.autowrap and not self.inserting) or isinstance(cells, str):
                self._place(self._translated(cells), pens)
            else:
                self._write_by_character(run, pen)
            return
        # What follows is `_edit().put()` written out, because calls would be most of its cost.
        self.last_drawn, cursor.x = cells, end
        row = self.grid[cursor.y]
        if row is EMPTY_ROW and not x:
            self.grid[cursor.y] = Row([*cells], pens[:])
            return
        if row.shared:
            row = self._edit()
        row.line = None
        old = row.cells
        length = len(old)
        if x > length:
            row.pad(x)
        elif x < length:
            if not old[x]:
                old[x - 1] = " "
            if end < length and not old[end]:
                old[end] = " "
        old[x:end] = cells
        row.pens[x:end] = pens

    def repeat(self, count: int) -> None:
        last = self.last_drawn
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
        self.last_drawn = cells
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

    def _previous_cluster(self) -> int | None:
        """The column of the cluster that ends at the cursor."""
        x, cells = self.cursor.x, self.grid[self.cursor.y].cells
        if not 0 < x <= len(cells) or cells[x : x + 1] == [FILLER]:
            return None
        return x - 2 if cells[x - 1] == FILLER else x - 1

    def _continues_cluster(self, character: str) -> bool:
        x = self._previous_cluster()
        return x is not None and joins(self.grid[self.cursor.y].cells[x], character)

    def _write_by_character(self, run: str, pen: Pen) -> None:
        self.pen = pen
        for index, piece in enumerate(run.split("\x1b[")):
            text = piece
            if index:
                parameters, _, text = piece.partition("m")
                self.pen = self.pen.apply(parameters)
            for character in text:
                self._write_character(character)

    def _write_character(self, character: str) -> None:
        cursor = self.cursor
        cells: list[str] = []
        x = self._previous_cluster()
        if x is None or not joins(self.grid[cursor.y].cells[x], character):
            append_text(cells, character)
            if cells:
                self._place(self._translated(cells), [self.pen] * len(cells))
            return
        row = self._edit()
        cells = self.last_drawn = row.cells[x : cursor.x]
        append_text(cells, character)
        row.cells[x] = cells[0]
        if x + len(cells) == cursor.x:
            return
        if self.autowrap or cursor.x < self.columns:  # the cluster has grown wide: redraw it
            pen = row.pens[x]
            if self.inserting:
                row.delete(x, 1)
            cursor.x = x
            self._place(cells, [pen, pen])
        else:
            row.cells[x] = cells[0][:-1]
            self.last_drawn = [row.cells[x]]
