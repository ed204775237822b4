"""Everything is usable at 40x15, which is a phone over ssh."""

import pytest

from vibelink_tui.ui.main.tab_bar import TabBar
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.summary import Summary

WAYS_OUT = {
    "?": "esc back",
    ":": "esc back",
    "w": "esc back",
    "r": "esc back",
    "m": "esc back",
    "[": "q leave",
}


@pytest.mark.parametrize("width", [40, 45, 50, 63, 64, 70])
@pytest.mark.parametrize("current", [0, 5, 11])
def test_the_current_tab_keeps_its_label_however_much_else_there_is_to_say(width, current):
    tabs = [Summary(f"p{n}", f"job{n}", theme.WAITING, "waiting", "5m") for n in range(12)]
    line = TabBar("a-long-workspace", tabs, current, False, 12, 3).draw(width)
    assert (line.cell_len, line.plain.endswith("Review 12 ")) == (width, True)
    assert f"job{current}" in line.plain, line.plain


def test_each_screen_shows_its_way_out(home):
    phone = home.attach(40, 15)
    for key, way_out in WAYS_OUT.items():
        phone.prefix(key)
        phone.wait_for(way_out)
        phone.escape()
        phone.wait_gone(way_out)


def test_a_question_takes_the_bottom_line_and_leaves_room_for_the_answer(home):
    phone = home.attach(40, 15)
    phone.wait_for("$")
    phone.prefix(",fix the login race")
    phone.wait_until(lambda: phone.lines[14] == " Name this tab fix the login race")
    assert phone.lines[1] == "$"
