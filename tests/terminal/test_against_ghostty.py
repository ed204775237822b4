"""Generated streams give the same cells, attributes and cursor as Ghostty's engine.

The streams stay clear of the differences that docs/terminal.md explains.
"""

import os
from random import Random

import pyghostty
import pytest
from pyghostty._ffi import ffi, lib

from tests.terminal import streams
from tests.terminal.helpers import cells, screen
from vibelink_tui.terminal import Style, Terminal

ROUNDS = int(os.environ.get("TERMINAL_ROUNDS", "150"))
COLS, ROWS = 12, 5


class Ghostty(pyghostty.Terminal):
    def __init__(self, cols, rows):
        super().__init__(cols, rows)
        self.feed("\x1b[?2027h")

    def cells(self, y):
        return [(self._cluster(x, y), self._style(x, y)) for x in range(self.size[0])]

    def _cell(self, x, y, key, kind):
        cell, value = ffi.new("GhosttyCell*"), ffi.new(f"{kind}*")
        lib.ghostty_grid_ref_cell(self.ref(x, y), cell)
        lib.ghostty_cell_get(cell[0], getattr(lib, f"GHOSTTY_CELL_DATA_{key}"), value)
        return value

    def _cluster(self, x, y):
        if self._cell(x, y, "WIDE", "int")[0] == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL:
            return ""
        points, length = ffi.new("uint32_t[64]"), ffi.new("size_t*")
        lib.ghostty_grid_ref_graphemes(self.ref(x, y), points, 64, length)
        return "".join(map(chr, points[0 : length[0]])) or " "

    def _style(self, x, y):
        content = self._cell(x, y, "CONTENT_TAG", "int")[0]
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
            return Style(bg=self._cell(x, y, "COLOR_PALETTE", "uint8_t")[0])
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
            rgb = self._cell(x, y, "COLOR_RGB", "GhosttyColorRgb")
            return Style(bg=(rgb.r, rgb.g, rgb.b))
        style = self.style(x, y)
        names = {"faint": "dim", "inverse": "reverse", "invisible": "hidden"}
        names |= {"strikethrough": "strike", "underline_color": "underline_colour"}
        return Style(
            **{
                names.get(name, name): value[1] if isinstance(value, tuple) else value
                for name, value in style.items()
            }
        )


def piece(random, words, modes):
    # Ghostty and tmux differ at the right edge while a wrap is pending; CSI C settles that.
    settle = "\x1b[C"
    return random.choice(
        [
            *random.choices(words, k=5),
            streams.sgr(random),
            streams.sgr(random),
            streams.position(random),
            random.choice(["\r\n", "\r", "\b", "\t"]),
            settle + random.choice(["\n", "\x1bD", "\x1bM", "\x1bE", "\x1bH", "\x1b7"]),
            settle + f"\x1b[{random.choice('012')}{random.choice('JK')}",
            settle + f"\x1b[{streams.count(random).lstrip('0')}{random.choice('STZ')}",
            f"\x1b[{streams.count(random).lstrip('0')}{random.choice('@ABCDEFIPXd')}",
            f"\r\x1b[{streams.count(random).lstrip('0')}{random.choice('LM')}",
            f"z\x1b[{streams.count(random)}b",
            random.choice([streams.margins(random), "\x1b8", "\x1b(0lqk\x1b(B", "\x1b[3g"]),
            settle + streams.mode(random, modes),
        ]
    )


def compare(pieces, attributes):
    ours, ghostty = Terminal(COLS, ROWS), Ghostty(COLS, ROWS)
    ours.feed("".join(pieces).encode())
    ghostty.feed("".join(pieces))
    for y, line in enumerate(screen(ours)):
        mine, theirs = cells(line), ghostty.cells(y)
        assert [cell for cell, _ in mine] == [cell for cell, _ in theirs], pieces
        assert not attributes or mine == theirs, pieces
    assert (ours.cursor.x, ours.cursor.y) == ghostty.cursor, pieces


NARROW = ["a", "word", "x y", "  ", "0123456789", "é", "─│"]


@pytest.mark.parametrize(
    ("words", "modes", "attributes"),
    [
        (NARROW, ["4", "?6", "?7"], True),
        (streams.WORDS, ["?6", "?7"], False),
        (streams.WORDS + streams.CLUSTERS, ["?6"], False),
    ],
    ids=["attributes", "wide", "clusters"],
)
def test_editing_agrees(words, modes, attributes):
    for seed in range(ROUNDS):
        random = Random(seed)
        compare([piece(random, words, modes) for _ in range(40)], attributes)


def test_wide_text_agrees_with_attributes():
    for seed in range(ROUNDS):
        random = Random(seed)
        words = random.choices(streams.WORDS + streams.CLUSTERS, k=2 * ROWS)
        compare([streams.sgr(random) + word + "\r\n" for word in words], attributes=True)


def test_history_agrees_through_resizes():
    for seed in range(ROUNDS // 3):
        random = Random(seed)
        ours, ghostty = Terminal(COLS, ROWS), Ghostty(COLS, ROWS)
        for _ in range(3):
            lines = ("".join(random.choices(streams.WORDS, k=6)).strip() for _ in range(30))
            size = random.randint(4, 30), random.randint(2, 9)
            data = "".join(f"{line}.\r\n" for line in lines).encode()
            for terminal in (ours, ghostty):
                terminal.feed(data)
                terminal.resize(*size)
            assert ours.history_text() == ghostty.contents(), seed
