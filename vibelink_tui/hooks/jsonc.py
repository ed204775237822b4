"""JSON with comments, read with the position of every value and edited by splicing."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from vibelink_tui.hooks.editing import (
    Uneditable,
    line_end,
    line_start,
    newline_of,
    splice,
)

MAX_DEPTH = 100
DEFAULT_INDENT = "  "

_SPACE = " \t\r\n"
_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()

Location = Sequence[str | int]


@dataclass(frozen=True)
class JsonNode:
    """A value in the text. In an object, `item_start` is where its key begins."""

    value: Any
    start: int
    end: int
    item_start: int
    children: tuple["JsonNode", ...] = ()
    commas: tuple[int, ...] = ()
    key: str | int | None = None

    def child(self, key: str | int) -> "JsonNode":
        # Of two equal keys the last one counts, as it does for the agents.
        return next(child for child in reversed(self.children) if child.key == key)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.saw_comment = False

    def document(self) -> JsonNode | None:
        if not self._peek():
            return None
        root = self._value(depth=0)
        if self._peek():
            self._fail("expected the end of the file")
        return root

    def _peek(self) -> str:
        """Move to the next token and return its first character."""
        gap = _GAP.match(self.text, self.position)
        assert gap is not None
        self.saw_comment |= "/" in gap[0]
        self.position = gap.end()
        return self.text[self.position : self.position + 1]

    def _fail(self, problem: str) -> NoReturn:
        if self.position >= len(self.text):
            problem = "the file ends too early"
        line = self.text.count("\n", 0, self.position) + 1
        raise Uneditable(f"is not valid JSON (line {line}: {problem})")

    def _value(self, depth: int) -> JsonNode:
        first, start = self._peek(), self.position
        if first in ("{", "["):
            return self._container(first == "{", depth + 1)
        try:
            value, self.position = _DECODER.raw_decode(self.text, start)
        except ValueError:
            self._fail("a string is broken" if first == '"' else "expected a value")
        return JsonNode(value, start, self.position, start)

    def _container(self, is_object: bool, depth: int) -> JsonNode:
        if depth > MAX_DEPTH:
            self._fail("nested too deeply")
        start, closer = self.position, "}" if is_object else "]"
        self.position += 1
        children: list[JsonNode] = []
        commas: list[int] = []
        while self._peek() != closer:
            if children:
                commas.append(self._expect(",", f"expected a comma or {closer}"))
                if self._peek() == closer:
                    self.position = commas[-1]
                    self._fail("a comma after the last item")
            item_start = self.position
            key = self._key() if is_object else len(children)
            children.append(replace(self._value(depth), key=key, item_start=item_start))
        self.position += 1
        members = {child.key: child.value for child in children}
        value = members if is_object else list(members.values())
        return JsonNode(value, start, self.position, start, tuple(children), tuple(commas))

    def _key(self) -> str:
        if self._peek() != '"':
            self._fail("expected a key in double quotes")
        key: str = self._value(depth=0).value
        self._expect(":", "expected a colon")
        return key

    def _expect(self, character: str, problem: str) -> int:
        if self._peek() != character:
            self._fail(problem)
        self.position += 1
        return self.position - 1


class JsonDocument:
    """The text of one JSON object. Each edit returns a new document, in the file's own style."""

    def __init__(self, text: str) -> None:
        parser = _Parser(text)
        root = parser.document()
        if root is None:
            newline = newline_of(text)
            text += newline if text and not text.endswith("\n") else ""
            root = JsonNode({}, len(text), len(text) + 2, len(text))
            text += "{}" + newline
        if not isinstance(root.value, dict):
            raise Uneditable("does not hold a JSON object")
        self.text = text
        self.data: dict[str, Any] = root.value
        self.has_comments = parser.saw_comment
        self._root = root
        self._newline = newline_of(text)

    def append(self, location: Location, value: object, key: str | None = None) -> "JsonDocument":
        """Add `value` at the end of an array, or under `key` at the end of an object."""
        parent = self._find(location)
        if not parent.children and (parent is self._root or self._is_multiline(self._root)):
            return self._append_first(parent, value, key)
        if self._is_multiline(parent):
            last = parent.children[-1]
            indent = self._indent_at(last.item_start)
            end = self._end_of_contents(parent)
            item = self._newline + indent + self._render(value, key, indent)
            return JsonDocument(splice(splice(self.text, end, end, item), last.end, last.end, ","))
        end = parent.children[-1].end if parent.children else parent.start + 1
        comma = self._separators[0] if parent.children else ""
        return JsonDocument(splice(self.text, end, end, comma + self._render(value, key, None)))

    def replace(self, location: Location, value: object) -> "JsonDocument":
        node = self._find(location)
        indent = self._indent_at(node.item_start) if self._is_multiline(node) else None
        return JsonDocument(
            splice(self.text, node.start, node.end, self._render(value, None, indent))
        )

    def remove(self, location: Location) -> "JsonDocument":
        """Take out a value with its key, one comma, and the space that `append` put before it."""
        parent = self._find(location[:-1])
        node = parent.child(location[-1])
        index = parent.children.index(node)
        text = self.text
        if index < len(parent.commas):
            text = splice(text, parent.commas[index], parent.commas[index] + 1)
        start, end = len(text[: node.item_start].rstrip(" \t")), node.end
        rest_of_line = text[end : line_end(text, end)]
        if text[start - 1] == "\n" and not rest_of_line.strip():
            start -= 2 if text[start - 2] == "\r" else 1
        elif text[start - 1] == "\n" or index == 0:
            start, end = node.item_start, end + len(rest_of_line) - len(rest_of_line.lstrip(" "))
        text = splice(text, start, end)
        if parent.commas and index == len(parent.commas):
            text = splice(text, parent.commas[-1], parent.commas[-1] + 1)
        closer = parent.end - 1 - (len(self.text) - len(text))
        if not text[parent.start + 1 : closer].strip(_SPACE):
            text = splice(text, parent.start + 1, closer)
        return JsonDocument(text)

    def _append_first(self, parent: JsonNode, value: object, key: str | None) -> "JsonDocument":
        outer = self._indent_at(parent.start)
        indent = outer + self._indent_unit
        end = self._end_of_contents(parent)
        item = self._newline + indent + self._render(value, key, indent)
        if "\n" not in self.text[end : parent.end]:
            item += self._newline + outer
        return JsonDocument(splice(self.text, end, end, item))

    def _find(self, location: Location) -> JsonNode:
        node = self._root
        for key in location:
            node = node.child(key)
        return node

    def _is_multiline(self, node: JsonNode) -> bool:
        return bool(node.children) and "\n" in self.text[node.start : node.children[0].item_start]

    def _end_of_contents(self, parent: JsonNode) -> int:
        """After the last item or comment in `parent`, and after any blanks that end that line."""
        end = len(self.text[: parent.end - 1].rstrip(_SPACE))
        end_of_line = line_end(self.text, end)
        return end_of_line if end_of_line < parent.end else end

    def _indent_at(self, position: int) -> str:
        indent = _INDENT.match(self.text, line_start(self.text, position))
        assert indent is not None
        return indent[0]

    @property
    def _indent_unit(self) -> str:
        if not self._is_multiline(self._root):
            return DEFAULT_INDENT
        first = self._indent_at(self._root.children[0].item_start)
        return first.removeprefix(self._indent_at(self._root.start))

    @property
    def _separators(self) -> tuple[str, str]:
        members = self._root.children
        minified = bool(members) and self.text[members[0].start - 1] == ":"
        return (",", ":") if minified else (", ", ": ")

    def _render(self, value: object, key: str | None, indent: str | None) -> str:
        """`value` on one line, or else over several that continue at `indent`."""
        comma, colon = self._separators
        label = "" if key is None else json.dumps(key) + colon
        if indent is None:
            return label + json.dumps(value, separators=(comma, colon))
        lines = json.dumps(value, indent=self._indent_unit, separators=(",", colon))
        return label + lines.replace("\n", self._newline + indent)
