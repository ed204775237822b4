import json
import os
import tracemalloc
from pathlib import Path

import pytest

from tests.agents.bench import PAYLOADS, append, rows
from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents import transcripts
from vibelink_tui.agents.payload import Payload
from vibelink_tui.agents.transcripts import LastTurn, find, read_last_turn

ADAPTERS = Adapters.load(Path("/nonexistent"))


def said(role, content, **fields):
    return {"role": role, "content": content, **fields}


def answers_as_it_grows(tmp_path, name):
    """Each answer that the reader would give, were the hook to run after any one row."""
    path, seen = tmp_path / "growing.jsonl", []
    for row in rows(PAYLOADS / name):
        append(path, row)
        turn = read_last_turn(path)
        if turn.answer and (turn.prompt, turn.answer) not in seen:
            seen.append((turn.prompt, turn.answer))
    return seen, turn


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_real_transcript_gives_each_answer_with_its_own_prompt(tmp_path, agent):
    seen, last = answers_as_it_grows(tmp_path, f"{agent}/transcript/session.jsonl")
    assert ("zztool", "Final answer after tool.") in seen
    answers = [answer for _, answer in seen if answer.startswith(("Final", "Plain"))]
    assert len(answers) == len(set(answers))
    assert last.answer == ""  # each of them ends with an interrupted turn


@pytest.mark.parametrize(
    ("name", "prompt", "answer", "delegated"),
    [
        ("kimi/transcript/wire.jsonl", "do SUB", "Final answer for sub: 완료 ✅", False),
        ("kimi/transcript/wire-at-child-stop.jsonl", "do SUB", "", True),
        ("kimi/transcript/wire-tail-at-stop-unflushed.jsonl", "do PLAIN", "", False),
        ("pi/transcript/session.jsonl", "do PLAIN", "Final answer for plain: 완료 ✅", False),
    ],
)
def test_the_last_turn_of_a_real_transcript(name, prompt, answer, delegated):
    turn = read_last_turn(PAYLOADS / name)
    assert (turn.prompt, turn.answer, turn.delegated) == (prompt, answer, delegated)


def test_blocks_of_one_message_are_joined_and_a_sidechain_is_passed_over(tmp_path):
    def block(text, **fields):
        message = {"id": "m1", "role": "assistant", "content": [{"type": "text", "text": text}]}
        return {"type": "assistant", "message": message, **fields}

    path = tmp_path / "t"
    append(
        path, said("user", "go"), block("One."), block("Two."), block("Child.", isSidechain=True)
    )
    assert read_last_turn(path).answer == "One.\n\nTwo."


def test_rows_that_span_blocks_are_read_whole_and_junk_is_skipped(tmp_path):
    path, text = tmp_path / "t", "한" * transcripts.BLOCK_BYTES
    append(path, said("user", "go"), said("assistant", text), [1], {"type": {}})
    with path.open("ab") as file:
        file.write(b"\xff\n" + b"[" * 100_000 + b'\n{"half')
    assert read_last_turn(path).answer == text


def test_a_spooled_report_does_not_take_a_later_turns_answer(tmp_path):
    path = tmp_path / "t"
    for time, text in ((1000, "First."), (9000, "Second.")):
        append(path, said("user", "go", time=time), said("assistant", text))
    assert read_last_turn(path, as_of=5).answer == "First."


def test_only_regular_files_are_opened(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for path in (tmp_path / "fifo", Path("/dev/zero"), tmp_path, tmp_path / "missing"):
        assert read_last_turn(path) is None


def test_a_gigabyte_is_not_read_into_memory(tmp_path):
    path = tmp_path / "huge"
    with path.open("wb") as file:
        file.truncate(1 << 30)
    tracemalloc.start()
    try:
        assert read_last_turn(path) == LastTurn()
        with path.open("a") as file:
            file.write("\n" + json.dumps(said("assistant", "The end.")))
        assert read_last_turn(path).answer == "The end."
        assert tracemalloc.get_traced_memory()[1] < 2 * transcripts.MAX_ROW_BYTES
    finally:
        tracemalloc.stop()


def test_a_session_id_names_a_transcript_only_when_the_match_is_certain(tmp_path):
    env = {"HOME": str(tmp_path)}
    first = tmp_path / ".claude/projects/a/s1.jsonl"
    append(first, {})
    assert find("s1", ADAPTERS, env) == first
    assert [find(name, ADAPTERS, env) for name in ("s", "*", "../a/s1")] == [None] * 3
    append(tmp_path / ".claude/projects/b/s1.jsonl", {})
    assert find("s1", ADAPTERS, env) is None


def test_geminis_short_file_name_is_checked_against_its_header(tmp_path):
    env, path = {"HOME": str(tmp_path)}, tmp_path / ".gemini/tmp/p/chats/session-1-abcdefgh.jsonl"
    append(path, {"sessionId": "abcdefgh-1"})
    assert (find("abcdefgh-1", ADAPTERS, env), find("abcdefgh-2", ADAPTERS, env)) == (path, None)


@pytest.mark.parametrize("end", ["", "\\", "\\u", "\\u00e"])
def test_the_answer_is_salvaged_from_a_payload_that_was_cut(end):
    raw = b'{"prompt": "go", "vibelinkFinalResponse": "a\\nb' + end.encode()
    assert Payload.parse(raw, cut=True).fields == {"prompt": "go", "vibelinkFinalResponse": "a\nb"}
