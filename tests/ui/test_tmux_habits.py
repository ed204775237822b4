"""What people who come from tmux reach for, by its key."""

import pytest

from tests.support import wait_until

ALT = "\x1b"
DRAG, MIDDLE = 32, 1


def sizes(home):
    return [(pane["cols"], pane["rows"]) for pane in home.panes()]


def focus(home):
    return home.json("status")["focusedPaneId"]


def split(home, terminal, keys):
    terminal.prefix("\x02".join(keys))
    wait_until(lambda: len(home.panes()) == len(keys) + 1)
    return [pane["id"] for pane in home.panes()]


def test_a_key_can_be_bound_without_the_prefix(home, terminal):
    home.configure('[direct_keys]\n"alt+h" = "terminal focus --direction left"\n')
    left, right = split(home, terminal, "%")
    terminal.type(f"cat -v\r{ALT}j\r")
    terminal.wait_for("^[j")
    terminal.type(f"{ALT}hecho left-$((1+1))\r")
    home.wait(left, "--text", "left-2")
    assert "^[h" not in home.read(right)
    terminal.prefix("?")
    terminal.wait_for("Press ^B, then a key")
    terminal.type("j" * 40)
    terminal.wait_for("alt+h Focus a pane: left")


@pytest.mark.parametrize(
    ("key", "problem"), [("h", "would swallow"), ("enter", "would swallow"), ("ctrl+b", "prefix")]
)
def test_a_key_that_typing_needs_cannot_be(home, key, problem):
    home.configure(f'[direct_keys]\n"{key}" = "tab next"\n')
    assert problem in home.error("config", "check")["message"]


def test_a_popup_floats_over_the_living_layout_and_gives_the_focus_back(home, terminal):
    (under,) = home.panes()
    terminal.prefix("`stty size\r")
    terminal.wait_for("│16 64")
    home.send(under, "echo $((6*7))")
    terminal.wait_until(lambda: terminal.lines[2].startswith("42"))
    assert sizes(home)[0] == (80, 22)
    terminal.type("exit\r")
    terminal.wait_gone("│")
    assert (focus(home), len(home.panes())) == (under["id"], 1)


def test_a_popup_keeps_a_commands_output_until_a_key_closes_it(home, terminal):
    terminal.type("vibelink terminal popup -- sh -c 'echo from-$0; exit 3' popup\r")
    terminal.wait_for("│from-popup")
    terminal.wait_for("exited with status 3")
    terminal.type("q")
    terminal.wait_gone("│")
    assert home.error("terminal", "popup", "--", "no-such-program")["code"] == "not_found"
    assert len(home.panes()) == 1


def test_a_popup_outlives_its_client_and_can_become_a_tab(home, terminal):
    terminal.prefix("`echo kept-$((1+2))\r\x02d")
    assert terminal.wait_exit() == 0
    again = home.attach(80, 24)
    again.wait_for("kept-3")
    again.wait_for("POPUP")
    again.prefix("!")
    wait_until(lambda: sizes(home) == [(80, 22)] * 2)


def test_a_pane_breaks_out_and_joins_back_where_it_was(home, terminal):
    panes = split(home, terminal, '%"')
    terminal.prefix("k\x02L")
    wait_until(lambda: sizes(home)[0] == (40, 20))
    before = sizes(home)
    terminal.prefix("!")
    wait_until(lambda: sizes(home)[2] == (80, 22))
    assert focus(home) == panes[1]
    assert home.error("terminal", "break")["code"] == "conflict"
    terminal.prefix("@")
    wait_until(lambda: sizes(home) == before)
    assert ([pane["id"] for pane in home.panes()], focus(home)) == (panes, panes[1])


def test_any_pane_joins_the_last_tab_or_a_named_pane_of_its_workspace(home, terminal):
    first, second, third = split(home, terminal, "cc")
    terminal.prefix("@")
    wait_until(lambda: sizes(home) == [(80, 22), (38, 20), (38, 20)])
    home.json("terminal", "join", "--pane", first, "--to", third, "--direction", "down")
    assert [pane["id"] for pane in home.panes()] == [second, third, first]
    other = home.json("workspace", "create", "--folder", home.root)
    stranger = home.create("cat", flags=["--workspace", other["id"]])
    for beside in (stranger["id"], second):
        assert home.error("terminal", "join", "--pane", first, "--to", beside)["code"] == "conflict"


