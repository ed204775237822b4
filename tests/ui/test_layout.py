import pytest
from rich.cells import cell_len

from tests.support import wait_until
from vibelink_tui.ui.main.tab_bar import TabBar
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.summary import Summary


def sizes(home):
    return [(pane["cols"], pane["rows"]) for pane in home.panes()]


def focused(home):
    return [pane["id"] for pane in home.panes()].index(home.json("status")["focusedPaneId"])


def test_splitting_focusing_resizing_zooming_and_swapping_by_key(home, terminal):
    terminal.prefix('%\x02"')
    wait_until(lambda: sizes(home) == [(38, 20), (38, 9), (38, 9)])
    for keys, index in (("k", 1), ("\x1b[D", 0), (";", 1)):
        terminal.prefix(keys)
        wait_until(lambda: focused(home) == index)  # noqa: B023
    terminal.prefix("H\x02\x1b[1;2B")
    wait_until(lambda: sizes(home) == [(36, 20), (40, 11), (40, 7)])
    terminal.prefix("z")
    terminal.wait_gone("┌")
    assert sizes(home) == [(36, 20), (80, 22), (40, 7)]
    moved = home.panes()[1]["id"]
    terminal.prefix("z\x02{")
    wait_until(lambda: home.panes()[0]["id"] == moved)
    assert sizes(home) == [(36, 20), (40, 11), (40, 7)]


def test_the_mouse_focuses_drags_dividers_and_picks_tabs(home, terminal):
    terminal.prefix("%")
    terminal.wait_for("┐┌")
    terminal.click(5, 5)
    wait_until(lambda: focused(home) == 0)
    terminal.drag((39, 10), (19, 10))
    wait_until(lambda: sizes(home) == [(18, 20), (58, 20)])
    home.create("cat", flags=["--title", "clickme"])
    terminal.click(*terminal.find("clickme"))
    wait_until(lambda: focused(home) == 2)
    terminal.click(*terminal.find("help"))
    terminal.wait_for("Twice sends it")


def test_screens_and_dialogs_resize_no_pane_and_leave_no_trace(home, terminal):
    terminal.prefix("%")
    terminal.type("trap 'echo RESIZED' WINCH; seq 15\r")
    terminal.wait_until(lambda: terminal.lines[18].split() == ["│", "││$", "│"])
    before = terminal.lines[1:-1]
    for key, sign in (("r", "esc back"), ("?", "Twice"), (":", "Commands"), ("w", "Workspaces")):
        terminal.prefix(key)
        terminal.wait_for(sign)
        assert sizes(home) == [(38, 20), (38, 20)]
        terminal.escape()
        terminal.wait_until(lambda: terminal.lines[1:-1] == before)


def test_hostile_titles_are_text_and_borders_stay_straight(home, terminal):
    title = "⚠️ 👨‍💻 한글 [/] \x1b[31m"
    home.json("terminal", "split", "--title", title, "--program", "cat")
    terminal.wait_for("👨‍💻 한글 [/] ␛[31m")
    terminal.wait_until(lambda: {cell_len(line) for line in terminal.lines[1:-1]} == {80})
    assert "\x1b" not in home.run("terminal", "list").stdout


def test_a_tab_shows_agent_state_and_time_and_the_bar_counts_unread(home, terminal):
    pane = home.create("cat")
    home.report(pane, "working", "claude")
    terminal.wait_for("◐ claude working 1s")
    home.report(pane, "waiting", "claude")
    terminal.wait_for("● claude waiting")
    home.report(pane, "complete", "claude", {"last_assistant_message": "Done."})
    terminal.wait_until(
        lambda: "✓ claude idle" in terminal.lines[0] and "Review 1" in terminal.lines[0]
    )
    terminal.prefix("o")
    terminal.wait_gone("Review 1")
    assert focused(home) == 1


def test_closing_asks_only_if_the_pane_is_busy(home, terminal):
    home.report(home.create("cat", flags=["--focus"]), "working", "claude")
    terminal.prefix("x")
    terminal.wait_for("claude is working")
    terminal.type("n")
    terminal.wait_gone("claude is working")
    assert len(home.panes()) == 2
    terminal.prefix("xy")
    wait_until(lambda: len(home.panes()) == 1)
    terminal.prefix("x")
    assert terminal.wait_exit() == 0


