"""What a tab has logged since an agent first used it, worded as Chrome's console would. No I/O."""

import json
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.policy import Policy

MAX_MESSAGES = 500
MAX_TEXT = 2000
_SPECIFIER = re.compile(r"%[sdifoOc%]")
_SPELLED_SUBTYPES = (None, "array", "map", "set", "proxy", "error")


@dataclass
class ConsoleMessage:
    level: str
    text: str
    page_url: str
    load: int
    """Which of the tab's pages logged it. A reload makes a new one."""
    file: str | None = None
    line: int | None = None

    @property
    def source(self) -> str | None:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file

    @property
    def headline(self) -> str:
        first = self.text.partition("\n")[0]
        return f"{first} ({self.source})" if self.source else first

    def is_open_to(self, policy: Policy) -> bool:
        from_denied_site = (
            self.file and self.file.startswith("http") and policy.objection(self.file)
        )
        return not (policy.objection(self.page_url) or from_denied_site)


class ConsoleLog:
    def __init__(self) -> None:
        self.messages: deque[ConsoleMessage] = deque(maxlen=MAX_MESSAGES)
        self.load = 0
        self.uncaught: ConsoleMessage | None = None
        """The first exception since this was last cleared."""
        self._page_url = ""

    def enter_page(self, url: str) -> None:
        self._page_url = url
        self.load += 1

    def record(self, method: str, params: Frame) -> tuple[ConsoleMessage, Sequence[Frame]] | None:
        """The message that an event adds, if any, and the values that it was worded from."""
        values: Sequence[Frame] = ()
        match method:
            case "Runtime.consoleAPICalled":
                level, values, place = params["type"], params["args"], params
                text = word_message(values)
            case "Runtime.exceptionThrown":
                level, place = "error", params["exceptionDetails"]
                values = [place["exception"]] if "exception" in place else ()
                text = describe_exception(place)
            case "Log.entryAdded":
                place = params["entry"]
                level, text = place["level"], place["text"]
            case _:
                return None
        message = ConsoleMessage(level, text[:MAX_TEXT], self._page_url, self.load, *_origin(place))
        self.messages.append(message)
        if method == "Runtime.exceptionThrown":
            self.uncaught = self.uncaught or message
        return message, values


def word_message(values: Sequence[Frame], spelled: Mapping[str, str] | None = None) -> str:
    """`spelled` has the full wording of some objects, by their ids."""
    words = deque(
        (spelled or {}).get(value.get("objectId", "")) or describe_value(value) for value in values
    )

    def fill_in(specifier: re.Match[str]) -> str:
        if specifier[0] == "%%":
            return "%"
        if not words:
            return specifier[0]
        word = words.popleft()
        return "" if specifier[0] == "%c" else word

    if len(values) > 1 and values[0].get("type") == "string":
        words.appendleft(_SPECIFIER.sub(fill_in, words.popleft()))
    return " ".join(words)[:MAX_TEXT]


def cut_short(values: Sequence[Frame]) -> list[str]:
    """The ids of the objects whose previews leave something out."""

    def is_whole(preview: Frame) -> bool:
        return not (preview.get("overflow") or "entries" in preview) and not any(
            item["type"] == "object" or "…" in item.get("value", "")
            for item in preview["properties"]
        )

    return [
        value["objectId"]
        for value in values
        if value.get("type") == "object" and value.get("objectId")
        if value.get("subtype") in _SPELLED_SUBTYPES
        if value.get("subtype") == "error"
        or not (value.get("preview") and is_whole(value["preview"]))
    ]


def describe_value(remote: Frame) -> str:
    """A `Runtime.RemoteObject` as a console would print it."""
    match remote:
        case {"value": str(text)}:
            return text
        case {"value": bool(truth)}:
            return str(truth).lower()
        case {"subtype": "null"}:
            return "null"
        case {"subtype": "array", "preview": {"properties": items} as preview}:
            return f"[{_listed([_previewed(item) for item in items], preview)}]"
        case {"preview": {"properties": items} as preview} if "subtype" not in remote:
            pairs = [f"{item['name']}: {_previewed(item)}" for item in items]
            return f"{{{_listed(pairs, preview)}}}"
        case _:
            return str(remote.get("description", remote.get("type")))


def describe_exception(details: Frame) -> str:
    return describe_value(details["exception"]) if "exception" in details else str(details["text"])


def _previewed(item: Frame) -> str:
    value = str(item.get("value", "…"))
    return json.dumps(value, ensure_ascii=False) if item["type"] == "string" else value


def _listed(parts: list[str], preview: Frame) -> str:
    return ", ".join([*parts, "…"] if preview.get("overflow") else parts)


def _origin(place: Frame) -> tuple[str | None, int | None]:
    for frame in (*place.get("stackTrace", {}).get("callFrames", ()), place):
        if frame.get("url"):
            line = frame.get("lineNumber")
            return frame["url"][:MAX_TEXT], None if line is None else line + 1
    return None, None
