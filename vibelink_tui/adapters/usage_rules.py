"""An adapter's rules about its transcript: what the rows say of turns, tokens and usage limits."""

from collections.abc import Mapping
from typing import Literal

from vibelink_tui.adapters.rules import Condition, all_hold
from vibelink_tui.base.schema import TomlTable


class RowFilter(TomlTable, frozen=True):
    match: Mapping[str, Condition] = {}

    def selects(self, row: Mapping[str, object]) -> bool:
        return bool(self.match) and all_hold(self.match, row)


class RowRule(RowFilter, frozen=True, kw_only=True):
    """An entry of `[[row]]`, for a transcript in a format that VibeLink does not know."""

    means: Literal["prompt", "answer", "discard", "fail"]
    text: str = ""


class UsageRules(RowFilter, frozen=True):
    """The `[usage]` table. Values are dotted paths, and a list of counts is added up."""

    id: str = ""  # of rows that share this, only the last counts
    cumulative: bool = False  # the last row holds the whole turn's counts
    model: str = "model"
    input: tuple[str, ...] = ()
    cached: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    context: tuple[str, ...] = ()  # by default, the last row's input and output
    context_size: tuple[str, ...] = ()  # the first found, in the hook's payload or in any row


class LimitRules(RowFilter, frozen=True):
    """The `[limit]` table. `match` finds the row which says that the plan is used up."""

    windows: tuple[str, ...] = ()  # paths to the plan's periods, in any row; "" is the row itself
    resets_at: str = ""  # within a window
    used_percent: str = ""  # within a window, if it also lists those that are not used up
