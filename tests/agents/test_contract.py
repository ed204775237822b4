"""`terminal state` and `terminal complete` as a hook sees them: the real CLI and a real server."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.agents.bench import append
from tests.support import Home
from tests.support.waiting import wait_until
from vibelink_tui.agents.answers import NO_ANSWER

MIB = 1024 * 1024
COMPLETE = ("terminal", "complete", "--agent-id", "bot", "--hook-stdin")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server for the tests that leave it running. Each has a pane of its own."""
    home = Home(tmp_path_factory.mktemp("reports")).start()
    yield home
    home.close()
    assert "  File " not in home.log, home.log


@pytest.fixture
def pane(shared):
    return shared.create("cat")


def items(home, pane):
    listed = [item for item in home.json("review", "list") if item["paneId"] == pane["id"]]
    return [home.json("review", "show", item["id"]) for item in reversed(listed)]


def texts(home, pane):
    return [item["text"] for item in items(home, pane)]


def complete(home, pane, payload):
    """File `payload`, with time enough for a loaded machine, and return the item."""
    raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    filed = home.json(*COMPLETE, "--timeout", 60, input=raw, env=home.variables(pane))
    return home.json("review", "show", filed["itemId"])


def hook(home, pane, text):
    """A completion sent as an agent sends it: silent, and spooled if no server takes it."""
    result = home.run(*COMPLETE, input=text, env=home.variables(pane))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def held_back(home, pane, *args):
    """A reporter whose process has started, and which reports when it is given a line."""
    script = 'read -r go; exec "$@"'
    argv = ["/bin/sh", "-c", script, "-", home.executable, "--json", "--timeout=30", *args]
    env = home.env | home.variables(pane)
    return subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_states_and_an_answer_from_outside_the_pane(shared, pane):
    assert (pane["agent"], pane["state"]) == (None, None)
    for report, state in [("bind", "idle"), ("working", "working"), ("waiting", "waiting")]:
        shared.report(pane, report, "my-agent")
        shown = shared.pane(pane)
        assert (shown["agent"], shown["state"]) == ("my-agent", state)
    payload = {"vibelinkFinalResponse": " [bold]안녕[/]\n", "prompt": "greet", "session_id": "s1"}
    shared.report(pane, "complete", "my-agent", payload)
    (item,) = items(shared, pane)
    assert (item["kind"], item["agent"], item["prompt"]) == ("answer", "my-agent", "greet")
    assert (item["text"], item["payload"]) == (" [bold]안녕[/]\n", json.dumps(payload))
    (agent,) = [a for a in shared.json("agent", "list") if a["id"] == pane["id"]]
    assert (agent["state"], agent["ready"], agent["conversation"]) == ("idle", True, "s1")


def test_explain_gives_the_evidence_and_no_answer(shared, pane):
    shared.report(pane, "working", payload={"prompt": "a secret"})
    explained = shared.json("agent", "explain", "--pane", pane["id"])
    assert (explained["reason"]["source"], explained["reason"]["saw"]) == ("hook", "working")
    text = shared.run("agent", "explain", "--pane", pane["id"]).stdout
    assert "hook: working" in text
    assert "secret" not in text


def test_all_three_ids_must_match(shared, pane):
    other = shared.create("cat")
    elsewhere = shared.json("workspace", "create", "--name", "elsewhere", "--folder", shared.path)
    wrong = [
        (("--pane-instance-id", "guess"), "stale_target"),
        (("--pane-instance-id", other["instanceId"]), "stale_target"),
        (("--workspace", elsewhere["id"]), "stale_target"),
        (("--pane", "nowhere"), "not_found"),
    ]
    for flags, code in wrong:
        error = shared.error(*COMPLETE, *flags, input="text", env=shared.variables(pane))
        assert (error["code"], error["exit"]) == (code, 4)
    shared.json("terminal", "restart", "--pane", pane["id"])
    assert shared.error(*COMPLETE, env=shared.variables(pane))["code"] == "stale_target"
    assert (shared.pane(pane)["agent"], items(shared, pane), items(shared, other)) == (None, [], [])


