"""Comments in a diff: where a new one points, and under which row each one stands."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from vibelink_tui.diffs.file_text import CONTEXT_LINES
from vibelink_tui.review.drafts import (
    QUOTED_LINE_LENGTH,
    QUOTED_LINES,
    Comment,
    CommentPlace,
    excerpt,
)
from vibelink_tui.ui.document.diff.files import ShownFile
from vibelink_tui.ui.document.diff.layout import DiffRow, FileLayout, RowKind
from vibelink_tui.ui.document.diff.lines import decoded
from vibelink_tui.ui.document.pieces import hang, shown, wrap

SHOWN_COMMENT = 2000  # characters
SOUGHT_LINES = 200  # on either side, for a commented line that has moved


def comment_rows(label: str, text: str, width: int, colour: str = "blue") -> list[Text]:
    whole = Text.assemble((f"{label}: ", colour), shown(text[:SHOWN_COMMENT].strip()))
    whole.stylize("bold")
    return hang(wrap(whole, width - 2), Text("┗ ", colour), Text("  "))


def place_of(file: ShownFile, rows: range) -> CommentPlace:
    """Row 0 is the title, and means the whole file."""
    path, lines = file.diff.path, _lines_in(file, rows)
    new = [row.new + 1 for row in lines if row.new is not None]
    if not (numbers := new or [row.old + 1 for row in lines if row.old is not None]):
        return CommentPlace(0, path)
    quoted = [
        sign + text[: QUOTED_LINE_LENGTH + 1]
        for sign, text in signed(file, rows[: QUOTED_LINES + 1])
    ]
    last = numbers[-1] if len(numbers) > 1 else 0
    return CommentPlace(numbers[0], path, "new" if new else "old", excerpt("\n".join(quoted)), last)


def signed(file: ShownFile, rows: range) -> list[tuple[str, str]]:
    """The lines of these rows, each with its sign in a patch."""
    lines = []
    for row in _lines_in(file, rows):
        assert file.layout, "a file with lines has been loaded"
        changed = row.run.kind is RowKind.CHANGE
        if changed and row.old is not None:
            lines.append(("-", decoded(file.layout.text.old[row.old])))
        if row.new is not None:
            lines.append(("+" if changed else " ", decoded(file.layout.text.new[row.new])))
    return lines


def row_of_draft(file: ShownFile, place: CommentPlace) -> int:
    if not (place.line and file.layout) or file.folded:
        return 0
    find = file.layout.row_of_new if place.side == "new" else file.layout.row_of_old
    return 1 + find((place.last_line or place.line) - 1)


def lines_asked_about(old: Sequence[bytes], place: CommentPlace) -> range | None:
    """Where a comment on the previous turn's diff points now: in this diff's old side."""
    if not place.line or place.side == "old":
        return None
    quoted = next((line[1:] for line in place.quote.split("\n") if line[:1] != "-"), "")
    quoted, line = quoted.removesuffix("…"), place.line - 1
    near = range(max(0, line - SOUGHT_LINES), min(len(old), line + SOUGHT_LINES))
    found = (n for n in near if decoded(old[n][: 4 * QUOTED_LINE_LENGTH]).startswith(quoted))
    start = min(found, key=lambda n: abs(n - line), default=None)
    return None if start is None else range(start, start + 1 + max(0, place.last_line - place.line))


def asked_by_row(file: ShownFile, asked: Iterable[Comment]) -> list[tuple[int, str, str]]:
    """A row, a label and a text for each comment that this turn answers."""
    placed = []
    for comment in asked:
        layout = None if file.folded else file.layout
        if layout and (lines := lines_asked_about(layout.text.old, comment.place)):
            placed.append((*_beside_the_change(layout, lines), comment.text))
        else:
            placed.append((0, f"you asked, on {comment.place.label}", comment.text))
    return placed


def _beside_the_change(layout: FileLayout, lines: range) -> tuple[int, str]:
    distances = {
        edit: max(edit.old_start - lines[-1], lines.start + 1 - edit.old_stop)
        for edit in layout.text.edits
    }
    nearest = min(distances, key=distances.__getitem__)
    if distances[nearest] > CONTEXT_LINES:
        return 1 + layout.row_of_old(lines[-1]), "you asked, and this is unchanged"
    return 1 + max(layout.rows_of(nearest)[-1], layout.row_of_old(lines[-1])), "you asked"


def _lines_in(file: ShownFile, rows: range) -> list[DiffRow]:
    layout = file.layout
    return [layout[row - 1] for row in rows if 0 < row < file.height] if layout else []
