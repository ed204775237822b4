"""The keyboard, and the form controls that are worked with it or with the mouse."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vibelink_tui.browser import keys, pointer
from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.page import Element, Locator, NotReady, Page
from vibelink_tui.wire.errors import Conflict


async def fill(page: Page, locator: Locator, text: str) -> None:
    field = await _focus(page, locator, editable=True)
    document = field.document
    step = await page.ask(document, "startFilling", field, text)
    if step == "paste":
        await _press(page, document.session, replace(keys.key_for("a"), modifiers=_shortcut(page)))
        if text and await page.ask(document, "paste", field, text):
            return
    if step != "done" and text:
        await page.tab.call("Input.insertText", document.session, text=text)
    elif step != "done":
        await _press(page, document.session, keys.parse_key("Delete"))
    await _check(page, field, "checkFilled")


async def type_text(page: Page, locator: Locator | None, text: str) -> None:
    field = await _focus(page, locator, editable=True) if locator else await _focused(page)
    if field is None:
        raise Conflict(
            "Nothing in the page has the keyboard. Name a field with --ref or --selector."
        )
    await page.ask(field.document, "startTyping", field, text)
    for character in text.replace("\r\n", "\n"):
        await _press(page, field.document.session, keys.key_for(character))
    await _check(page, field, "checkTyped")


async def press_key(page: Page, locator: Locator | None, key: keys.PageKey) -> None:
    target = await _focus(page, locator, editable=False) if locator else await _focused(page)
    await _press(page, target.document.session if target else None, key)


async def select(page: Page, locator: Locator, wanted: Sequence[str]) -> list[str] | None:
    """Choose options by value or label. Gives the chosen values, unless that left the page."""

    async def start() -> tuple[Element, str]:
        menu = await _focus(page, locator, editable=False)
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


async def _check(page: Page, field: Element, check: str) -> None:
    """See what the page made of the text, unless the text took the page away."""
    with suppress(PageChanged):
        if warning := await page.unless_leaving(page.ask(field.document, check, field)):
            page.warnings.append(warning)
        page.caught_up = field.document.parent_id is None


def _shortcut(page: Page) -> int:
    return keys.META if "Macintosh" in page.tab.link.hello.user_agent else keys.CONTROL


async def _focus(page: Page, locator: Locator, *, editable: bool) -> Element:
    async def attempt() -> Element:
        element = await page.locate(locator, only=True)
        field = await page.ask_for_element(element.document, "focus", element, editable)
        assert field is not None
        page.touched = await page.ask(field.document, "describe", field)
        return field

    return await page.persist(attempt)


async def _focused(page: Page) -> Element | None:
    """The element that keys would go to, followed down through frames."""
    document = await page.main_document()
    while element := await page.ask_for_element(document, "focused"):
        frame_id = await page.frame_inside(await page.node_of(element))
        if frame_id is None:
            page.touched = await page.ask(document, "describe", element)
            return element
        document = await page.document_of(frame_id)
        page.policy.check(document.url)
    return await page.ask_for_element(document, "body") if document.parent_id else None


async def _press(page: Page, session: str | None, key: keys.PageKey) -> None:
    # Enter can lead to a page that is denied, and the rest of the text must not follow it there.
    page.policy.check(page.tab.url)
    await asyncio.gather(
        *(page.tab.call("Input.dispatchKeyEvent", session, **event) for event in key.events())
    )
