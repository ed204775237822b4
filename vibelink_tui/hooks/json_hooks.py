"""Our entries under the `hooks` key of a JSON settings file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vibelink_tui.hooks.command import is_our_handler
from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.hooks.jsonc import JsonDocument

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Installed:
    """A handler of ours in a file, and `entry` as it would read with no handler beside it."""

    event: str
    index: int
    entry: Entry
    handler_index: int = 0
    shares_group: bool = False

    @property
    def location(self) -> tuple[str | int, ...]:
        group = ("hooks", self.event, self.index)
        return (*group, "hooks", self.handler_index) if self.shares_group else group


@dataclass(frozen=True)
class JsonHooks:
    """Entries are only appended, or replaced in place: Codex trusts a hook by its position."""

    agent_id: str
    wanted: Sequence[tuple[str, Entry]]
    top_level: Mapping[str, Any] = field(default_factory=dict)
    allows_comments: bool = False
    off_switch: tuple[str, object] | None = None

    def installed(self, text: str) -> list[Installed]:
        return list(self._ours(JsonDocument(text)))

    def contains(self, text: str) -> bool:
        return bool(self.installed(text))

    def add(self, text: str) -> str:
        document = JsonDocument(text)
        for key, value in self.top_level.items():
            if key not in document.data:
                document = document.append((), value, key)
        while True:
            missing, stale = self._compare(document)
            if stale:
                document = _renew(document, stale[-1], missing)
            elif missing:
                document = _append(document, *missing[0])
            else:
                return document.text

    def remove(self, text: str, original: str) -> str:
        document, before = JsonDocument(text), JsonDocument(original).data
        if not any(self._ours(document)):
            return text
        while found := next(self._ours(document), None):
            document = _remove(document, found, before)
        return document.text

    def is_blank(self, text: str) -> bool:
        document = JsonDocument(text)
        return document.data == self.top_level and not document.has_comments

    def ignored_because(self, text: str) -> str | None:
        document = JsonDocument(text)
        if document.has_comments and not self.allows_comments:
            return "The agent ignores a file that has comments in it. Take them out."
        if self.off_switch:
            key, off = self.off_switch
            value: Any = document.data
            for part in key.split("."):
                value = value.get(part) if isinstance(value, dict) else None
            if value == off:
                return f'"{key}" is {json.dumps(off)}, which turns every hook off. Remove it.'
        return None

    def _ours(self, document: JsonDocument) -> Iterator[Installed]:
        hooks = document.data.get("hooks", {})
        if not isinstance(hooks, dict):
            raise Uneditable('has a "hooks" key that is not an object')
        for event, entries in hooks.items():
            for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                handlers = entry.get("hooks") if isinstance(entry, dict) else None
                if is_our_handler(entry, self.agent_id):
                    yield Installed(event, index, entry)
                elif isinstance(handlers, list):
                    for position, handler in enumerate(handlers):
                        if is_our_handler(handler, self.agent_id):
                            alone = {**entry, "hooks": [handler]}
                            yield Installed(event, index, alone, position, len(handlers) > 1)

    def _compare(self, document: JsonDocument) -> tuple[list[tuple[str, Entry]], list[Installed]]:
        """What the document lacks, and what it has of ours that it should not."""
        missing, stale = list(self.wanted), []
        for found in self._ours(document):
            if (found.event, found.entry) in missing:
                missing.remove((found.event, found.entry))
            else:
                stale.append(found)
        return missing, stale


def _append(document: JsonDocument, event: str, entry: Entry) -> JsonDocument:
    if "hooks" not in document.data:
        return document.append((), {event: [entry]}, "hooks")
    if event not in document.data["hooks"]:
        return document.append(("hooks",), [entry], event)
    if not isinstance(document.data["hooks"][event], list):
        raise Uneditable(f'has a "hooks.{event}" key that is not a list')
    return document.append(("hooks", event), entry)


def _renew(
    document: JsonDocument, stale: Installed, missing: list[tuple[str, Entry]]
) -> JsonDocument:
    successors = [entry for event, entry in missing if event == stale.event]
    if successors and not stale.shares_group:
        return document.replace(stale.location, successors[-1])
    return _remove(document, stale, {"hooks": {}})


def _remove(document: JsonDocument, found: Installed, before: Mapping[str, Any]) -> JsonDocument:
    document = document.remove(found.location)
    if document.data["hooks"][found.event] == [] and found.event not in before.get("hooks", {}):
        document = document.remove(("hooks", found.event))
    if document.data["hooks"] == {} and "hooks" not in before:
        document = document.remove(("hooks",))
    return document
