"""The parts of a page that are plain HTML, which the page describes far sooner than Chrome does.

Chrome still gives the top of each part. The page is believed for the rest if both agree on that.
"""

import asyncio
import json
from collections.abc import Container, Iterator
from contextlib import suppress

from vibelink_tui.browser.outline import OutlineItem
from vibelink_tui.browser.page import Element, NodeFacts, Page
from vibelink_tui.browser.refs import Document
from vibelink_tui.wire.errors import Conflict

_HOSTS = frozenset({"article", "generic", "heading", "navigation", "paragraph"})
"""What a script can give a shadow root. Those of inputs and images are Chrome's own."""


class PlainParts:
    def __init__(self) -> None:
        self._parts: dict[int | None, tuple[str, list[OutlineItem]]] = {}

    async def find(
        self, page: Page, document: Document, root: Element | None, clickables: Container[int]
    ) -> None:
        with suppress(Conflict):  # A page may be too deep or too large for it.
            table, *nodes = await page.ask_for_nodes(document, "plainParts", root)
            ids = await asyncio.to_thread(self._read, table, iter(nodes), clickables)
            if any(ids):
                await page.ask(document, "rememberIds", ids)

    def children(self, item: OutlineItem) -> list[OutlineItem] | None:
        """None if Chrome has to be asked."""
        role, children = self._parts.get(item.backend_id, (None, None))
        return children if role == item.role and not item.editable else None

    def _read(
        self, table: str, nodes: Iterator[NodeFacts], clickables: Container[int]
    ) -> list[int | None]:
        """Gives the id of each of `nodes`, unless it must be looked at afresh the next time."""
        stack: list[OutlineItem | None] = []
        lasting: list[int | None] = []
        for node_id, role, name, value, states, count in json.loads(table):
            backend_id, has_shadow = next(nodes) if node_id is None else (node_id, False)
            if node_id is None:
                lasting.append(None if role in _HOSTS else backend_id)
            below = [stack.pop() for _ in range(count)]
            children = [child for child in reversed(below) if child]
            item = OutlineItem(
                id=f"plain-{backend_id}",
                backend_id=backend_id,
                child_ids=[child.id for child in children],
                role=role,
                name=" ".join(name.split()),
                value=value,
                states=tuple(states),
            )
            # The page cannot see a closed shadow root, nor whether Chrome's tree has a clickable.
            sure = len(children) == count and not (has_shadow and role in _HOSTS)
            if sure and children:
                self._parts[backend_id] = role, children
            placed = item.interactive or backend_id not in clickables
            stack.append(item if sure and placed else None)
        return lasting
