"""Text as terminal cells.

A cell holds one grapheme cluster. A wide cluster is followed by a `FILLER` cell, which is the
empty string, so joining cells gives back the text. Widths come from Rich's tables, the same
ones the UI measures with, except that the spacing marks of Indic scripts take a cell, as they do
for the C library, and so for shells and editors.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from types import FunctionType
from typing import Final

from rich.cells import cell_len, get_character_cell_size, load_cell_table  # type: ignore[attr-defined]

from vibelink_tui.terminal.cache_budget import CacheBudget

# Compiled, a loop over characters beats a call that makes objects. Uncompiled, it is the reverse.
IS_COMPILED: Final = not isinstance(CacheBudget.charge, FunctionType)

FILLER: Final = ""
MAX_CLUSTER_LENGTH = 16  # code points; the longest emoji has ten
MAX_REMEMBERED_CHARACTERS = 16_384

JOINER: Final = "\u200d"
_EMOJI_PRESENTATION = "\ufe0f"
_FLAG_LETTERS = frozenset(map(chr, range(0x1F1E6, 0x1F200)))
_PICTOGRAPHS = ((0x2194, 0x2195), (0x2600, 0x27BF), (0x2B05, 0x2B55), (0x1F300, 0x1FAFF))
_PICTOGRAPH = re.compile(f"[{''.join(f'{chr(low)}-{chr(high)}' for low, high in _PICTOGRAPHS)}]")

# A character's shape is 0 unless it is a whole cluster, of one cell or two.
NARROW: Final = 1
WIDE: Final = 2
CONTINUES: Final = 4  # a cluster that ends in a joiner, though
SHAPED_CODES: Final = 0x20000
_CHARACTER_SLOTS: Final = 2048

# Characters seen so far that never join the cell before them, and the cells they take.
_standalone: Final[dict[str, tuple[str, ...]]] = {}


def _shapes() -> bytes:
    shapes = bytearray([NARROW]) * SHAPED_CODES
    for first, last, width in load_cell_table().widths:
        shapes[first : last + 1] = bytes([width]) * len(shapes[first : last + 1])
    for first, last in _PICTOGRAPHS:
        shapes[first : last + 1] = bytes(s and s | CONTINUES for s in shapes[first : last + 1])
    for letter in _FLAG_LETTERS:
        shapes[ord(letter)] = 0
    return bytes(shapes)


SHAPES: Final = _shapes()  # by code point
_characters: Final = [" "] * _CHARACTER_SLOTS


def is_simple(text: str) -> bool:
    """Whether each character is a cluster by itself."""
    for at in range(len(text)):  # by index, so that the compiled loop makes no strings
        code = ord(text[at])
        if code >= SHAPED_CODES or not SHAPES[code]:
            return False
    return True


def character_of(code: int) -> str:
    """As `chr`, but cells that hold the same character mostly share one string."""
    slot = code & (_CHARACTER_SLOTS - 1)
    character = _characters[slot]
    if ord(character[0]) != code:
        character = _characters[slot] = chr(code)
    return character


@cache
def _not_narrow() -> re.Pattern[str]:
    # One range for all the astral planes keeps the class a bitmap, which `re` tests at once.
    ranges = (
        f"\\u{first:04x}-\\u{last:04x}"
        for first, last, width in load_cell_table().widths
        if width != 1 and last <= 0xFFFF
    )
    return re.compile(f"[{''.join(ranges)}\\U00010000-\\U0010ffff]")


def _width(character: str) -> int:
    return get_character_cell_size(character) or int(unicodedata.category(character) == "Mc")


def is_narrow(text: str) -> bool:
    """Whether each character is known to take exactly one cell."""
    return text.isascii() or not _not_narrow().search(text)


def may_join(character: str) -> bool:
    """Whether `character` continues some cluster, depending on what precedes it."""
    return character >= "\u0300" and (
        character in _FLAG_LETTERS
        or _width(character) == 0
        or _PICTOGRAPH.match(character) is not None
    )


def joins(cluster: str, character: str) -> bool:
    """Whether `character` continues `cluster`."""
    if not cluster:
        return False
    if character in _FLAG_LETTERS:
        return cluster in _FLAG_LETTERS
    if _width(character) == 0:
        return True
    return cluster.endswith(JOINER) and all(map(_PICTOGRAPH.match, (cluster, character)))


def append_text(cells: list[str], text: str) -> None:
    """Add printable `text` to `cells`, continuing their last cluster where it should."""
    for character in text:
        if known := _standalone.get(character):
            cells += known
        else:
            _append_character(cells, character)


def _append_character(cells: list[str], character: str) -> None:
    width = _width(character)
    alone = (character, FILLER)[:width]
    if not may_join(character):
        if len(_standalone) >= MAX_REMEMBERED_CHARACTERS:
            _standalone.clear()
        _standalone[character] = alone
    elif cells:
        last = -2 if cells[-1] == FILLER else -1
        if joins(cells[last], character):
            if len(cells[last]) < MAX_CLUSTER_LENGTH:
                cells[last] += character
                if last == -1 and _widens(cells[last]):
                    cells.append(FILLER)
            return
    cells += alone


def _widens(cluster: str) -> bool:
    last = cluster[-1]
    return (last == _EMOJI_PRESENTATION or last in _FLAG_LETTERS) and cell_len(cluster) > 1


def to_cells(text: str) -> Sequence[str]:
    """The cells of printable `text`. Narrow text is its own sequence of cells."""
    if is_narrow(text):
        return text
    cells: list[str] = []
    append_text(cells, text)
    return cells


class ShapedText:
    """Printable text that is not all ASCII, and the cells that it takes. Get one from `shaped`."""

    __slots__ = ("_cells", "is_narrow", "joiner", "text", "width")

    def __init__(self, source: str) -> None:
        self.text = source  # as its cells hold it
        self.width = len(source)
        self.is_narrow = is_narrow(source)
        self.joiner = source[0] if may_join(source[0]) else ""  # to a cluster on the screen
        self._cells: list[str] = []
        if not self.is_narrow:
            append_text(self._cells, source)
            self.text, self.width = "".join(self._cells), len(self._cells)

    @property
    def cells(self) -> list[str]:
        """Do not change them."""
        if len(self._cells) < self.width:
            append_text(self._cells, self.text)  # equal characters then share one string
        return self._cells


_budget: Final = CacheBudget(1_000_000)
_shaped: Final[dict[str, ShapedText]] = {}


def shaped(text: str) -> ShapedText:
    known = _shaped.get(text)
    if known is None:
        _budget.charge(_shaped, 300 + 20 * len(text))
        known = _shaped[text] = ShapedText(text)
    return known


def cells_of(text: str) -> Sequence[str]:
    """As `to_cells`, for text that is likely to come again."""
    return text if text.isascii() else shaped(text).cells


def fold(cells: Sequence[str], cols: int) -> Iterator[tuple[int, int]]:
    """The start and end of each row that `cells` wrap into. A wide cluster is never cut."""
    start = 0
    while len(cells) - start > cols:
        end = start + cols - (cells[start + cols] == FILLER)
        yield start, end
        start = end
    yield start, len(cells)


def count_rows(lines: Sequence[str], cols: int) -> int:
    """How many rows these lines of printable text wrap into."""
    longest = max(map(len, lines), default=0)
    if longest * 2 <= cols or (longest <= cols and all(map(str.isascii, lines))):
        return len(lines)
    rows = 0
    for line in lines:
        # A wide character takes three bytes or more, which bounds the width cheaply.
        if len(line) + len(line.encode()) <= 2 * cols:
            rows += 1
        elif is_narrow(line):
            rows += -(-len(line) // cols)
        else:
            rows += sum(1 for _ in fold(to_cells(line), cols))
    return rows
