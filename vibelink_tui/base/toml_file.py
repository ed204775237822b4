"""Reads a TOML file that a person wrote. A mistake in it gets a line and a hint."""

import codecs
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vibelink_tui.base.schema import KeyPath, SchemaError
from vibelink_tui.wire.errors import InvalidArguments, NewerFormat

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


@contextmanager
def reading_toml(data: bytes, path: str, newest_format: int) -> Iterator[dict[str, Any]]:
    """Gives the document, and reports a `SchemaError` raised in the block at its line."""
    text = _decode(data, path)
    document = _parse(text, path)
    version = document.get("version")
    if isinstance(version, int):
        NewerFormat.refuse(path, version, newest_format)
    try:
        yield document
    except SchemaError as mistake:
        raise InvalidArguments(f"{path}:{_line_of(text, mistake.path)}: {mistake}") from None
    except RecursionError:
        raise InvalidArguments(f"{path}: A value is too deeply nested.") from None


def _parse(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = _SYNTAX_PLACE.search(str(error))
        line = int(found[1]) if found and found[1] else len(text.splitlines())
        problem = f"{_SYNTAX_PLACE.sub('', str(error))}. {_syntax_hint(text, line)}"
        raise InvalidArguments(f"{path}:{line}: {problem}") from None
    except (RecursionError, ValueError):  # tomllib lets these through
        raise InvalidArguments(f"{path}: A value is too long or too deeply nested.") from None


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


def _line_of(text: str, path: KeyPath) -> int:
    """The line whose key shares the longest start with `path`; tomllib keeps no positions."""
    table: KeyPath = ()
    repeats: Counter[KeyPath] = Counter()
    best_line, best_depth = 1, 0
    for number, line in enumerate(text.split("\n"), start=1):
        if line.lstrip().startswith("[["):
            name = _key_parts(line.partition("]")[0])
            repeats[name] += 1
            key = table = (*name, repeats[name])
        elif line.lstrip().startswith("["):
            key = table = _key_parts(line.partition("]")[0])
        elif assigned := _ASSIGNED_KEY.match(line):
            key = table + _key_parts(assigned[1])
        else:
            continue
        depth = min(len(key), len(path))
        if key[:depth] == path[:depth] and depth > best_depth:
            best_line, best_depth = number, depth
    return best_line


def _key_parts(dotted: str) -> KeyPath:
    return tuple("".join(groups) for groups in _KEY_PART.findall(dotted))
