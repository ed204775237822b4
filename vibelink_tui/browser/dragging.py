"""Dragging. The page decides whether that is HTML's drag and drop, or just a pointer held down."""

import asyncio
from dataclasses import dataclass

from vibelink_tui.browser import pointer
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, Page, Rejected
from vibelink_tui.browser.pointer import Aim

STEPS = 8
# Libraries begin a drag only after some pixels, and then measure the page in a later frame.
_NUDGE_PIXELS = 12
_STEP_SECONDS = 0.02
_HOVER_SECONDS = 0.1


@dataclass(frozen=True)
class Drag:
    source: Locator
    at: Frame | None
    """Where to take hold of the source, if not in its middle."""
    target: Locator | None
    to_at: Frame | None
    by: Frame | None


async def drag(page: Page, order: Drag) -> None:
    await page.check_no_denied_frame()
    source, target, start = await page.persist(lambda: _prepare(page, order))
    watched = (target or source).document
    await page.ask(watched, "watchDrag", target or source)
    # Otherwise the system would take a native drag over, and wait for the user's own mouse.
    await page.tab.call("Input.setInterceptDrags", enabled=True)
    hand = _Hand(page, start)
    try:
        await hand.press()
        await hand.move_to(await _destination(page, order, target, hand))
        await hand.let_go()
    finally:
        hand.give_up()
        page.tab.post("Input.setInterceptDrags", enabled=False)
    outcome = await page.ask(watched, "dragVerdict")
    if hand.native and not (outcome["dropped"] or outcome["changed"]):
        raise Rejected(f"{page.touched} was dragged, but nothing there took the drop.")
    if not (outcome["dropped"] or outcome["changed"]):
        page.warnings.append("Nothing in the page changed. Does it drag by a handle?")
    elif hand.native and not outcome["dropped"]:
        page.warnings.append("The page followed the drag, but took no drop. Check the result.")


async def _prepare(page: Page, order: Drag) -> tuple[Element, Element | None, Frame]:
    source = await page.locate(order.source, only=True)
    target = await page.locate(order.target, only=True) if order.target else None
    if target:
        # A target that cannot be reached is better found out before anything is picked up.
        await page.ask(target.document, "dropPoint", target, order.to_at)
    point = await page.ask(source.document, "aim", source, {"enabled": True, "offset": order.at})
    page.touched = point.pop("name")
    path = await pointer.trace_outwards(page, source.document, point, must_be_free=True)
    return source, target, path[-1][1]


async def _destination(page: Page, order: Drag, target: Element | None, hand: "_Hand") -> Frame:
    if target is None:
        assert order.by is not None
        return {axis: hand.point[axis] + order.by[axis] for axis in "xy"}
    # Finding the target may scroll the page, so the drag has to be under way by then.
    await hand.move_to({**hand.point, "x": hand.point["x"] + _NUDGE_PIXELS}, steps=2)
    point = await page.ask(target.document, "dropPoint", target, order.to_at)
    return (await pointer.trace_outwards(page, target.document, point, must_be_free=False))[-1][1]


class _Hand:
    """The left button, held down. Its points are in the main viewport."""

    def __init__(self, page: Page, point: Frame) -> None:
        self.point = point
        self.native = False
        self._page = page
        self._holding = False
        page.tab.dragged = None

    async def press(self) -> None:
        await self._mouse("mouseMoved", button="none", buttons=0)
        self._holding = True
        await self._mouse("mousePressed", clickCount=1)

    async def move_to(self, end: Frame, steps: int = STEPS) -> None:
        start = self.point
        for step in range(1, steps + 1):
            self.point = {
                axis: start[axis] + (end[axis] - start[axis]) * step / steps for axis in "xy"
            }
            await self._move()
            await asyncio.sleep(_STEP_SECONDS)

    async def let_go(self) -> None:
        # A drop counts only where the last `dragover` was accepted.
        await asyncio.sleep(_HOVER_SECONDS)
        await self._move()
        if self.native:
            await self._carry("drop")
        await self._mouse("mouseReleased", clickCount=1, buttons=0)
        self._holding = False

    def give_up(self) -> None:
        """A drag that fails half way must not leave the button down."""
        tab = self._page.tab
        if self._holding and tab.dragged:
            tab.post("Input.dispatchDragEvent", type="dragCancel", data=tab.dragged, **self.point)
        if self._holding:
            tab.post("Input.dispatchMouseEvent", type="mouseReleased", button="left", **self.point)

    async def _move(self) -> None:
        if self._page.tab.dragged is None:
            await self._mouse("mouseMoved")
            return
        if not self.native:
            self.native = True
            await self._carry("dragEnter")
        await self._carry("dragOver")

    async def _carry(self, kind: str) -> None:
        tab = self._page.tab
        await tab.call("Input.dispatchDragEvent", type=kind, data=tab.dragged, **self.point)

    async def _mouse(self, kind: str, **more: object) -> None:
        event = {"type": kind, "button": "left", "buttons": 1, **more}
        await pointer.mouse(self._page, Aim(None, self.point), **event)
