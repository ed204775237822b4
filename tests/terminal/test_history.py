"""Scrollback, its numbering, and resizing."""

import pytest

from tests.terminal.helpers import fed, history, numbered, screen, texts
from vibelink_tui.terminal import Style, Terminal

E = "\x1b"


def printed(lines):
    return "".join(f"{line}\r\n" for line in lines)


@pytest.mark.parametrize(
    ("setup", "kept"),
    [(f"{E}[1;10r", 100), (f"{E}[3;10r", 0), (f"{E}[?1049h{E}[1;10r", 0)],
    ids=["region at the top", "lower region", "alternate screen"],
)
def test_only_the_top_of_the_main_screen_scrolls_into_history(setup, kept):
    terminal = fed(f"{setup}{E}[10;1H{printed(numbered(100))}", rows=20, scrollback=500)
    assert len(history(terminal)) == kept


@pytest.mark.parametrize("chunk", [100, 4095, 65536])
def test_the_newest_lines_are_kept_exactly(chunk):
    lines = numbered(12_000)
    terminal = Terminal(20, 5)
    data = printed(lines).encode()
    for start in range(0, len(data), chunk):
        terminal.feed(data[start : start + chunk])
    assert terminal.history_text().split("\n") == lines[-10_004:]
    assert (terminal.first_line, terminal.screen_top) == (1996, 11_996)
    assert texts(map(terminal.line, (1995, 1996, 7000))) == ["", "line 1996", "line 7000"]


def test_a_colour_carries_on_through_a_flood():
    terminal = fed(f"{E}[1m{E}[31m" + printed(numbered(9000)), cols=20, scrollback=5000)
    for number in (terminal.first_line, 8000, terminal.screen_top):
        assert terminal.line(number).runs()[0] == (f"line {number}", Style(fg=1, bold=True))


def test_a_flood_drops_a_stray_combining_mark_as_drawing_does():
    terminal = fed(printed([*numbered(50), "\u0301mark", *numbered(50)]))
    assert "\nmark\n" in terminal.history_text()


@pytest.mark.parametrize("count", [0, 1, 3, 70, 200, 999])
def test_the_last_lines(count):
    lines = numbered(200, width=15)
    expected = lines[-count:] if count else []
    assert fed(printed(lines), scrollback=500).history_text(count) == "\n".join(expected)


def test_a_very_long_line_stays_one_line():
    line = "".join(f"{number} " for number in range(2000)) + "end"
    terminal = fed(f"before\r\n{line}\r\nafter")
    for cols in (10, 33, 7):
        terminal.resize(cols, 4)
        assert terminal.history_text() == f"before\n{line}\nafter"
        assert terminal.history_text(2) == f"{line}\nafter"


def test_clearing_keeps_the_screen_in_history_until_that_is_cleared():
    terminal = fed(f"a\r\nb{E}[H{E}[2Jc")
    assert terminal.history_text() == "a\nb\nc"
    terminal.feed(f"{E}[3J".encode())
    assert terminal.history_text() == "c"
    assert terminal.first_line == terminal.screen_top


def test_the_limit_can_change():
    terminal = fed(printed(numbered(50)))
    terminal.set_scrollback(2)
    assert texts(history(terminal)) == ["line 45", "line 46"]
    terminal.set_scrollback(0)
    assert history(terminal) == []


def test_narrowing_a_full_history_loses_no_line():
    lines = numbered(500, width=100)
    terminal = fed(printed(lines), cols=120, rows=10, scrollback=500)
    terminal.resize(36, 10)
    assert len(history(terminal)) == 500 * 3 - 9
    terminal.resize(120, 10)
    assert texts(history(terminal) + screen(terminal)) == [*lines, ""]


def test_a_shorter_screen_trades_rows_with_history():
    terminal = fed("\r\n".join(numbered(10)), rows=10)
    terminal.resize(10, 5)
    assert (texts(screen(terminal)), terminal.cursor.y) == (numbered(10)[5:], 4)
    terminal.resize(10, 12)
    assert (terminal.screen_text().split("\n"), terminal.cursor.y) == (numbered(10), 9)


def test_the_cursor_stays_on_its_text():
    terminal = fed(f"$ 한글 word{E}[4D", cols=20)
    terminal.resize(5, 4)
    terminal.feed(b"W")
    terminal.resize(20, 4)
    assert terminal.screen_text() == "$ 한글 Word"


def test_the_main_screen_reflows_behind_the_alternate_one():
    terminal = fed(f"0123456789ab{E}[?1049h{E}[Hfull-width")
    terminal.resize(4, 4)
    assert terminal.screen_text() == "full"
    terminal.feed(f"{E}[?1049lc".encode())
    assert terminal.screen_text() == "0123\n4567\n89ab\nc"


def test_coloured_blanks_do_not_become_rows():
    terminal = fed(printed([f"{E}[44mab{E}[K{E}[m"] * 8))
    terminal.resize(4, 4)
    assert texts(history(terminal) + screen(terminal)) == ["ab"] * 8 + [""]
