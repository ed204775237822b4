"""Elements that take a click although no role says so, and their places in a snapshot.

Two things give one away: the hand that the cursor becomes over it, or a listener for clicks.
"""

from contextlib import suppress
from dataclasses import replace

from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import MAX_BULK_BYTES
from vibelink_tui.browser.outline import CLICKABLE, OutlineItem
from vibelink_tui.browser.page import Page
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.browser.tab import BrowserTab

MAX_LISTENERS_EXAMINED = 300
"""Each takes two round trips."""
_CLICK_EVENTS = ("click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick")
_ROOT_EVENT = "dragexit"
"""Only what listens for every event listens for this one, as the root of a React app does."""


async def find_listening(tab: BrowserTab, session: str | None) -> set[int]:
    """The nodes that listen for clicks, in all the documents of a session."""
    # From the page's own world. Asked from an isolated one, Chrome 156 mixes the two worlds'
    # objects up, and the tab crashes at a later garbage collection.
    try:
        top = await tab.call("Runtime.evaluate", session, expression="document")
        params = {"objectId": top["result"]["objectId"], "depth": -1, "pierce": True}
        reply = await tab.send("DOMDebugger.getEventListeners", session, params, MAX_BULK_BYTES)
    except ChromeRefused:
        return set()
    listeners = [(each["type"], each.get("backendNodeId")) for each in reply["listeners"]]
    roots = {node_id for kind, node_id in listeners if kind == _ROOT_EVENT}
    return {node_id for kind, node_id in listeners if kind in _CLICK_EVENTS} - roots


class Clickables:
    """Those of one document. Chrome's tree leaves many of them out, such as a plain <span>."""

    def __init__(self, page: Page, document: Document, listening: set[int]) -> None:
        self._page = page
        self._document = document
        self._unplaced: dict[int | None, OutlineItem] = {}
        self._by_landmark: dict[int | None, list[int]] = {}
        self._listening = listening
        self._examined = 0

    async def find(self) -> None:
        found = await self._page.ask_for_nodes(self._document, "clickables")
        for node, landmark, name in zip(found[::3], found[1::3], found[2::3], strict=True):
            node_id = node.backend_id
            self._unplaced[node_id] = OutlineItem(
                "", node_id, [], CLICKABLE, " ".join(name.split())
            )
            self._by_landmark.setdefault(landmark and landmark.backend_id, []).append(node_id)

    def __contains__(self, node_id: object) -> bool:
        """Whether it may be one."""
        return node_id in self._unplaced or node_id in self._listening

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
