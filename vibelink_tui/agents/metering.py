"""Reads a turn's model, tokens and usage limit from its report and its transcript."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.adapters.usage_rules import LimitRules, UsageRules
from vibelink_tui.agents import transcripts
from vibelink_tui.agents.payload import dig, word_at
from vibelink_tui.agents.reports import Report
from vibelink_tui.agents.transcript_rows import Row
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.agent_status import UsageLimit
from vibelink_tui.review.usage import Usage, known_sum

RETRY_SECONDS = 0.1
MAX_MODEL_LENGTH = 80
MAX_COUNT = 10**12  # of tokens, and of seconds since 1970
MAX_LIMIT_SECONDS = 40 * 24 * 3600
USED_UP_PERCENT = 99.5

_REPORTED_COUNTS = ("inputTokens", "cachedTokens", "outputTokens", "contextTokens", "contextSize")


@dataclass(frozen=True, slots=True)
class Reading:
    usage: Usage | None = None
    limit: UsageLimit | None = None
    is_final: bool = True  # False while the transcript lacks the end of the turn


class TurnMeter:
    """Follows one instance, so that a transcript that lags never has a turn counted twice."""

    def __init__(self) -> None:
        self._counted_to: dict[Path, int] = {}

    async def read(
        self, report: Report, transcript: Path | None, as_of: float, seconds: float = 0.0
    ) -> Reading:
        """`as_of` is the Unix time of the report. Waits up to `seconds` for a final reading."""
        fields, adapter = report.payload.fields, report.adapter
        stated = Reading(_stated_usage(fields), _stated_limit(fields))
        if not (adapter and transcript and (adapter.usage.match or adapter.limit.match)):
            return stated
        deadline, after = time.monotonic() + seconds, self._counted_to.get(transcript, 0)
        while True:
            turn = await asyncio.to_thread(
                transcripts.rows_of_last_turn, transcript, adapter, as_of, after
            )
            if turn is None:
                return stated
            if turn.has_ended or time.monotonic() + RETRY_SECONDS > deadline:
                break
            await asyncio.sleep(RETRY_SECONDS)
        if turn.has_ended:
            self._counted_to = {transcript: turn.end}
        return Reading(
            stated.usage or usage_in(turn.rows, adapter.usage, fields),
            stated.limit or limit_in(turn.rows, adapter.limit),
            turn.has_ended,
        )


def usage_in(rows: Sequence[Row], rules: UsageRules, payload: Row) -> Usage | None:
    by_id = {word_at(row, rules.id) or n: row for n, row in enumerate(rows) if rules.selects(row)}
    last = list(by_id.values())[-1:]
    counted = last if rules.cumulative else by_id.values()
    models = (*(word_at(row, rules.model) for row in last), word_at(payload, "model"))
    sizes = (_count(row, path) for row in (payload, *reversed(rows)) for path in rules.context_size)
    usage = Usage(
        one_line(next(filter(None, models), ""), MAX_MODEL_LENGTH) or None,
        _total(counted, rules.input),
        _total(counted, rules.cached),
        _total(counted, rules.output),
        _total(last, rules.context or rules.input + rules.output),
        next(filter(None, sizes), None),
    )
    return None if usage == Usage() else usage


def limit_in(rows: Sequence[Row], rules: LimitRules) -> UsageLimit | None:
    if not any(map(rules.selects, rows)):
        return None
    for row in reversed(rows):
        windows = [dig(row, path) if path else row for path in rules.windows]
        if rules.used_percent:
            windows = [w for w in windows if _number(w, rules.used_percent) >= USED_UP_PERCENT]
        if resets := [reset for window in windows if (reset := _count(window, rules.resets_at))]:
            return _limit_until(max(resets))
    return UsageLimit(None)


def _stated_usage(payload: Row) -> Usage | None:
    stated = payload.get("vibelinkUsage")
    model = one_line(word_at(stated, "model"), MAX_MODEL_LENGTH) or None
    usage = Usage(model, *(_count(stated, name) for name in _REPORTED_COUNTS))
    return None if usage == Usage() else usage


def _stated_limit(payload: Row) -> UsageLimit | None:
    if payload.get("vibelinkReason") != "limit":
        return None
    return _limit_until(_count(payload, "vibelinkResetsAt"))


def _limit_until(reset: int | None) -> UsageLimit:
    believable = reset and reset < time.time() + MAX_LIMIT_SECONDS
    return UsageLimit(reset if believable else None)


def _total(rows: Iterable[Row], paths: Sequence[str]) -> int | None:
    return known_sum(_count(row, path) for row in rows for path in paths)


def _count(value: object, path: str) -> int | None:
    number = _number(value, path)
    return int(number) if 0 <= number < MAX_COUNT else None


def _number(value: object, path: str) -> float:
    found = dig(value, path)
    return found if isinstance(found, int | float) and not isinstance(found, bool) else math.nan
