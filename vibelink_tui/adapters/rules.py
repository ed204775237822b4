"""An adapter's rules: what a hook's payload, a title or a screen says about the agent."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from vibelink_tui.adapters.evidence import Meaning, Source
from vibelink_tui.adapters.state import State
from vibelink_tui.base.schema import SchemaError, TomlTable, TomlValue, convert

DEFAULT_SCREEN_ROWS = 20


# The `--state` that a hook passes for each meaning. None stands for `terminal complete`.
REPORTED_AS: Mapping[Meaning, str | None] = {
    Meaning.BIND: "bind",
    Meaning.WORKING: "working",
    Meaning.WAITING: "waiting",
    Meaning.IDLE: "idle",
    Meaning.COMPLETE: None,
    Meaning.PROGRESS: "working",
    Meaning.WAKE: "working",
    Meaning.RESOLVED: "working",
    Meaning.MAY_FAIL: "working",
    Meaning.MAY_ASK: "waiting",
    Meaning.INTERIM: None,
    Meaning.EARLY_ANSWER: None,
    Meaning.CONTINUED: None,
    Meaning.FAILED: None,
    Meaning.INTERRUPTED: "idle",
    Meaning.ENDED: "idle",
    Meaning.CHILD_STARTED: "working",
    Meaning.CHILD_ASKS: "waiting",
    Meaning.CHILD_STOPPED: "working",
}


class MatchedEvent(TomlTable, frozen=True):
    """The long form of an entry of `[events]`."""

    means: Meaning
    matcher: str = ""


@dataclass(frozen=True, slots=True)
class HookEvent:
    """One of the agent's events, as the installer registers it."""

    name: str
    means: Meaning
    matcher: str | None = None

    @property
    def state(self) -> str | None:
        return REPORTED_AS[self.means]

    @property
    def command(self) -> str:
        return "complete" if self.state is None else "state"

    @classmethod
    def from_entry(cls, name: str, entry: Meaning | MatchedEvent) -> Self:
        event = entry if isinstance(entry, MatchedEvent) else MatchedEvent(entry)
        if event.means not in REPORTED_AS:
            raise SchemaError(f"cannot mean {event.means}. Leave the event out.", "events", name)
        return cls(name, event.means, event.matcher or None)


class Condition(TomlValue):
    """What a field must be: set or unset, text that matches, or a table of further conditions."""

    __slots__ = ("_wanted",)

    def __init__(self, wanted: "bool | re.Pattern[str] | Mapping[str, Condition]") -> None:
        self._wanted = wanted

    @classmethod
    def from_toml(cls, value: object) -> Self:
        if isinstance(value, dict):
            return cls({key: convert(item, cls, key) for key, item in value.items()})
        return cls(value if isinstance(value, bool) else convert(value, re.Pattern[str]))

    def holds_for(self, value: object) -> bool:
        wanted = self._wanted
        if isinstance(wanted, bool):
            return bool(value) is wanted
        candidates = value if isinstance(value, list) else [value]
        if isinstance(wanted, re.Pattern):
            return any(isinstance(one, str) and wanted.fullmatch(one) for one in candidates)
        return any(isinstance(one, Mapping) and all_hold(wanted, one) for one in candidates)


def all_hold(conditions: Mapping[str, Condition], fields: Mapping[str, object]) -> bool:
    return all(condition.holds_for(fields.get(key)) for key, condition in conditions.items())


class Refinement(TomlTable, frozen=True):
    """Gives a report another meaning when its payload and its hook's environment match."""

    means: Meaning
    payload: Mapping[str, Condition] = {}
    env: Mapping[str, Condition] = {}
    why: str = ""

    def matches(self, payload: Mapping[str, object], env: Mapping[str, str]) -> bool:
        return all_hold(self.payload, payload) and all_hold(self.env, env)


class TitleRule(TomlTable, frozen=True):
    pattern: re.Pattern[str]
    state: State
    or_waiting: bool = False  # the agent shows the same title at a dialog


class ScreenShape(TomlTable, frozen=True):
    """Rows that appear in order at the foot of the screen, with none of `unless` below them.

    An answer may quote a dialog word for word. What gives it away is the input box underneath.
    """

    rows: tuple[re.Pattern[str], ...] = ()
    unless: tuple[re.Pattern[str], ...] = ()
    within: int = DEFAULT_SCREEN_ROWS

    def matches(self, screen: Sequence[str]) -> bool:
        wanted = list(self.rows)
        for row in reversed(foot_of(screen, self.within)):
            if wanted[-1].search(row):
                wanted.pop()
                if not wanted:
                    return True
            elif len(wanted) == len(self.rows) and any(p.search(row) for p in self.unless):
                return False
        return False

    def is_ruled_out(self, screen: Sequence[str]) -> bool:
        foot = foot_of(screen, self.within)
        return any(pattern.search(row) for row in foot for pattern in self.unless)


def foot_of(screen: Sequence[str], rows: int) -> list[str]:
    """The last rows that are not blank."""
    return [row for row in screen if row.strip()][-rows:]


class ScreenRule(ScreenShape, frozen=True, kw_only=True):
    state: State
    detail: str = ""

    def __post_init__(self) -> None:
        if not self.rows:
            raise SchemaError("needs at least one pattern.", "rows")


class ReadyRules(ScreenShape, frozen=True):
    """The `[ready]` table. Its shape, if it has rows, is the agent's input box."""

    on: frozenset[Source] = frozenset({Source.HOOK, Source.STATUS})
    seconds: int = 0


class StatusRules(TomlTable, frozen=True):
    """The `[status]` table."""

    idle_messages: tuple[re.Pattern[str], ...] = ()
