"""The Program Status Protocol (OSC 7501), by which a program tells its terminal what it does."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

MAX_SEQUENCE_BYTES = 4096
MAX_TEXT_BYTES = {"msg": 2048, "title": 192}
MAX_ID_BYTES = 128
MAX_ID_LEVELS = 8
MAX_RECORDS = 256

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


class Activity(StrEnum):
    IDLE = "idle"
    WORKING = "working"
    BLOCKED = "blocked"
    DONE = "done"
    ERROR = "error"
    CLEAR = "clear"


@dataclass(frozen=True, slots=True)
class Record:
    activity: Activity
    path: tuple[str, ...] = ()  # empty for the root record, which describes the program itself
    app: str = ""
    kind: str = ""
    message: str = ""


def parse(body: str) -> Record | None:
    """The record in the text after `7501;`, or None where the protocol says to drop it."""
    if len(body.encode(errors="replace")) > MAX_SEQUENCE_BYTES:
        return None
    pairs = (pair.split("=", 1) for pair in body.split(":") if "=" in pair)
    fields = {key.strip(): value.strip() for key, value in pairs}
    try:
        activity = Activity(fields.get("state", ""))
        texts = {key: _decode(fields.get(key, ""), most) for key, most in MAX_TEXT_BYTES.items()}
    except ValueError:
        return None
    name = fields.get("id", "")
    path = tuple(name.split("/")) if name else ()
    if len(name) > MAX_ID_BYTES or len(path) > MAX_ID_LEVELS or "" in path:
        return None
    return Record(activity, path, fields.get("app", ""), fields.get("kind", ""), texts["msg"])


def _decode(encoded: str, most: int) -> str:
    bare = encoded.rstrip("=")
    raw = base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True)
    text = raw.decode()
    if len(raw) > most or _CONTROL.search(text):
        raise ValueError("not one short line")
    return text


class StatusBoard:
    """The records that one terminal holds."""

    def __init__(self) -> None:
        self._records: dict[tuple[str, ...], Record] = {}

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records.values())

    def apply(self, record: Record) -> None:
        path = record.path
        if record.activity is Activity.CLEAR:
            self._records = {p: r for p, r in self._records.items() if p[: len(path)] != path}
            return
        self._records.pop(path, None)
        self._records[path] = record
        if len(self._records) > MAX_RECORDS:
            del self._records[next(child for child in self._records if child)]

    def drop_busy(self) -> None:
        """A shell prompt has appeared, so nothing can still be working or blocked."""
        busy = (Activity.WORKING, Activity.BLOCKED)
        self._records = {p: r for p, r in self._records.items() if r.activity not in busy}

    @property
    def reading(self) -> Record | None:
        """The record that matters to the user: any that is blocked, or else the root."""
        root = self._records.get(())
        if root and root.activity is Activity.BLOCKED:
            return root
        return next((r for r in self._records.values() if r.activity is Activity.BLOCKED), root)
