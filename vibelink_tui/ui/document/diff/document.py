"""A whole diff as rows. A file is read when it nears the screen, and let go when it leaves."""

import asyncio
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.file_text import CONTEXT_LINES, FileText
from vibelink_tui.review.drafts import Comment
from vibelink_tui.terminal.colours import Colours
from vibelink_tui.ui.document import highlight
from vibelink_tui.ui.document.diff import annotations
from vibelink_tui.ui.document.diff.files import FileTree, ShownFile, title_rows, tree_order
from vibelink_tui.ui.document.diff.layout import FileLayout
from vibelink_tui.ui.document.diff.lines import LinePainter
from vibelink_tui.ui.document.diff.tints import Tints
from vibelink_tui.ui.document.pieces import shown, wrap
from vibelink_tui.wire.errors import VibeLinkError

CACHED_ROWS = 400
FIRST_EDITS = 100
FIRST_FRAME_SECONDS = 0.05
KEPT_FILES = 8  # besides those near the screen
FEWEST_ROWS = 5  # that a changed file is likely to take


class RowId(NamedTuple):
    file: int
    row: int


class DrawnLine(NamedTuple):
    text: Text
    is_content: bool  # and not the space above a title, or a note


class DiffDocument:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.diff: TurnDiff | None = None
        self.files: list[ShownFile] = []
        self.tree = FileTree([])
        self.comments: Sequence[Comment] = ()  # the draft's
        self.asked: Sequence[Comment] = ()  # those that this turn answers
        self.sought = ""
        self.pattern: re.Pattern[str] | None = None  # of the search
        self.side_by_side = False
        self.hide_whitespace = False
        self.width = 80
        self.tints = Tints.on(Colours(), dark=True)
        self.lines = lru_cache(CACHED_ROWS)(self._draw)
        self._notes_of = lru_cache(KEPT_FILES)(self._place_notes)
        self._loading: dict[ShownFile, asyncio.Task[None]] = {}
        self._loaded: list[ShownFile] = []  # the least recently wanted first

    def show(self, diff: TurnDiff, viewed: Collection[tuple[str, str]]) -> None:
        """`viewed` holds paths with their versions. A file that is as it was keeps its state."""
        known = {(file.diff.path, file.diff.version): file for file in self.files}
        unfolded = {file.diff.path for file in self.files if not file.folded}
        self.diff, self.files = diff, []
        for each in sorted(diff.files, key=tree_order):
            key = (each.path, each.version)
            if (file := known.get(key)) is None:
                file = ShownFile.of(each, viewed=key in viewed, alone=len(diff.files) == 1)
                file.folded &= each.path not in unfolded
            self.files.append(file)
        self.tree = FileTree(self.files)
        self.invalidate()

    def is_loading(self, file: ShownFile) -> bool:
        return file.needs_loading or file in self._loading

    def close(self) -> None:
        for task in self._loading.values():
            task.cancel()
        self.invalidate()
        self.unload()  # now, and not when the collector finds the caches' cycles

    def invalidate(self) -> None:
        self.lines.cache_clear()
        self._notes_of.cache_clear()

    def unload(self) -> None:
        while self._loaded:
            file = self._loaded.pop()
            file.layout = file.painter = None

    def lay_out(self, files: Iterable[ShownFile]) -> None:
        for file in files:
            if file.layout:
                file.layout = self._layout(file, file.layout.text)
        self.invalidate()

    def near(self, start: RowId, rows: int, direction: int) -> Iterator[ShownFile]:
        """The files that the next `rows` rows from `start` are likely to lie in."""
        for index in range(start.file, len(self.files) if direction > 0 else -1, direction):
            yield (file := self.files[index])
            likely = max(FEWEST_ROWS, file.diff.added, file.diff.removed)
            height = likely if file.needs_loading else file.height + 1
            if index == start.file:
                height = height - start.row if direction > 0 else start.row
            if (rows := rows - height) <= 0:
                return

    def want(self, files: Iterable[ShownFile]) -> list[asyncio.Task[None]]:
        """Start reading these files, and let go of others."""
        wanted = list(dict.fromkeys(files))
        others = [file for file in self._loaded if file not in wanted]
        for file in others[:-KEPT_FILES]:
            file.layout = file.painter = None
        self._loaded = others[-KEPT_FILES:] + wanted
        for file in wanted:
            if file.needs_loading and file not in self._loading:
                self._loading[file] = spawn(self._load(file))
        return [self._loading[file] for file in wanted if file in self._loading]

    async def load(self, files: Iterable[ShownFile]) -> None:
        if tasks := self.want(files):
            await asyncio.wait(tasks)

    async def _load(self, file: ShownFile) -> None:
        comparison = self.diff.comparison if self.diff else None
        assert comparison, "a diff with files has its trees"

        try:
            text, highlighter = await asyncio.gather(
                asyncio.to_thread(
                    comparison.text_of, file.diff, ignore_whitespace=self.hide_whitespace
                ),
                highlight.for_file(file.diff.path),
            )
            painter = LinePainter(text, highlighter)
            if len(text.edits) > FIRST_EDITS:  # these fill the first screen while the rest follows
                self._take(
                    file, self._layout(file, replace(text, edits=text.edits[:FIRST_EDITS])), painter
                )
                await asyncio.sleep(FIRST_FRAME_SECONDS)
                self._take(file, await asyncio.to_thread(self._layout, file, text), painter)
            else:
                self._take(file, self._layout(file, text), painter)
        except (VibeLinkError, OSError) as error:
            file.problem = one_line(str(error))
            self.invalidate()
            self._on_change()
        finally:
            del self._loading[file]

    def _take(self, file: ShownFile, layout: FileLayout, painter: LinePainter) -> None:
        two_sided = layout.text.old and layout.text.new
        if two_sided and layout.side_by_side != self.side_by_side:  # the screen changed meanwhile
            layout = self._layout(file, layout.text)
        if file in self._loaded:
            file.layout, file.painter = layout, painter
        self.invalidate()
        self._on_change()

    def _layout(self, file: ShownFile, text: FileText) -> FileLayout:
        revealed = list(file.revealed)
        for comment in self._on(file, self.asked):
            if lines := annotations.lines_asked_about(text.old, comment.place):
                revealed.append(range(lines.start - CONTEXT_LINES, lines.stop + CONTEXT_LINES))
        return FileLayout(text, revealed, side_by_side=self.side_by_side)

    def preamble(self) -> list[Text]:
        """What stands above the first file, or in place of it."""
        if self.diff is None:
            return []
        rows = [
            r
            for note in self.diff.notes
            for r in wrap(Text(shown(f"! {note}"), "bold"), self.width)
        ]
        if not self.files:
            rows += wrap(
                Text(shown(self.diff.unavailable or "No files changed."), "dim"), self.width
            )
        paths = {path for file in self.files for path in (file.diff.path, file.diff.old_path)}
        for comment in self.asked:
            if comment.place.path not in paths and not self.diff.unavailable:
                label = f"you asked, and {one_line(comment.place.label)} is unchanged"
                rows += annotations.comment_rows(label, comment.text, self.width, "magenta")
        return rows

    def _draw(self, at: RowId) -> list[DrawnLine]:
        file, above, rows = self.files[at.file], [], [Text()]
        if at.row == 0:
            above = [] if at.file else self.preamble()
            compact = at.file and file.height == self.files[at.file - 1].height == 1
            above += [Text()] if (at.file or above) and not compact else []
            rows = title_rows(file, self.width)
        elif file.layout and file.painter:
            row, wide = file.layout[at.row - 1], file.layout.side_by_side
            rows = file.painter.draw(row, self.width, self.tints, side_by_side=wide)
        if self.pattern:
            for text in rows:
                text.highlight_regex(self.pattern, "reverse")
        notes = [row for number, drawn in self._notes_of(file) if number == at.row for row in drawn]
        return [*(DrawnLine(t, False) for t in above), *(DrawnLine(t, True) for t in rows + notes)]

    def _place_notes(self, file: ShownFile) -> list[tuple[int, list[Text]]]:
        notes = [
            (row, annotations.comment_rows(one_line(label), text, self.width, "magenta"))
            for row, label, text in annotations.asked_by_row(file, self._on(file, self.asked))
        ]
        for comment in self._on(file, self.comments):
            place = comment.place
            label = f"comment on {place.line}-{place.last_line}" if place.last_line else "comment"
            drawn = annotations.comment_rows(label, comment.text, self.width)
            notes.append((annotations.row_of_draft(file, place), drawn))
        return notes

    def _on(self, file: ShownFile, comments: Sequence[Comment]) -> list[Comment]:
        names = (file.diff.path, file.diff.old_path or file.diff.path)
        return [comment for comment in comments if comment.place.path in names]
