"""Reading a page through Chrome's accessibility tree.

Chrome takes time in proportion to the bytes it hands an extension, and most of a full tree is the
inside of buttons, links and text. So the tree is read a batch of nodes at a time, opening only
those that can add a line, and no further than the caller reads.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace

from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import MAX_BULK_BYTES, Frame
from vibelink_tui.browser.outline import Item
from vibelink_tui.browser.page import Element, Locator, Page
from vibelink_tui.browser.refs import Document, Node

DEFAULT_MAX_CHARS = 40_000
MAX_INDENT = 20
_BATCH = 200
_NODES_PER_SLICE = 250


@dataclass(frozen=True, slots=True)
class Entry:
    item: Item
    document: Document
    depth: int

    def ref(self, page: Page) -> str | None:
        if self.item.backend_id is None:
            return None
        return page.tab.refs.name(Node(self.document, self.item.backend_id))


async def snapshot(
    page: Page, scope: Locator | None, *, interactive: bool, max_chars: int
) -> Frame:
    async def attempt() -> Frame:
        lines: list[str] = []
        room, label = max_chars, None
        async with aclosing(walk(page, await page.locate(scope) if scope else None)) as entries:
            async for entry in entries:
                if interactive and not entry.item.interactive:
                    continue
                if entry.item.interactive and entry.item.name == label:
                    room += len(lines.pop()) + 1  # The control's own line says it again.
                label = entry.item.name if entry.item.role == "text" else None
                indent = "" if interactive else "  " * min(entry.depth, MAX_INDENT)
                line = indent + entry.item.line(entry.ref(page))
                room -= len(line) + 1
                if room < 0:
                    return {"text": _cut(lines, max_chars), "truncated": True}
                lines.append(line)
        return {"text": "\n".join(lines), "truncated": False}

    return await page.persist(attempt)


async def find(
    page: Page, *, text: str | None, role: str | None, selector: str | None, limit: int
) -> Frame:
    async def attempt() -> list[Entry]:
        found: list[Entry] = []
        async with aclosing(_selected(page, selector) if selector else walk(page, None)) as entries:
            async for entry in entries:
                item = entry.item
                if role in (None, item.role) and (text or "").casefold() in item.name.casefold():
                    found.append(entry)
                if len(found) > limit:
                    break
        return found

    found = await page.persist(attempt)
    shown = [(entry.item, entry.ref(page)) for entry in found[:limit]]
    return {
        "text": "\n".join(item.line(ref) for item, ref in shown),
        "matches": [
            {"ref": ref, "role": item.role, "name": item.short_name} for item, ref in shown
        ],
        "truncated": len(found) > limit,
    }


async def walk(page: Page, scope: Element | None) -> AsyncGenerator[Entry, None]:
    """Every node that deserves a line, in reading order, frames included."""
    document = scope.document if scope else await page.main_document()
    navigations = page.tab.navigations
    sessions: set[str | None] = set()
    try:
        async with aclosing(_walk(page, document, scope, 0, sessions)) as entries:
            async for entry in entries:
                yield entry
                # Ids from a new page must not be read, or named, as if they were the old one's.
                if page.tab.navigations != navigations:
                    navigations = page.tab.navigations
                    if document not in await page.tab.documents(document.session):
                        raise PageChanged("The page navigated while it was being read. Try again.")
    finally:
        # While this is on, Chrome keeps the tree up to date and the page runs slower.
        for session in sessions:
            page.tab.post("Accessibility.disable", session)


async def _walk(
    page: Page, document: Document, scope: Element | None, depth: int, sessions: set[str | None]
) -> AsyncGenerator[Entry, None]:
    if document.session not in sessions:
        sessions.add(document.session)
        await page.tab.call("Accessibility.enable", document.session)
    tree = _Tree(page, document)
    # Beside each node goes the name of the line above it, whose words need not be repeated.
    stack = [(await tree.root(scope), depth, "")]
    steps = 0
    while stack:
        item, depth, said = stack.pop()
        if item.worth_a_line and not (item.role == "text" and item.name in said):
            yield Entry(item, document, depth)
            depth, said = depth + 1, item.short_name
        if item.role == "iframe" and (inner := await _document_inside(page, document, item)):
            with suppress(PageChanged):
                async for entry in _walk(page, inner, None, depth, sessions):
                    yield entry
        elif item.worth_opening:
            stack.extend((child, depth, said) for child in reversed(await tree.children(item)))
        steps += 1
        if steps % _NODES_PER_SLICE == 0:
            await asyncio.sleep(0)


class _Tree:
    """One document's tree, fetched a little ahead of a reader who goes in document order."""

    def __init__(self, page: Page, document: Document) -> None:
        self._tab = page.tab
        self._document = document
        self._nodes: dict[str, Frame] = {}
        self._children: dict[str, list[Item]] = {}
        self._unopened: deque[Item] = deque()

    async def root(self, scope: Element | None) -> Item:
        session = self._document.session
        if scope is None:
            frame_id = self._document.frame_id
            reply = await self._tab.call("Accessibility.getRootAXNode", session, frameId=frame_id)
            root = Item.parse(reply["node"])
        else:
            reply = await self._tab.call(
                "Accessibility.getPartialAXTree",
                session,
                objectId=scope.object_id,
                fetchRelatives=False,
            )
            root = Item.parse(reply["nodes"][0])
        self._unopened.append(root)
        return root

    async def children(self, item: Item) -> list[Item]:
        while item.id not in self._children and self._unopened:
            await self._open(
                [self._unopened.popleft() for _ in range(min(_BATCH, len(self._unopened)))]
            )
        return self._children.pop(item.id, [])

    async def _open(self, batch: list[Item]) -> None:
        # The reply for a node also holds the children of its ignored children.
        missing = [item.id for item in batch if not all(map(self._nodes.get, item.child_ids))]
        if missing:
            self._nodes |= {node["nodeId"]: node for node in await self._fetch(missing)}
        found: list[Item] = []
        for item in batch:
            children = self._children[item.id] = []
            for child_id in item.child_ids:
                if node := self._nodes.pop(child_id, None):
                    children.append(Item.parse(node))
                    if len(children) % _NODES_PER_SLICE == 0:
                        await asyncio.sleep(0)
            found += [child for child in children if child.worth_opening]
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
        params = {"id": node_id, "frameId": self._document.frame_id}
        try:
            reply = await self._tab.send(
                "Accessibility.getChildAXNodes", None, params, MAX_BULK_BYTES
            )
        except ChromeRefused:
            return []  # The page has removed the node since its parent was read.
        return list(reply["nodes"])


