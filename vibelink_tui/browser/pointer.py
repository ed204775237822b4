"""The mouse: finding a point where an element takes it, and using it there."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, NotReady, Page
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.wire.errors import Conflict, InvalidArguments, VibeLinkError

Button = Literal["left", "right", "middle"]
Direction = Literal["up", "down", "left", "right"]

_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_SCROLL_POLL_SECONDS = 0.05
_EARLY_VERDICT_SECONDS = 0.005
_MAX_PIXELS = 1_000_000


@dataclass(frozen=True)
class Aim:
    """A point, in the coordinates of the debugger session that input for it goes to."""

    session: str | None
    point: Frame


@dataclass(frozen=True)
class Click:
    button: Button = "left"
    count: int = 1
    modifiers: int = 0
    at: Frame | None = None
    """From the corner of the element, or of the viewport if there is none."""

    def events(self) -> list[Frame]:
        events: list[Frame] = [{"type": "mouseMoved"}]
        for number in range(1, self.count + 1):
            press = {"button": self.button, "clickCount": number}
            events.append({"type": "mousePressed", "buttons": _BUTTON_BITS[self.button], **press})
            events.append({"type": "mouseReleased", **press})
        return [{**event, "modifiers": self.modifiers} for event in events]


PLAIN_CLICK = Click()


def parse_point(flag: str, text: str) -> Frame:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        x = y = math.nan
    if not (abs(x) <= _MAX_PIXELS and abs(y) <= _MAX_PIXELS):
        raise InvalidArguments(f"{flag} takes two numbers of pixels, such as 20,30: {text!r}.")
    return {"x": x, "y": y}


async def aim(page: Page, element: Element, *, enabled: bool = True) -> Aim:
    """Where the element is visible, at rest and uncovered, in its own frame and all around it."""
    point = await page.ask(element.document, "aim", element, {"enabled": enabled})
    page.touched = point.pop("name")
    try:
        path = await trace_outwards(page, element.document, point, must_be_free=True)
    except NotReady:
        await page.ask(element.document, "reveal", element)
        raise
    return _in_session(path, element.document.session)


def _in_session(path: list[tuple[Document, Frame]], session: str | None) -> Aim:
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


async def click(page: Page, locator: Locator | None, how: Click) -> None:
    async def attempt() -> None:
        if how.at is not None:
            await page.check_no_denied_frame()
        if locator is not None:
            await _click_aimed(page, *await page.ask_about(locator, "aimClick", how.at), how)
        elif how.at is not None:
            await _send(page, await _aim_in_viewport(page, how.at), how.events())

    await page.persist(attempt)


async def _aim_in_viewport(page: Page, point: Frame) -> Aim:
    page.touched = await page.ask(await page.main_document(), "describeAt", point)
    return Aim(None, point)


async def click_element(page: Page, element: Element, how: Click = PLAIN_CLICK) -> None:
    point = await page.ask(element.document, "aimClick", element, how.at)
    await _click_aimed(page, element.document, point, how)


async def _click_aimed(page: Page, document: Document, point: Frame, how: Click) -> None:
    """It raises NotReady only if the page saw nothing, so trying again is safe."""
    page.touched, leaves_field = point.pop("name"), point.pop("leavesField")
    try:
        path = await trace_outwards(page, document, point, must_be_free=True)
    except NotReady:
        await page.ask(document, "abandonClick")
        raise
    target = _in_session(path, document.session)
    events = how.events()
    page.mark()
    try:
        if leaves_field:
            await _send(page, target, events[:2])
            events = events[2:]
            if moved := await page.unless_leaving(page.ask(document, "followPress")):
                path = await trace_outwards(page, document, moved, must_be_free=False)
                target = _in_session(path, document.session)
        outcome = await _finish_click(page, document, target, events)
    except PageChanged:
        return  # The click took the page away.
    page.caught_up = document.parent_id is None
    page.expects_download |= outcome["downloads"]
    _judge(page, outcome["verdict"], how)


async def _finish_click(page: Page, document: Document, target: Aim, events: list[Frame]) -> Frame:
    async def ask_early() -> Any:
        with suppress(VibeLinkError):  # The later question meets the same error.
            return await page.ask(document, "earlyVerdict") if single else None

    single = events[-1]["clickCount"] == 1
    early = asyncio.create_task(ask_early())
    try:
        await _send(page, target, events)
        # Its answer takes another way through Chrome, and may be just behind.
        await asyncio.wait([early], timeout=_EARLY_VERDICT_SECONDS)
    finally:
        early.cancel()
    outcome: Frame | None = early.result() if early.done() else None
    return outcome or await page.unless_leaving(page.ask(document, "clickVerdict"))


def _judge(page: Page, verdict: str, how: Click) -> None:
    name = page.touched
    match verdict:
        case "missed":
            raise NotReady(f"{name} moved, or was covered, just as it was clicked.")
        case "lost":
            raise Conflict(f"The click was sent, but {name} did not see it. Check the page.")
        case "slipped" if how.button == "left":
            raise Conflict(
                f"{name} moved between the press and the release, so it got no click. "
                "Check the page, and click again."
            )
        case "pressed" if how.button == "left":
            page.warnings.append(
                f"{name} got the press but no click: it was then covered, removed or disabled. "
                "That is normal for a menu that acts on the press."
            )


async def hover(page: Page, locator: Locator) -> None:
    async def attempt() -> Aim:
        return await aim(page, await page.locate(locator, only=True), enabled=False)

    await mouse(page, await page.persist(attempt), type="mouseMoved")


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
        return element.document, await page.ask(element.document, "aim", element, {}), target

    dx, dy = (pixels * sign for sign in _DIRECTIONS[direction])
    return await _turn_wheel(page, *await page.persist(find_spot), dx, dy)


async def _turn_wheel(
    page: Page, document: Document, point: Frame, target: Aim, dx: int, dy: int
) -> Frame:
    before = latest = await page.ask(document, "scrollState", point, dx, dy)
    await mouse(page, target, type="mouseWheel", deltaX=dx, deltaY=dy)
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


async def _send(page: Page, target: Aim, events: list[Frame]) -> None:
    # Together, because Chrome holds a lone move back until the next frame is drawn.
    await asyncio.gather(*(mouse(page, target, **event) for event in events))


async def mouse(page: Page, target: Aim, **event: Any) -> None:
    await page.tab.call("Input.dispatchMouseEvent", target.session, **target.point, **event)
