"""What a program's output asks of the world outside its screen."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class QueryResponse:
    """Bytes to write back to the program."""

    data: bytes


@dataclass(frozen=True, slots=True)
class TitleChanged:
    title: str


@dataclass(frozen=True, slots=True)
class Bell:
    pass


@dataclass(frozen=True, slots=True)
class ClipboardWrite:
    text: str


@dataclass(frozen=True, slots=True)
class ProgramStatus:
    """An OSC 7501 report. A full reset is reported as `state=clear`."""

    body: str


@dataclass(frozen=True, slots=True)
class PromptMark:
    """OSC 133: A starts a prompt, B its command line, C the output, and D ends that."""

    kind: str


@dataclass(frozen=True, slots=True)
class DirectoryChanged:
    path: str
    host: str = ""  # another machine's, under ssh


@dataclass(frozen=True, slots=True)
class Notification:
    title: str
    body: str


Signal: TypeAlias = (
    QueryResponse
    | TitleChanged
    | Bell
    | ClipboardWrite
    | ProgramStatus
    | PromptMark
    | DirectoryChanged
    | Notification
)
