"""Draws the rows of one file: numbers, syntax colours, tints and changed words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, zip_longest

from rich.cells import cell_len
from rich.text import Text

from vibelink_tui.diffs.file_text import Edit, FileText
from vibelink_tui.ui.document.diff.layout import DiffRow, RowKind, pairs_in
from vibelink_tui.ui.document.diff.tints import CONTEXT, Tint, Tints
from vibelink_tui.ui.document.diff.words import (
    Span,
    changed_across_lines,
    changed_words,
    common_length,
)
from vibelink_tui.ui.document.highlight import LONGEST_COLOURED_LINE, Highlighter
from vibelink_tui.ui.document.pieces import fold, shown
from vibelink_tui.ui.document.wording import counted, spread

SHOWN_BYTES = 3000  # of one line. A longer one is shown around its first change
LEAD_BYTES = 200
REFLOWED_LINES = 8
COLOURED_TOGETHER = 40  # lines
LOOK_BACK = 80  # lines, for a place where a lexer can start, or for a hunk's heading
BOTH_NUMBERS_FROM = 60  # columns

_DEFINITION = re.compile(
    rb"\s*(?:(?:export|pub|async|public|private|static|default)\s+)*"
    rb"(?:def|class|fn|func|function|impl|struct|interface|enum|module)\s|[A-Za-z_$#].*[({:]\s*$"
)
_INVISIBLE = str.maketrans(dict.fromkeys("\u200e\u200f\u061c\u2028\u2029\ufeff", "\ufffd"))


def decoded(line: bytes) -> str:
    """A line without its end. Bytes that are not UTF-8 are spelled out."""
    return line.removesuffix(b"\n").removesuffix(b"\r").decode(errors="backslashreplace")


class LinePainter:
    def __init__(self, text: FileText, highlighter: Highlighter) -> None:
        self._text = text
        self._highlighter = highlighter
        self._digits = max(3, len(str(max(len(text.old), len(text.new)))))
        self._coloured = lru_cache(8)(self._colour)
        self._reflowed = lru_cache(16)(self._compare_as_one_text)
        self._partners = lru_cache(16)(self._pair)

    def draw(self, row: DiffRow, width: int, tints: Tints, *, side_by_side: bool) -> list[Text]:
        if row.run.kind is RowKind.GAP:
            return [self._gap(row, width)]
        changed = row.run.kind is RowKind.CHANGE
        removed, added = (tints.removed, tints.added) if changed else (CONTEXT, CONTEXT)
        if side_by_side:
            half = (width - 1) // 2
            left = self._side(row, False, self._numbers(row.old), removed, half)
            right = self._side(row, True, self._numbers(row.new), added, width - 1 - half)
            halves = zip_longest(left, right, fillvalue=Text(" " * half))
            return [Text.assemble(one, ("│", "dim"), other) for one, other in halves]
        is_new = row.new is not None
        both = width >= BOTH_NUMBERS_FROM and self._text.old and self._text.new
        numbers = (row.old, row.new) if both else (row.new if is_new else row.old,)
        return self._side(row, is_new, self._numbers(*numbers), added if is_new else removed, width)

    def _numbers(self, *lines: int | None) -> str:
        return "".join(f"{'' if line is None else line + 1:>{self._digits}} " for line in lines)

    def _side(self, row: DiffRow, is_new: bool, numbers: str, tint: Tint, width: int) -> list[Text]:
        if (index := row.new if is_new else row.old) is None:
            return []
        content = self._content(index, is_new, row.run.edit, tint)
        room = max(2, width - len(numbers) - 2)
        parts = [content]
        if cell_len(content.plain) > room:
            parts = _wrapped(content, room)
        rows = []
        for number, part in enumerate(parts):
            gutter = " " * len(numbers) + "↪ " if number else f"{numbers}{tint.sign} "
            rows.append(Text.assemble((gutter, tint.gutter), part, " " * (room - part.cell_len)))
            rows[-1].stylize_before(tint.line)
        return rows

    def _content(self, index: int, is_new: bool, edit: Edit | None, tint: Tint) -> Text:
        ours, theirs = self._lines(is_new), self._lines(not is_new)
        partner = self._partners(edit)[is_new].get(index) if edit else None
        line, other = ours[index], None if partner is None else theirs[partner]
        start = 0
        if other and max(len(line), len(other)) > SHOWN_BYTES:
            start = max(0, common_length(line, other) - LEAD_BYTES)
        plain = _drawable(line[start : start + SHOWN_BYTES])
        text = self._coloured(is_new, index // COLOURED_TOGETHER)[index % COLOURED_TOGETHER]
        text = text.copy() if text.plain == plain else Text(plain)
        if edit and (marks := self._reflowed(edit)):
            for span in marks[is_new][index - (edit.new_start if is_new else edit.old_start)]:
                text.stylize(tint.word, *span)
        elif other is not None:
            for span in _marks(plain, _drawable(other[start : start + SHOWN_BYTES]), is_new):
                text.stylize(tint.word, *span)
            if line.endswith(b"\r\n") and not other.endswith(b"\r\n"):
                text.append("␍", tint.word)
        if start:
            text = Text.assemble((f"[{counted(start, 'byte')}] …", "dim"), text)
        if (rest := len(line) - start - SHOWN_BYTES) > 0:
            text.append(f"… [{counted(rest, 'more byte')}]", "dim")
        if edit and not line.endswith(b"\n"):
            text.append("  no newline at end of file", "dim italic")
        return text

    def _lines(self, is_new: bool) -> Sequence[bytes]:
        return self._text.new if is_new else self._text.old

    def _pair(self, edit: Edit) -> tuple[dict[int, int], dict[int, int]]:
        """Each old line's new one, and the reverse."""
        pairs = {edit.old_start + i: edit.new_start + j for i, j in pairs_in(self._text, edit)}
        return pairs, {new: old for old, new in pairs.items()}

    def _compare_as_one_text(self, edit: Edit) -> tuple[list[list[Span]], list[list[Span]]] | None:
        counts = (edit.old_stop - edit.old_start, edit.new_stop - edit.new_start)
        if counts[0] == counts[1] or not 0 < min(counts) <= max(counts) <= REFLOWED_LINES:
            return None
        old = self._text.old[edit.old_start : edit.old_stop]
        new = self._text.new[edit.new_start : edit.new_stop]
        if max(map(len, (*old, *new))) > SHOWN_BYTES:
            return None
        return changed_across_lines(list(map(_drawable, old)), list(map(_drawable, new)))

    def _colour(self, is_new: bool, chunk: int) -> list[Text]:
        lines, first = self._lines(is_new), chunk * COLOURED_TOGETHER
        # A lexer that began inside a string or a comment would turn the colours inside out.
        earlier = range(first, max(0, first - LOOK_BACK), -1)
        start = next(
            (n for n in earlier if _DEFINITION.match(lines[n][:LONGEST_COLOURED_LINE])),
            0 if first <= LOOK_BACK else first,
        )
        code = (
            _drawable(line) if len(line) <= LONGEST_COLOURED_LINE else ""
            for line in lines[start : first + COLOURED_TOGETHER]
        )
        return self._highlighter.lines("\n".join(c[:LONGEST_COLOURED_LINE] for c in code))[
            first - start :
        ]

    def _gap(self, row: DiffRow, width: int) -> Text:
        lines, hidden = self._text.new, row.run.new
        above = (lines[n][:LONGEST_COLOURED_LINE] for n in reversed(hidden[-LOOK_BACK:]))
        heading = next(filter(_DEFINITION.match, above), b"") if hidden.stop < len(lines) else b""
        label = f"{'⋮':>{self._digits}} {counted(len(hidden), 'line')}  "
        text = Text.assemble((label, "blue"), (_drawable(heading).strip(), "dim italic"))
        return spread(text, Text(), width)


def _wrapped(line: Text, width: int) -> list[Text]:
    """The rest hangs under the line's indentation, so that the code keeps its shape."""
    indent = min(len(line) - len(line.plain.lstrip(" ")), width // 3)
    cuts = accumulate(map(len, fold(line.plain[indent:], width - indent)), initial=indent)
    first, *rest = line.divide(list(cuts)[1:-1])
    return [first, *(Text.assemble(" " * indent, part) for part in rest)]


def _drawable(line: bytes) -> str:
    return shown(decoded(line).translate(_INVISIBLE))


def _marks(line: str, other: str, is_new: bool) -> list[Span]:
    return changed_words(other, line)[1] if is_new else changed_words(line, other)[0]
