"""The keyboard, and the form controls that are worked with it or with the mouse."""

import asyncio
import base64
import mimetypes
from collections.abc import Sequence
from pathlib import Path

from vibelink_tui.browser import keys, pointer
from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, NotReady, Page
from vibelink_tui.wire.errors import Conflict, InvalidArguments

MAX_INLINE_UPLOAD_BYTES = 8 * 2**20


async def fill(page: Page, locator: Locator, text: str) -> None:
    field = await _focus(page, locator, editable=True)
    if not await page.ask(field.document, "startFilling", field, text):
        return
    if text:
        await page.tab.call("Input.insertText", field.document.session, text=text)
    else:
        await _press(page, field.document.session, keys.parse_key("Delete"))


async def type_text(page: Page, locator: Locator | None, text: str) -> None:
    field = await _focus(page, locator, editable=True) if locator else await _focused(page)
    if field is None:
        raise Conflict(
            "Nothing in the page has the keyboard. Name a field with --ref or --selector."
        )
    for character in text.replace("\r\n", "\n"):
        await _press(page, field.document.session, keys.key_for(character))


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
        held = keys.META if "Macintosh" in page.tab.link.hello.user_agent else keys.CONTROL
        for index in range(len(wanted)):
            option = await page.ask_for_element(menu.document, "option", menu, wanted, index)
            assert option is not None
            await pointer.click_element(page, option, modifiers=held if index else 0)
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


async def upload(page: Page, locator: Locator, paths: Sequence[Path]) -> None:
    async def find_input() -> Element:
        element = await page.locate(locator, only=True)
        found = await page.ask_for_element(element.document, "fileInput", element, len(paths))
        assert found is not None
        return found

    field = await page.persist(find_input)
    page.touched = ", ".join(path.name for path in paths)
    try:
        await page.tab.call(
            "DOM.setFileInputFiles",
            field.document.session,
            objectId=field.object_id,
            files=[str(path) for path in paths],
        )
    except ChromeRefused:
        # Chrome reads files only for an extension that has "Allow access to file URLs" turned on.
        await page.ask(field.document, "setFiles", field, await asyncio.to_thread(_inline, paths))


def _inline(paths: Sequence[Path]) -> list[Frame]:
    if sum(path.stat().st_size for path in paths) > MAX_INLINE_UPLOAD_BYTES:
        raise InvalidArguments(
            f"To upload more than {MAX_INLINE_UPLOAD_BYTES // 2**20} MiB, the user must turn on "
            '"Allow access to file URLs" for the extension in chrome://extensions.'
        )
    return [
        {
            "name": path.name,
            "type": mimetypes.guess_type(path)[0] or "",
            "data": base64.b64encode(path.read_bytes()).decode(),
        }
        for path in paths
    ]


async def _focus(page: Page, locator: Locator, *, editable: bool) -> Element:
    async def attempt() -> Element:
        element = await page.locate(locator, only=True)
        field = await page.ask_for_element(element.document, "control", element) or element
        if editable:
            await page.ask(field.document, "checkEditable", field)
        await pointer.aim(page, field)
        await page.ask(field.document, "focus", field, editable)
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
