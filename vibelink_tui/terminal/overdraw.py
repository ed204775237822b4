"""The fast path for a program that repaints faster than it is read.

One chunk then holds several frames, and nobody will see any but the last. A row that is drawn
from its first column, and replaced later in the same chunk, need not be drawn at all.
"""

import re

from vibelink_tui.terminal.cells import to_cells
from vibelink_tui.terminal.pen import RESET, SGR, SGR_BODY

MIN_CHUNK = 8192

_ROW_START = re.compile(r"(\x1b\[[0-9]{0,4}(?:;1)?H)")
# Sequences that neither move the cursor nor reach beyond its row.
_LOCAL = re.compile(rf"\x1b(?:{SGR_BODY}|\[[02]?K|\[\?(?:25|2026)[hl])")
_ERASE_ROW = "\x1b[2K"


def drop_overdrawn(text: str, cols: int, rows: int) -> str:
    """Output that leaves a terminal of this size just as `text` would."""
    if len(text) < MIN_CHUNK or text.count(_ERASE_ROW) + text.count("\x1b[K") <= rows:
        return text
    parts = _ROW_START.split(text)
    if len(set(parts[1::2])) * 3 > len(parts):
        return text  # most rows are drawn once
    replaced: set[str] = set()  # the moves to rows that are replaced further on
    pen_matters = True  # whether the pen is used before it is next reset
    for index in range(len(parts) - 2, 0, -2):
        move, body = parts[index], parts[index + 1]
        width = _width(body)
        if width is None or width > cols:
            replaced.clear()  # it may scroll, or read or move what was drawn before it
        elif move in replaced and "\x1b[?" not in body:
            parts[index] = ""
            parts[index + 1] = "".join(SGR.findall(body)) if pen_matters else ""
            pen_matters = pen_matters and RESET not in body
            continue
        elif width and (_ERASE_ROW in body or (width < cols and "\x1b[K" in body)):
            replaced.add(move)
        pen_matters = True
    return "".join(parts)


def _width(body: str) -> int | None:
    """The cells that `body` draws, or None if it does more than draw and erase in one row."""
    if "\r" in body:  # the usual reason, and far cheaper to see
        return None
    plain = _LOCAL.sub("", body)
    if not plain.isprintable():
        return None
    return len(plain if plain.isascii() else to_cells(plain))
