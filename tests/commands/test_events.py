import json
import signal
from contextlib import contextmanager

from vibelink_tui.commands.events import MAX_BACKLOG, _Feed
from vibelink_tui.review.events import ItemFiled


@contextmanager
def following(server, *flags):
    with server.spawn("events", *flags) as process:
        try:
            assert json.loads(process.stdout.readline())["type"] == "listening"
            yield process
        finally:
            process.kill()


def read_until(process, kind):
    events = []
    while not events or events[-1]["type"] != kind:
        events.append(json.loads(process.stdout.readline()))
    return events


def test_a_turn_is_told_as_it_happens(agent, server):
    with following(server) as reader:
        item = agent.prompt("hello", "--wait")
        events = read_until(reader, "turn.ended")
    by_type = {event["type"]: event for event in events}
    assert by_type["turn.started"]["prompt"] == "hello"
    assert by_type["turn.ended"]["turnId"] == by_type["turn.started"]["turnId"]
    assert by_type["turn.ended"]["itemId"] == by_type["review.filed"]["itemId"] == item["id"]
    assert by_type["prompt.changed"]["status"] == "delivered"
    assert [e["state"] for e in events if e["type"] == "state.changed"] == ["working", "idle"]


def test_events_can_be_filtered(start_agent, server):
    watched, other = start_agent(), start_agent()
    with following(server, "--type", "turn", "--pane", watched.id) as reader:
        other.prompt("not this", "--wait")
        watched.prompt("this", "--wait")
        events = read_until(reader, "turn.ended")
    assert [(e["type"], e["paneId"]) for e in events] == [
        ("turn.started", watched.id),
        ("turn.ended", watched.id),
    ]
    assert "turn.ended" in server.error("events", "--type", "nonsense")["message"]


def test_a_stopped_reader_holds_up_nobody(agent, server):
    with following(server) as reader:
        reader.send_signal(signal.SIGSTOP)
        assert agent.prompt("hello", "--wait")["text"] == "echo: hello"
        reader.send_signal(signal.SIGCONT)
        assert read_until(reader, "turn.ended")[-1]["outcome"] == "answered"


async def test_a_reader_far_behind_loses_the_oldest_and_is_told():
    feed = _Feed(None)
    for number in range(MAX_BACKLOG + 7):
        feed.add(ItemFiled(str(number)))
    gap, oldest, *rest = map(json.loads, (await feed.take()).splitlines())
    assert (gap["type"], gap["count"], oldest["itemId"]) == ("dropped", 7, "7")
    assert len(rest) == MAX_BACKLOG - 1
