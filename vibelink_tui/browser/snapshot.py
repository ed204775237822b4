"""Snapshots and searches: a page's accessibility tree in reading order, with refs."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, replace

from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.outline import Item
from vibelink_tui.browser.page import Element, Locator, Page
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.browser.tree import NODES_PER_SLICE, Tree, item_of

DEFAULT_MAX_CHARS = 40_000
MAX_INDENT = 20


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
    with closing(Tree(page.tab, document)) as tree:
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
            if steps % NODES_PER_SLICE == 0:
                await asyncio.sleep(0)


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
                item = await item_of(page.tab, element)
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
