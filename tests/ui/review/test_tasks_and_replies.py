"""A task from Review, and replies that must or must not be held."""

from tests.support.fake_agent import FakeAgent
from tests.tasks.desk import Desk
from tests.ui.review.scene import QUIET, answer, open_review, selected


def test_a_task_is_read_checked_and_landed_by_keyboard(home):
    home.configure(QUIET)
    desk = Desk(home)
    desk.advance(
        {".vibelink.toml": '[worktree]\ncheck = "echo checked $((6 * 7)); test -e ready"\n'}
    )
    tree = desk.new(committed={"committed.txt": "early\n"}, uncommitted={"loose.txt": "late\n"})
    desk.task("rename", "--title", "Fix the race")
    home.create("cat")
    answer(home, home.create("cat", flags=["--cwd", tree.path]), "Fixed")
    outer = open_review(home, 100, 30)
    assert "Fix the race" in selected(outer)
    outer.type("t")
    for words in ("+ early", "+ late"):
        outer.wait_for(words)
    outer.type("C")
    outer.wait_for("echo checked $((6 * 7))")
    outer.type("y")
    for words in ("checked 42", "Check ✗", "F send failure"):
        outer.wait_for(words)
    tree.write({"ready": ""})
    outer.type("L")
    outer.wait_for("Land topic on main?")
    outer.type("y")
    outer.wait_until((desk.main.path / "loose.txt").exists)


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


def test_a_reply_written_at_a_dialog_goes_in_when_that_is_denied(server):
    agent = FakeAgent(server, server.root, "--prompt", "!ask rm -r dist")
    agent.wait_for_state("waiting")
    outer = open_review(server)
    outer.type("ruse make clean\r")
    outer.wait_for("OUTBOX")
    agent.type("n")
    outer.wait_until(lambda: "use make clean" in agent.prompts)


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
