"""A host's items, waiting agents and panes among the local ones."""

import subprocess

import pytest

from tests.hosts.sshd import Machine, wait_for_host
from tests.support import wait_until
from tests.support.fake_agent import FakeAgent
from vibelink_tui.hosts.remote_panes import styled_text


def everywhere(home, *flags):
    return home.json("review", "list", "--all-hosts", *flags)


def wait_for_summaries(home, *summaries):
    wait_until(
        lambda: [item["summary"] for item in everywhere(home)] == list(summaries),
        describe=lambda: (everywhere(home), home.json("host", "list")),
    )


@pytest.fixture
def far_agent(box):
    return FakeAgent(box, box.root, cwd=box.project)


def open_review(home, text):
    terminal = home.attach(120, 32)
    terminal.prefix("r")
    terminal.wait_for(text)
    return terminal


def test_items_are_listed_searched_counted_and_kept_in_step(server, box, far_agent):
    server.report(server.create("cat"), "complete", payload={"vibelinkFinalResponse": "Near"})
    there = far_agent.prompt("!say Far away", "--wait")
    wait_for_summaries(server, "Far away", "Near")
    far, near = everywhere(server)
    assert (far["host"], far["id"], far["paneId"]) == ("box", there["id"], far_agent.id)
    assert near["host"] is None
    assert [item["summary"] for item in server.json("review", "list")] == ["Near"]
    assert everywhere(server, "--search", "away") == [far]
    assert server.json("status")["unread"] == 2
    box.json("review", "done", there["id"])
    wait_until(lambda: server.json("status")["unread"] == 1)
    server.json("host", "remove", "box")
    assert everywhere(server) == [near]


def test_an_item_is_read_with_its_diff_answered_and_cleared(server, box, far_agent):
    (box.project / "a.txt").write_text("".join(f"line {n}\n" for n in range(1, 41)))
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *words], cwd=box.project, env=box.env, check=True)
    first = "!append a.txt brand new\\n\n!say Edited it"
    there = far_agent.prompt(first, "--wait")
    terminal = open_review(server, "Edited it")
    terminal.wait_for("box:project")
    terminal.type("d")
    terminal.wait_until(lambda: any("41" in x and "brand new" in x for x in terminal.lines))
    wait_until(lambda: box.json("review", "show", there["id"])["status"] == "read")
    terminal.type("r!say Again\r")
    far_agent.wait_for_prompts(first, "!say Again")
    wait_for_summaries(server, "Again", "Edited it")


def test_a_waiting_agent_is_announced_and_answered_in_place(server, box, far_agent):
    terminal = server.attach(120, 32)
    far_agent.prompt("!ask May I delete dist?\n!say Deleted")
    terminal.wait_for("box")
    assert server.json("status")["waiting"] == 1
    terminal.prefix("r")
    terminal.wait_for("NEEDS YOU")
    terminal.wait_for("May I delete dist?")
    terminal.type("\r")
    terminal.type("y")
    wait_for_summaries(server, "Deleted")
    assert server.json("status")["waiting"] == 0


def test_next_goes_to_the_remote_pane_which_streams_only_while_in_view(server, box):
    shell = box.create()
    box.send(shell, "echo from''before")
    terminal = server.attach(100, 30)
    box.report(shell, "complete", payload={"vibelinkFinalResponse": "Done"})
    wait_for_summaries(server, "Done")
    terminal.prefix("o")
    terminal.wait_for("frombefore")
    window = server.pane(server.json("status")["focusedPaneId"])
    terminal.type(
        "stty size; printf '\\033]52;c;aGk=\\007\\033[6n'; read -rsdR; echo one''answer\r"
    )
    terminal.wait_for(f"{window['rows']} {window['cols']}")
    terminal.wait_for("oneanswer")
    assert terminal.text.count("Review") == 1
    terminal.wait_until(lambda: terminal.clipboard == ["hi"])
    terminal.drag(*((x + n, y) for x, y in [terminal.find("oneanswer")] for n in (0, 8)))
    terminal.wait_until(lambda: terminal.clipboard == ["hi", "oneanswer"])
    terminal.prefix("1")
    terminal.wait_gone("frombefore")
    box.send(shell, "seq 200000; echo seq''done")
    box.wait(shell, "--text", "seqdone")
    assert "seqdone" not in server.read(window)
    terminal.prefix("2")
    terminal.wait_for("seqdone")
    box.json("terminal", "close", "--pane", shell["id"])
    wait_until(lambda: len(server.panes()) == 1)


