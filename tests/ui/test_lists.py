"""The list widget, in the screens that use it."""

from tests.ui.review.scene import selected


def test_typing_after_a_slash_filters_and_escape_clears(terminal):
    terminal.prefix("S")
    terminal.wait_for("vibelink-browser")
    terminal.type("/vibelink-terminal\r")
    terminal.wait_until(lambda: "vibelink-terminal" in selected(terminal))
    terminal.type("/qqq")
    terminal.wait_for("Nothing matches.")
    terminal.escape()
    terminal.wait_for("vibelink-browser")


def test_a_click_selects_a_row(terminal):
    terminal.prefix("S")
    for name in ("vibelink-terminal", "vibelink-browser"):
        terminal.click(*terminal.find(name))
        terminal.wait_until(lambda name=name: name in selected(terminal))


def test_a_long_list_counts_what_is_hidden_and_a_click_there_scrolls(terminal):
    terminal.prefix(":")
    x, y = terminal.find(" more")
    terminal.click(x + 1, y)
    terminal.wait_for("↑ 1 more")
