"""Elements that take a click although no role says so, and their places in a snapshot.

Two things give one away: the hand that the cursor becomes over it, or a listener for clicks.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace

from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import MAX_BULK_BYTES, Frame
from vibelink_tui.browser.outline import CLICKABLE, OutlineItem
from vibelink_tui.browser.page import Page
from vibelink_tui.browser.refs import Document, Node

MAX_LISTENERS_EXAMINED = 300
"""Each takes two round trips."""
_CLICK_EVENTS = ("click", "mousedown", "pointerdown", "dblclick")
_ROOT_EVENT = "dragexit"
"""Only what listens for every event listens for this one, as the root of a React app does."""


class Clickables:
    """Those of one document. Chrome's tree leaves many of them out, such as a plain <span>."""

    def __init__(self, page: Page, document: Document) -> None:
        self._page = page
        self._document = document
        self._unplaced: dict[int | None, OutlineItem] = {}
        self._by_landmark: dict[int | None, list[int]] = {}
        self._listening: set[int] = set()
        self._examined = 0

    async def find(self) -> None:
        found, self._listening = await asyncio.gather(
            self._page.ask_for_nodes(self._document, "clickables"), self._find_listening()
        )
        for node_id, landmark, name in zip(found[::3], found[1::3], found[2::3], strict=True):
            self._unplaced[node_id] = OutlineItem(
                "", node_id, [], CLICKABLE, " ".join(name.split())
            )
            self._by_landmark.setdefault(landmark, []).append(node_id)

    async def mark(self, item: OutlineItem) -> OutlineItem:
        """`item`, as a clickable if it is one."""
        found = self._unplaced.pop(item.backend_id, None)
        if item.interactive:
            return item
        if not (name := found.name if found else await self._name_as_listener(item.backend_id)):
            return item
        role = item.role if item.worth_a_line and item.role != "generic" else CLICKABLE
        return replace(item, role=role, name=item.name or name, clickable=True)

    def before(self, item: OutlineItem) -> list[OutlineItem]:
        """Those that are not in the tree, and belong just ahead of `item`."""
        node_ids = self._by_landmark.pop(item.backend_id, ()) if item.backend_id else ()
        return [self._unplaced.pop(each) for each in node_ids if each in self._unplaced]

    def rest(self) -> list[OutlineItem]:
        return list(self._unplaced.values())

    async def _find_listening(self) -> set[int]:
        body = await self._page.ask_for_element(self._document, "body")
        if body is None:
            return set()
        params = {"objectId": body.object_id, "depth": -1, "pierce": True}
        method, session = "DOMDebugger.getEventListeners", self._document.session
        listeners: list[Frame] = []
        with suppress(ChromeRefused):
            listeners = (await self._page.tab.send(method, session, params, MAX_BULK_BYTES))[
                "listeners"
            ]
        roots = {each.get("backendNodeId") for each in listeners if each["type"] == _ROOT_EVENT}
        return {
            each["backendNodeId"] for each in listeners if each["type"] in _CLICK_EVENTS
        } - roots

    async def _name_as_listener(self, node_id: int | None) -> str | None:
        if node_id is None or node_id not in self._listening:
            return None
        self._examined += 1
        if self._examined <= MAX_LISTENERS_EXAMINED:
            with suppress(PageChanged):
                element = await self._page.element_of(Node(self._document, node_id))
                name: str | None = await self._page.ask(self._document, "listenerName", element)
                return name
        return None