def test_the_last_tab_and_moving_a_tab(home, terminal):
    first, second, third = split(home, terminal, "cc")
    terminal.prefix("1\x02\t")
    terminal.prefix(".x\r")
    terminal.wait_for("not a tab's number")
    terminal.prefix(".1\r")
    wait_until(lambda: [pane["id"] for pane in home.panes()] == [third, first, second])
    terminal.prefix("\t")
    wait_until(lambda: focus(home) == first)


def test_layouts(home, terminal):
    split(home, terminal, "%%%")
    terminal.prefix(f"{ALT}5")
    wait_until(lambda: sizes(home) == [(38, 9)] * 4)
    terminal.prefix(f"{ALT}4")
    wait_until(lambda: sizes(home) == [(46, 20), (30, 5), (30, 6), (30, 5)])
    terminal.prefix(" \x02 ")
    wait_until(lambda: sizes(home) == [(18, 20)] * 4)
    terminal.resize(80, 12)
    wait_until(lambda: sizes(home) == [(18, 8)] * 4)
    assert "no room" in home.error("tab", "layout", "even-vertical")["message"]


def test_typing_in_all_panes_is_marked_in_every_terminal(home, terminal):
    left, right = split(home, terminal, "%")
    other = home.attach(60, 16)
    terminal.prefix("*echo both-$((1+1))\r")
    for each in (terminal, other):
        each.wait_until(lambda each=each: each.text.count("SYNC") == 3)
    for pane in (left, right):
        home.wait(pane, "--text", "both-2")
    terminal.prefix("*echo one-$((1+2))\r")
    home.wait(right, "--text", "one-3")
    other.wait_gone("SYNC")
    assert "one" not in home.read(left)


def test_links_open_in_the_browser_and_in_the_editor(home):
    (tool := home.root / "tool").write_text(f'#!/bin/sh\necho "$@" >> {home.root}/opened\n')
    tool.chmod(0o755)
    (home.project / "app.py").touch()
    terminal = home.attach(env={"BROWSER": str(tool), "EDITOR": f"{tool} -w"})
    terminal.prefix("u")
    terminal.wait_for("There is no URL")
    terminal.type("clear; echo '(http://x.test/?a=$(id)&b).' app.py:$((3*4)) gone.py:3\r")
    terminal.wait_for("app.py:12")
    terminal.prefix("ugone")
    terminal.wait_for("Nothing matches")
    terminal.escape()
    terminal.prefix("uapp\x19")
    wait_until(lambda: terminal.clipboard == ["app.py:12"])
    terminal.prefix("uhttp\r")
    wait_until((opened := home.root / "opened").exists)
    terminal.prefix("uapp\r")
    expected = ["http://x.test/?a=$(id)&b", f"-w +12 {home.project}/app.py"]
    wait_until(lambda: opened.read_text().splitlines() == expected)


def test_with_no_browser_a_url_is_copied(terminal):
    terminal.type("clear; echo https://x.test/$((1+1))\r")
    terminal.wait_for("x.test/2")
    terminal.prefix("u\r")
    wait_until(lambda: terminal.clipboard == ["https://x.test/2"])


def test_a_drag_held_at_the_edge_scrolls_on(terminal):
    terminal.type("clear; seq 1001 $((1000+60))\r")
    terminal.wait_for("1059")
    x, y = terminal.find("1060")
    terminal.mouse(0, x + 3, y)
    terminal.mouse(DRAG, 0, 0)
    terminal.wait_for("1001")
    terminal.mouse(0, 0, 0, release=True)
    wait_until(lambda: terminal.clipboard)
    assert terminal.clipboard[0].split()[-60:] == [str(n) for n in range(1001, 1061)]


def test_the_middle_button_pastes_what_any_terminal_selected(home, terminal):
    terminal.type("clear; echo word$((4+4))\r")
    x, y = terminal.find("word8")
    terminal.drag((x, y), (x + 4, y))
    wait_until(lambda: terminal.clipboard)
    other = home.attach(60, 16)
    other.mouse(MIDDLE, 5, 5)
    other.wait_for("$ word8")
