"""Tokens and limits, read by the bundled adapters from rows shaped as their agents write them."""

import math

import pytest

from tests.agents.bench import append
from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents.metering import TurnMeter
from vibelink_tui.agents.payload import Payload
from vibelink_tui.agents.reports import interpret
from vibelink_tui.panes.agent_status import UsageLimit
from vibelink_tui.review.usage import Usage

PROMPT = {"type": "user", "message": {"role": "user", "content": "Go"}}


def claude(message, output, **usage):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 90, "output_tokens": output, **usage}
    body = {"id": message, "role": "assistant", "model": "opus", "content": "Hi", "usage": usage}
    return {"type": "assistant", "message": body}


def codex(kind, **payload):
    return {"type": "event_msg", "payload": {"type": kind, **payload}}


def codex_record(so_far):
    counts = {"input_tokens": so_far, "cached_input_tokens": 4, "output_tokens": 2}
    payload = {"model": "gpt", "turn_token_usage": counts, "usage": {"total_tokens": 12}}
    return {"type": "token_usage_record", "payload": payload}


def gemini(row, output):
    tokens = {"input": 10, "cached": 4, "output": output, "thoughts": 1}
    return {"type": "gemini", "id": row, "content": "Hi", "model": "flash", "tokens": tokens}


@pytest.fixture
def read(tmp_path):
    adapters, meter, path = Adapters.load(tmp_path), TurnMeter(), tmp_path / "transcript.jsonl"

    async def read(agent, *rows, **payload):
        append(path, *rows)
        report = interpret(agent, adapters.get(agent), None, Payload(payload), {})
        return await meter.read(report, path, math.inf)

    return read


@pytest.mark.parametrize(
    ("agent", "rows", "usage"),
    [
        (
            "claude",
            [claude("old", 99), PROMPT, claude("a", 5), claude("a", 5), claude("b", 7)],
            Usage("opus", 182, 180, 12, 98, 200),
        ),
        (
            "codex",
            [
                codex_record(10),
                codex_record(20),
                codex("token_count", info={"model_context_window": 50}),
            ],
            Usage("gpt", 20, 4, 2, 12, 50),
        ),
        ("gemini", [gemini("a", 1), gemini("a", 3), gemini("b", 5)], Usage("flash", 20, 8, 10, 16)),
        ("gemini", [{**gemini("a", 1), "tokens": {"input": "many", "output": -1}}], Usage("flash")),
        ("gemini", [{"type": "gemini", "content": "Hi"}], None),
    ],
)
async def test_each_request_of_the_last_turn_counts_once(read, agent, rows, usage):
    assert (await read(agent, *rows, context_window={"context_window_size": 200})).usage == usage


async def test_a_transcript_that_lags_never_gives_the_last_turns_tokens_again(read):
    assert (await read("claude", PROMPT, claude("a", 5))).is_final
    lagging = await read("claude")
    assert (lagging.usage, lagging.is_final) == (None, False)


def window(used, reset):
    return {"used_percent": used, "resets_at": reset}


CODEX_LIMIT = codex(
    "task_complete", error={"message": "No", "codex_error_info": "usage_limit_exceeded"}
)


@pytest.mark.parametrize(
    ("agent", "rows", "limit"),
    [
        (
            "claude",
            [{"apiError": "usage_limit_reached", "quotaLimits": {"resetsAt": 7}}],
            UsageLimit(7),
        ),
        ("claude", [{"apiError": "usage_limit_reached", "resetsAt": 1e11}], UsageLimit(None)),
        ("claude", [{"error": "rate_limit", "isApiErrorMessage": True}], None),
        (
            "codex",
            [
                codex(
                    "token_count",
                    rate_limits={"primary": window(100, 7), "secondary": window(40, 9)},
                ),
                CODEX_LIMIT,
            ],
            UsageLimit(7),
        ),
        (
            "codex",
            [
                codex(
                    "token_count",
                    rate_limits={"primary": window(100, 7), "secondary": window(100, 9)},
                ),
                CODEX_LIMIT,
            ],
            UsageLimit(9),
        ),
        ("codex", [CODEX_LIMIT], UsageLimit(None)),
    ],
)
async def test_a_limit_lasts_until_the_last_used_up_window_resets(read, agent, rows, limit):
    assert (await read(agent, *rows)).limit == limit
