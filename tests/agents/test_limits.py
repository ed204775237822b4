"""A usage limit holds an account's queues until its reset, and no longer."""

import asyncio
import json
import time

from tests.support import wait_until
from vibelink_tui.prompts import pacer


def labels(server):
    return [agent["label"] for agent in server.json("agent", "list")]


def test_all_panes_of_the_account_wait_and_one_notification_tells(home, start_agent):
    told = home.root / "told"
    command = ["sh", "-c", f"echo $VIBELINK_NOTIFY_KIND >> {told}"]
    home.configure(f"[notifications]\nmerge_seconds = 0\ncommand = {json.dumps(command)}\n")
    first, second, other = start_agent(), start_agent(), start_agent("--agent-id", "other")
    reset = int(time.time()) + 3600
    second.prompt(f"!hold\n!limit {reset}")
    item = first.prompt(f"!limit {reset}", "--wait")
    second.signal()
    assert (item["kind"], item["reason"]) == ("error", "limit")
    label = time.strftime("limited until %H:%M", time.localtime(reset))
    wait_until(lambda: labels(home) == [label, label, "idle"])
    assert "usage limit" in second.prompt("Next")["reason"]
    other.prompt("Free", "--wait")
    wait_until(lambda: told.exists() and "finished" in told.read_text())
    assert told.read_text().split() == ["limited", "finished"]
    home.json("queue", "release", "--pane", second.id)
    wait_until(lambda: "Next" in second.prompts and labels(home) == ["failed", "idle", "idle"])


def test_after_the_reset_the_cut_off_turn_goes_on_first_and_then_the_queue(home, start_agent):
    home.configure('[limits]\ncontinue_turn = true\ncontinue_prompt = "Go on"\n')
    agent = start_agent()
    first = f"!hold\n!limit {int(time.time())}"
    agent.prompt(first)
    agent.prompt("Next")
    agent.signal()
    agent.wait_for_prompts(first, "Go on", "Next")


def test_an_agent_that_goes_on_by_itself_is_not_asked_to(server, agent):
    agent.prompt(f"!limit {int(time.time()) + 3600}", "--wait")
    assert server.json("agent", "continue", "--pane", agent.id)["delivery"] == "queued"
    server.send(agent.id, "By myself")
    wait_until(lambda: labels(server) == ["idle"])
    assert (agent.queue, agent.prompts[1:]) == ([], ["By myself"])


def test_a_limit_outlives_the_server(server, start_agent):
    start_agent().prompt(f"!limit {int(time.time()) + 3600}", "--wait")
    server.json("server", "stop")
    server.start()
    assert "usage limit" in start_agent().prompt("Hello")["reason"]


async def test_panes_go_on_a_few_at_a_time():
    places = pacer.Pacer()
    turns = [asyncio.create_task(places.turn()) for _ in range(10)]
    await asyncio.sleep(0)
    assert sum(turn.done() for turn in turns) == pacer.PANES_AT_A_TIME
    for turn in turns:
        turn.cancel()
