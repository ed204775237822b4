"""Snapshots and searches: a page's accessibility tree in reading order, with refs."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from vibelink_tui.browser import leases
from vibelink_tui.browser.clickables import Clickables, find_listening
from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.outline import OutlineItem
from vibelink_tui.browser.page import Element, Locator, Page
from vibelink_tui.browser.plain import PlainParts
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.browser.tree import NODES_PER_SLICE, Restless, Tree, item_of

T = TypeVar("T")

DEFAULT_MAX_CHARS = 40_000
MAX_INDENT = 20


@dataclass(frozen=True, slots=True)
class SnapshotEntry:
    item: OutlineItem
    document: Document
    depth: int

    def ref(self, page: Page) -> str | None:
        if self.item.backend_id is None:
            return None
        label = self.item.name if self.item.interactive else ""
        return page.tab.refs.name(Node(self.document, self.item.backend_id), label)


async def snapshot(
    page: Page, scope: Locator | None, *, interactive: bool, max_chars: int
) -> Frame:
    async def attempt(walk: _Walk) -> Frame:
        lines: list[str] = []
        room, label = max_chars, None
        async with aclosing(walk.entries(scope)) as entries:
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

    return await _read(page, attempt)


async def find(
    page: Page, *, text: str | None, role: str | None, selector: str | None, limit: int
) -> Frame:
    async def attempt(walk: _Walk) -> list[SnapshotEntry]:
        found: list[SnapshotEntry] = []
        async with aclosing(_selected(page, selector) if selector else walk.entries()) as entries:
            async for entry in entries:
                item = entry.item
                if role in (None, item.role) and (text or "").casefold() in item.name.casefold():
                    found.append(entry)
                if len(found) > limit:
                    break
        return found

    found = await _read(page, attempt)
    if text and not (found or role or selector):
        found = await page.persist(lambda: _showing(page, text))
    shown = [(entry.item, entry.ref(page)) for entry in found[:limit]]
    return {
        "text": "\n".join(item.line(ref) for item, ref in shown),
        "matches": [
            {"ref": ref, "role": item.role, "name": item.short_name} for item, ref in shown
        ],
        "truncated": len(found) > limit,
    }


async def _read(page: Page, attempt: Callable[["_Walk"], Awaitable[T]]) -> T:
    async def either_way() -> T:
        try:
            return await attempt(_Walk(page, in_one_piece=False))
        except Restless:
            return await attempt(_Walk(page, in_one_piece=True))

    return await page.persist(either_way)


class _Walk:
    def __init__(self, page: Page, *, in_one_piece: bool) -> None:
        self._page = page
        self._in_one_piece = in_one_piece
        self._listening: dict[str | None, set[int]] = {}

    async def entries(self, scope: Locator | None = None) -> AsyncGenerator[SnapshotEntry, None]:
        """Every node that deserves a line, in reading order, frames included."""
        page, tab = self._page, self._page.tab
        navigations = tab.navigations
        root = await page.locate(scope) if scope else None
        document = root.document if root else await page.main_document()
        async with aclosing(self._within(document, root, 0)) as entries:
            async for entry in entries:
                # A new page's nodes must not be read, or named, as if they were the old one's.
                if tab.navigations != navigations:
                    navigations = tab.navigations
                    if document not in await tab.documents(document.session):
                        raise PageChanged("The page navigated while it was read. Try again.")
                yield entry

    async def _within(
        self, document: Document, root: Element | None, depth: int
    ) -> AsyncGenerator[SnapshotEntry, None]:
        tab = self._page.tab
        if document.session not in self._listening:
            tab.leases.take(leases.ACCESSIBILITY, document.session)
            await tab.call("Accessibility.enable", document.session)
            self._listening[document.session] = await find_listening(tab, document.session)
        clickables = Clickables(self._page, document, self._listening[document.session])
        await clickables.find()
        plain = PlainParts()
        if not self._in_one_piece:
            await plain.find(self._page, document, root, clickables)
        with closing(Tree(tab, document, plain.children, in_one_piece=self._in_one_piece)) as tree:
            # Beside each node goes the name on the line above it, which its text need not repeat.
            stack = [(await tree.root(root.object_id if root else None), depth, "", False)]
            steps, top = 0, depth
            while stack:
                unmarked, depth, said, summed_up = stack.pop()
                item = await clickables.mark(unmarked)
                for clickable in clickables.before(item):
                    yield SnapshotEntry(clickable, document, depth)
                    said = clickable.short_name
                repeats = (
                    not item.interactive if summed_up else item.role == "text" and item.name in said
                )
                if item.worth_a_line and not repeats:
                    yield SnapshotEntry(item, document, depth)
                    depth, said = depth + 1, item.short_name
                if item.worth_opening:
                    inherited = depth, said, summed_up or item.sums_up_its_text
                    children = await tree.children(unmarked)
                    stack += [(child, *inherited) for child in reversed(children)]
                elif inner := await _document_inside(self._page, document, item):
                    with suppress(PageChanged):
                        async with aclosing(self._within(inner, None, depth)) as entries:
                            async for entry in entries:
                                yield entry
                steps += 1
                if steps % NODES_PER_SLICE == 0:
                    await asyncio.sleep(0)
        for clickable in () if root else clickables.rest():
            yield SnapshotEntry(clickable, document, top)


async def _document_inside(page: Page, document: Document, item: OutlineItem) -> Document | None:
    if item.role != "iframe" or item.backend_id is None:
        return None
    try:
        inner = await page.document_of(await page.frame_inside(Node(document, item.backend_id)))
    except PageChanged:
        return None
    return None if page.policy.objection(inner.url) else inner


async def _selected(page: Page, selector: str) -> AsyncGenerator[SnapshotEntry, None]:
    async for document in page.documents():
        for index in range(await page.ask(document, "count", selector)):
            if element := await page.ask_for_element(document, "nth", selector, index):
                yield await _entry_of(page, element)


async def _showing(page: Page, text: str) -> list[SnapshotEntry]:
    """For text that runs through several nodes, as it does around a word in bold."""
    return [
        await _entry_of(page, element)
        async for document in page.documents()
        if (element := await page.ask_for_element(document, "innermostShowing", text))
    ]


async def _entry_of(page: Page, element: Element) -> SnapshotEntry:
    item = await item_of(page.tab, element.document, element.object_id)
    # A plain <div> has no role or name, but it is what the caller asked for.
    name = item.name or await page.ask(element.document, "words", element)
    backend_id = (await page.node_of(element)).backend_id
    named = replace(item, role=item.role or "generic", name=name, backend_id=backend_id)
    return SnapshotEntry(named, element.document, 0)


def _cut(lines: list[str], max_chars: int) -> str:
    note = "… cut. Narrow it with --interactive, --ref or --selector, or raise --max-chars."
    size = sum(len(line) + 1 for line in lines) + len(note)
    while lines and size > max_chars:
        size -= len(lines.pop()) + 1
    return "\n".join([*lines, note])