async def _document_inside(page: Page, document: Document, frame: Item) -> Document | None:
    with suppress(PageChanged):
        if frame.backend_id is not None:
            inner = await page.document_of(
                await page.frame_inside(Node(document, frame.backend_id))
            )
            return None if page.policy.objection(inner.url) else inner
    return None


async def _selected(page: Page, selector: str) -> AsyncGenerator[Entry, None]:
    async for document in page.documents():
        for index in range(await page.ask(document, "count", selector)):
            if element := await page.ask_for_element(document, "nth", selector, index):
                reply = await page.tab.call(
                    "Accessibility.getPartialAXTree",
                    document.session,
                    objectId=element.object_id,
                    fetchRelatives=False,
                )
                item = Item.parse(reply["nodes"][0])
                # A plain <div> has no role or name, but the caller asked for it by selector.
                name = item.name or await page.ask(document, "words", element)
                backend_id = (await page.node_of(element)).backend_id
                named = replace(item, role=item.role or "generic", name=name, backend_id=backend_id)
                yield Entry(named, document, 0)


def _cut(lines: list[str], max_chars: int) -> str:
    note = "… cut. Narrow it with --interactive, --ref or --selector, or raise --max-chars."
    size = sum(len(line) + 1 for line in lines) + len(note)
    while lines and size > max_chars:
        size -= len(lines.pop()) + 1
    return "\n".join([*lines, note])
