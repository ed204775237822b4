"""No turn vanishes: one that stops without an answer is an item, and leads back to its agent."""

import pytest

from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, wait_for_launches


def items(server):
    return [(item["reason"], item["prompt"]) for item in server.json("review", "list")][::-1]


def only_item(server):
    (item,) = wait_until(lambda: server.json("review", "list"))
    return item


def patch_of(server, item):
    return server.json("review", "diff", item["id"])["patch"]


def test_a_crash_is_an_item_with_its_diff_and_the_tab_says_failed(project, server, start_agent):
    terminal = server.attach()
    agent = start_agent(cwd=server.project, in_shell=True)
    error = server.error(
        "agent", "prompt", "--pane", agent.id, "--wait", "--text=!write a.txt lost\n!exit"
    )
    item = only_item(server)
    assert (error["exit"], item["kind"], item["reason"]) == (4, "error", "exited")
    assert "+lost" in patch_of(server, item)
    terminal.wait_for("failed")


def test_a_late_answer_replaces_the_item_that_said_there_was_none(project, server):
    pane = server.create("cat")
    server.report(pane, "working", payload={"prompt": "Go"})
    project.write({"a.txt": "done\n"})
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
    assert only_item(server)["reason"] == "exited"
    server.report(pane, "complete", payload={"vibelinkFinalResponse": "Done."})
    assert items(server) == [(None, "Go")]
    assert "+done" in patch_of(server, only_item(server))


def test_an_interrupt_is_an_item_only_if_it_left_edits_and_no_hook_forbids_it(project, server):
    pane = server.create("cat")
    endings = {
        "no edits": {"vibelinkInterrupted": True, "vibelinkReason": "interrupted"},
        "silenced": {"vibelinkInterrupted": True},
        "edits": {"vibelinkInterrupted": True, "vibelinkReason": "interrupted"},
    }
    for prompt, ending in endings.items():
        server.report(pane, "working", payload={"prompt": prompt})
        if prompt != "no edits":
            project.write({"a.txt": prompt})
        server.report(pane, "complete", payload=ending)
    assert "+edits" in patch_of(server, only_item(server))
    assert items(server) == [("interrupted", "edits")]


def test_a_failed_pane_says_so_until_its_next_turn(server, agent):
    assert agent.prompt("!fail No luck", "--wait")["reason"] == "failed"
    (listed,) = server.json("agent", "list")
    assert (listed["state"], listed["label"]) == ("idle", "failed")
    assert server.json("agent", "continue", "--pane", agent.id)["delivery"] == "delivered"
    wait_until(lambda: server.json("agent", "list")[0]["label"] == "idle")
    assert server.error("agent", "continue", "--pane", agent.id)["code"] == "conflict"


@pytest.mark.parametrize("how", ["stop", "power cut"])
def test_a_turn_that_a_stop_cuts_off_is_filed_once_at_the_next_start(project, server, how):
    pane = server.create("cat")
    server.report(pane, "working", payload={"prompt": "Go"})
    project.write({"a.txt": "half done\n"})
    wait_until((server.data / "open-turns.json").exists)
    server.json("server", "stop") if how == "stop" else server.power_cut()
    assert items(server.start()) == [("exited", "Go")]
    assert how != "stop" or "+half done" in patch_of(server, only_item(server))
    server.json("server", "restart")
    assert items(server) == [("exited", "Go")]


def test_a_closed_conversation_is_reopened_from_its_item(home):
    install_stand_in(home, "claude", "--manual")
    pane = home.start().create("claude", "--model", "x")
    home.send(pane, '!report complete {"session_id": "s1", "last_assistant_message": "Hi"}')
    item = only_item(home)
    assert home.json("review", "reopen", item["id"])["id"] == pane["id"]
    home.json("terminal", "close", "--pane", pane["id"])
    assert home.json("review", "reopen", item["id"])["id"] != pane["id"]
    assert wait_for_launches(home, 2)[1][2:] == ["--model", "x", "--resume", "s1"]


def test_reopening_restores_a_discarded_task(home, project):
    install_stand_in(home, "claude", "--manual")
    pane = home.start().json("agent", "start", "claude", "--worktree", "topic")
    home.send(pane, "!write new.txt kept")
    home.send(pane, '!report complete {"session_id": "s1", "last_assistant_message": "Hi"}')
    item = only_item(home)
    home.json("task", "discard", "topic")
    home.json("review", "reopen", item["id"])
    assert wait_for_launches(home, 2)[1][1:] == [item["cwd"], "--resume", "s1"]
    assert "+kept" in home.json("task", "diff", "topic")["patch"]
