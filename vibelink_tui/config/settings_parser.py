"""`config.toml` to `Settings`. The dataclasses are the schema; a mistake gets a line and a hint."""

import codecs
import difflib
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from vibelink_tui.config.keymap import DEFAULT_KEYS
from vibelink_tui.config.settings import FORMAT, Command, Range, Settings
from vibelink_tui.terminal import parse_key_name
from vibelink_tui.wire.errors import InvalidArguments, NewerFormat, VibeLinkError

Place = tuple[str, ...]

_WANTED = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: 'text in "quotes"',
    list: 'a list, such as ["a", "b"]',
    dict: "a [table]",
}
# What a paste from a web page or an old editor brings, and the eye cannot find.
_LOOKALIKES = {
    "\r": "a bare carriage return for a line break",
    "\u00a0": "a no-break space",
    "\u3000": "an ideographic space",
    "\u200b": "a zero-width space",
    "\u201c": "curly quotes",
    "\u2018": "curly quotes",
}
_SYNTAX_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_KEY_PART = re.compile(r'"((?:[^"\\]|\\.)*)"|\'([^\']*)\'|([\w-]+)')
_ASSIGNED_KEY = re.compile(r"""((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=#])+)=""")


class _Mistake(Exception):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def parse_settings(data: bytes, path: str, check_command: Callable[[str], object]) -> Settings:
    """`check_command` raises for a key binding that is no valid command line."""
    text = _decode(data, path)
    try:
        document = tomllib.loads(text)
        version = document.get("version")
        if isinstance(version, int) and version > FORMAT:
            raise NewerFormat(path, version, FORMAT)
        settings: Settings = _convert(document, Settings, ())
        keys = _bindings(document.get("keys", {}), check_command)
        return replace(settings, prefix=_prefix(settings.prefix), keys=keys)
    except tomllib.TOMLDecodeError as error:
        found = _SYNTAX_PLACE.search(str(error))
        line = int(found[1]) if found and found[1] else len(text.splitlines())
        problem = f"{_SYNTAX_PLACE.sub('', str(error))}. {_syntax_hint(text, line)}"
    except _Mistake as mistake:
        line, problem = _line_of(text, mistake.place), str(mistake)
    except (RecursionError, ValueError):  # tomllib lets these through
        raise InvalidArguments(f"{path}: A value is too long or too deeply nested.") from None
    raise InvalidArguments(f"{path}:{line}: {problem}")


def _syntax_hint(text: str, line: int) -> str:
    written = "".join(text.split("\n")[line - 1 : line]).removesuffix("\r")
    for character, name in _LOOKALIKES.items():
        if character in written:
            return f"This line has {name}. Type it again."
    return 'Write each setting once, as name = value, with text in "quotes".'


def _decode(data: bytes, path: str) -> str:
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidArguments(f"{path}:{line}: This is not UTF-8. Save it as UTF-8.") from None


def _convert(value: Any, kind: Any, place: Place) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    name = ".".join(place)
    if origin is Annotated:
        return _convert_annotated(value, *arguments, place=place)
    if origin is Literal:
        if value not in arguments:
            raise _Mistake(place, f"`{name}` cannot be {value!r}. {_hint(str(value), arguments)}")
        return value
    if origin is tuple:
        return tuple(_convert(item, arguments[0], place) for item in _expect(value, list, place))
    if origin is Mapping:
        table = _expect(value, dict, place)
        return {key: _convert(item, arguments[1], (*place, key)) for key, item in table.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        fields = get_type_hints(kind, include_extras=True)
        for key in _expect(value, dict, place):
            if key not in fields:
                raise _Mistake((*place, key), f"Unknown setting `{key}`. {_hint(key, fields)}")
        return kind(**{key: _convert(value[key], fields[key], (*place, key)) for key in value})
    return _expect(value, kind, place)


def _convert_annotated(value: Any, kind: Any, mark: object, *, place: Place) -> Any:
    name = ".".join(place)
    if mark is Command and isinstance(value, str):
        try:
            return tuple(shlex.split(value))
        except ValueError as error:
            raise _Mistake(place, f"`{name}`: {error}. Write it as a list of words.") from None
    converted = _convert(value, kind, place)
    if isinstance(mark, Range) and not mark.least <= converted <= mark.most:
        raise _Mistake(place, f"`{name}` must be from {mark.least} to {mark.most}.")
    return converted


def _expect(value: Any, kind: type, place: Place) -> Any:
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise _Mistake(place, f"`{'.'.join(place)}` must be {_WANTED[kind]}.")


def _prefix(spelling: str) -> str:
    name = _key(spelling, ("prefix",))
    is_letter = len(name) == 1 and name.isalnum()
    if is_letter or name in ("escape", "enter", "tab", "space", "backspace"):
        better = f"ctrl+{name if is_letter else 'a'}"
        raise _Mistake(("prefix",), f'The prefix would swallow every {name}. Try "{better}".')
    return name


def _bindings(table: Mapping[str, str], check_command: Callable[[str], object]) -> dict[str, str]:
    keys = dict(DEFAULT_KEYS)
    for spelling, command in table.items():
        place = ("keys", spelling)
        if spelling in get_type_hints(Settings):
            raise _Mistake(place, f"`{spelling}` is a setting. Move it above the first [table].")
        key = _key(spelling, place)
        if not command:
            keys.pop(key, None)
            continue
        try:
            check_command(command)
        except VibeLinkError as error:
            raise _Mistake(place, str(error)) from None
        keys[key] = command
    return keys


def _key(spelling: str, place: Place) -> str:
    try:
        return parse_key_name(spelling)
    except ValueError:
        problem = f'{spelling!r} is not a key. Write it as in "x", "ctrl+a", "alt+enter" or "f5".'
        raise _Mistake(place, problem) from None


def _hint(word: str, choices: Iterable[str]) -> str:
    if close := difflib.get_close_matches(word.lower(), list(choices), n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(choices)}."


def _line_of(text: str, place: Place) -> int:
    """The line whose key shares the longest start with `place`; tomllib keeps no positions."""
    table: Place = ()
    best_line, best_depth = 1, 0
    for number, line in enumerate(text.split("\n"), start=1):
        if line.lstrip().startswith("["):
            key = table = _key_parts(line.partition("]")[0])
        elif assigned := _ASSIGNED_KEY.match(line):
            key = table + _key_parts(assigned[1])
        else:
            continue
        depth = min(len(key), len(place))
        if key[:depth] == place[:depth] and depth > best_depth:
            best_line, best_depth = number, depth
    return best_line


def _key_parts(dotted: str) -> Place:
    return tuple("".join(groups) for groups in _KEY_PART.findall(dotted))
