"""Typed access to a TOML table, with errors that name the key at fault."""

import difflib
import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, TypeVar

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)

_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class SchemaError(ValueError):
    """A key of an adapter is missing, unknown or of the wrong kind."""


class Table:
    """Remembers which keys were asked for, so that `close` can report the misspelt ones."""

    def __init__(self, values: Mapping[str, Any], path: str = "") -> None:
        self.values = values
        self._path = path
        self._known: set[str] = set()
        self._children: list[Table] = []

    def error(self, key: str, complaint: str) -> SchemaError:
        return SchemaError(f"{self._path}{key} {complaint}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value at `key`, which is required unless there is a default."""
        self._known.add(key)
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "is missing")
        if not isinstance(value, kind):
            raise self.error(key, f"must be {_TYPE_NAMES[kind]}")
        return value

    def strings(self, key: str, default: Iterable[str] = ()) -> tuple[str, ...]:
        values = self.get(key, list, list(default))
        if not all(isinstance(value, str) for value in values):
            raise self.error(key, "must be a list of strings")
        return tuple(values)

    def choice(self, key: str, options: type[E]) -> E:
        return self._option(key, self.get(key, str), options)

    def choices(self, key: str, options: type[E], default: Iterable[E]) -> tuple[E, ...]:
        return tuple(self._option(key, value, options) for value in self.strings(key, default))

    def pattern(self, key: str) -> re.Pattern[str]:
        return self._compile(key, self.get(key, str))

    def patterns(self, key: str) -> tuple[re.Pattern[str], ...]:
        return tuple(self._compile(key, source) for source in self.strings(key))

    def table(self, key: str) -> "Table":
        return self._child(self.get(key, dict, {}), key)

    def tables(self, key: str) -> list["Table"]:
        values = self.get(key, list, [])
        if not all(isinstance(value, dict) for value in values):
            raise self.error(key, f"must be written as [[{key}]] tables")
        return [self._child(value, f"{key}[{n}]") for n, value in enumerate(values, 1)]

    def close(self) -> None:
        """Fail if this table, or one inside it, has a key that nothing asked for."""
        for key in sorted(self.values.keys() - self._known):
            similar = difflib.get_close_matches(key, self._known, 1)
            hint = f"; did you mean {similar[0]}?" if similar else ""
            raise self.error(key, f"is not a known key{hint}")
        for child in self._children:
            child.close()

    def _child(self, values: Mapping[str, Any], name: str) -> "Table":
        self._children.append(Table(values, f"{self._path}{name}."))
        return self._children[-1]

    def _option(self, key: str, value: str, options: type[E]) -> E:
        try:
            return options(value)
        except ValueError:
            raise self.error(key, f"is {value!r}, not one of: {', '.join(options)}") from None

    def _compile(self, key: str, source: str) -> re.Pattern[str]:
        try:
            return re.compile(source)
        except re.error as error:
            raise self.error(key, f"is not a regular expression: {error}") from None
