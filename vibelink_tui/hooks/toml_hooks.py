"""Our entries in the `hooks` array of a TOML file, written as `[[hooks]]` tables or inline."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from vibelink_tui.hooks.command import is_our_handler
from vibelink_tui.hooks.editing import (
    Uneditable,
    append_lines,
    delete_line,
    line_start,
    newline_of,
    splice,
)

# Kimi Code drops every hook in the file, the user's too, when one has any other key.
HOOK_KEYS = {"event", "matcher", "command", "timeout"}

# Enough of TOML to see where statements end. tomllib has already found the text valid.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|'''
    r"""\#[^\n]*|[\[\]{}\n]|[^\s"'\#\[\]{}]+""",
    re.DOTALL,
)
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    source: str

    @property
    def is_header(self) -> bool:
        return self.source.startswith("[")


@dataclass(frozen=True)
class TomlHooks:
    agent_id: str
    wanted: Sequence[Mapping[str, str | int]]

    def contains(self, text: str) -> bool:
        return bool(self._ours(text))

    def add(self, text: str) -> str:
        if self._ours(text) == list(self.wanted):
            return text
        text = self.remove(text, text)
        if array := _inline_array(text):
            return self._add_inline(text, array)
        for hook in self.wanted:
            text = append_lines(text, [*([""] if text else []), "[[hooks]]", *_pairs(hook)])
        return text

    def remove(self, text: str, original: str) -> str:
        if not self.contains(text):
            return text
        array = _inline_array(text)
        text = self._remove_inline(text, array) if array else self._remove_tables(text)
        if self.contains(text):
            raise Uneditable("has VibeLink's hooks in a form that cannot be edited safely")
        return text

    def is_blank(self, text: str) -> bool:
        return not text.strip()

    def ignored_because(self, text: str) -> str | None:
        for hook in _hooks(text):
            if unknown := sorted(hook.keys() - HOOK_KEYS):
                return f'One hook has the key "{unknown[0]}", which turns them all off. Remove it.'
        return None

    def _ours(self, text: str) -> list[dict[str, Any]]:
        return [hook for hook in _hooks(text) if is_our_handler(hook, self.agent_id)]

    def _add_inline(self, text: str, array: _Span) -> str:
        newline = newline_of(text)
        items = "".join(f"{newline}  {{ {', '.join(_pairs(hook))} }}," for hook in self.wanted)
        closing = newline if array.source == "[]" else ""
        return splice(text, array.start + 1, array.start + 1, items + closing)

    def _remove_inline(self, text: str, array: _Span) -> str:
        length = len(text)
        for table in reversed(list(_inline_tables(text, array))):
            if is_our_handler(tomllib.loads(f"hook = {table.source}")["hook"], self.agent_id):
                before = text[: table.start].rstrip(" \t")
                after = re.sub(r"\A\s*,", "", text[table.end :])
                # The line break may go too, unless it is all that ends a comment.
                if after.startswith(("\r", "\n")) or "#" not in "".join(before.splitlines()[-1:]):
                    before = before.removesuffix("\n").removesuffix("\r")
                text = before + after
        closer = array.end - 1 - (length - len(text))
        emptied = text[array.start + 1 : closer] == newline_of(text)
        return splice(text, array.start + 1, closer) if emptied else text

    def _remove_tables(self, text: str) -> str:
        statements = list(_statements(text))
        for index, header in reversed(list(enumerate(statements))):
            if not header.is_header or tomllib.loads(header.source) != {"hooks": [{}]}:
                continue
            body = list(takewhile(lambda span: not span.is_header, statements[index + 1 :]))
            if not any(is_our_handler(tomllib.loads(pair.source), self.agent_id) for pair in body):
                continue
            # A setting that the user added at the end of the file landed in our table. It stays.
            for pair in reversed(body):
                if tomllib.loads(pair.source).keys() <= HOOK_KEYS:
                    text = delete_line(text, pair.start, pair.end)
            start = line_start(text, header.start)
            above = line_start(text, start - 1) if start else start
            text = delete_line(text, start if text[above:start].strip() else above, header.end)
        return text


def _hooks(text: str) -> list[dict[str, Any]]:
    try:
        hooks = tomllib.loads(text).get("hooks", [])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Uneditable(f"is not valid TOML: {error}") from None
    if not isinstance(hooks, list) or not all(isinstance(hook, dict) for hook in hooks):
        raise Uneditable('has a "hooks" key that is not a list of tables')
    return hooks


def _pairs(hook: Mapping[str, str | int]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in hook.items()]


def _statements(text: str) -> Iterator[_Span]:
    """Each table header and each `key = value`, without its comment."""
    start, end, depth = None, 0, 0
    for token in _TOKEN.finditer(text + "\n"):
        if token[0] == "\n":
            if depth == 0 and start is not None:
                yield _Span(start, end, text[start:end])
                start = None
        elif not token[0].startswith("#"):
            start = token.start() if start is None else start
            end = token.end()
            depth += _NESTING.get(token[0], 0)


def _inline_array(text: str) -> _Span | None:
    """The value of a top-level `hooks = [...]`, after which `[[hooks]]` would be an error."""
    for pair in takewhile(lambda span: not span.is_header, _statements(text)):
        if "hooks" in tomllib.loads(pair.source):
            start = text.index("[", pair.start)
            return _Span(start, pair.end, text[start : pair.end])
    return None


def _inline_tables(text: str, array: _Span) -> Iterator[_Span]:
    start, depth = 0, 0
    for token in _TOKEN.finditer(text, array.start + 1, array.end - 1):
        start = token.start() if depth == 0 else start
        depth += _NESTING.get(token[0], 0)
        if token[0] == "}" and depth == 0:
            yield _Span(start, token.end(), text[start : token.end()])
