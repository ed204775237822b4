"""What has scrolled off the top.

History holds lines, not rows: they are stored unwrapped and wrapped when read. A resize therefore
costs nothing here and cannot push a line over the limit. Rows are numbered backwards from `end`,
the number of the screen's top row, which grows by one for each row that leaves the screen.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Final

from vibelink_tui.terminal.line import Row, join_rows, trimmed_ansi
from vibelink_tui.terminal.page import NEWLINE, TextPage
from vibelink_tui.terminal.pen import PLAIN, Pen, pen_after

MAX_BYTES_PER_LINE: Final = 2048  # on average; history is shorter when its lines are heavier
MIN_BYTES: Final = 1_000_000
MAX_OPEN_ROWS: Final = 64  # a longer line is stored in pieces
LINES_PER_PAGE: Final = 64
CHARACTERS_PER_PAGE: Final = 8192
PAGES_KEPT_PARSED: Final = 3
BYTES_PACKED_AT_ONCE: Final = 200_000  # a few milliseconds of work

_shared_ansi = lru_cache(maxsize=8)(trimmed_ansi)  # blank rows come by the thousand


class History:
    def __init__(self, cols: int, limit: int) -> None:
        self.cols = cols
        self.limit = limit
        self.end = 0
        self.lines_ended = 0  # since the start, trimmed ones included
        self.open_rows: list[Row] = []  # the start of a line that goes on on the screen
        self._recent: list[str] = []  # the pieces of lines that are not in a page yet
        self._recent_lines = 0
        self._pages: deque[TextPage] = deque()
        self._new_pages = 0  # since the last packing
        self._lines = 0
        self._bytes = 0
        self._offsets: list[int] | None = None  # of each page's first row, and of the end
        self._parsed: dict[TextPage, list[Row]] = {}

    def push(self, row: Row) -> None:
        """Take a row that leaves the screen."""
        self.end += 1
        if row.wrapped:
            self.open_rows.append(row)
            if len(self.open_rows) >= MAX_OPEN_ROWS:
                self._seal()
                text = trimmed_ansi(line := self._take_open_line(), keep=line.length)
                self._add(TextPage(text, PLAIN, self.cols, continues=True))
            return
        if self.open_rows:
            # One cell of the last row stays, so that the line keeps its height.
            line = self._take_open_line()
            keep = line.length + 1
            line.extend(row)
            line.pad(keep)
            self._end_line(trimmed_ansi(line, keep))
        elif row.shared:
            self._end_line(_shared_ansi(row) if row.length else "")
        else:
            recent = self._recent
            row.add_ansi_to(recent)
            while recent and recent[-1].endswith(" "):
                if trimmed := recent.pop().rstrip(" "):
                    recent.append(trimmed)
            self._end_line("")

    def push_text(self, text: str, pen: Pen, rows: int) -> Pen:
        """Take whole lines of text and SGR that were never drawn. Gives the pen they leave."""
        self._seal()
        self.end += rows
        start = 0
        while start <= len(text):
            end = text.find(NEWLINE, start + CHARACTERS_PER_PAGE)
            piece = text[start:end] if end >= 0 else text[start:]
            self._add(TextPage(piece, pen, self.cols))
            if "\x1b" in piece:
                pen = pen_after(piece, pen)
            start += len(piece) + len(NEWLINE)
        return pen

    def end_open_line(self) -> None:
        """The rest of the open line is gone from the screen."""
        if self.open_rows:
            self._end_line(trimmed_ansi(self._take_open_line()))

    def pop_rows(self, count: int) -> list[Row]:
        """Give back the newest rows, for a screen that has grown."""
        self._settle()
        rows, self.open_rows = self.open_rows, []
        while len(rows) < count and self._pages:
            page = self._pages.pop()
            self._count(page, -1)
            if page.lines > count:
                head, page = page.split(page.lines - count)
                self._add(head)
            rows[:0] = page.rows(self.cols)
        self.end -= len(rows)
        surplus = max(0, len(rows) - count)
        for row in rows[:surplus]:
            self.push(row)
        return rows[surplus:]

    def take_open_rows(self) -> list[Row]:
        rows, self.open_rows = self.open_rows, []
        self.end -= len(rows)
        return rows

    def pack(self) -> bool:
        """Compress some of the pages that have come since last time. True if more are left."""
        self._new_pages = min(self._new_pages, len(self._pages))
        budget = BYTES_PACKED_AT_ONCE
        while self._new_pages and budget > 0:
            page = self._pages[-self._new_pages]
            self._new_pages -= 1
            if not page.is_packed:
                budget -= page.size
                page.pack()
        return self._new_pages > 0

    def set_cols(self, cols: int) -> None:
        self._seal()
        self.cols = cols
        self._offsets = None
        self._parsed.clear()

    def clear(self) -> None:
        self._seal()
        self.open_rows = []
        self._pages.clear()
        self._parsed.clear()
        self._lines = self._bytes = 0
        self._offsets = None

    @property
    def start(self) -> int:
        """The number of the oldest row."""
        return self.end - len(self.open_rows) - self._page_offsets()[-1]

    def row(self, number: int) -> Row:
        """The row with this number, from `start` up to `end`."""
        if self.end - number <= len(self.open_rows):
            return self.open_rows[number - self.end]
        offset = number - self.start
        offsets = self._page_offsets()
        index = bisect_right(offsets, offset) - 1
        return self.rows_of(self._pages[index])[offset - offsets[index]]

    def pages(self) -> list[TextPage]:
        """All that has ended, oldest first. `open_rows` follow it."""
        self._settle()
        return list(self._pages)

    def numbered_pages(self) -> Iterator[tuple[int, TextPage]]:
        """Each page with the number of its first row."""
        start = self.start
        return zip([start + offset for offset in self._page_offsets()], self.pages(), strict=False)

    def rows_of(self, page: TextPage) -> list[Row]:
        rows = self._parsed.pop(page, None)
        if rows is None:
            rows = page.rows(self.cols)
            # Clusters drawn apart can merge when read back. Numbering must not notice.
            height = page.height(self.cols)
            rows[height:] = [Row([], []) for _ in range(height - len(rows))]
            if len(self._parsed) >= PAGES_KEPT_PARSED:
                del self._parsed[next(iter(self._parsed))]
        self._parsed[page] = rows
        return rows

    def _take_open_line(self) -> Row:
        rows, self.open_rows = self.open_rows, []
        return join_rows(rows)

    def _end_line(self, text: str) -> None:
        if text:
            self._recent.append(text)
        self._recent.append(NEWLINE)
        self._recent_lines += 1
        self.lines_ended += 1
        if self._recent_lines >= LINES_PER_PAGE:
            self._seal()

    def _seal(self) -> None:
        if self._recent:
            self.lines_ended -= self._recent_lines  # the page counts them again
            self._recent.pop()
            page = TextPage("".join(self._recent), PLAIN, self.cols)
            self._recent, self._recent_lines = [], 0
            self._add(page)

    def _add(self, page: TextPage) -> None:
        self._pages.append(page)
        self._new_pages += 1
        self._count(page, 1)
        self._drop_old_pages()

    def _count(self, page: TextPage, sign: int) -> None:
        self.lines_ended += sign * (page.lines - page.continues)
        self._weigh(page, sign)

    def _weigh(self, page: TextPage, sign: int) -> None:
        self._lines += sign * (page.lines - page.continues)
        self._bytes += sign * page.size
        self._offsets = None

    def _drop_old_pages(self) -> None:
        pages = self._pages
        max_bytes = max(MIN_BYTES, self.limit * MAX_BYTES_PER_LINE) if self.limit else -1
        while pages and (self._lines - pages[0].lines >= self.limit or self._bytes > max_bytes):
            self._weigh(pages.popleft(), -1)

    def _settle(self) -> None:
        """Trim to the very line. While output flows, whole pages are enough."""
        self._seal()
        self._drop_old_pages()
        if (excess := self._lines - self.limit) > 0:
            oldest = self._pages[0]
            self._pages[0] = oldest.split(excess)[1]
            self._weigh(oldest, -1)
            self._weigh(self._pages[0], 1)

    def _page_offsets(self) -> list[int]:
        self._settle()
        if self._offsets is None:
            heights = (page.height(self.cols) for page in self._pages)
            self._offsets = list(accumulate(heights, initial=0))
        return self._offsets
