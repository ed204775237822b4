"""No shortcut changes a result: the same bytes, cut anywhere, with shortcuts and without."""

import gzip
import os
from pathlib import Path
from random import Random

import pytest

from tests.terminal import streams
from tests.terminal.helpers import history, replies, state
from vibelink_tui.terminal import Terminal, cells, flood, tokenizer
from vibelink_tui.terminal.controls import step_for

ROUNDS = int(os.environ.get("TERMINAL_ROUNDS", "150"))


def without_shortcuts(data, *size):
    """Parses each sequence afresh, and puts one character at a time straight into cells."""
    terminal = Terminal(*size)
    device, text, start = terminal._device, tokenizer.Decoder().decode(data), 0
    while start < len(text):
        end = tokenizer.sequence_end(text, start)
        if len(tokenizer.split_at_controls(text[start])) > 1:
            step_for(text[start:end]).run(device)
        else:
            device._write_by_character(text[start])
        device.grid[device.cursor.y].snapshot(device.columns)
        start = end
    return everything(terminal, replies(device.signals))


def with_shortcuts(chunks, *size):
    terminal = Terminal(*size)
    answers = ""
    for chunk in chunks:
        answers += replies(terminal.feed(chunk))
        terminal.pack_history()
    return everything(terminal, answers)


def everything(terminal, answers):
    styled_history = [(line.runs(), line.wrapped) for line in history(terminal)]
    return state(terminal) | {"replies": answers, "styled history": styled_history}


def scrolling(random):
    return b"".join(streams.mixed(random, 6) + streams.scrolling(random, 100) for _ in range(2))


KINDS = {
    "anything": streams.mixed,
    "scrolling": scrolling,
    "repainting": lambda random: streams.mixed(random, 10) + streams.repainting(random, 30),
    "sequences": lambda random: streams.near_misses(random, 60),
    "progress": lambda random: streams.progressing(random, 120),
}


@pytest.mark.parametrize("kind", KINDS)
def test_generated_output(kind, monkeypatch):
    for seed in range(ROUNDS // 2):
        random = Random(seed)
        monkeypatch.setattr(flood, "SKIP_AT", random.choice([600, 32_768]))
        size = random.choice([4, 9, 20, 80]), random.randint(1, 8), random.choice([0, 50, 1000])
        data = KINDS[kind](random) + random.choice([b"", b"\x1b[b", streams.mixed(random, 3)])
        expected = without_shortcuts(data, *size)
        for longest in (30, 1500, 100_000):
            assert with_shortcuts(streams.cut(random, data, longest), *size) == expected, seed


@pytest.mark.parametrize(
    "recording",
    sorted(Path(__file__).with_name("recordings").glob("*/*.bin.gz")),
    ids=lambda path: path.name.partition(".")[0],
)
def test_real_output(recording):
    data = gzip.decompress(recording.read_bytes())[:30_000]
    chunks = streams.cut(Random(0), data, 20_000)
    assert with_shortcuts(chunks, 120, 12, 300) == without_shortcuts(data, 120, 12, 300)


@pytest.mark.parametrize("colour", ["", "\x1b[35m\x1b[K"])
def test_the_flood_path_is_taken(colour):
    device = Terminal(80, 5)._device
    shortcut = flood.Flood(device)
    assert shortcut.absorb(f"{colour}a line\r\n" * 10_000)
    assert shortcut.held.count("\n") <= device.lines
    assert device.placeholders


def test_the_table_of_shapes_agrees_with_the_rules_for_clusters():
    for code in range(0xA0, cells.SHAPED_CODES):
        character, shape = chr(code), cells.SHAPES[code]
        if shape:
            assert cells._width(character) == (2 if shape & cells.WIDE else 1), hex(code)
            assert cells.may_join(character) == bool(shape & cells.CONTINUES), hex(code)
            assert not cells.joins(character, character), hex(code)
