"""A reply in the making, and the one prompt that it becomes."""

import json
import re
from dataclasses import asdict, dataclass, replace
from typing import Literal, Self

COMMENTS_HEADING = "Please address these review comments."
QUOTED_LINES = 12
QUOTED_LINE_LENGTH = 400

Side = Literal["old", "new"]


@dataclass(frozen=True, slots=True)
class CommentPlace:
    """A block of the answer, or lines of a file in a diff."""

    line: int  # counted from 1
    path: str | None = None  # None in the answer
    side: Side = "new"  # a removed line has only its old number
    quote: str = ""
    last_line: int = 0  # of a range

    @property
    def label(self) -> str:
        if self.path is None:
            return f"your answer, line {self.line}"
        if not self.line:
            return self.path
        removed = " (removed line, old numbering)" if self.side == "old" else ""
        last = f"-{self.last_line}" if self.last_line else ""
        return f"{self.path}:{self.line}{last}{removed}"


@dataclass(frozen=True, slots=True)
class Comment:
    place: CommentPlace
    text: str


@dataclass(frozen=True, slots=True)
class Draft:
    reply: str = ""
    comments: tuple[Comment, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.reply.strip() or self.comments)

    def comment_at(self, place: CommentPlace) -> str:
        return next((each.text for each in self.comments if each.place == place), "")

    def with_comment(self, place: CommentPlace, text: str) -> Self:
        """Add or change the comment at `place`. A blank text removes it."""
        comments = [each for each in self.comments if each.place != place]
        if text.strip():
            comments.append(Comment(place, text))
        comments.sort(key=lambda each: (each.place.path or "", each.place.line))
        return replace(self, comments=tuple(comments))

    def as_prompt(self) -> str:
        """The reply, then each comment under a quotation of its place."""
        parts = [self.reply.strip()] if self.reply.strip() else []
        if self.comments:
            parts.append(COMMENTS_HEADING)
        for number, comment in enumerate(self.comments, 1):
            lines = [f"{number}. On {comment.place.label}:", *_quoted(comment.place)]
            parts.append("\n".join([*lines, "", comment.text.strip()]))
        return "\n\n".join(parts)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        comments = (
            Comment(CommentPlace(**each["place"]), each["text"]) for each in saved["comments"]
        )
        return cls(saved["reply"], tuple(comments))


def excerpt(text: str) -> str:
    """As much of a place as the agent needs to recognise it."""
    lines = re.split(r"\r?\n", text.strip("\n"), maxsplit=QUOTED_LINES)
    if len(lines) > QUOTED_LINES:
        lines[-1] = "…"
    return "\n".join(
        line if len(line) <= QUOTED_LINE_LENGTH else line[:QUOTED_LINE_LENGTH] + "…"
        for line in lines
    )


def _quoted(place: CommentPlace) -> list[str]:
    return [f"> {line}".rstrip() for line in place.quote.split("\n")] if place.quote else []
