"""A choice that the next key makes, in Review's bottom line."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

Action = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Question:
    """Any other key declines."""

    text: str
    choices: Mapping[str, tuple[str, Action]]  # by key: its words, and what it does
    declining: str = "cancel"
    detail: str = ""  # shown whole, above the line
