"""The cursor and the top of the screen, over rows whose heights are known only once drawn."""

from collections.abc import Iterator
from itertools import islice

from vibelink_tui.ui.document.diff.document import DiffDocument, DrawnLine, RowId

MARGIN = 2  # lines that are kept in sight beyond the cursor
SCROLL_STEP = 3

Spot = tuple[RowId, int]  # a row, and one of its lines


class DiffScroller:
    """It must have a file to scroll over."""

    def __init__(self, document: DiffDocument) -> None:
        self._document = document
        self.cursor = RowId(0, 0)
        self.top: Spot = (self.cursor, 0)
        self.height = 40

    def visible(self) -> list[tuple[RowId, DrawnLine]]:
        return [(at, self._document.lines(at)[line]) for at, line in self._spots()]

    @property
    def at_end(self) -> bool:
        return not list(islice(self._from(self.top), self.height, self.height + 1))

    def step(self, direction: int) -> None:
        """Go to the next or previous row, once all of this one has been seen."""
        edge = self._spots()[-1 if direction > 0 else 0]
        beyond = self._moved(edge, direction)
        following = next(islice(self._rows(self.cursor, direction), 1, None), None)
        if following is None or (beyond != edge and beyond[0] == self.cursor):
            self.top = self._moved(self.top, direction * SCROLL_STEP)
            self._fill_screen()
        else:
            self.cursor = following
            self.reveal()

    def scroll(self, lines: int) -> None:
        """Move the view, taking the cursor along if it would be left behind."""
        self.top = self._moved(self.top, lines)
        self._fill_screen()
        spots = self._spots()
        self.cursor = min(max(self.cursor, spots[0][0]), spots[-1][0])

    def go_to(self, at: RowId, lines_above: int = 0) -> None:
        self.cursor = self.valid(at)
        spacing = self.cursor.file > 0 and not self._document.lines(self.cursor)[0].is_content
        self.top = self._moved((self.cursor, int(spacing)), -lines_above)
        self._fill_screen()

    def reveal(self) -> None:
        """Scroll no more than it takes to show the cursor's row, or at least its start."""
        self.cursor = self.valid(self.cursor)
        margin = min(MARGIN, self.height // 4)
        last = self._moved((self.cursor, len(self._document.lines(self.cursor)) - 1), margin)
        self.top = max(self.top, min(self._moved(last, 1 - self.height), (self.cursor, 0)))
        if len(self._document.lines(self.cursor)) + 2 * margin > self.height:
            margin = 0
        self.top = min(self.top, self._moved((self.cursor, 0), -margin))

    def keep_cursor_in_sight(self) -> None:
        """A smaller screen, or a file above that has now been read, can push it out."""
        if self.valid(self.cursor) not in (at for at, _ in self._spots()):
            self.reveal()

    def show_end_of_cursor(self) -> None:
        """That is where its comment is."""
        last = (self.cursor, len(self._document.lines(self.cursor)) - 1)
        self.top = max(self.top, self._moved(last, 1 - self.height))

    def point_at(self, y: int) -> None:
        if y < len(spots := self._spots()):
            self.cursor = spots[y][0]

    def valid(self, at: RowId) -> RowId:
        """The nearest row that exists. Files are folded, and change, under the cursor."""
        file = min(at.file, len(self._document.files) - 1)
        return RowId(file, min(at.row, self._document.files[file].height - 1))

    def _fill_screen(self) -> None:
        self.top = self._moved(self.top, len(self._spots()) - self.height)

    def _spots(self) -> list[Spot]:
        return list(islice(self._from(self.top), self.height))

    def _moved(self, spot: Spot, lines: int) -> Spot:
        *_, last = islice(self._from(spot, 1 if lines > 0 else -1), abs(lines) + 1)
        return last

    def _from(self, spot: Spot, direction: int = 1) -> Iterator[Spot]:
        for number, at in enumerate(self._rows(spot[0], direction)):
            lines = range(len(self._document.lines(at)))
            if number == 0:
                line = min(spot[1], lines[-1])  # it may have been drawn at another width
                lines = lines[line:] if direction > 0 else lines[: line + 1]
            yield from ((at, line) for line in lines[::direction])

    def _rows(self, start: RowId, direction: int) -> Iterator[RowId]:
        start, files = self.valid(start), self._document.files
        for index in range(start.file, len(files) if direction > 0 else -1, direction):
            rows = range(files[index].height)
            if index == start.file:
                rows = rows[start.row :] if direction > 0 else rows[: start.row + 1]
            yield from (RowId(index, row) for row in rows[::direction])