def test_a_failed_program_shows_its_status_and_restarts_by_key(home, terminal):
    pane = home.create("sh", "-c", "echo oops; exit 3", flags=["--focus"])
    terminal.wait_for("exited with status 3  enter restart")
    terminal.wait_for("oops")
    terminal.type("\r")
    wait_until(lambda: home.pane(pane)["instanceId"] != pane["instanceId"])


def test_ctrl_d_closes_a_shell_whatever_its_last_status(home, terminal):
    terminal.type("echo ran-$?; false\r")
    terminal.wait_for("ran-0\n$")
    terminal.type("\x04")
    assert terminal.wait_exit() == 0


@pytest.mark.parametrize("width", [40, 80, 160])
@pytest.mark.parametrize("current", [0, 14, 29])
@pytest.mark.parametrize("waiting", [0, 7, 29])
def test_with_thirty_tabs_the_current_and_the_waiting_one_show(width, current, waiting):
    tabs = [Summary(str(n), "claude", theme.WORKING, "working", "2m", "a topic") for n in range(30)]
    tabs[waiting] = Summary("w", "codex", theme.WAITING, "waiting", "14s")
    line = TabBar("api", tabs, current, False, 3, 0).draw(width)
    assert line.cell_len == width
    assert "●" in line.plain
    assert f" {current + 1} " in line.plain
    assert line.plain.endswith("Review 3 ")


def test_the_palette_asks_too_before_it_closes_a_busy_pane(home, terminal):
    home.report(home.create("cat", flags=["--focus"]), "working", "claude")
    terminal.prefix(":terminal close\r")
    terminal.wait_for("claude is working")
    assert len(home.panes()) == 2


def test_a_click_on_a_title_between_two_panes_focuses_its_pane(home, terminal):
    home.json("terminal", "split", "--direction", "down", "--title", "lower")
    before = sizes(home)
    terminal.wait_for("┌ lower")
    terminal.click(*terminal.find("┌ lower"))
    wait_until(lambda: focused(home) == 1)
    assert sizes(home) == before


def test_a_message_shown_over_a_dialog_leaves_no_trace_on_the_panes(home, terminal):
    terminal.prefix("%\x02?")
    terminal.wait_for("Twice sends it")
    home.create("sh", "-c", "printf '\\033]9;news\\007'; cat")
    terminal.wait_for("news")
    terminal.escape()
    terminal.wait_gone("Twice sends it")
    terminal.wait_gone("╭─ Keys")  # the bars follow the panes by a frame
    shown = len(terminal.output)
    terminal.wait_gone("news")
    assert "╭" not in terminal.output[shown:].decode(errors="replace") + terminal.text


def test_many_tabs_of_one_agent_are_told_apart_by_their_topics():
    topics = ["login", "parser", "docs", "triage", "deploy"]
    tabs = [Summary(topic, "claude", theme.WORKING, "working", "2m", topic) for topic in topics]
    for width in (80, 130, 200):
        line = TabBar("api", tabs, 0, False, 0, 0).draw(width).plain
        assert all(topic[:4] in line for topic in topics), line


def test_a_bell_out_of_sight_rings_once_and_marks_its_tab_until_it_is_shown(server):
    outer = server.attach()
    hidden = server.create("sh", "-c", "read go; printf '\\a\\arung'; cat")
    server.send(hidden, "go")
    outer.wait_until(lambda: "! sh bell" in outer.lines[0])
    assert outer.output.count(b"\a") == 1
    outer.prefix("2")
    outer.wait_for("rung")
    outer.prefix("1")
    outer.wait_gone("rung")
    outer.wait_gone("bell")


def test_a_resize_key_repeats_until_another_key_comes(home, terminal):
    terminal.prefix("%")
    wait_until(lambda: sizes(home) == [(38, 20), (38, 20)])
    terminal.prefix("\x1b[1;2D" * 2 + "Hello")
    terminal.wait_for("Hello")
    assert sizes(home) == [(34, 20), (42, 20)]


def test_a_name_keeps_its_joiners(home, terminal):
    terminal.prefix(",")
    terminal.type("\x15👨‍💻\r")
    wait_until(lambda: home.panes()[0]["title"] == "👨‍💻")


def test_a_bell_does_not_hide_the_state_of_an_agent_in_the_same_tab(server):
    outer = server.attach()
    ringer = server.create("sh", "-c", "read go; printf '\\a'; cat")
    agent = server.json("terminal", "split", "--pane", ringer["id"], "--program", "cat")
    server.send(ringer, "go")
    outer.wait_for("! sh bell")
    server.report(agent, "working")
    outer.wait_for("bot working")
