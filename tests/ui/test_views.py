"""Two real clients of different sizes, each with a view of its own."""

import os
import signal

import pytest

from tests.support import wait_until
from tests.support.outer import OuterTerminal

FOCUS_OUT = "\x1b[O"


@pytest.fixture
def wide(home):
    wide = home.attach(140, 40)
    wide.wait_for("$")
    return wide


@pytest.fixture
def narrow(home, wide):
    narrow = home.attach(60, 16)
    narrow.wait_for("$")
    return narrow


def size_of(home, pane):
    shown = home.pane(pane)
    return shown["cols"], shown["rows"]


def places(home):
    return [client["paneId"] for client in home.json("client", "list")]


def test_a_second_project_leaves_the_first_terminal_where_it_was(home, wide):
    (other := home.root / "other").mkdir()
    second = home.attach(60, 16, cwd=other)
    second.wait_for("$")
    wide.type("echo first-${PWD##*/}\r")
    second.type("echo second-${PWD##*/}\r")
    wide.wait_for("first-project")
    second.wait_for("second-other")
    clients = home.json("client", "list")
    assert len({client.pop("id") for client in clients}) == 2
    assert clients == [
        {"cols": cols, "rows": rows, "workspaceId": pane["workspaceId"], "paneId": pane["id"]}
        for pane, (cols, rows) in zip(home.panes(), [(140, 40), (60, 16)], strict=True)
    ]


def test_the_prefix_copy_mode_and_screens_belong_to_one_terminal(home, wide, narrow):
    for keys, sign in [("[", " COPY "), ("r", "Review  "), ("?", "Twice sends it")]:
        wide.prefix(keys)
        wide.wait_for(sign)
        narrow.type(f"clear; echo $(({ord(keys)}+1000))\r")
        narrow.wait_for(str(ord(keys) + 1000))
        assert sign not in narrow.text
        wide.escape()
        wide.wait_gone(sign)
    wide.prefix("")
    wide.wait_until(lambda: wide.terminal.line(wide.terminal.screen_top + 39).runs()[1][1].reverse)
    narrow.type("x")
    narrow.wait_for("$ x")
    wide.type("c")
    wait_until(lambda: len(home.panes()) == 2)
    assert places(home) == [pane["id"] for pane in reversed(home.panes())]


def test_focus_and_zoom_are_each_terminals_own_within_one_tab(home, wide, narrow):
    wide.prefix("%")
    narrow.wait_for("┌")
    left, right = (pane["id"] for pane in home.panes())
    assert places(home) == [right, left]
    narrow.prefix("zstty size\r")
    narrow.wait_for("14 60")
    wide.type("stty size\r")
    wide.wait_for("36 68")
    assert ("┌" in wide.text, "┌" in narrow.text) == (True, False)
    wide.prefix("x")
    wide.wait_gone("┌")
    assert places(home) == [left, left]


def test_a_pane_has_the_size_of_its_last_typist_and_is_cropped_or_padded_elsewhere(
    home, wide, narrow
):
    pane = home.panes()[0]
    assert size_of(home, pane) == (140, 38)
    wide.type(
        "clear; for i in $(seq 30); do printf \"%02d$(printf '한%.0s' {1..60})\\n\" $i; done\r"
    )
    rows = [f"{number:02}" + "한" * 29 for number in range(18, 31)]
    narrow.wait_until(lambda: narrow.lines[1:15] == [*rows, "$"])
    narrow.wait_until(lambda: (narrow.cursor.x, narrow.cursor.y) == (2, 14))
    narrow.wait_for("140x38 until you type here")
    narrow.type("clear; stty size\r")
    wide.wait_until(lambda: wide.lines[1:39] == ["14 60", "$", *[""] * 36])
    wide.prefix("c\x02p")
    wait_until(lambda: len(home.panes()) == 2 and places(home) == [pane["id"]] * 2)
    assert size_of(home, pane) == (60, 14)
    narrow.prefix("d")
    wait_until(lambda: size_of(home, pane) == (140, 38))


