"""The rows of one file's diff. They are worked out when asked for, so none is stored."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from vibelink_tui.diffs.file_text import CONTEXT_LINES, Edit, FileText
from vibelink_tui.ui.document.diff.words import pair_lines

ALIGNED_EDITS = 300  # side by side, later edits keep their lines in order without matching them
SMALLEST_GAP = 2  # the row that stands for a gap must save more than it takes


class RowKind(Enum):
    CONTEXT = auto()
    CHANGE = auto()
    GAP = auto()


class RowRun(NamedTuple):
    kind: RowKind
    old: range  # line indexes
    new: range
    edit: Edit | None = None  # the whole of the change that this is part of


class DiffRow(NamedTuple):
    run: RowRun
    old: int | None  # a line's index; None on a side that this row does not show
    new: int | None


class FileLayout:
    def __init__(self, text: FileText, revealed: Sequence[range], *, side_by_side: bool) -> None:
        """`revealed` are the old lines that show although no change is near."""
        self.text = text
        self.side_by_side = side_by_side and bool(text.old and text.new)
        self._revealed = sorted(revealed, key=lambda lines: lines.start)
        self._runs = list(self._lay_out())
        self._starts = list(accumulate(map(self._height, self._runs), initial=0))
        self.hunks = text.hunks()

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> DiffRow:
        number = bisect_right(self._starts, index) - 1
        run, offset = self._runs[number], index - self._starts[number]
        if run.kind is RowKind.GAP:
            return DiffRow(run, None, None)
        stacked = run.kind is RowKind.CHANGE and not self.side_by_side
        return DiffRow(run, _at(run.old, offset), _at(run.new, offset - stacked * len(run.old)))

    def row_of_old(self, line: int) -> int:
        """The row that shows a line, or else the gap that hides it."""
        number = bisect_right(self._runs, line, key=lambda run: run.old.stop)
        return self._row_in(number, line - self._runs[number].old.start if self._has(number) else 0)

    def row_of_new(self, line: int) -> int:
        number = bisect_right(self._runs, line, key=lambda run: run.new.stop)
        if not self._has(number):
            return self._row_in(number, 0)
        run = self._runs[number]
        stacked = run.kind is RowKind.CHANGE and not self.side_by_side
        return self._row_in(number, line - run.new.start + stacked * len(run.old))

    def rows_of(self, edit: Edit) -> range:
        old, new = range(edit.old_start, edit.old_stop), range(edit.new_start, edit.new_stop)
        ends = [self.row_of_old(line) for line in (*old[:1], *old[-1:])]
        ends += [self.row_of_new(line) for line in (*new[:1], *new[-1:])]
        return range(min(ends), max(ends) + 1)

    def hunk_near(self, index: int) -> list[Edit]:
        """The hunk that a row belongs to, its context included."""
        line = self[index].run.old.start if self[index].old is None else self[index].old or 0
        return min(self.hunks, key=lambda h: max(h[0].old_start - line, line - h[-1].old_stop))

    def _has(self, number: int) -> bool:
        return number < len(self._runs)

    def _row_in(self, number: int, offset: int) -> int:
        if not self._has(number):
            return max(0, len(self) - 1)
        return min(self._starts[number] + max(0, offset), self._starts[number + 1] - 1)

    def _height(self, run: RowRun) -> int:
        if run.kind is RowKind.GAP:
            return 1
        if run.kind is RowKind.CHANGE and not self.side_by_side:
            return len(run.old) + len(run.new)
        return max(len(run.old), len(run.new))

    def _lay_out(self) -> Iterator[RowRun]:
        old = new = 0
        for number, edit in enumerate(self.text.edits):
            yield from self._unchanged(range(old, edit.old_start), new - old, number > 0, True)
            yield from self._changed(edit, align=self.side_by_side and number < ALIGNED_EDITS)
            old, new = edit.old_stop, edit.new_stop
        if self.text.edits:
            yield from self._unchanged(range(old, len(self.text.old)), new - old, True, False)

    def _unchanged(self, lines: range, shift: int, after: bool, before: bool) -> Iterator[RowRun]:
        """The lines that come `after` an edit, `before` one, or both."""

        def run(kind: RowKind, start: int, stop: int) -> RowRun:
            return RowRun(kind, range(start, stop), range(start + shift, stop + shift))

        end = range(lines.stop - before * CONTEXT_LINES, lines.stop)
        start, shown_to = lines.start, lines.start + after * CONTEXT_LINES
        for shown in (*(each for each in self._revealed if each.start < end.start), end):
            if shown.start - shown_to >= SMALLEST_GAP:
                if shown_to > start:
                    yield run(RowKind.CONTEXT, start, shown_to)
                yield run(RowKind.GAP, shown_to, shown.start)
                start = shown.start
            shown_to = max(shown_to, shown.stop)
        if lines.stop > start:
            yield run(RowKind.CONTEXT, start, lines.stop)

    def _changed(self, edit: Edit, *, align: bool) -> Iterator[RowRun]:
        old, new = edit.old_start, edit.new_start
        cuts = [(old + i, new + j) for i, j in pairs_in(self.text, edit)] if align else []
        for old_stop, new_stop in (*cuts, (edit.old_stop, edit.new_stop)):
            if (old, new) != (old_stop, new_stop):
                yield RowRun(RowKind.CHANGE, range(old, old_stop), range(new, new_stop), edit)
            old, new = old_stop, new_stop


def pairs_in(text: FileText, edit: Edit) -> list[tuple[int, int]]:
    """Counted from the edit's first lines."""
    old, new = text.old[edit.old_start : edit.old_stop], text.new[edit.new_start : edit.new_stop]
    return pair_lines(old, new)


def _at(lines: range, offset: int) -> int | None:
    return lines[offset] if 0 <= offset < len(lines) else None
