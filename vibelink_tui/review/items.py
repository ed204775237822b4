"""What Review keeps about each finished turn."""

import re
from dataclasses import dataclass
from enum import StrEnum

from vibelink_tui.review.usage import Usage

SUMMARY_LENGTH = 160
_SUMMARY_WINDOW = 4000
_LINE_MARKUP = re.compile(r"^(?:#{1,6}\s+|>\s*|[-*+]\s+)+")
_SPAN_MARKUP = re.compile(r"`([^`]+)`|(?<!\w)\*\*(\S.*?)\*\*|(?<!\w)\[([^][]+)\]\([^()]+\)")
_PASTE_WRAPPER = re.compile(r"<pasted_content\b[^<>]*>\n?|\n?</pasted_content\b[^<>]*>")
_DECORATION = re.compile(r"(```|~~~).*|[-=*_|:\s]*")


class Kind(StrEnum):
    ANSWER = "answer"
    ERROR = "error"


class Reason(StrEnum):
    """Why a turn stopped without an answer."""

    FAILED = "failed"
    INTERRUPTED = "interrupted"
    DENIED = "denied"
    EXITED = "exited"
    LIMIT = "limit"


class Status(StrEnum):
    UNREAD = "unread"
    READ = "read"
    DONE = "done"


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemFacts:
    """Who answered, where and when. Times are Unix times."""

    kind: Kind = Kind.ANSWER
    status: Status = Status.UNREAD
    workspace_id: str
    workspace_name: str
    pane_id: str
    agent: str
    prompt: str = ""
    turn_id: str | None = None
    branch: str | None = None
    cwd: str | None = None
    started_at: float | None = None
    created_at: float
    payload_cut: bool = False
    reason: Reason | None = None  # of an error
    resets_at: float | None = None  # of a usage limit, if the agent said
    usage: Usage | None = None
    conversation: str | None = None  # the agent's own id for it
    resume: tuple[str, ...] | None = None  # the command that reopens the conversation

    @property
    def duration(self) -> float | None:
        return None if self.started_at is None else max(0.0, self.created_at - self.started_at)


@dataclass(frozen=True, slots=True, kw_only=True)
class NewItem(ItemFacts):
    key: str  # one per completion, so that a repeated report is filed once
    text: str
    payload: bytes = b""


@dataclass(frozen=True, slots=True, kw_only=True)
class Item(ItemFacts):
    id: str
    position: int  # its place in time: unique, and greater for newer items
    summary: str
    instance_id: str = ""  # the run of the pane's program that answered
    has_draft: bool = False
    text: str = ""  # lists leave it out


@dataclass(frozen=True, slots=True)
class Query:
    """Which items are wanted. Every condition that is set must hold."""

    words: str = ""
    statuses: tuple[Status, ...] = tuple(Status)
    agent: str | None = None
    workspace_id: str | None = None
    pane_id: str | None = None
    host: str | None = None  # "" is this machine


@dataclass(frozen=True, slots=True)
class Unread:
    """One pane's unread items."""

    count: int
    since: int  # the position of the oldest
    failed: bool  # whether the newest is a failure


@dataclass(frozen=True, slots=True)
class Facets:
    """The values that a filter can take."""

    agents: tuple[str, ...]
    workspaces: dict[str, str]  # names by id


def as_written(prompt: str) -> str:
    """Without the tags that Claude Code puts around pasted text."""
    plain, count = _PASTE_WRAPPER.subn("", prompt)
    return plain.strip() if count else prompt


def summarise(text: str) -> str:
    """The first line of an answer that says something, without its Markdown."""
    lines = [line.strip() for line in text.lstrip()[:_SUMMARY_WINDOW].splitlines()]
    for line in lines:
        if not _DECORATION.fullmatch(line):
            plain = _LINE_MARKUP.sub("", line[: SUMMARY_LENGTH * 2])
            plain = " ".join(_without_spans(plain).split())
            return plain if len(plain) <= SUMMARY_LENGTH else plain[: SUMMARY_LENGTH - 1] + "…"
    return lines[0][:SUMMARY_LENGTH] if lines else ""


def _without_spans(line: str) -> str:
    return _SPAN_MARKUP.sub(lambda span: span[1] or _without_spans(span[2] or span[3]), line)
