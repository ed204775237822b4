import pytest

from vibelink_tui.terminal import Terminal
from vibelink_tui.terminal.links import FilePlace, find_links

LONG = "https://a.test/" + "x" * 60


@pytest.mark.parametrize(
    ("output", "links"),
    [
        ("see https://a.test/b.", ["https://a.test/b"]),
        ("[x](https://a.test/C_(d)), 'http://b.test'", ["https://a.test/C_(d)", "http://b.test"]),
        ("│https://a.test/b│", ["https://a.test/b"]),
        ("http://localhost:3000/a.js:4", ["http://localhost:3000/a.js:4"]),
        (LONG, [LONG]),
        ("\x1b]8;;https://a.test\x1b\\docs\x1b]8;;\x1b\\", ["https://a.test"]),
        ("\x1b]8;;ssh://a.test\x1b\\docs\x1b]8;;\x1b\\", []),
        ("src/한.py:12:5: error", [FilePlace("src/한.py", 12)]),
        ('File "/a b/c.py", line 7, in f', [FilePlace("/a b/c.py", 7)]),
        ("a.ts(3,9): error", [FilePlace("a.ts", 3)]),
        ("a.py:1\r\nb.py:2\r\nb.py:2", [FilePlace("b.py", 2), FilePlace("a.py", 1)]),
    ],
)
def test_links_are_found_whole_and_lowest_first(output, links):
    terminal = Terminal(40, 6)
    terminal.feed(output.encode())
    assert find_links(terminal, range(terminal.screen_top, terminal.screen_top + 6)) == links
