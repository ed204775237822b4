"""The mouse: finding a point where an element takes it, and using it there."""

import asyncio
from dataclasses import dataclass
from typing import Any, Literal

from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, NotReady, Page
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.wire.errors import Conflict

Button = Literal["left", "right", "middle"]
Direction = Literal["up", "down", "left", "right"]

_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_SCROLL_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Aim:
    """A point, in the coordinates of the debugger session that input for it goes to."""

    session: str | None
    point: Frame


async def aim(page: Page, element: Element, *, enabled: bool = True, to_click: bool = False) -> Aim:
    """Where the element is visible, at rest and uncovered, in its own frame and all around it."""
    point = await page.ask(element.document, "aim", element, enabled, to_click)
    page.touched = point.pop("name")
    try:
        path = await trace_outwards(page, element.document, point, must_be_free=True)
    except NotReady:
        await page.ask(element.document, "reveal", element)
        raise
    session = element.document.session
    return Aim(session, [point for document, point in path if document.session == session][-1])


async def trace_outwards(
    page: Page, document: Document, point: Frame, *, must_be_free: bool
) -> list[tuple[Document, Frame]]:
    """The same point in `document` and in each document around it, the main one last."""
    path = [(document, point)]
    while document.parent_id:
        parent = await page.document_of(document.parent_id)
        owner = await page.tab.call("DOM.getFrameOwner", parent.session, frameId=document.frame_id)
        frame = await page.element_of(Node(parent, owner["backendNodeId"]))
        document, point = parent, await page.ask(parent, "throughFrame", frame, point, must_be_free)
        path.append((document, point))
    return path


async def click(page: Page, locator: Locator, button: Button = "left", count: int = 1) -> None:
    async def attempt() -> None:
        await click_element(page, await page.locate(locator, only=True), button, count)

    await page.persist(attempt)


async def click_element(
    page: Page, element: Element, button: Button = "left", count: int = 1, modifiers: int = 0
) -> None:
    """Click once. It raises NotReady only if the page saw nothing, so trying again is safe."""
    target = await aim(page, element, to_click=True)
    await page.ask(element.document, "watchClick", element)
    events: list[Frame] = [{"type": "mouseMoved"}]
    for number in range(1, count + 1):
        press = {"button": button, "clickCount": number, "modifiers": modifiers}
        events.append({"type": "mousePressed", "buttons": _BUTTON_BITS[button], **press})
        events.append({"type": "mouseReleased", **press})
    page.mark()
    try:
        # Sent together, because Chrome holds a lone move back until the next frame is drawn.
        await asyncio.gather(*(_mouse(page, target, **event) for event in events))
        verdict = await page.unless_leaving(page.ask(element.document, "clickVerdict"))
    except PageChanged:
        return  # The click took the page away.
    if verdict == "missed":
        raise NotReady(f"{page.touched} moved, or was covered, just as it was clicked.")
    if verdict == "lost":
        raise Conflict(f"The click was sent, but {page.touched} did not see it. Check the page.")


async def hover(page: Page, locator: Locator) -> None:
    async def attempt() -> Aim:
        return await aim(page, await page.locate(locator, only=True), enabled=False)

    async with page.tab.drawing():
        await _mouse(page, await page.persist(attempt), type="mouseMoved")


async def reveal(page: Page, locator: Locator) -> None:
    async def attempt() -> None:
        element = await page.locate(locator, only=True)
        if not await page.ask(element.document, "read", element, "visible"):
            raise NotReady(f"{locator} is not visible.")
        await page.ask(element.document, "reveal", element)

    await page.persist(attempt)


async def scroll(page: Page, locator: Locator | None, direction: Direction, pixels: int) -> Frame:
    """Turn the wheel over an element, or the middle of the page, and wait for it to settle."""

    async def find_spot() -> tuple[Document, Frame, Aim]:
        if locator is None:
            document = await page.main_document()
            centre = await page.ask(document, "viewportCentre")
            return document, centre, Aim(None, centre)
        element = await page.locate(locator, only=True)
        target = await aim(page, element, enabled=False)
        return element.document, await page.ask(element.document, "aim", element, False), target

    dx, dy = (pixels * sign for sign in _DIRECTIONS[direction])
    async with page.tab.drawing():
        return await _turn_wheel(page, *await page.persist(find_spot), dx, dy)


async def _turn_wheel(
    page: Page, document: Document, point: Frame, target: Aim, dx: int, dy: int
) -> Frame:
    before = latest = await page.ask(document, "scrollState", point, dx, dy)
    await _mouse(page, target, type="mouseWheel", deltaX=dx, deltaY=dy)
    # Chrome answers before it has scrolled, and a page may take the wheel and not scroll at all.
    patient_until = max(page.patience - 2, 0)
    while before["room"]:
        await asyncio.sleep(_SCROLL_POLL_SECONDS)
        previous, latest = latest, await page.ask(document, "scrollState", point, dx, dy)
        if before != latest == previous or page.patience < patient_until:
            break
    x, y = latest["offsets"][-1]
    return {"moved": _travel(latest) != _travel(before), "scrollX": x, "scrollY": y}


def _travel(state: Frame) -> float:
    return float(sum(x + y for x, y in state["offsets"]))


async def _mouse(page: Page, target: Aim, **event: Any) -> None:
    await page.tab.call("Input.dispatchMouseEvent", target.session, **target.point, **event)