@pytest.mark.parametrize("agent", ["", "x" * 65, "a\x1b[2Jb"])
def test_an_agent_id_is_a_short_name(shared, pane, agent):
    error = shared.error("terminal", "complete", f"--agent-id={agent}", env=shared.variables(pane))
    assert error["code"] == "invalid_arguments"


def test_reports_count_in_the_order_in_which_their_processes_started(shared, pane):
    working = held_back(shared, pane, "terminal", "state", "--agent-id=bot", "--state=working")
    completion = held_back(shared, pane, *COMPLETE)
    shared.pane(pane)  # lets the 10 ms clock move on
    shared.report(pane, "waiting")
    working.communicate(b"\n")
    completion.communicate(b"\nLate, but filed.")
    assert (shared.pane(pane)["state"], texts(shared, pane)) == ("waiting", ["Late, but filed."])


def test_equal_answers_are_two_items_and_an_equal_turn_id_is_one(shared, pane):
    for fields in ({}, {}, {"turn_id": "t"}, {"turn_id": "t"}):
        shared.report(pane, "complete", payload={"assistant_response": "Done.", **fields})
    assert texts(shared, pane) == ["Done."] * 3


@pytest.mark.parametrize("agent", ["claude", "cursor"])
def test_an_adapter_keeps_to_the_contract_for_a_plain_payload(shared, pane, agent):
    assert shared.report(pane, "complete", agent, {})["itemId"]
    for _ in range(2):
        shared.report(pane, "complete", agent, {"vibelinkFinalResponse": "Once.", "turn_id": "t"})
    assert texts(shared, pane) == [NO_ANSWER, "Once."]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_subagents_stop_is_no_completion_even_without_its_id(shared, pane, agent):
    shared.report(pane, "working", agent)
    payload = {"hook_event_name": "SubagentStop", "last_assistant_message": "Part."}
    shared.report(pane, "complete", agent, payload)
    assert (shared.pane(pane)["state"], texts(shared, pane)) == ("working", [])


def test_an_error_is_filed_and_an_interrupt_is_not(shared, pane):
    for payload in ({"vibelinkInterrupted": True}, {"vibelinkError": "Rate limit"}):
        shared.report(pane, "working")
        shared.report(pane, "complete", payload={"vibelinkFinalResponse": "Half", **payload})
        assert shared.pane(pane)["state"] == "idle"
    assert [(item["kind"], item["text"]) for item in items(shared, pane)] == [
        ("error", "Rate limit")
    ]


PAYLOADS = {
    "first field": (b'{"prompt_response": "b", "last_assistant_message": "a"}', "a"),
    "blank field": (b'{"vibelinkFinalResponse": " ", "assistant_response": "a"}', "a"),
    "wrong types": (b'{"vibelinkFinalResponse": 7, "prompt": {}, "session_id": []}', NO_ANSWER),
    "message": (b'{"last_assistant_message": {"content": [{"text": "a"}]}}', "a"),
    "empty": (b"", NO_ANSWER),
    "not JSON": (b"{just text", "{just text"),
    "a number": (b"42\n", "42\n"),
    "not UTF-8": (b"caf\xe9\x00!", "caf\ufffd\x00!"),
    "lone surrogate": (b'{"vibelinkFinalResponse": "a\\ud83d", "prompt": "\\udc00"}', "a\ufffd"),
    "deep": (b'{"vibelinkFinalResponse": "a", "x": ' + b"[" * 99999 + b"]" * 99999 + b"}", "a"),
    "odd path": (b'{"transcript_path": "\\u0000", "session_id": "../*"}', NO_ANSWER),
    "long path": (b'{"transcript_path": "' + b"x" * 9999 + b'"}', NO_ANSWER),
}


@pytest.mark.parametrize("name", PAYLOADS)
def test_any_payload_gives_an_item(shared, pane, name):
    raw, text = PAYLOADS[name]
    assert complete(shared, pane, raw)["text"] == text