def test_a_script_means_the_client_that_typed_last(home, wide, narrow):
    wide.prefix("c")
    wait_until(lambda: len(home.panes()) == 2)
    first, second = (pane["id"] for pane in home.panes())
    home.attach()
    assert home.json("terminal", "show")["id"] == second
    narrow.type("a")
    wait_until(lambda: home.json("terminal", "show")["id"] == first)
    home.json("view", "help")
    narrow.wait_for("Twice sends it")
    assert "Twice sends it" not in wide.text


def test_a_terminal_that_attaches_again_returns_to_its_own_place(home, wide):
    (other := home.root / "other").mkdir()
    script = f"{home.executable}; read; {home.executable}"
    second = OuterTerminal(["sh", "-c", script], home.env, home.project, 60, 16)
    try:
        second.wait_for("$")
        second.prefix(f"w{other}\r\x02cecho here-$((1+1))\r")
        second.wait_for("here-2")
        second.prefix("d")
        second.wait_for("Detached")
        home.attach(cwd=other).prefix("1d")
        wide.type("echo busy-$((2+2))\r")
        wide.wait_for("busy-4")
        second.type("\r")
        second.wait_for("here-2")
    finally:
        second.close()


def test_each_terminal_has_its_own_keyboard_protocol_and_lends_its_colours(home, wide):
    light = home.attach(60, 16, light=True)
    light.prefix("cprintf '\\e[>1u'; cat\r")
    light.wait_until(lambda: light.modes.kitty_flags == 1 and len(home.panes()) == 2)
    ask = "printf '\\033]11;?\\007'; IFS= read -rs -d / first; echo \"got ${first#*rgb:}\"\r"
    wide.type(ask)
    wide.wait_for("got 1010")
    assert wide.modes.kitty_flags == 0


def test_drafts_and_read_marks_are_shared_and_live(home, wide, narrow):
    home.configure("[notifications]\ntoast = false\n")
    home.report(home.create("cat"), "complete", payload={"vibelinkFinalResponse": "All done."})
    narrow.wait_for("Review 1")
    wide.prefix("r")
    wide.wait_for("All done.")
    wide.type("\r")
    narrow.wait_gone("Review 1")
    narrow.prefix("r")
    narrow.wait_for("All done.")
    for terminal in (wide, narrow):
        terminal.type("r")
        terminal.wait_for("Reply to")
    wide.type("from the desk")
    narrow.wait_for("from the desk")


def test_a_notification_goes_to_one_terminal_and_none_for_a_pane_in_sight(home, wide, narrow):
    home.configure("[notifications]\nmerge_seconds = 0\ndesktop = false\n")
    seen = home.json("terminal", "split", "--program", "cat")
    hidden = home.create("cat")
    narrow.type(FOCUS_OUT + "a")
    narrow.wait_for("$ a")
    home.report(seen, "waiting", agent="in-sight")
    home.report(hidden, "waiting", agent="hidden")
    wide.wait_until(lambda: "hidden" in wide.lines[-1] and b"\a" in wide.output)
    assert (wide.output.count(b"\a"), narrow.output.count(b"\a")) == (1, 0)
    assert "hidden" not in narrow.lines[-1]


@pytest.mark.parametrize("fault", ["stalls", "dies", "1x1"])
def test_a_client_in_trouble_affects_no_other(home, wide, narrow, fault):
    wide.type("seq 60000 | sed 's/./\\x1b[3&m&/g'; tput sgr0; read; stty size\r")
    narrow.wait_gone("$")
    if fault == "1x1":
        narrow.resize(1, 1)
        wait_until(lambda: home.json("client", "list")[1]["cols"] < 60)
    else:
        os.kill(narrow.pid, signal.SIGSTOP if fault == "stalls" else signal.SIGKILL)
    wide.type("\r")
    wide.wait_for("38 140")
    if fault == "1x1":
        narrow.resize(60, 16)
    elif fault == "stalls":
        os.kill(narrow.pid, signal.SIGCONT)
    if fault != "dies":
        narrow.wait_for("38 140")
