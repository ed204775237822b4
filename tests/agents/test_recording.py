"""An unknown agent's pane is recorded, and a new adapter is tried against that."""

import json

from tests.support import wait_until

ADAPTER = """version = 1
[[screen]]
rows = ['^Allow this', 'No .Esc.']
unless = ['^>']
state = "waiting"
"""


def test_a_recording_is_a_test_case_for_an_adapter(server, start_agent, tmp_path):
    agent, file = start_agent("--only-complete"), tmp_path / "acme.jsonl"
    with file.open("w") as out, server.spawn("agent", "record", "--pane", agent.id, stdout=out):
        wait_until(file.read_text)
        server.send(agent.id, "!ask 차 한 잔?")
        server.wait(agent.id, "--text", "No (Esc)")
        agent.type("y")
        wait_until(lambda: server.json("review", "list"))
        server.json("terminal", "close", "--pane", agent.id)
    rows = list(map(json.loads, file.read_text().splitlines()))
    assert "complete" in [row.get("report") for row in rows]

    # The user took longer over the dialog, and says what the state must be meanwhile.
    answered = next(row["t"] for row in rows if row.get("keys") == "y")
    slower = [row | {"t": row["t"] + 5} if row.get("t", 0) >= answered else row for row in rows]
    slower.append({"t": answered + 4, "expect": "waiting"})
    file.write_text("\ufeff" + "\r\n".join(map(json.dumps, slower)))
    adapter = server.data / "adapters/acme/adapter.toml"
    adapter.parent.mkdir(parents=True)
    adapter.write_text("version = 1\n")
    replay = ("agent", "replay", file, "--agent", "acme")
    assert server.error(*replay)["code"] == "check_failed"
    adapter.write_text(ADAPTER)
    assert [step["state"] for step in server.json(*replay)["steps"]][-2:] == ["waiting", "idle"]
    assert "Allow this? 차 한 잔?" in server.json(*replay, "--at", answered + 4)["screen"]


def test_a_file_that_is_no_recording_is_refused(home, tmp_path):
    file = tmp_path / "notes.jsonl"
    for text, words in [("hello", "not a recording"), ('{"version": 2}', "format version 2")]:
        file.write_text(text)
        assert words in home.error("agent", "replay", file)["message"]
