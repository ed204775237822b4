"""What a host's commands return, as far as it is used here.

A field that an older release lacks has a default, and one that a newer release adds is ignored.
"""

from datetime import datetime
from typing import Annotated, Generic, TypeAlias, TypeVar

from msgspec import Meta, Struct

T = TypeVar("T")

# An id goes into command lines, so it can never look like a flag or hold a shell's syntax.
OwnId: TypeAlias = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9]{1,40}\Z")]
Cells: TypeAlias = Annotated[int, Meta(ge=1, le=10_000)]


class HostResult(Struct, frozen=True, rename="camel"):
    pass


class HostError(HostResult, frozen=True):
    code: str
    message: str


class HostEnvelope(HostResult, Generic[T], frozen=True):
    result: T | None = None
    error: HostError | None = None


class HostServer(HostResult, frozen=True):
    version: str


class HostPane(HostResult, frozen=True):
    id: OwnId
    workspace_id: OwnId
    title: str
    alive: bool
    cols: Cells
    rows: Cells
    agent: str | None = None
    state: str | None = None
    state_since: datetime | None = None
    detail: str | None = None
    first_prompt: str | None = None


class HostScreen(HostResult, frozen=True):
    text: str


class HostItem(HostResult, frozen=True):
    id: OwnId
    kind: str
    status: str
    workspace_id: OwnId
    pane_id: OwnId
    agent: str
    created_at: datetime
    workspace_name: str = ""
    branch: str | None = None
    prompt: str = ""
    text: str = ""
    duration_seconds: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    payload_cut: bool = False
    reason: str | None = None


class HostFile(HostResult, frozen=True):
    path: str
    omitted: str | None = None


class HostDiff(HostResult, frozen=True):
    patch: str
    files: tuple[HostFile, ...] = ()
    notes: tuple[str, ...] = ()
    unavailable: str | None = None


class HostDelivery(HostResult, frozen=True):
    delivery: str
    prompt_id: OwnId
    reason: str | None = None


class HostPrompt(HostResult, frozen=True):
    id: OwnId
    status: str
    reason: str | None = None
    paused: bool = False
