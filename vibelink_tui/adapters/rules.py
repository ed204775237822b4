"""An adapter's rules: what a hook's payload, a title or a screen says about the agent."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from vibelink_tui.adapters.evidence import Meaning
from vibelink_tui.adapters.schema import Table
from vibelink_tui.adapters.state import State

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
    Meaning.MAY_ASK: "waiting",
    Meaning.INTERIM: None,
    Meaning.CONTINUED: None,
    Meaning.FAILED: None,
    Meaning.INTERRUPTED: "idle",
    Meaning.ENDED: "idle",
    Meaning.CHILD_STARTED: "working",
    Meaning.CHILD_ASKS: "waiting",
    Meaning.CHILD_STOPPED: "working",
}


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
    def parse(cls, events: Table, name: str) -> Self:
        if isinstance(events.values[name], dict):
            table = events.table(name)
            event = cls(name, table.choice("means", Meaning), table.get("matcher", str, "") or None)
        else:
            event = cls(name, events.choice(name, Meaning))
        if event.means not in REPORTED_AS:
            raise events.error(name, f"cannot mean {event.means}; leave the event out instead")
        return event


Condition = bool | re.Pattern[str] | Mapping[str, "Condition"]


def _parse_condition(table: Table) -> Mapping[str, Condition]:
    condition: dict[str, Condition] = {}
    for key, value in table.values.items():
        if isinstance(value, dict):
            condition[key] = _parse_condition(table.table(key))
        else:
            condition[key] = table.get(key, bool) if isinstance(value, bool) else table.pattern(key)
    return condition


def _holds(condition: Condition, value: object) -> bool:
    if isinstance(condition, bool):
        return bool(value) is condition
    candidates = value if isinstance(value, list) else [value]
    if isinstance(condition, re.Pattern):
        return any(isinstance(one, str) and condition.fullmatch(one) for one in candidates)
    return any(
        isinstance(one, Mapping) and all(_holds(c, one.get(key)) for key, c in condition.items())
        for one in candidates
    )


@dataclass(frozen=True, slots=True)
class Refinement:
    """Gives a report another meaning when its payload and its hook's environment match."""

    payload: Condition
    env: Condition
    means: Meaning
    why: str

    @classmethod
    def parse(cls, table: Table) -> Self:
        return cls(
            payload=_parse_condition(table.table("payload")),
            env=_parse_condition(table.table("env")),
            means=table.choice("means", Meaning),
            why=table.get("why", str, ""),
        )

    def matches(self, payload: Mapping[str, object], env: Mapping[str, str]) -> bool:
        return _holds(self.payload, payload) and _holds(self.env, env)


@dataclass(frozen=True, slots=True)
class TitleRule:
    pattern: re.Pattern[str]
    state: State
    or_waiting: bool  # the agent shows the same title at a dialog

    @classmethod
    def parse(cls, table: Table) -> Self:
        return cls(
            table.pattern("pattern"),
            table.choice("state", State),
            table.get("or_waiting", bool, False),
        )


@dataclass(frozen=True, slots=True)
class ScreenShape:
    """Rows that appear in order at the foot of the screen, with none of `unless` below them.

    An answer may quote a dialog word for word. What gives it away is the input box underneath.
    """

    rows: tuple[re.Pattern[str], ...]
    unless: tuple[re.Pattern[str], ...]
    within: int

    @classmethod
    def parse(cls, table: Table) -> Self:
        shape = cls(
            table.patterns("rows"),
            table.patterns("unless"),
            table.get("within", int, DEFAULT_SCREEN_ROWS),
        )
        if not shape.rows:
            raise table.error("rows", "needs at least one pattern")
        return shape

    def matches(self, screen: Sequence[str]) -> bool:
        wanted = list(self.rows)
        for row in reversed(self._foot(screen)):
            if wanted[-1].search(row):
                wanted.pop()
                if not wanted:
                    return True
            elif len(wanted) == len(self.rows) and any(p.search(row) for p in self.unless):
                return False
        return False

    def is_ruled_out(self, screen: Sequence[str]) -> bool:
        return any(pattern.search(row) for row in self._foot(screen) for pattern in self.unless)

    def _foot(self, screen: Sequence[str]) -> list[str]:
        return [row for row in screen if row.strip()][-self.within :]


@dataclass(frozen=True, slots=True)
class ScreenRule:
    shape: ScreenShape
    state: State
    detail: str

    @classmethod
    def parse(cls, table: Table) -> Self:
        return cls(
            ScreenShape.parse(table), table.choice("state", State), table.get("detail", str, "")
        )
