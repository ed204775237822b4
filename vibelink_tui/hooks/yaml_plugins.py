"""Our name in the `plugins.enabled` list of Hermes's config.yaml.

YAML has many ways to write one thing, so every splice is checked: the file must afterwards mean
what it meant before, apart from our name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, ScalarNode

from vibelink_tui.hooks.editing import (
    Uneditable,
    append_lines,
    delete_line,
    line_end,
    line_start,
    newline_of,
    splice,
)

KEYS = ("plugins", "enabled")
_UNSAFE = 'writes "plugins" in a way that cannot be edited safely, such as with an anchor'


@dataclass(frozen=True)
class _Step:
    """One key on the way from the top of the file to the list."""

    parent: Node
    key: Node
    value: Node


@dataclass(frozen=True)
class YamlPlugins:
    name: str

    def contains(self, text: str) -> bool:
        return self.name in _split(text)[0]

    def add(self, text: str) -> str:
        names, rest = _split(text)
        if self.name in names:
            return text
        if re.search(r"\r(?!\n)", text):
            raise Uneditable("ends its lines with CR alone (save it with LF or CRLF)")
        for candidate in self._additions(text):
            if _means(candidate, [*names, self.name], rest):
                return candidate
        raise Uneditable(_UNSAFE)

    def remove(self, text: str, original: str) -> str:
        names, rest = _split(text)
        if self.name not in names:
            return text
        kept = len(_steps(original))
        for _ in range(names.count(self.name)):
            text = self._remove_one(text, kept)
        if not _means(text, [name for name in names if name != self.name], rest):
            raise Uneditable(_UNSAFE)
        return text

    def is_blank(self, text: str) -> bool:
        return not text.strip()

    def ignored_because(self, text: str) -> str | None:
        disabled = _split(text)[1]["plugins"].get("disabled")
        if isinstance(disabled, list) and self.name in disabled:
            return f'"{self.name}" is listed under plugins.disabled. Take it out.'
        return None

    def _additions(self, text: str) -> Iterator[str]:
        """Ways to add our name, the most natural first."""
        steps = _steps(text)
        node = steps[-1].value if steps else _compose(text)
        missing = KEYS[len(steps) :]
        newline, unit = newline_of(text), _indent_unit(text)

        def block(column: int) -> list[str]:
            lines = [*(f"{key}:" for key in missing), f"- {self.name}"]
            return [" " * (column + unit * depth) + line for depth, line in enumerate(lines)]

        def after_line(position: int, lines: list[str]) -> str:
            end = line_end(text, position)
            return splice(text, end, end, newline + newline.join(lines))

        if node is None or (isinstance(node, ScalarNode) and not steps):
            yield append_lines(text, block(0))
        elif isinstance(node, ScalarNode) and node.value == "":
            key = steps[-1].key
            yield after_line(_end(key), block(key.start_mark.column + unit))
            yield splice(text, _start(node), _end(node), " " + self._flow(missing))
        elif isinstance(node, ScalarNode):
            yield splice(text, _start(node), _end(node), self._flow(missing))
        elif _is_flow(node):
            end = _end(_children(node)[-1]) if node.value else _end(node) - 1
            yield splice(text, end, end, ", " * bool(node.value) + self._flow(missing)[1:-1])
        elif isinstance(node, MappingNode):
            first = node.value[0][0].start_mark
            if not steps:
                yield append_lines(text, block(first.column))
            start = line_start(text, first.index)
            yield splice(text, start, start, newline.join(block(first.column)) + newline)
        else:
            last = node.value[-1]
            dash = text[line_start(text, _start(last)) : _start(last)]
            yield after_line(_end(last), [dash + self.name])

    def _flow(self, keys: Sequence[str]) -> str:
        return f"{{{keys[0]}: {self._flow(keys[1:])}}}" if keys else f"[{self.name}]"

    def _remove_one(self, text: str, kept: int) -> str:
        """Remove our name, and each key above it that holds no more and is not among the `kept`."""
        steps = _steps(text)
        if len(steps) < len(KEYS):
            raise Uneditable(_UNSAFE)
        parent = steps[-1].value
        first = last = next(item for item in parent.value if item.value == self.name)
        for step in reversed(steps[kept:]):
            if len(parent.value) > 1:
                break
            last = parent if _is_flow(parent) else last
            parent, first = step.parent, step.key
        start, end = _start(first), _end(last)
        if _is_flow(parent):
            if comma := re.search(r",\s*\Z", text[:start]):
                return splice(text, comma.start(), end)
            return text[:start] + re.sub(r"\A\s*, *", "", text[end:])
        return _delete_keeping_comments(text, start, end)


def _delete_keeping_comments(text: str, start: int, end: int) -> str:
    while True:
        first = line_start(text, end)
        if not text[first:end].lstrip().startswith("#"):
            text = delete_line(text, first, first)
        if first <= start:
            return text
        end = first - 1


def _split(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The enabled plugins, and everything else that the file says."""
    try:
        data = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        where = f"line {mark.line + 1}: " if mark else ""
        raise Uneditable(f"is not valid YAML ({where}{problem})") from None
    rest = dict(_expect(data, dict, "does not hold a YAML mapping"))
    plugins = dict(_expect(rest.get("plugins"), dict, 'has a "plugins" key that is not a mapping'))
    enabled = plugins.pop("enabled", None)
    names = _expect(enabled, list, 'has a "plugins.enabled" key that is not a list')
    return names, {**rest, "plugins": plugins}


def _expect(value: Any, kind: type, problem: str) -> Any:
    if value is not None and not isinstance(value, kind):
        raise Uneditable(problem)
    return kind() if value is None else value


def _means(text: str, names: list[Any], rest: dict[str, Any]) -> bool:
    try:
        return _split(text) == (names, rest)
    except Uneditable:
        return False


def _compose(text: str) -> Node | None:
    root: Node | None = YAML(typ="safe", pure=True).compose(text)
    return root


def _steps(text: str) -> list[_Step]:
    """As many of `KEYS` as the file has."""
    node, steps = _compose(text), []
    for name in KEYS:
        pairs = node.value if isinstance(node, MappingNode) else []
        pair = next((pair for pair in pairs if pair[0].value == name), None)
        if node is None or pair is None:
            break
        steps.append(_Step(node, *pair))
        node = pair[1]
    return steps


def _is_flow(node: Node) -> bool:
    return isinstance(node, CollectionNode) and bool(node.flow_style)


def _children(node: Node) -> list[Node]:
    return [pair[1] for pair in node.value] if isinstance(node, MappingNode) else list(node.value)


def _indent_unit(text: str) -> int:
    nested = re.search(r"^\w.*:[ \r]*\n( +)[\w-]", text, re.MULTILINE)
    return len(nested[1]) if nested else 2


def _start(node: Node) -> int:
    return int(node.start_mark.index)


def _end(node: Node) -> int:
    return int(node.end_mark.index)
