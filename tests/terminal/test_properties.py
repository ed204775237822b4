"""What holds for every stream, tried on seeded random ones."""

import os
from random import Random

from rich.cells import cell_len

from tests.terminal import streams
from tests.terminal.helpers import cells, fed, history, replies, screen, state
from vibelink_tui.terminal import CopyMode, Terminal

ROUNDS = int(os.environ.get("TERMINAL_ROUNDS", "150"))


def run(chunks, cols, rows, scrollback=1000):
    terminal = Terminal(cols, rows, scrollback)
    answers = "".join(replies(terminal.feed(chunk)) for chunk in chunks)
    return state(terminal) | {"replies": answers}


def test_any_split_gives_the_same_terminal():
    for seed in range(ROUNDS * 3):
        random = Random(seed)
        size, data = (random.randint(2, 14), random.randint(1, 6)), streams.mixed(random)
        whole = run([data], *size)
        assert run(streams.cut(random, data, 1), *size) == whole, seed
        assert run(streams.cut(random, data, 20), *size) == whole, seed


def test_rows_stay_whole_through_output_resizes_and_copy_mode():
    keys = [*"hjklwbeWBE0^$gGHML{}vVonNyY5", "ctrl+u", "ctrl+f", "ctrl+v", "escape"]
    for seed in range(ROUNDS):
        random = Random(seed)
        terminal = Terminal(10, 4, random.choice([0, 3, 100]))
        copy_mode = CopyMode(terminal)
        for _ in range(6):
            terminal.feed(streams.mixed(random, 25) + random.randbytes(3))
            terminal.resize(random.randint(1, 16), random.randint(1, 7))
            copy_mode.search(random.choice(streams.WORDS))
            for key in random.choices(keys, k=5):
                copy_mode.press(key)
            in_view = [copy_mode.line(y) for y in range(terminal.rows)]
            for line in history(terminal) + screen(terminal) + in_view:
                assert len(line.cells) == len(line.pens) <= terminal.cols, seed
                row = [cell for cell, _ in cells(line)]
                widths = [2 if row[x + 1 : x + 2] == [""] else 1 for x in range(len(row)) if row[x]]
                assert [min(cell_len(cell), 2) for cell in row if cell] == widths, seed
            for x, y in (copy_mode.cursor, (terminal.cursor.x, terminal.cursor.y)):
                assert 0 <= x < terminal.cols, seed
                assert 0 <= y < terminal.rows, seed


def test_resizing_loses_no_text():
    for seed in range(ROUNDS):
        random = Random(seed)
        terminal = Terminal(12, 5, scrollback=80)
        terminal.feed(streams.scrolling(random, random.randint(0, 70)))
        before = terminal.history_text()
        for _ in range(5):
            terminal.resize(random.randint(2, 40), random.randint(1, 12))
            assert terminal.history_text() == before, seed
            rows = history(terminal) + screen(terminal)
            shown = "".join("".join(row.cells) + "\n" * (not row.wrapped) for row in rows)
            assert [x.rstrip() for x in shown.rstrip().split("\n")] == before.split("\n"), seed


def test_a_painted_line_draws_the_same_cells():
    for seed in range(ROUNDS):
        random = Random(seed)
        pieces = [*streams.WORDS, *streams.CLUSTERS, *streams.STRINGS, "\x1b[K", "\x1b[2C"]
        pieces += [streams.sgr(random) for _ in range(12)]
        for line in screen(fed("".join(random.choices(pieces, k=30)), cols=20)):
            painted = fed(line.ansi() + "!", cols=21)
            assert cells(screen(painted)[0]) == cells(line) + cells(screen(fed("!"))[0])[:1], seed


def test_saved_text_restores_history_and_styles():
    for seed in range(ROUNDS // 3):
        terminal = Terminal(200, 4, scrollback=1000)
        terminal.feed(streams.scrolling(Random(seed), 100) + b"end")
        restored = fed(terminal.history_text(ansi=True), cols=200, scrollback=1000)
        assert restored.history_text() == terminal.history_text(), seed
        for old, new in zip(history(terminal), history(restored), strict=True):
            assert cells(new)[: cell_len(old.text)] == cells(old)[: cell_len(old.text)], seed
