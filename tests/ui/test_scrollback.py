import pytest

from tests.support import wait_until

URL = "https://example.com/" + "long/" * 30


@pytest.fixture
def filled(terminal):
    terminal.type("seq -f 'line %g' 500\r")
    terminal.wait_for("line 500\n$")
    return terminal


def test_the_wheel_scrolls_and_the_view_holds_still_until_typing_returns(home, filled):
    for _ in range(10):
        filled.mouse(64, 5, 5)
    filled.wait_for("SCROLL  30/")
    view = filled.lines[1:-1]
    home.send(home.panes()[0], "seq 100")
    filled.wait_for("SCROLL  131/")
    assert filled.lines[1:-1] == view
    filled.type("echo back-$((3+4))\r")
    filled.wait_for("back-7")


def test_copy_mode_searches_selects_and_pastes(filled):
    filled.prefix("/line 42\r")
    filled.wait_for("line 429")
    filled.type("gg/line 77\rVjy")
    filled.wait_for("OSC 52")
    assert [text.rstrip("\n") for text in filled.clipboard] == ["line 77\nline 78"]
    filled.prefix("]")
    filled.wait_for("$ line 77")


def test_a_wrapped_line_copies_as_one_through_a_clipboard_program(home):
    xclip = home.root / "bin" / "xclip"
    xclip.parent.mkdir()
    xclip.write_text('#!/bin/sh\ncat > "$HOME/part"; mv "$HOME/part" "$HOME/clipboard"\n')
    xclip.chmod(0o755)
    env = {"PATH": f"{xclip.parent}:/usr/bin:/bin", "DISPLAY": ":0"}
    terminal = home.attach(80, 24, args=["--", "sh", "-c", f"echo {URL}; cat"], env=env)
    terminal.wait_for("long/")
    terminal.drag((0, 1), (79, 3))
    terminal.wait_for("Copied")
    assert (home.path / "clipboard").read_text().rstrip("\n") == URL
    assert terminal.clipboard == []


def test_double_and_triple_clicks_copy_a_word_and_a_line(filled):
    x, y = filled.find("line 490")
    filled.type(f"\x1b[<0;{x + 7};{y + 1}M\x1b[<0;{x + 7};{y + 1}m" * 2)
    wait_until(lambda: filled.clipboard[-1:] == ["490"])
    filled.type(f"\x1b[<0;{x + 1};{y + 2}M\x1b[<0;{x + 1};{y + 2}m" * 3)
    wait_until(lambda: filled.clipboard[-1].rstrip("\n") == "line 491")


def test_search_across_panes_goes_to_the_line(home, terminal):
    pane = home.create("sh", "-c", "echo a [needle] here; seq 300; cat")
    home.wait(pane, "--text", "300")
    terminal.prefix("f[needle]\r")
    terminal.wait_for("COPY")
    terminal.wait_for("a [needle] here")
    assert home.json("status")["focusedPaneId"] == pane["id"]


def test_a_program_may_write_the_clipboard(terminal):
    terminal.type("printf '\\e]52;c;aGk=\\a'\r")
    wait_until(lambda: terminal.clipboard == ["hi"])


def test_resizing_loses_no_line(home, terminal):
    terminal.type("clear; seq -f '%0100g' 500\r")
    terminal.wait_for("0500\n$")
    pane = home.panes()[0]
    for size in ((40, 10), (150, 45)):
        terminal.resize(*size)
        wait_until(lambda: home.pane(pane)["cols"] == size[0])  # noqa: B023
    lines = home.read(pane, "--source", "history").split("\n")
    assert [line for line in lines if line.isdigit()] == [f"{n:0100}" for n in range(1, 501)]


def test_selecting_in_a_busy_pane_does_not_leave_it_frozen(home, filled):
    x, y = filled.find("line 490")
    filled.mouse(0, x, y)
    filled.mouse(32, x + 7, y)
    filled.wait_for("SCROLL")
    home.send(home.panes()[0], "seq -f 'later %g' 100")
    filled.wait_for("SCROLL  101/")
    filled.mouse(0, x + 7, y, release=True)
    filled.wait_for("later 100")
    assert filled.clipboard == ["line 490"]
