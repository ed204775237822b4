"""Reading a diff: moving by line, hunk, file and match, folding, selecting and searching."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import chain

from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.file_text import Edit
from vibelink_tui.diffs.patch import files_mentioning, with_patch
from vibelink_tui.review.drafts import CommentPlace
from vibelink_tui.terminal.search import compile_search
from vibelink_tui.ui.document.diff import annotations
from vibelink_tui.ui.document.diff.document import DiffDocument, RowId
from vibelink_tui.ui.document.diff.files import ShownFile
from vibelink_tui.ui.document.diff.layout import DiffRow, FileLayout, RowKind
from vibelink_tui.ui.document.diff.lines import decoded
from vibelink_tui.ui.document.diff.scroller import DiffScroller
from vibelink_tui.ui.document.diff.tints import Tints

SIDE_BY_SIDE_FROM = 140  # columns
UNFOLDED_LINES = 15  # at each end of a gap
LINES_ABOVE_A_JUMP = 4
FEW_MORE = 4  # rows that are read beyond the screen, for a step

_LAST_ROW = 2**62


class DiffReader:
    """Whatever moves first waits for the files that it moves over."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.document = DiffDocument(on_change)
        self.scroller = DiffScroller(self.document)
        self.in_tree = False  # the keys move through the list of files
        self.selecting_from: RowId | None = None
        self.wants_side_by_side: bool | None = None  # None: where there is room
        self._mentioning: set[bytes] | None = None  # the files that the search may be found in
        self._place: tuple[ShownFile, DiffRow, int] | None = None  # to return to, with its height

    # What the cursor is on

    @property
    def file(self) -> ShownFile | None:
        files = self.document.files
        return files[self.cursor.file] if files else None

    @property
    def selection(self) -> range:
        """Rows of the cursor's file."""
        start, cursor = self.selecting_from, self.cursor
        first = start.row if start and start.file == cursor.file else cursor.row
        return range(min(first, cursor.row), max(first, cursor.row) + 1)

    async def place(self) -> CommentPlace | None:
        """That of the comment here, or of a new one."""
        if not await self.ready() or (file := self.file) is None:
            return None
        here = (
            comment.place
            for comment in self.document.comments
            if comment.place.path == file.diff.path
            and annotations.row_of_draft(file, comment.place) == self.cursor.row
        )
        existing = None if self.selecting_from else next(here, None)
        return existing or annotations.place_of(file, self.selection)

    @property
    def line_number(self) -> int:
        """In the file as it is after the change. On a title, that of the first change."""
        if row := self._row:
            return 1 + (row.run.new.start if row.new is None else row.new)
        layout = self.file.layout if self.file else None
        return 1 + (layout.text.edits[0].new_start if layout else 0)

    @property
    def can_unfold(self) -> bool:
        if row := self._row:
            return row.run.kind is RowKind.GAP
        return self.file is not None and self.file.folded and self.file.has_text

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Those that the selection touches, or else those of the cursor's hunk."""
        if not (self.file and (layout := self.file.layout) and self._row):
            return ()
        if self.selecting_from is None:
            return tuple(layout.hunk_near(self.cursor.row - 1))
        touched = (layout[row - 1].run.edit for row in self.selection if row)
        return tuple(dict.fromkeys(filter(None, touched)))

    def end_selection(self) -> None:
        """The cursor goes to its end, which is where a comment on it stands."""
        self.scroller.cursor = RowId(self.cursor.file, self.selection[-1])
        self.in_tree, self.selecting_from = False, None

    async def block_text(self) -> str:
        if (file := self.file) is None:
            return ""
        lines = annotations.signed(file, self.selection)
        kept = [text for sign, text in lines if sign != "-"] or [text for _, text in lines]
        return "\n".join(kept) if lines else file.diff.path

    async def whole_text(self) -> str:
        diff = self.document.diff
        return (await asyncio.to_thread(with_patch, diff)).patch if diff else ""

    # What is shown

    def show(self, diff: TurnDiff, viewed: Collection[tuple[str, str]]) -> None:
        """Also a later state of the same diff, in which the cursor keeps its file and line."""
        before = self.file
        with self._keeping_place():
            self.document.show(diff, viewed)
            self._mentioning = None
        if before is not self.file:
            self.selecting_from = None

    def fit(self, width: int, height: int, tints: Tints) -> None:
        document, chosen = self.document, self.wants_side_by_side
        wide = width >= SIDE_BY_SIDE_FROM if chosen is None else chosen
        self.scroller.height = max(1, height)
        if (width, tints) != (document.width, document.tints):
            document.width, document.tints = width, tints
            document.invalidate()
        self._arrange(side_by_side=wide)
        self._return_to_place()
        if document.files:
            self.scroller.keep_cursor_in_sight()
            document.want(self._near(1))

    def set_side_by_side(self, wanted: bool) -> None:
        self.wants_side_by_side = wanted
        self._arrange(side_by_side=wanted)

    def _arrange(self, *, side_by_side: bool) -> None:
        if side_by_side != self.document.side_by_side:
            self.document.side_by_side, self.selecting_from = side_by_side, None
            with self._keeping_place():
                self.document.lay_out(self.document.files)

    async def prepare(self, filled: "asyncio.Task[None]") -> None:
        """Read the first screen before it is asked for."""
        await asyncio.wait([filled])
        if self.document.files and self.cursor == RowId(0, 0):
            self.document.want(self._near(1))

    async def ready(self, *directions: int) -> bool:
        """Whether there is a file to move in."""
        if self.document.files:
            await self.document.load(self._near(*directions or (1, -1)))
            self._return_to_place()
        return bool(self.document.files)

    async def toggle_whitespace(self) -> None:
        await self.ready()
        self.document.hide_whitespace ^= True
        self.selecting_from = None
        with self._keeping_place():
            self.document.unload()
            self.document.invalidate()
        await self.ready()

    async def toggle_fold(self) -> None:
        """On a title, its file. On a gap, more of the lines that it hides."""
        if not (await self.ready() and (file := self.file)):
            return
        if (row := self._row) is None:
            await self.set_folded(not file.folded)
        elif row.run.kind is RowKind.GAP:
            hidden, at = row.run.old, self.cursor
            file.revealed += [hidden[:UNFOLDED_LINES]] if hidden.start else []
            below = file.layout is not None and at.row < len(file.layout)
            file.revealed += [hidden[-UNFOLDED_LINES:]] if below else []
            self.document.lay_out([file])
            if file.layout and hidden.start and len(hidden) > UNFOLDED_LINES:
                self.scroller.cursor = RowId(at.file, at.row + UNFOLDED_LINES)
            self.scroller.reveal()

    async def set_folded(self, folded: bool) -> None:
        if file := self.file:
            file.folded, self.selecting_from = folded, None
            self.document.invalidate()
            self.scroller.cursor = RowId(self.cursor.file, 0)
            await self.ready()
            self.scroller.reveal()

    async def toggle_whole_file(self) -> None:
        if self.file and self.file.folded:
            await self.set_folded(False)
        if await self.ready() and (file := self.file) and file.layout:
            whole = [range(len(file.layout.text.old))]
            file.revealed, self.selecting_from = [] if file.revealed == whole else whole, None
            with self._keeping_place():
                self.document.lay_out([file])

    # Moving

    async def step(self, direction: int) -> None:
        if self.in_tree:
            await self.go_to_file(self.cursor.file + direction)
        elif await self.ready(direction):
            before = self.cursor
            self.scroller.step(direction)
            if self.selecting_from and self.cursor.file != before.file:
                self.scroller.cursor = before  # a selection stays in its file

    async def scroll(self, lines: int) -> None:
        if await self.ready():
            self.scroller.scroll(lines)

    async def page(self, pages: float) -> None:
        distance = round(pages * max(1, self.scroller.height - 2))
        await (
            self.go_to_file(self.cursor.file + distance) if self.in_tree else self.scroll(distance)
        )

    async def point_at(self, y: int) -> None:
        if await self.ready():
            self.in_tree = False
            self.scroller.point_at(y)

    async def go_to_start(self) -> None:
        await self.go_to_file(0)

    async def go_to_end(self) -> None:
        await self._go_to(RowId(len(self.document.files) - 1, 0 if self.in_tree else _LAST_ROW))

    async def go_to_file(self, index: int) -> None:
        await self._go_to(RowId(max(0, min(index, len(self.document.files) - 1)), 0))

    async def go_to_line(self, path: str, number: int) -> None:
        for index, file in enumerate(self.document.files):
            if file.diff.path == path:
                file.folded = False
                await self.go_to_file(index)
                if file.layout:
                    row = 1 + file.layout.row_of_new(number - 1)
                    await self._go_to(RowId(index, row), LINES_ABOVE_A_JUMP)

    async def jump(self, direction: int) -> None:
        """To the next or previous title."""
        if self.file:
            at = self.cursor
            index = at.file if direction < 0 and at.row else at.file + direction
            if 0 <= index < len(self.document.files):
                await self.go_to_file(index)

    async def jump_to_hunk(self, direction: int) -> None:
        def hunk(layout: FileLayout, row: int) -> int | None:
            def start(edits: list[Edit]) -> int:
                return layout.rows_of(edits[0]).start

            if direction > 0:
                number = bisect_right(layout.hunks, row, key=start)
            else:
                number = bisect_left(layout.hunks, row, key=start) - 1
            return start(layout.hunks[number]) if 0 <= number < len(layout.hunks) else None

        await self._seek(direction, lambda file: not file.folded, hunk)

    async def search(self, text: str) -> bool:
        """Go to the next match. An empty text ends the search."""
        self.document.sought = text
        self.document.pattern, self._mentioning = compile_search(text) if text else None, None
        self.document.invalidate()
        return await self.jump_to_match(1)

    async def jump_to_match(self, direction: int) -> bool:
        diff, pattern = self.document.diff, self.document.pattern
        if not (pattern and diff and diff.comparison and diff.files):
            return False
        if self._mentioning is None:
            self._mentioning = await asyncio.to_thread(files_mentioning, diff.comparison, pattern)
        names = self._mentioning

        def match(layout: FileLayout, row: int) -> int | None:
            rows = range(row + 1, len(layout)) if direction > 0 else range(row - 1, -1, -1)
            return next((each for each in rows if _holds(layout, each, pattern)), None)

        def may_hold(file: ShownFile) -> bool:
            return file.diff.name in names or bool(file.revealed)

        return await self._seek(direction, may_hold, match, pattern)

    async def _seek(
        self,
        direction: int,
        wanted: Callable[[ShownFile], bool],
        find: Callable[[FileLayout, int], int | None],
        pattern: re.Pattern[str] | None = None,
    ) -> bool:
        """`find` gives a layout's next row from one. A search also tries names, and goes round."""
        if not await self.ready():
            return False
        files, start = self.document.files, self.cursor
        ahead = len(files) - start.file if direction > 0 else start.file + 1
        for distance in range(len(files) + 1 if pattern else ahead):
            index = (start.file + distance * direction) % len(files)
            file, found = files[index], None
            row = start.row - 1 if not distance else -1 if direction > 0 else _LAST_ROW
            named = pattern and pattern.search(file.diff.path)
            if named and distance and direction > 0:
                found = 0
            elif wanted(file) and file.has_text:
                folded, file.folded = file.folded, False
                await self.document.load([*self._near(1), file])
                if layout := file.layout:
                    at = await asyncio.to_thread(find, layout, min(row, len(layout)))
                    found = None if at is None else at + 1
                file.folded = folded and found is None
            if found is None and named and direction < 0 and row >= 0:
                found = 0
            if found is not None:
                self.document.invalidate()
                await self._go_to(RowId(index, found), LINES_ABOVE_A_JUMP if found else 0)
                return True
        return False

    async def _go_to(self, at: RowId, lines_above: int = 0) -> None:
        if self.document.files:
            self.selecting_from = self.selecting_from if at.file == self.cursor.file else None
            self.scroller.cursor, self.scroller.top = at, (at, 0)
            await self.document.load([self.document.files[at.file]])
            await self.ready()
            self.scroller.go_to(at, lines_above)

    # Keeping one's place

    @contextmanager
    def _keeping_place(self) -> Iterator[None]:
        """For a change that gives lines other rows."""
        file, row, y = self.file, self._row, 0
        if self._place:
            file, row, y = self._place
        elif file:
            rows = [at for at, _ in self.scroller.visible()]
            y = rows.index(self.cursor) if self.cursor in rows else 0
        yield
        self._place = None
        if file and (files := self.document.files):
            same = (n for n, each in enumerate(files) if each.diff.path == file.diff.path)
            if (index := next(same, None)) is None:
                index, row = self.cursor.file, None
            self.scroller.cursor = RowId(index, 0)
            if row is None:
                self.scroller.go_to(self.scroller.cursor, y if index else 0)
            else:
                self.scroller.top, self._place = (self.scroller.cursor, 0), (files[index], row, y)
                self._return_to_place()

    def _return_to_place(self) -> None:
        """As soon as its file has been read again."""
        if self._place and not self.document.is_loading(self._place[0]):
            (file, row, y), self._place, found = self._place, None, -1
            if (layout := file.layout) and not file.folded:
                old = row.run.old.start if row.old is None else row.old
                inserted = row.old is None and row.new is not None
                found = layout.row_of_new(row.new or 0) if inserted else layout.row_of_old(old)
            self.scroller.go_to(RowId(self.cursor.file, found + 1), y)

    @property
    def cursor(self) -> RowId:
        return self.scroller.valid(self.scroller.cursor) if self.document.files else RowId(0, 0)

    @property
    def _row(self) -> DiffRow | None:
        file, row = self.file, self.cursor.row
        return file.layout[row - 1] if file and file.layout and row else None

    def _near(self, *directions: int) -> list[ShownFile]:
        """The files on screen, and for a move those a screen further."""
        top, height = self.scroller.valid(self.scroller.top[0]), self.scroller.height
        reach = {1: height * len(directions) + FEW_MORE, -1: height}
        ways = (self.document.near(top, reach[way], way) for way in {1, *directions})
        return [*chain.from_iterable(ways), self.document.files[self.cursor.file]]


def _holds(layout: FileLayout, index: int, pattern: re.Pattern[str]) -> bool:
    row, text = layout[index], layout.text
    sides = ((text.old, row.old), (text.new, row.new))
    return any(pattern.search(decoded(lines[n])) for lines, n in sides if n is not None)
