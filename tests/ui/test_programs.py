"""Real full-screen programs, seen through the real outer terminal."""

import shutil

import pytest

from tests.support import wait_until


def run(terminal, line):
    if not shutil.which(program := line.split()[0], path="/usr/bin:/bin"):
        pytest.skip(f"{program} is not installed")
    terminal.type(f"echo before-$((4+4)); {line}; echo after-$?\r")


def assert_back_at_the_shell(terminal):
    terminal.wait_for("after-0")
    assert "before-8" in terminal.text


def test_vim(home, terminal):
    run(terminal, "vim -u NONE -N note.txt")
    terminal.wait_for('note.txt" [New')
    terminal.type("i한글 text\x1b")
    terminal.wait_until(lambda: terminal.lines[1] == "한글 text" and terminal.cursor.x == 8)
    terminal.type("\x1b[D\x1b[Dx:wq\r")
    assert_back_at_the_shell(terminal)
    assert (home.project / "note.txt").read_text() == "한글 txt\n"


def test_less_scrolls_by_key_and_wheel(home, terminal):
    (home.project / "long").write_text("".join(f"row {n}\n" for n in range(1, 200)))
    run(terminal, "less long")
    terminal.wait_for("row 21")
    terminal.type("\x1b[B")
    terminal.wait_until(lambda: terminal.lines[1] == "row 2")
    terminal.mouse(65, 5, 5)
    terminal.wait_until(lambda: terminal.lines[1] == "row 5")
    terminal.type("q")
    assert_back_at_the_shell(terminal)


def test_htop_takes_the_mouse(terminal):
    run(terminal, "htop")
    terminal.click(*terminal.find("Quit"))
    assert_back_at_the_shell(terminal)


def test_tmux(home, terminal):
    run(terminal, "tmux -S inner.sock -f /dev/null new-session sh")
    terminal.wait_for("[0] 0:")
    terminal.type("\x02\x02%")
    terminal.wait_for("│")
    pane = home.panes()[0]
    wait_until(lambda: "\n".join(terminal.lines[1:-1]) == home.read(pane))
    terminal.type("tmux kill-server\r")
    terminal.wait_for("after-")
