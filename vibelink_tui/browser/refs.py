"""The `e12` names that snapshots give to nodes, and the documents those nodes belong to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from vibelink_tui.wire.errors import InvalidArguments, StaleRef

MAX_REFS = 50_000
"""Per tab. Past this the oldest go stale."""


@dataclass(frozen=True)
class Document:
    """One load of one frame. Any navigation makes a document that is not equal to this one."""

    session: str | None
    """The debugger session of a cross-site frame; None for the tab's own."""
    frame_id: str
    loader_id: str
    route: str
    url: str = field(compare=False)
    parent_id: str | None = field(compare=False)


@dataclass(frozen=True)
class Node:
    document: Document
    backend_id: int


def route_of(url: str) -> str:
    """`url` without a fragment that only scrolls. Single-page apps route by `#/…` and `#!…`."""
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else address


def stale(ref: str) -> StaleRef:
    return StaleRef(
        f"{ref} is not in this tab's page any more. Run `vibelink browser snapshot` for new refs."
    )


class Refs:
    def __init__(self, numbers: Iterator[int]) -> None:
        """All tabs draw on the same `numbers`, so no ref can ever mean a second node."""
        self._numbers = numbers
        self._nodes: dict[str, Node] = {}
        self._names: dict[Node, str] = {}
        self._labels: dict[Node, str] = {}

    def name(self, node: Node, label: str = "") -> str:
        """`label` is what a control is now shown as saying."""
        if label:
            self._labels[node] = label
        if ref := self._names.get(node):
            return ref
        if len(self._nodes) >= MAX_REFS:
            for oldest in list(self._nodes)[: MAX_REFS // 10]:
                gone = self._nodes.pop(oldest)
                del self._names[gone]
                self._labels.pop(gone, None)
        ref = self._names[node] = f"e{next(self._numbers)}"
        self._nodes[ref] = node
        return ref

    def node(self, ref: str) -> Node:
        if not re.fullmatch(r"@?e\d+", ref):
            raise InvalidArguments(f"{ref!r} is not a ref. A snapshot gives them, like e12.")
        if node := self._nodes.get(ref.removeprefix("@")):
            return node
        raise stale(ref)

    def shown_for_another(self, node: Node, label: str) -> bool:
        """Whether `node` now says what a different one did, as when a list reuses its rows."""
        return self._labels.get(node, label) != label and any(
            said == label and other.document == node.document
            for other, said in self._labels.items()
        )

    def clear(self) -> None:
        self._labels.clear()
        self._nodes.clear()
        self._names.clear()
