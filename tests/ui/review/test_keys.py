"""Review's keys are commands: they can be rebound, listed, and run from a script."""

from tests.ui.review.scene import QUIET, answer, open_review, selected, statuses

REBOUND = """
[review.keys]
e = ""
"ctrl+t" = "inbox done"
"f2" = "terminal rename --title seen"
"""


def test_a_rebound_key_acts_and_shows_in_the_hints_and_in_help(home):
    home.configure(QUIET + REBOUND)
    server = home.start()
    server.create("cat")
    pane = server.create("cat")
    server.create("cat")
    answer(server, pane, "First")
    outer = open_review(server, 120, 60)
    outer.wait_for("ctrl+t done")
    outer.type("e?")
    outer.wait_for("terminal rename --title seen")
    assert statuses(server) == {"First": "unread"}
    outer.type("x\x1bOQ")
    outer.wait_until(
        lambda: server.json("terminal", "show", "--pane", pane["id"])["title"] == "seen"
    )
    outer.type("\x14")
    outer.wait_for("All clear")
    assert statuses(server) == {"First": "done"}


def test_a_script_runs_an_action_in_the_open_review(server):
    pane = server.create("cat")
    answer(server, pane, "First")
    answer(server, pane, "Second")
    assert "Review is not open" in server.run("inbox", "down").stderr
    outer = open_review(server)
    server.json("inbox", "down")
    outer.wait_until(lambda: "First" in selected(outer))


def test_a_reply_has_undo(server):
    answer(server, server.create("cat"), "First")
    outer = open_review(server)
    outer.type("rkeep these words")
    outer.wait_for("keep these words")
    outer.type("\x15")
    outer.wait_gone("keep these")
    outer.type("\x1a")
    outer.wait_for("keep these words")
