"""A task from Review, and replies that must or must not be held."""

from tests.support.fake_agent import FakeAgent
from tests.ui.review.scene import answer, open_review, selected


def test_a_reply_is_held_from_an_agent_that_never_asked(server):
    agent = FakeAgent(server, server.root)
    item = agent.prompt("hello", "--wait")
    assert (
        server.json("review", "reply", item["id"], "--text", "same", "--wait")["kind"] == "answer"
    )
    pane = server.create("cat")
    item = answer(server, pane, "Before")
    server.json("terminal", "restart", "--pane", pane["id"])
    held = server.json("review", "reply", item["id"], "--text", "too late")
    assert (held["delivery"], "restarted" in held["reason"]) == ("queued", True)
    pane = server.create("cat")
    answer(server, pane, "First conversation", session_id="one")
    server.report(pane, "bind", "bot", {"session_id": "two"})
    outer = open_review(server, 120, 30)
    outer.type("rfor the first\r")
    outer.wait_for("another conversation")
    assert "for the first" not in server.json("terminal", "read", "--pane", pane["id"])["text"]


def test_a_wide_dialog_gets_the_whole_width(server):
    command = "Run " + "very-long-option " * 4 + "end?"
    server.report(server.create("sh", "-c", f"echo '{command}'; cat"), "waiting")
    outer = open_review(server)
    outer.wait_for(command)
    assert "waiting for you" in selected(outer)


def test_a_draft_shows_in_another_terminal_as_it_is_typed(server):
    answer(server, server.create("cat"), "First")
    server.create("cat", flags=["--focus"])
    writer, watcher = open_review(server), open_review(server, 40, 15)
    watcher.type("\r")
    writer.type("rshared words")
    watcher.wait_for("Draft · shared words")
