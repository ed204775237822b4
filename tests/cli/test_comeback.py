"""Attached terminals when their server goes, and the questions that `server` commands ask."""

import pytest

from tests.support import wait_until
from tests.ui.review.scene import answer
from vibelink_tui.cli.comeback import MAX_STARTS


def two_tabs(home):
    terminal = home.attach()
    terminal.prefix("c")
    wait_until(lambda: len(home.panes()) == 2)
    terminal.type("tab=second; echo in-$tab\r")
    terminal.wait_for("in-second")
    return terminal


@pytest.mark.parametrize(("how", "line"), [("restart", "was restarted"), ("kill", "unexpectedly")])
def test_a_terminal_comes_back_to_its_view_and_says_why(home, how, line):
    terminal = two_tabs(home)
    pids = [pane["pid"] for pane in home.panes()]
    home.json("server", "restart") if how == "restart" else home.kill()
    terminal.wait_for(line)
    terminal.type("echo again-$tab\r")
    terminal.wait_for("again-second")
    assert [pane["pid"] for pane in home.panes()] == pids


def test_a_server_that_keeps_crashing_is_left_down_and_the_programs_are_not(home):
    terminal = home.attach()
    (pane,) = home.panes()
    for _ in range(MAX_STARTS + 1):
        wait_until(lambda: home.run("status").returncode == 0 and home.json("status")["attached"])
        home.kill()
    assert terminal.wait_exit() == 3
    assert ("keeps crashing" in terminal.text, terminal.terminal.alternate) == (True, False)
    assert home.start().pane(pane)["pid"] == pane["pid"]


@pytest.mark.parametrize(("answer", "status"), [("", 6), ("y", 0)])
def test_stop_in_a_terminal_asks_first_when_an_agent_is_at_work(server, answer, status):
    pane = server.create("cat", flags=["--title", "the migration"])
    server.report(pane, "working")
    terminal = server.attach(args=["server", "stop"], ready=False)
    terminal.wait_for("[y/N]")
    assert "bot  working  the migration" in terminal.text
    terminal.type(f"{answer}\r")
    assert (terminal.wait_exit(), server.pid is None) == (status, status == 0)


def test_review_comes_back_with_the_reply_being_written_and_no_key_reaches_a_pane(server):
    pane = server.create("cat")
    older, _ = (answer(server, pane, text) for text in ("The older one", "The newer one"))
    terminal = server.attach()
    terminal.prefix("r")
    terminal.wait_for("? keys")
    terminal.type("jrbegun")
    terminal.wait_for("begun")
    subject = terminal.lines[0]
    server.json("server", "restart")
    terminal.type(" and ended")
    terminal.wait_for("begun and ended")
    assert (terminal.lines[0], server.read(pane)) == (subject, "")
    assert server.json("review", "show", older["id"])["status"] == "read"


def test_a_screen_that_was_closed_stays_closed_and_a_popup_floats_again(home):
    terminal = home.attach()
    terminal.prefix("r")
    terminal.wait_for("? keys")
    terminal.type("q")
    terminal.wait_gone("? keys")
    terminal.prefix("`echo pop-$((1+1))\r")
    terminal.wait_for("│pop-2")
    home.json("server", "restart")
    terminal.wait_for("was restarted")
    terminal.type("echo pop-$((1+2))\r")
    terminal.wait_for("│pop-3")
