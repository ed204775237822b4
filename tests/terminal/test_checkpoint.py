"""Output cut at any byte, and carried over by a checkpoint, ends as an unbroken run does."""

from random import Random

import pytest

from tests.terminal import streams
from tests.terminal.helpers import fed, replies, state
from vibelink_tui.terminal import Terminal

# Shows what the screen does not: saved cursors, tab stops, the other screen, stacks.
PROBE = "\x1b[?u\x1b[6n\x1b8x\x1b[6n\r\ty\x1b[23t\x1b[<u\x1b[?u\x1b[?1049l\x1b[?u\x1b8z\x1b[?47h"


def seen(terminal):
    return state(terminal) | {"top": terminal.screen_top - terminal.first_line}


def carried_over(terminal):
    fresh = Terminal(terminal.cols, terminal.rows, 100)
    fresh.feed(terminal.checkpoint())
    return fresh


def assert_same_future(original, rest):
    copy = carried_over(original)
    for output in (b"", rest, PROBE.encode()):
        assert replies(copy.feed(output)) == replies(original.feed(output))
        assert seen(copy) == seen(original)


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[?1049h\x1b[>5u\x1b[>4;2m\x1b[?2004;1004;1003;1006;2031h",
        "\x1b[?1007l\x1b[5 q\x1b[?25l한",
        "\x1b[>1umain\x1b[?1049h\x1b[>7u\x1b[>3uother\x1b[2;3r\x1b[?6h\x1b[2;2H\x1b[31mred",
        "0123456789abcdefghi한글\r\n" * 6 + "0123456789wraps",
        "\x1b]2;one\x07\x1b[22t\x1b]2;two\x1b\\\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\ 👩‍💻",
        "\x1b[3g\x1b[4G\x1bH\x1b(0lqk\x1b7\x1b(B\x1b[4h\x1b[1Gab\x1b[?7l0123456789xyz",
        "\x1b[?2004h\x1b[?2004;7s\x1b[?2004l-\x1b[5b\x1b[?2004r\x1b[44m\x1b[K\n\n\n\n",
    ],
)
def test_a_cut_at_every_byte(output):
    data = output.encode()
    for cut in range(len(data) + 1):
        terminal = fed("")
        terminal.feed(data[:cut])
        assert_same_future(terminal, data[cut:])


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("stream", [streams.mixed, streams.scrolling, streams.repainting])
def test_random_output_cut_at_random(stream, seed):
    random = Random(seed)
    data = stream(random, 60)
    cut = random.randrange(len(data))
    terminal = Terminal(20, 6, 100)
    terminal.feed(data[:cut])
    assert_same_future(terminal, data[cut:])


def test_the_modes_alone():
    terminal = fed("\x1b[>1u\x1b[?1049h\x1b[>5u\x1b[>4;2m\x1b[?2004;1002;1006htext")
    fresh = fed(terminal.checkpoint_of_modes())
    assert (fresh.modes, fresh.alternate, fresh.screen_text()) == (terminal.modes, True, "")
