"""Checks a TOML document against typed tables. msgspec decides; this module says why it refused."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from types import UnionType
from typing import Any, Self, TypeVar, get_args, get_origin

import msgspec
from msgspec import inspect

T = TypeVar("T")
KeyPath = tuple[str | int, ...]  # keys, and positions in lists counted from 1

_WANTED = {
    inspect.BoolType: "true or false, without quotes",
    inspect.IntType: "a whole number, without quotes",
    inspect.FloatType: "a number, without quotes",
    inspect.StrType: 'text in "quotes"',
    inspect.DictType: "a [table]",
    inspect.StructType: "a [table]",
    inspect.VarTupleType: 'a list, such as ["a", "b"]',
    inspect.FrozenSetType: 'a list, such as ["a", "b"]',
}


class TomlTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each field is a key. A rule that no type can state raises `SchemaError` after init."""


class TomlValue:
    """A value that can be written in several ways, and so reads itself."""

    __slots__ = ()

    @classmethod
    def from_toml(cls, value: object) -> Self:
        raise NotImplementedError


class SchemaError(ValueError):
    """The key at `path` is missing, unknown or wrong."""

    def __init__(self, complaint: str, *path: str | int) -> None:
        super().__init__(complaint, *path)
        self.complaint = complaint
        self.path: KeyPath = path

    def __str__(self) -> str:
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"`{name.removeprefix('.')}` {self.complaint}"


def convert(value: object, kind: type[T], *path: str | int) -> T:
    """`value` as a `kind`. `path` says where in its document the value stands."""
    try:
        return msgspec.convert(value, kind, dec_hook=_convert_own)
    except msgspec.ValidationError as error:
        refusal = error.__cause__
    # msgspec names no key of a dict and offers no hint, so find the innermost value it refuses.
    kind = _alternative_for(value, kind)
    for key, item, item_kind in _parts(value, kind, path):
        convert(item, item_kind, *path, key)
    if isinstance(refusal, SchemaError):
        raise SchemaError(refusal.complaint, *path, *refusal.path)
    raise SchemaError(_complaint(value, kind), *path)


def hint(word: str, choices: Iterable[str]) -> str:
    if close := difflib.get_close_matches(word.lower(), list(choices), n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(choices)}."


def _convert_own(kind: Any, value: object) -> object:
    if get_origin(kind) is not re.Pattern:
        return kind.from_toml(value)
    try:
        return re.compile(convert(value, str))
    except (re.error, OverflowError) as error:
        raise SchemaError(f"is not a regular expression: {error}.") from None


def _alternative_for(value: object, kind: Any) -> Any:
    """Of a union, the member that `value` was meant to be: a table if it is one, else the first."""
    if not isinstance(kind, UnionType):
        return kind
    members = get_args(kind)
    return next(filter(_is_table, members), members[0]) if isinstance(value, dict) else members[0]


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, TomlTable)


def _parts(value: object, kind: Any, path: KeyPath) -> Iterator[tuple[str | int, object, Any]]:
    """Each key of `value`, with its item and the type that the item should have."""
    origin, arguments = get_origin(kind), get_args(kind)
    if isinstance(value, list) and origin in (tuple, frozenset):
        yield from ((number, item, arguments[0]) for number, item in enumerate(value, 1))
    elif isinstance(value, dict) and origin in (dict, Mapping):
        yield from ((key, item, arguments[1]) for key, item in value.items())
    elif isinstance(value, dict) and _is_table(kind):
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        for key, item in value.items():
            if key not in fields:
                raise SchemaError(f"is not a known key. {hint(key, fields)}", *path, key)
            yield key, item, fields[key].type
        for key, field in fields.items():
            if field.required and key not in value:
                raise SchemaError("is missing.", *path, key)


def _complaint(value: object, kind: Any) -> str:
    match info := inspect.type_info(kind):
        case inspect.LiteralType(values=choices):
            return f"cannot be {value!r}. {hint(str(value), [str(each) for each in choices])}"
        case inspect.EnumType() if issubclass(kind, StrEnum):
            return f"cannot be {value!r}. {hint(str(value), list(kind))}"
        case inspect.VarTupleType(item_type=inspect.StructType()):
            return "must be written as [[tables]]."
        case inspect.IntType() | inspect.FloatType() if type(value) in (int, *get_args(kind)[:1]):
            if info.le is None:
                return f"must be at least {info.ge}."
            return f"must be from {info.ge} to {info.le}."
    return f"must be {_WANTED.get(type(info), 'of another type')}."
