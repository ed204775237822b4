"""A diff as pieces: the list of files, then each file line by line."""

from collections.abc import AsyncIterator, Iterator, Sequence
from functools import lru_cache, partial

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.changes import ChangeKind, DiffLine, FileDiff, Hunk, LineKind, TurnDiff
from vibelink_tui.review.drafts import Side
from vibelink_tui.ui.document import highlight
from vibelink_tui.ui.document.highlight import Highlighter
from vibelink_tui.ui.document.pieces import (
    BLANK,
    FINE_PIECES,
    PIECE_CHARACTERS,
    Piece,
    Target,
    hang,
    note,
    shown,
    slices,
    wrap,
)
from vibelink_tui.ui.document.wording import counted

LISTED_FILES = 12
COLOURED_TOGETHER = 60  # lines: enough for most strings and comments that span several

_LETTERS = {
    ChangeKind.ADDED: ("A", "green"),
    ChangeKind.MODIFIED: ("M", "cyan"),
    ChangeKind.DELETED: ("D", "red"),
    ChangeKind.RENAMED: ("R", "magenta"),
}
_LINE_STYLES = {LineKind.ADDED: "green", LineKind.REMOVED: "red", LineKind.CONTEXT: "dim"}


async def diff_pieces(diff: TurnDiff) -> AsyncIterator[Piece]:
    for sentence in diff.notes:
        yield note(f"! {sentence}", "bold")
        yield BLANK
    if not diff.files:
        yield note(diff.unavailable or "No files changed.")
    if len(diff.files) > 1:
        for file in diff.files[:LISTED_FILES]:
            yield Piece(partial(_draw_listed, file))
        if len(diff.files) > LISTED_FILES:
            yield note(f"  and {len(diff.files) - LISTED_FILES:,} more")
    count = 0
    for file in diff.files:
        if len(diff.files) > 1:
            yield BLANK
        highlighter = await highlight.for_file(file.path) if file.hunks else Highlighter()
        coarse = count + file.added + file.removed > FINE_PIECES
        for piece in _file_pieces(file, highlighter, coarse=coarse):
            count += 1
            yield piece


def totals(diff: TurnDiff) -> Text:
    """ "3 files +41 −7", or nothing where there is no diff."""
    if not diff.files:
        return Text("" if diff.unavailable else "no changes")
    return Text.assemble(counted(len(diff.files), "file"), _counts(diff.added, diff.removed))


def _file_pieces(file: FileDiff, highlighter: Highlighter, *, coarse: bool) -> Iterator[Piece]:
    yield Piece(partial(_draw_title, file), Target(0, [file.path], file.path), one_line(file.path))
    if file.mode_change:
        yield note(f"Mode {file.mode_change}")
    if file.omitted:
        yield note(f"Not shown: {file.omitted}")
    for index, hunk in enumerate(file.hunks):
        if index or hunk.header.partition(" @@")[2]:
            yield Piece(partial(_draw_gap, hunk, _digits(file)))
        for start in range(0, len(hunk.lines), COLOURED_TOGETHER):
            run = _Run(hunk.lines[start : start + COLOURED_TOGETHER], highlighter, _digits(file))
            yield from run.as_one_piece(file.path) if coarse else run.pieces(file.path)


class _Run:
    """Neighbouring lines, which are highlighted together when the first of them is drawn."""

    def __init__(self, lines: Sequence[DiffLine], highlighter: Highlighter, digits: int) -> None:
        self.lines = lines
        self.highlighter = highlighter
        self._digits = digits

    def pieces(self, path: str) -> Iterator[Piece]:
        for index, line in enumerate(self.lines):
            number, side = _position(line)
            text = line.text.removesuffix("\r")
            target = Target(number, [text], path, side, line.kind)
            for part, content in enumerate(slices(text)):
                yield Piece(partial(self._draw, index, None if part else number, content), target)
            if line.no_newline:
                yield note(f"{'':{self._digits}} \\ no newline at end of file")

    def as_one_piece(self, path: str) -> Iterator[Piece]:
        """The same rows with one stop for the cursor, unless they would be slow to draw."""
        if sum(len(line.text) for line in self.lines) > 2 * PIECE_CHARACTERS:
            yield from self.pieces(path)
            return
        number, side = _position(self.lines[0])
        source = "\n".join(line.kind + line.text for line in self.lines)
        target = Target(number, [source], path, side)
        yield Piece(lambda width: [r for p in self.pieces(path) for r in p.draw(width)], target)

    def _draw(self, index: int, number: int | None, content: str, width: int) -> list[Text]:
        kind = self.lines[index].kind
        style = _LINE_STYLES[kind]
        text = _coloured(self).get(index) or Text(shown(content))
        if kind is not LineKind.CONTEXT:
            text = Text.assemble(text, style=style)
        rest = Text.assemble((f"{'':{self._digits}} {kind} ", f"dim {style}"))
        first = Text.assemble((f"{number:{self._digits}} {kind} ", style)) if number else rest
        return hang(wrap(text, width - len(rest)), first, rest)


@lru_cache(maxsize=8)
def _coloured(run: _Run) -> dict[int, Text]:
    """The run's lines as they now stand, by index. Removed lines stay plain red."""
    kept = {
        index: shown(line.text.removesuffix("\r"))
        for index, line in enumerate(run.lines)
        if line.kind is not LineKind.REMOVED and len(line.text) <= highlight.LONGEST_COLOURED_LINE
    }
    return dict(zip(kept, run.highlighter.lines("\n".join(kept.values())), strict=False))


def _position(line: DiffLine) -> tuple[int, Side]:
    return (line.new_number, "new") if line.new_number else (line.old_number or 0, "old")


def _digits(file: FileDiff) -> int:
    last = file.hunks[-1].lines[-1]
    return max(3, len(str(max(last.old_number or 0, last.new_number or 0))))


def _counts(added: int, removed: int) -> Text:
    return Text.assemble(
        (f" +{added:,}" if added else "", "green"), (f" −{removed:,}" if removed else "", "red")
    )


def _name(file: FileDiff) -> str:
    return one_line(f"{file.old_path} → {file.path}" if file.old_path else file.path)


def _draw_listed(file: FileDiff, width: int) -> list[Text]:
    letter, colour = _LETTERS[file.change]
    name = Text.assemble(_name(file), _counts(file.added, file.removed))
    return hang(wrap(name, width - 2), Text(f"{letter} ", colour), Text("  "))


def _draw_title(file: FileDiff, width: int) -> list[Text]:
    title = Text.assemble(
        (_name(file), "bold"),
        (f" {file.change}", _LETTERS[file.change][1]),
        _counts(file.added, file.removed),
    )
    rows = wrap(title, width)
    rows[-1].append(" " + "━" * (width - rows[-1].cell_len - 1), "dim")
    return rows


def _draw_gap(hunk: Hunk, digits: int, width: int) -> list[Text]:
    context = one_line(hunk.header.partition(" @@")[2], width)
    return [Text(f"{'⋮':>{digits}}   {context}", "dim italic")]
