"""Copy mode and search."""

import pytest

from tests.terminal.helpers import fed, numbered
from vibelink_tui.terminal import AskSearch, Copy, CopyMode, Leave, Match, find_all
from vibelink_tui.terminal.copy_mode import CURRENT_MATCH, MATCH, SELECTED

URL = "https://example.com/a/long/path"
TEXT = f"one two.three\r\n  한글 ({URL})\r\n\r\nlast"


def press(mode, keys):
    return [mode.press(key) for key in keys.split()][-1]


def long_terminal(count=300, width=0):
    return fed("\r\n".join(numbered(count, width)), cols=20, rows=5, scrollback=400)


@pytest.mark.parametrize(
    ("keys", "copied"),
    [
        ("g v e y", "one"),
        ("g v 2 f t y", "one two.t"),
        ("g v t space y", "one"),
        ("g $ v T . y", "three"),
        ("g j f ( l v t ) y", URL),
        ("g v f q f 한 y", "o"),
        ("g w v e enter", "two"),
        ("g w v E y", "two.three"),
        ("g 3 w v $ y", "three"),
        ("g 2 W v l y", "한글"),
        ("g $ v b b y", ".three"),
        ("g j ^ v $ y", f"한글 ({URL})"),
        ("g 2 j V y", f"  한글 ({URL})"),
        ("g 2 j Y", f"  한글 ({URL})"),
        ("g v G $ y", TEXT.replace("\r", "")),
        ("g } j v 1 0 l y", "last"),
        ("g l l v l o h h y", "one"),
        ("g l l ctrl+v j l y", "e t\n한글"),
    ],
)
def test_keys_select(keys, copied):
    assert press(CopyMode(fed(TEXT, cols=15)), keys) == Copy(copied)


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        ("q", Leave()),
        ("enter", Leave()),
        ("v escape", None),
        ("v escape escape", Leave()),
        ("?", AskSearch(backward=True)),
        ("f5", None),
    ],
)
def test_outcomes(keys, outcome):
    assert press(CopyMode(fed(TEXT)), keys) == outcome


@pytest.mark.parametrize(
    ("keys", "top", "y"),
    [("ctrl+u", 293, 4), ("pageup", 292, 4), ("ctrl+y", 294, 4), ("H k", 294, 0), ("5 0 G", 49, 0)],
)
def test_scrolling_keys(keys, top, y):
    mode = CopyMode(long_terminal())
    press(mode, keys)
    assert (mode.top, mode.cursor[1], mode.at_bottom) == (top, y, False)


def test_the_mouse_selects_words_lines_and_drags():
    mode = CopyMode(fed(TEXT, cols=15, rows=8))
    mode.select_from(3, 2, "word")
    assert mode.selected_text == URL
    mode.select_from(5, 0, "line")
    assert mode.selected_text == "one two.three"
    mode.select_from(3, 1)
    mode.select_to(8, 0)
    assert mode.selected_text == "three\n  한"
    assert mode.line(1).runs()[0] == ("  한", SELECTED)


def test_the_view_holds_still_until_its_lines_are_trimmed():
    terminal = long_terminal()
    mode = CopyMode(terminal)
    mode.scroll(-100)
    terminal.feed(b"\r\nmore" * 200)
    assert mode.line(0).text == "line 195"
    terminal.feed(b"\r\nmore" * 1000)
    assert mode.top == terminal.first_line


@pytest.mark.parametrize("distance", [-3, -100, -590])
def test_the_view_keeps_its_line_through_a_resize(distance):
    terminal = long_terminal(width=30)
    mode = CopyMode(terminal)
    mode.scroll(distance - (terminal.screen_top + distance) % 2)
    before = mode.line(0).text
    terminal.resize(9, 5)
    assert mode.line(0).text == before[:9].rstrip()


def test_search_moves_repeats_and_wraps_round():
    mode = CopyMode(long_terminal())

    def row():
        return mode.line(mode.cursor[1])

    assert mode.search("LINE") is False
    assert mode.search("ne 10", backward=True)
    assert row().runs()[1] == ("ne 10", CURRENT_MATCH)
    assert mode.line(mode.cursor[1] - 1).runs()[1] == ("ne 10", MATCH)
    found = [(press(mode, keys), row().text)[1] for keys in ("n", "9 n", "n", "N")]
    assert found == ["line 108", "line 10", "line 109", "line 10"]


def test_find_all_sees_through_wraps_colours_and_wide_characters():
    terminal = fed("한글 abc \x1b[1mNee\x1b[mdle\r\n" + "x\r\n" * 80 + "needle needle")
    found = [
        Match(0, 9, "한글 abc Needle"),
        Match(82, 0, "needle needle"),
        Match(82, 7, "needle needle"),
    ]
    assert list(find_all(terminal, "needle")) == found
    assert list(find_all(terminal, "needle", backward=True)) == found[::-1]
    assert list(find_all(terminal, "")) == list(find_all(terminal, ".*")) == []
