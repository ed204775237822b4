"""What the reader shows, cut into pieces that are each quick to draw.

An answer of any size is a stream of pieces. Only those on screen are ever drawn.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from vibelink_tui.base.text import printable
from vibelink_tui.review.drafts import CommentPlace, excerpt

PIECE_CHARACTERS = 3000
SLICE_LINES = 300
# The garbage collector walks every piece, and stops the loop while it does. Past this many, a text
# goes on in coarse pieces.
FINE_PIECES = 20_000
TAB_WIDTH = 4

CONSOLE = Console(color_system="truecolor")  # only ever measures text and resolves styles

_WORD_AND_SPACE = re.compile(r"[^ ]+ ?| +")
_MOST_LINES = re.compile(rf"(?:.*\n){{{SLICE_LINES}}}")


@dataclass(eq=False, slots=True)
class Target:
    """What the cursor rests on, to copy it or comment on it. It may span many pieces."""

    line: int
    source: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.source).rstrip("\n")

    @property
    def place(self) -> CommentPlace:
        return CommentPlace(self.line, quote=excerpt(self.source[0]))


@dataclass(frozen=True, eq=False, slots=True)
class Piece:
    draw: Callable[[int], list[Text]]  # its rows at a given width: at least one
    target: Target | None = None
    landmark: str | None = None  # the name of the file or section that starts here


BLANK = Piece(lambda width: [Text()])


def note(text: str, style: str = "dim") -> Piece:
    return Piece(lambda width: wrap(Text(shown(text), style), width))


def shown(text: str) -> str:
    """Text from an agent or a file, made safe to draw and to measure."""
    return printable(text).expandtabs(TAB_WIDTH)


def wrap(text: Text, width: int) -> list[Text]:
    if "\n" not in text.plain and text.cell_len <= width:
        return [text]
    return list(text.wrap(CONSOLE, max(width, 2), overflow="fold"))


def fold(line: str, width: int) -> list[str]:
    """Wrap at spaces and drop none, so that every character keeps a place on screen."""
    rows = [""]
    for word in _WORD_AND_SPACE.findall(line):
        if cell_len(rows[-1] + word) <= width:
            rows[-1] += word
        else:
            rows = (rows if rows[-1] else rows[:-1]) + chop_cells(word, width)
    return rows


def hang(rows: list[Text], first: Text, rest: Text) -> list[Text]:
    """Put `first` before the first row, and `rest` before the others."""
    return [Text.assemble(rest if index else first, row) for index, row in enumerate(rows)]


def end_of_slice(text: str, start: int, size: int) -> int:
    """Where to end a slice of at most `size` characters: after a line, or else after a word."""
    end = start + size
    if lines := _MOST_LINES.match(text, start, end):
        return lines.end()
    if end >= len(text):
        return len(text)
    return text.rfind("\n", start, end) + 1 or text.rfind(" ", start, end) + 1 or end


def slices(text: str, size: int = PIECE_CHARACTERS) -> Iterator[str]:
    """`text` in one or more slices."""
    start = 0
    while (end := end_of_slice(text, start, size)) < len(text):
        yield text[start:end]
        start = end
    yield text[start:]