@pytest.mark.parametrize("how", ["cut", "hang"])
def test_a_lost_link_costs_nothing(server, box, far_agent, how):
    far_agent.prompt("!say One", "--wait")
    terminal = open_review(server, "One")
    server.json("host", "open", "box", "--pane", far_agent.id)
    getattr(box.cable, how)()
    assert wait_for_host(server, connected=False)["error"]
    assert server.error("--host", "box", "status")["exit"] == 3
    far_agent.prompt("!say Two", "--wait")
    terminal.type("r!say Three\r")
    terminal.wait_for("box is offline")
    wait_until(lambda: server.json("queue", "list"))
    server.json("server", "restart")
    box.cable.plugged = True
    wait_for_summaries(server, "Three", "Two", "One")
    assert far_agent.prompts == ["!say One", "!say Two", "!say Three"]
    wait_until(lambda: server.json("queue", "list") == [])
    window = next(pane for pane in server.panes() if pane["title"].startswith("box:"))
    server.wait(window, "--text", "Three")


def test_a_reply_in_flight_is_unconfirmed_and_not_sent_again(server, box, far_agent):
    far_agent.prompt("!say One", "--wait")
    terminal = open_review(server, "One")
    box.cable.delay = 0.5
    terminal.type("r!say Two\r")
    wait_until(lambda: far_agent.prompts[1:])
    box.cable.cut()
    wait_until(lambda: [p["status"] for p in server.json("queue", "list")] == ["unconfirmed"])
    box.cable.delay, box.cable.plugged = 0, True
    wait_for_summaries(server, "Two", "One")
    (doubtful,) = server.json("queue", "list")
    assert server.error("host", "remove", "box")["code"] == "conflict"
    server.json("queue", "cancel", doubtful["id"])
    assert far_agent.prompts == ["!say One", "!say Two"]


def test_a_reply_is_held_from_a_conversation_that_never_asked(server, box):
    pane = box.create("cat")
    box.report(pane, "complete", payload={"vibelinkFinalResponse": "Old", "session_id": "one"})
    terminal = open_review(server, "Old")
    box.cable.cut()
    wait_for_host(server, connected=False)
    terminal.type("rfor the first\r")
    wait_until(lambda: server.json("queue", "list"))
    box.report(pane, "bind", payload={"session_id": "two"})
    box.cable.plugged = True
    terminal.wait_for("another conversation")
    assert "for the first" not in box.read(pane)
    (held,) = server.json("queue", "list")
    server.json("queue", "resend", held["id"])
    box.wait(pane, "--text", "for the first")


def test_tokens_are_copied_and_added_up(server, box):
    pane = box.create("cat")
    usage = {"model": "opus", "inputTokens": 12_000, "outputTokens": 340}
    for text in ("One", "Two"):
        payload = {"vibelinkFinalResponse": text, "vibelinkUsage": usage}
        box.report(pane, "complete", payload=payload)
    wait_for_summaries(server, "Two", "One")
    assert everywhere(server)[0]["usage"] == box.json("review", "list")[0]["usage"]
    terminal = open_review(server, "opus · 12k in · 340 out")
    terminal.prefix("t")
    terminal.wait_for("opus · 24k in · 680 out")


def test_two_hosts_that_add_each_other_show_each_item_once(box, tmp_path):
    other = Machine(tmp_path / "other")
    try:
        other.add_to(box, "other")
        box.add_to(other)
        for home, text in ((box, "From box"), (other, "From other")):
            home.report(home.create("cat"), "complete", payload={"vibelinkFinalResponse": text})
        for home in (box, other):
            wait_for_summaries(home, "From other", "From box")
    finally:
        other.close()


def test_a_screen_keeps_its_colours_and_nothing_else():
    text = "\x1b[1;31mred\x1b]8;;http://a\x1b\\link\x1b[2J\x9b"
    assert styled_text(text) == "\x1b[1;31mredlink␛[2J\ufffd"
