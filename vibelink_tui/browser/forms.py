"""The keyboard, and the form controls that are worked with it or with the mouse."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vibelink_tui.browser import keys, pointer
from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, NotReady, Page
from vibelink_tui.browser.refs import Document
from vibelink_tui.wire.errors import Conflict


async def fill(page: Page, locator: Locator, text: str) -> None:
    document, started = await _start(page, locator, "startFilling", text)
    step = started["step"]
    if step == "paste":
        await _press(page, document.session, replace(keys.key_for("a"), modifiers=_shortcut(page)))
        if text and await page.ask(document, "paste"):
            return
    if step != "done" and text:
        await page.tab.call("Input.insertText", document.session, text=text)
    elif step != "done":
        await _press(page, document.session, keys.parse_key("Delete"))
    await _check(page, document, "checkFilled")


async def type_text(page: Page, locator: Locator | None, text: str) -> None:
    # Enter and Tab may send the text or leave the field, so it is checked before the first of them.
    text = text.replace("\r\n", "\n")
    checked = re.split(r"[\n\t]", text, maxsplit=1)[0]
    if locator:
        document, _ = await _start(page, locator, "startTyping", checked)
    elif found := await page.persist(lambda: _start_at_focus(page, checked)):
        document = found
    else:
        raise Conflict(
            "Nothing in the page has the keyboard. Name a field with --ref or --selector."
        )
    for character in checked:
        await _press(page, document.session, keys.key_for(character))
    await _check(page, document, "checkTyped")
    for character in text[len(checked) :]:
        page.caught_up = False
        await _press(page, document.session, keys.key_for(character))


async def press_key(page: Page, locator: Locator | None, key: keys.PageKey) -> None:
    document: Document | None
    if locator:
        document, _ = await _start(page, locator, "startPressing")
    else:
        document = await page.persist(lambda: _start_at_focus(page, ""))
    await _press(page, document.session if document else None, key)
    if document:
        await _check(page, document, "checkTyped")


async def select(page: Page, locator: Locator, wanted: Sequence[str]) -> list[str] | None:
    """Choose options by value or label. Gives the chosen values, unless that left the page."""

    async def start() -> tuple[Element, str]:
        element = await page.locate(locator, only=True)
        menu = await page.ask_for_element(element.document, "focus", element, False)
        assert menu is not None
        page.touched = await page.ask(menu.document, "describe", menu)
        return menu, await page.ask(menu.document, "startSelecting", menu, wanted)

    menu, step = await page.persist(start)
    name = page.touched
    if step == "click":
        adding = pointer.Click(modifiers=_shortcut(page))
        for index in range(len(wanted)):
            option = await page.ask_for_element(menu.document, "option", menu, wanted, index)
            assert option is not None
            await pointer.click_element(page, option, adding if index else pointer.PLAIN_CLICK)
    elif step != "done":
        await _press(page, menu.document.session, keys.parse_key(step))
    page.touched = name
    try:
        finishing = page.ask(menu.document, "finishSelecting", menu)
        chosen: list[str] = await page.unless_leaving(finishing)
    except PageChanged:
        return None
    return chosen


async def set_checked(page: Page, locator: Locator, checked: bool) -> None:
    async def is_set(box: Element) -> bool:
        return bool(await page.ask(box.document, "read", box, "checked") == checked)

    async def toggle() -> Element:
        box = await page.locate(locator, only=True)
        if await is_set(box):
            await pointer.aim(page, box)
        else:
            await pointer.click_element(page, box)
        return box

    async def confirm() -> None:
        try:
            settled = await page.unless_leaving(is_set(box)) or await is_set(
                await page.locate(locator)
            )
        except PageChanged:
            return  # The click took the page away.
        if not settled:
            state = "unchecked" if checked else "checked"
            raise NotReady(f"{page.touched} was clicked, but it is still {state}.")

    box = await page.persist(toggle)
    await page.persist(confirm)


async def _check(page: Page, document: Document, check: str) -> None:
    """See what the page made of the text, unless the text took the page away."""
    with suppress(PageChanged):
        if warning := await page.unless_leaving(page.ask(document, check)):
            page.warnings.append(warning)
        page.caught_up = document.parent_id is None


def _shortcut(page: Page) -> int:
    return keys.META if "Macintosh" in page.tab.link.hello.user_agent else keys.CONTROL


async def _start(
    page: Page, locator: Locator, function: str, *values: str
) -> tuple[Document, Frame]:
    """Give an element the keyboard, with one of `in_page`'s functions that begin with that."""
    document, started = await page.persist(lambda: page.ask_about(locator, function, *values))
    page.touched = started["name"]
    if warning := started.get("warning"):
        page.warnings.append(warning)
    return document, started


async def _start_at_focus(page: Page, text: str) -> Document | None:
    """The document that keys would go to, followed down through frames."""
    document = await page.top_document()
    while started := await page.ask(document, "startAtFocus", text):
        frame = await page.ask_for_element(document, "focused") if started["isFrame"] else None
        frame_id = await page.frame_inside(await page.node_of(frame)) if frame else None
        if frame_id is None:
            page.touched = started["name"]
            return document
        document = await page.document_of(frame_id)
        page.policy.check(document.url)
    return None


async def _press(page: Page, session: str | None, key: keys.PageKey) -> None:
    # Enter can lead to a page that is denied, and the rest of the text must not follow it there.
    page.policy.check(page.tab.url)
    await asyncio.gather(
        *(page.tab.call("Input.dispatchKeyEvent", session, **event) for event in key.events())
    )