def test_a_payload_past_16_mib_is_cut_and_says_so(shared, pane):
    item = complete(shared, pane, {"vibelinkFinalResponse": "Kept.", "log": "x" * (17 * MIB)})
    assert (item["text"], item["payloadCut"], len(item["payload"])) == ("Kept.", True, 16 * MIB)


@pytest.mark.parametrize("kind", ["fifo", "device", "gigabyte"])
def test_a_hostile_transcript_gives_an_item_that_says_it_has_no_text(shared, pane, tmp_path, kind):
    path = Path("/dev/zero") if kind == "device" else tmp_path / kind
    if kind == "fifo":
        os.mkfifo(path)
    elif kind == "gigabyte":
        path.touch()
        os.truncate(path, 1024 * MIB)
    assert complete(shared, pane, {"transcript_path": str(path)})["text"] == NO_ANSWER


def test_a_transcript_gives_only_what_follows_its_last_prompt(shared, pane):
    path = shared.path / ".claude/projects/-app/s7.jsonl"
    said = [("user", "one"), ("assistant", "A"), ("user", "two"), ("assistant", "B")]
    rows = [{"type": role, "message": {"role": role, "content": text}} for role, text in said]
    append(path, *rows[:3])
    assert complete(shared, pane, {"transcript_path": str(path)})["text"] == NO_ANSWER
    append(path, rows[3])
    item = complete(shared, pane, {"session_id": "s7"})
    assert (item["prompt"], item["text"]) == ("two", "B")


def test_the_first_turn_of_a_resumed_conversation_never_gets_the_old_answer(shared, pane, tmp_path):
    path = tmp_path / "resumed.jsonl"
    append(path, {"role": "user", "content": "one"}, {"role": "assistant", "content": "A"})
    os.utime(path, (1, 1))
    shared.report(pane, "working", payload={"prompt": "two"})
    item = complete(shared, pane, {"transcript_path": str(path)})
    assert (item["prompt"], item["text"]) == ("two", NO_ANSWER)


def test_a_turn_repeated_across_a_crash_is_filed_once(server):
    pane, payload = server.create("cat"), {"vibelinkFinalResponse": "Once.", "turn_id": "t"}
    complete(server, pane, payload)
    server.kill()
    hook(server, pane, json.dumps(payload))
    assert texts(server.start(), pane) == ["Once."]


def test_an_answer_from_a_program_that_has_just_exited_is_filed(shared):
    pane = shared.create("false")
    shared.wait(pane, "--exit")
    assert complete(shared, pane, b"Last words.")["text"] == "Last words."
    assert shared.pane(pane)["state"] is None


def test_what_is_spooled_after_kill_9_counts_only_from_the_latest_instance(server):
    old, closed = server.create("cat"), server.create("cat")
    latest = server.json("terminal", "restart", "--pane", old["id"])
    server.json("terminal", "close", "--pane", closed["id"])
    hook(server, latest, "Before.")
    server.kill()
    for pane, text in [(latest, "After."), (old, "Replaced."), (closed, "Closed.")]:
        hook(server, pane, text)
    for _ in range(2):
        server.start()
        assert (texts(server, latest), texts(server, closed)) == (["Before.", "After."], [])
        server.kill()


def test_a_spooled_answer_counts_though_its_pane_has_since_closed(server):
    pane = server.create("cat")
    spool, kept = Path(server.paths.spool), server.root / "kept"
    server.kill()
    hook(server, pane, "In time.")
    spool.rename(kept)
    server.start().json("terminal", "close", "--pane", pane["id"])
    server.kill()
    kept.rename(spool)
    assert texts(server.start(), pane) == ["In time."]


def test_an_answer_both_sent_to_a_hung_server_and_spooled_is_filed_once(server):
    pane, pid = server.create("cat"), server.pid
    server.report(pane, "working", payload={"prompt": "go"})
    os.kill(pid, signal.SIGSTOP)
    try:
        hook(server, pane, "Once.")
    finally:
        os.kill(pid, signal.SIGCONT)
    wait_until(lambda: not os.listdir(server.paths.spool))
    assert [(item["prompt"], item["text"]) for item in items(server, pane)] == [("go", "Once.")]
    assert server.pane(pane)["state"] == "idle"
