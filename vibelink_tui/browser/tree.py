"""Fetching Chrome's accessibility tree, as little of it as will do.

Chrome takes time in proportion to the bytes it hands an extension, and much of a full tree is the
inside of buttons, links and text. So the tree is fetched a batch of nodes at a time, opening only
those that can add a line, and not much further than the caller reads. A page that changes under
that is read again in one piece.
"""

import asyncio
from collections import deque
from collections.abc import Callable

from vibelink_tui.browser.failures import ChromeRefused
from vibelink_tui.browser.frames import MAX_BULK_BYTES, Frame
from vibelink_tui.browser.outline import OutlineItem
from vibelink_tui.browser.refs import Document
from vibelink_tui.browser.tab import BrowserTab

NODES_PER_SLICE = 250
"""How many are handled before the loop gets a turn: about a millisecond's worth."""
_BATCH = 64
_BATCHES_IN_FLIGHT = 2


class Restless(Exception):
    """The page replaced a node between the reading of its parent and its own."""


async def item_of(tab: BrowserTab, document: Document, object_id: str) -> OutlineItem:
    reply = await tab.call(
        "Accessibility.getPartialAXTree",
        document.session,
        objectId=object_id,
        fetchRelatives=False,
    )
    return OutlineItem.parse(reply["nodes"][0])


class Tree:
    """One document's tree, fetched a little ahead of a reader who goes in document order."""

    def __init__(
        self,
        tab: BrowserTab,
        document: Document,
        known: Callable[[OutlineItem], list[OutlineItem] | None],
        *,
        in_one_piece: bool,
    ) -> None:
        """`known` gives the children that need no fetching."""
        self._known = known
        self._tab = tab
        self._in_one_piece = in_one_piece
        self._document = document
        self._nodes: dict[str, Frame] = {}
        self._children: dict[str, list[OutlineItem]] = {}
        self._unopened: deque[OutlineItem] = deque()
        self._opening: deque[asyncio.Task[None]] = deque()

    async def root(self, scope: str | None) -> OutlineItem:
        """`scope` is the object id of an element to start from."""
        session, frame_id = self._document.session, self._document.frame_id
        if scope is None:
            reply = await self._tab.call("Accessibility.getRootAXNode", session, frameId=frame_id)
            root = OutlineItem.parse(reply["node"])
        else:
            root = await item_of(self._tab, self._document, scope)
        if self._in_one_piece:
            method, params = "Accessibility.getFullAXTree", {"frameId": frame_id}
            whole = await self._tab.send(method, session, params, MAX_BULK_BYTES)
            self._nodes = {node["nodeId"]: node for node in whole["nodes"]}
            root = OutlineItem.parse(self._nodes[root.id]) if root.id in self._nodes else root
        self._unopened.append(root)
        return root

    async def children(self, item: OutlineItem) -> list[OutlineItem]:
        if (known := self._known(item)) is not None:
            return known
        while item.id not in self._children and (self._unopened or self._opening):
            while self._unopened and len(self._opening) < _BATCHES_IN_FLIGHT:
                batch = [self._unopened.popleft() for _ in range(min(_BATCH, len(self._unopened)))]
                self._opening.append(asyncio.create_task(self._open(batch)))
            await self._opening.popleft()
        return self._children.pop(item.id, [])

    def close(self) -> None:
        for task in self._opening:
            if not task.cancel() and not task.cancelled():
                task.exception()  # Nobody needs that batch now, or its failure.

    async def _open(self, batch: list[OutlineItem]) -> None:
        # The reply for a node also holds the children of its ignored children.
        missing = [item.id for item in batch if not all(map(self._nodes.get, item.child_ids))]
        if missing and not self._in_one_piece:
            fetched = await self._fetch(missing)
            self._nodes |= {node["nodeId"]: node for node in fetched}
        found: list[OutlineItem] = []
        for item in batch:
            children = []
            for child_id in item.child_ids:
                if node := self._nodes.pop(child_id, None):
                    children.append(OutlineItem.parse(node))
                    if len(children) % NODES_PER_SLICE == 0:
                        await asyncio.sleep(0)
                elif not self._in_one_piece:
                    raise Restless
            self._children[item.id] = children
            found += [each for each in children if each.worth_opening and not self._known(each)]
        self._unopened.extendleft(reversed(found))

    async def _fetch(self, node_ids: list[str]) -> list[Frame]:
        tab, document = self._tab, self._document
        tab.check_running()
        if tab.link.offers("axChildren"):
            reply = await tab.link.request(
                "axChildren",
                tabId=tab.id,
                sessionId=document.session,
                frameId=document.frame_id,
                nodeIds=node_ids,
                max_bytes=MAX_BULK_BYTES,
            )
            return list(reply["nodes"])
        replies = await asyncio.gather(*map(self._fetch_unpruned, node_ids))
        return [node for nodes in replies for node in nodes]

    async def _fetch_unpruned(self, node_id: str) -> list[Frame]:
        method, session = "Accessibility.getChildAXNodes", self._document.session
        params = {"id": node_id, "frameId": self._document.frame_id}
        try:
            reply = await self._tab.send(method, session, params, MAX_BULK_BYTES)
        except ChromeRefused:
            return []  # The page has removed the node since its parent was read.
        return list(reply["nodes"])
