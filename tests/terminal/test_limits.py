"""No stream makes a terminal grow without bound, or work out of proportion to its length."""

import gc
import sys
from random import Random
from types import FunctionType, ModuleType

import pytest

from vibelink_tui.terminal import (
    ClipboardWrite,
    InputParser,
    Terminal,
    screen,
    tokenizer,
)

E = "\x1b"
CACHE_BYTES = 5_500_000
CHUNK = 65_536


def size_of(root):
    seen, todo, size = set(), [root], 0
    while todo:
        item = todo.pop()
        if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
            seen.add(id(item))
            size += sys.getsizeof(item)
            todo += gc.get_referents(item)
    return size


@pytest.mark.parametrize(
    ("start", "piece", "chunks"),
    [
        (f"{E}]0;", "x", 200),
        (f"{E}P", "x", 200),
        (f"{E}[", "1;", 200),
        ("e", "\u0301", 4),
        ("", "👩\u200d", 2),
        ("", "x", 150),
        ("", "y\r\n", 200),
        ("", f"{E}7{E}[22t{E}[>1u", 4),
    ],
    ids=["OSC", "DCS", "CSI", "marks", "joiners", "one line", "lines", "stacks"],
)
def test_an_endless_stream_is_bounded(start, piece, chunks):
    terminal = Terminal(200, 10, scrollback=100)
    terminal.feed(start.encode())
    for _ in range(chunks):
        terminal.feed(piece.encode() * (CHUNK // len(piece.encode())))
    assert size_of(terminal) < CACHE_BYTES + tokenizer.MAX_STRING_LENGTH
    terminal.feed(f"\x18{E}calive".encode())
    assert terminal.screen_text() == "alive"


def test_packing_shrinks_history_and_keeps_its_text():
    terminal = Terminal(80, 10)
    for number in range(10_000):
        terminal.feed(f"{E}[32mtest_{number} {'passed ' * 9}{E}[m\r\n".encode())
    text, size = terminal.history_text(ansi=True), size_of(terminal)
    assert terminal.pack_history()
    while terminal.pack_history():
        pass
    assert size_of(terminal) < size / 3
    assert terminal.history_text(ansi=True) == text


def test_random_truecolor_is_bounded():
    random = Random(1)
    terminal = Terminal(80, 10, scrollback=100)
    for _ in range(40):
        colours = ("{};{};{}".format(*random.randbytes(3)) for _ in range(1000))
        terminal.feed("".join(f"{E}[38;2;{colour}mx" for colour in colours).encode())
        # Each time, since what is cached rises and falls, from wherever other tests left it.
        assert size_of(terminal) < CACHE_BYTES


@pytest.mark.parametrize("sequence", [f"x{E}[65535b", f"{E}[9999999999S", f"{E}#8{E}[2J"])
def test_huge_counts_cost_a_bounded_number_of_rows(sequence):
    terminal = Terminal(80, 24)
    terminal.feed(sequence.encode() * 2000)
    assert terminal.screen_top < screen.MAX_BULK_ROWS + 2 * 2000


def test_a_large_clipboard_write_arrives_in_small_chunks():
    terminal = Terminal(80, 24)
    data = f"{E}]52;c;{'YWJj' * 250_000}\x07".encode()
    signals = [s for at in range(0, len(data), 999) for s in terminal.feed(data[at : at + 999])]
    assert signals == [ClipboardWrite("abc" * 250_000)]


@pytest.mark.parametrize("start", [b"\x1b[1", b"\x1b]11;", b"\x1bO"])
def test_an_endless_input_sequence_is_given_up(start):
    parser = InputParser()
    parser.feed(start)
    for _ in range(20):
        parser.feed(b"1" * 1000)
    assert size_of(parser) < 10_000
    assert parser.feed(b"\r")[-1].name == "enter"
