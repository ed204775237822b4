"""A hook's standard input, whatever it turns out to hold."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_STRING_MEMBER = re.compile(r'"(\w{1,64})"\s*:\s*"')
# How much of a broken object is searched for members. The last one found may run to any length.
MAX_SALVAGED_MEMBERS = 200


@dataclass(frozen=True, slots=True)
class Payload:
    fields: Mapping[str, object] = field(default_factory=dict)
    plain_text: str = ""  # all of it, if it is not JSON

    @classmethod
    def parse(cls, raw: bytes, *, cut: bool = False) -> Self:
        text = raw.decode("utf-8-sig", errors="replace")
        try:
            value = json.loads(text, strict=False, parse_int=_short_int)
        except (ValueError, RecursionError) as error:
            was_json = cut or isinstance(error, RecursionError)
            if was_json and _JSON_OBJECT.match(text):
                return cls(_salvage(text))
            return cls(plain_text=text)
        if isinstance(value, dict):
            return cls(value)
        if isinstance(value, str):
            return cls(plain_text=text_of(value))
        # An answer of "42" or "true" is JSON only by accident.
        return cls() if isinstance(value, list) or value is None else cls(plain_text=text)

    def text(self, *paths: str) -> str:
        """The first of these dotted paths that holds more than blanks."""
        texts = (text_of(dig(self.fields, path)) for path in paths)
        return next((text for text in texts if text.strip()), "")


def dig(value: object, path: str) -> object:
    for step in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def word_at(value: object, path: str) -> str:
    """The string or whole number at `path`, such as an id; empty if there is neither."""
    found = dig(value, path)
    return (
        str(found) if isinstance(found, int) else text_of(found) if isinstance(found, str) else ""
    )


def text_of(content: object) -> str:
    """The text in a string, a list of parts or a message, made fit to encode."""
    if isinstance(content, Mapping):
        content = content.get("content", content.get("text"))
    if isinstance(content, list):
        content = "".join(_part_text(part) for part in content)
    if not isinstance(content, str):
        return ""
    return content if content.isascii() else _LONE_SURROGATE.sub("\ufffd", content)


def without(raw: bytes, keys: Iterable[str]) -> bytes:
    """`raw` with the string values of `keys` emptied, and every other byte as it was."""
    for key in keys:
        member = rb'("%s"\s*:\s*)"[^"\\]*+(?:\\.[^"\\]*+)*"' % re.escape(key.encode())
        raw = re.sub(member, rb'\1""', raw)
    return raw


def _short_int(digits: str) -> int:
    """Python refuses very long integers, and no number in a payload is worth failing for."""
    return int(digits[:40])


def _part_text(part: object) -> str:
    if isinstance(part, Mapping) and not part.get("thought"):
        part = part.get("text")
    return part if isinstance(part, str) else ""


def _salvage(text: str) -> dict[str, object]:
    """The string members of an object that was cut short, or that nests too deeply to parse."""
    members: dict[str, object] = {}
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(MAX_SALVAGED_MEMBERS):
        if not (member := _STRING_MEMBER.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, member.end() - 1)
        except ValueError:
            members.setdefault(member[1], _close_string(decoder, text[member.end() - 1 :]))
            break
        members.setdefault(member[1], value)
    return members


def _close_string(decoder: json.JSONDecoder, start: str) -> object:
    """Decode a string that lacks its end, and may stop halfway through an escape."""
    for dropped in range(len(r"\u0000")):
        try:
            return decoder.decode(start[: len(start) - dropped] + '"')
        except ValueError:
            continue
    return ""
