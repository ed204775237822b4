"""What a host's commands return, as far as it is used here.

A field that an older release lacks has a default, and one that a newer release adds is ignored.
"""

from datetime import datetime
from typing import Annotated, Generic, TypeAlias, TypeVar

from msgspec import Meta, Struct, field

T = TypeVar("T")

# An id goes into command lines, so it can never look like a flag or hold a shell's syntax.
OwnId: TypeAlias = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9]{1,40}\Z")]
Cells: TypeAlias = Annotated[int, Meta(ge=1, le=10_000)]
Moment: TypeAlias = Annotated[datetime, Meta(tz=True)]  # so that any has a Unix time
Count: TypeAlias = Annotated[int, Meta(ge=0, le=10**12)]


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
    state_since: Moment | None = None
    detail: str | None = None
    first_prompt: str | None = None
    cwd: str = ""
    failed: bool = False
    limited: bool = False
    limited_until: Moment | None = None


class SomePanes(HostResult, frozen=True, array_like=True):
    """A list of at least one."""

    first: HostPane


class HostWorkspace(HostResult, frozen=True):
    id: OwnId
    name: str
    folder: str


class HostAgentKind(HostResult, frozen=True):
    id: Annotated[str, Meta(pattern=r"\A\w[\w.-]{0,39}\Z")]
    name: str
    executable: str | None = None


class HostScreen(HostResult, frozen=True):
    text: str


class HostUsage(HostResult, frozen=True):
    model: str | None = None
    input_tokens: Count | None = None
    cached_tokens: Count | None = None
    output_tokens: Count | None = None
    context_tokens: Count | None = None
    context_size: Count | None = None


class HostItem(HostResult, frozen=True):
    id: OwnId
    kind: str
    status: str
    workspace_id: OwnId
    pane_id: OwnId
    agent: str
    created_at: Moment
    workspace_name: str = ""
    branch: str | None = None
    prompt: str = ""
    text: str = ""
    duration_seconds: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    payload_cut: bool = False
    reason: str | None = None
    resets_at: Moment | None = None
    usage: HostUsage | None = None
    cwd: str | None = None


class HostFile(HostResult, frozen=True):
    path: str
    omitted: str | None = None


class HostDiff(HostResult, frozen=True):
    patch: str
    files: tuple[HostFile, ...] = ()
    notes: tuple[str, ...] = ()
    unavailable: str | None = None
    root: str | None = None
    reverted: bool = False
    cut: bool = False


class HostSkipped(HostResult, frozen=True):
    path: str
    reason: str


class HostRevert(HostResult, frozen=True):
    files: tuple[str, ...]
    skipped: tuple[HostSkipped, ...] = ()


class HostClash(HostResult, frozen=True):
    other: str = field(name="with")
    files: tuple[str, ...] = ()


class HostCheck(HostResult, frozen=True):
    state: str
    command: str = ""
    summary: str = ""
    output: str = ""


class HostQueued(HostResult, frozen=True):
    agent: str
    prompt: str
    problem: str | None = None


class HostTask(HostResult, frozen=True):
    id: OwnId
    title: str
    branch: str
    base: str
    status: str
    created_at: Moment
    has_worktree: bool
    guessed: bool = False
    path: str | None = None
    workspace_id: OwnId | None = None
    pane_ids: tuple[OwnId, ...] = ()
    ahead: Count = 0
    behind: Count = 0
    files: Count = 0
    additions: Count = 0
    deletions: Count = 0
    conflicts: tuple[HostClash, ...] = ()
    check: HostCheck | None = None
    port: Count | None = None
    url: str | None = None
    race: OwnId | None = None
    note: str | None = None
    busy: str | None = None
    setback: str | None = None
    waits_for: str | None = None
    queued: HostQueued | None = None


class HostApproval(HostResult, frozen=True):
    approved: bool
    command: Annotated[str, Meta(max_length=2000)] | None = None


class HostPullRequest(HostResult, frozen=True):
    url: str


class HostDelivery(HostResult, frozen=True):
    delivery: str
    prompt_id: OwnId
    reason: str | None = None


class HostPrompt(HostResult, frozen=True):
    id: OwnId
    status: str
    reason: str | None = None
    paused: bool = False
