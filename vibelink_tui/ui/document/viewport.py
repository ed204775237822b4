"""Scrolling and a cursor over pieces whose heights are known only once they are drawn."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from rich.text import Text

from vibelink_tui.ui.document.pieces import Piece, Target

CACHED_PIECES = 256
SCROLL_STEP = 3

Spot = tuple[int, int]  # a piece, and a row of it


class Viewport:
    """Nothing here draws much more than a screenful, wherever in the pieces it is."""

    def __init__(self, below: Callable[[Target, int], list[Text]]) -> None:
        """`below` gives the rows that follow a target: its comment."""
        self.pieces: list[Piece] = []
        self.cursor = 0  # a piece
        self._top: Spot = (0, 0)
        self._width, self._height = 80, 24
        self._below = below
        self._rows = lru_cache(CACHED_PIECES)(self._draw)

    def resize(self, width: int, height: int) -> None:
        if width != self._width:
            self.invalidate()
        self._width, self._height = width, max(1, height)

    def invalidate(self) -> None:
        self._rows.cache_clear()

    @property
    def target(self) -> Target | None:
        """What the cursor is on. Until it is moved, that is the first target."""
        index = next(self._targets(self.cursor, 1), None)
        return None if index is None else self.pieces[index].target

    @property
    def ahead(self) -> int:
        """How many pieces lie beyond the cursor and the top of the screen."""
        return len(self.pieces) - max(self.cursor, self._top[0])

    @property
    def progress(self) -> int | None:
        """How far down the screen ends, in per cent. None if everything fits."""
        spots = list(islice(self._from(self._top), self._height + 1))
        if len(spots) <= self._height:
            return None if self._top == (0, 0) else 100
        index, row = spots[-1]
        return min(99, int(100 * (index + row / len(self._rows(index))) / len(self.pieces)))

    @property
    def landmark(self) -> str | None:
        """The file or section whose heading has scrolled off the top."""
        before = (self.pieces[index].landmark for index in reversed(range(self._top[0] + 1)))
        return next(filter(None, before), None) if self._top != (0, 0) else None

    def visible(self) -> list[tuple[Piece, Text]]:
        return [(self.pieces[index], self._rows(index)[row]) for index, row in self._spots()]

    def scroll(self, rows: int) -> None:
        """Move the view, taking the cursor along if it would be left behind."""
        if not self.pieces:
            return
        self._top = self._moved(self._top, rows)
        self._fill_screen()
        on_screen = [index for index, _ in self._spots() if self.pieces[index].target]
        if on_screen:
            self.cursor = min(max(self.cursor, on_screen[0]), on_screen[-1])

    def page(self, pages: float) -> None:
        self.scroll(round(pages * max(1, self._height - 2)))

    def step(self, direction: int) -> None:
        """Go to the next or previous target, once all of this one has been seen."""
        if not (spots := self._spots()):
            return
        current = self.target
        edge = spots[-1] if direction > 0 else spots[0]
        beyond = self._moved(edge, direction)
        more_of_it = beyond != edge and self.pieces[beyond[0]].target is current
        others = self._targets(self.cursor, direction)
        index = next((each for each in others if self.pieces[each].target is not current), None)
        if more_of_it or index is None:
            self.scroll(direction * SCROLL_STEP)
        else:
            self.cursor = index
            self._reveal(direction)

    def jump(self, direction: int) -> None:
        """Go to the next or previous file or heading."""
        for index in self._indexes(self.cursor + direction, direction):
            if self.pieces[index].landmark is not None:
                self.go_to(index)
                return

    def go_to(self, index: int) -> None:
        """Put a piece at the top of the screen, and the cursor on it."""
        self.cursor, self._top = index, (index, 0)
        self._fill_screen()

    def go_to_end(self) -> None:
        if self.pieces:
            self._top = self._last_spot(len(self.pieces) - 1)
            self.cursor = next(self._targets(len(self.pieces) - 1, -1), 0)
            self._fill_screen()

    def point_at(self, y: int) -> None:
        if y < len(spots := self._spots()) and self.pieces[spots[y][0]].target:
            self.cursor = spots[y][0]

    def show_end_of_target(self) -> None:
        """Scroll just enough to show the cursor's last row, which is where its comment is."""
        if (index := next(self._targets(self.cursor, 1), None)) is not None:
            while not self._ends_target(index):
                index += 1
            self._top = max(self._top, self._moved(self._last_spot(index), 1 - self._height))

    def _reveal(self, direction: int) -> None:
        """Show the cursor's piece: if it does not fit, the end at which it was entered."""
        highest = self._moved(self._last_spot(self.cursor), 1 - self._height)
        lowest = (self.cursor, 0)
        if direction > 0:
            self._top = min(max(self._top, highest), lowest)
        else:
            self._top = max(min(self._top, lowest), highest)

    def _fill_screen(self) -> None:
        if self.pieces:
            self._top = self._moved(self._top, len(self._spots()) - self._height)

    def _spots(self) -> list[Spot]:
        return list(islice(self._from(self._top), self._height))

    def _moved(self, spot: Spot, rows: int) -> Spot:
        *_, last = islice(self._from(spot, 1 if rows > 0 else -1), abs(rows) + 1)
        return last

    def _from(self, spot: Spot, direction: int = 1) -> Iterator[Spot]:
        for index in self._indexes(spot[0], direction):
            rows = range(len(self._rows(index)))
            if index == spot[0]:
                row = min(spot[1], rows[-1])  # it may have been drawn at another width
                rows = rows[row:] if direction > 0 else rows[: row + 1]
            yield from ((index, row) for row in rows[::direction])

    def _indexes(self, start: int, direction: int) -> range:
        return range(start, len(self.pieces) if direction > 0 else -1, direction)

    def _targets(self, start: int, direction: int) -> Iterator[int]:
        return (index for index in self._indexes(start, direction) if self.pieces[index].target)

    def _last_spot(self, index: int) -> Spot:
        return index, len(self._rows(index)) - 1

    def _ends_target(self, index: int) -> bool:
        following = self.pieces[index + 1 : index + 2]
        return not following or following[0].target is not self.pieces[index].target

    def _draw(self, index: int) -> list[Text]:
        piece = self.pieces[index]
        rows = piece.draw(self._width)
        if piece.target and self._ends_target(index):
            return rows + self._below(piece.target, self._width)
        return rows
