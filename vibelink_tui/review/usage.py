"""What a turn cost in tokens, as far as its agent recorded it. None means unknown, never zero."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

NEARLY_FULL_SHARE = 0.85


@dataclass(frozen=True, slots=True)
class Usage:
    model: str | None = None
    input_tokens: int | None = None  # cached ones included
    cached_tokens: int | None = None
    output_tokens: int | None = None
    context_tokens: int | None = None  # what the conversation held at the end of the turn
    context_size: int | None = None

    @property
    def context_share(self) -> float | None:
        if self.context_tokens is None or not self.context_size:
            return None
        return self.context_tokens / self.context_size

    @property
    def nearly_full(self) -> bool:
        return (self.context_share or 0.0) >= NEARLY_FULL_SHARE

    @property
    def line(self) -> str:
        """Such as "opus · 12k in · 340 out · context 41%"."""
        counts = ((self.input_tokens, "in"), (self.output_tokens, "out"))
        parts = [self.model, *(f"{_short(n)} {word}" for n, word in counts if n is not None)]
        if (share := self.context_share) is not None:
            parts.append(f"context {share:.0%}" + (", nearly full" if self.nearly_full else ""))
        return " · ".join(filter(None, parts))


def total_usage(turns: Sequence[Usage]) -> Usage | None:
    """The tokens of all these turns, with the model and the context of the last."""
    if not turns:
        return None
    return Usage(
        turns[-1].model,
        known_sum(turn.input_tokens for turn in turns),
        known_sum(turn.cached_tokens for turn in turns),
        known_sum(turn.output_tokens for turn in turns),
        turns[-1].context_tokens,
        turns[-1].context_size,
    )


def known_sum(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _short(count: int) -> str:
    if count < 1000:
        return str(count)
    value, unit = (count / 1000, "k") if count < 999_500 else (count / 1_000_000, "M")
    return f"{value:.{1 if value < 10 else 0}f}{unit}"
