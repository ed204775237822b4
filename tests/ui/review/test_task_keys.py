"""The keys that take a task on from its item, in a terminal as small as a phone's."""

from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, logged, wait_for_launches
from tests.tasks.desk import Desk
from tests.ui.review.scene import QUIET


def test_continue_send_a_failure_open_a_shell_discard_and_reopen(home):
    home.configure(QUIET)
    install_stand_in(home, "claude")
    desk = Desk(home)
    prompt = "!write new.txt first line\\n\n!fail Overloaded"
    pane = home.json("agent", "start", "claude", "--worktree", "topic")
    home.wait(pane, "--state", "idle")
    home.report(pane, "bind", "claude", {"session_id": "s1"})
    home.json("agent", "prompt", "--pane", pane["id"], "--text", prompt)
    wait_until(lambda: home.json("review", "list"))
    outer = home.attach(40, 15)

    def sends(key, words):
        count = len(home.json("review", "list"))
        outer.type(key)
        outer.wait_until(lambda: len(home.json("review", "list")) > count)
        assert words in logged(home.root, "prompt")[-1]

    outer.prefix("rd")
    outer.wait_for("+ first line")
    sends("+", "ontinue")
    desk.refusal("check", "--check", "echo broken-$((6*7)); false", code="check_failed")
    sends("F", "broken-42")

    outer.type("!")
    outer.wait_until(lambda: len(home.panes()) == 2)
    outer.type("cat new.txt; exit\r")
    outer.wait_until(lambda: len(home.panes()) == 1)

    home.create("cat")
    outer.prefix("r")
    outer.wait_for("? keys")
    outer.type("\x18y")
    outer.wait_until(lambda: desk.task()["status"] == "discarded")
    outer.wait_gone("Discarding")
    outer.type("O")
    wait_for_launches(home, 2)
    assert "+first line" in desk.task("diff")["patch"]
