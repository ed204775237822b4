"""Giving files to a file input, or to the chooser that a button opens."""

import asyncio
import base64
import mimetypes
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vibelink_tui.browser import pointer, wsl
from vibelink_tui.browser.failures import ChromeRefused
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Element, Locator, Page, Rejected
from vibelink_tui.browser.refs import Node
from vibelink_tui.wire.errors import InvalidArguments

MAX_INLINE_UPLOAD_BYTES = 8 * 2**20
CHOOSER_SECONDS = 3


async def upload(page: Page, locator: Locator | None, paths: Sequence[Path]) -> None:
    """With no element, answer the chooser that the page last asked for."""
    field = await page.persist(lambda: _find_input(page, locator, len(paths))) if locator else None
    field = field or await _input_of_chooser(page, len(paths))
    page.tab.chooser, page.caught_up = None, False
    page.touched = ", ".join(path.name for path in paths)
    name_of = wsl.windows_name if "Windows" in page.tab.link.hello.user_agent else str
    if all(names := await asyncio.to_thread(lambda: [name_of(path) for path in paths])):
        # Chrome reads files only for an extension that has "Allow access to file URLs" turned on.
        with suppress(ChromeRefused):
            session = field.document.session
            await page.tab.call(
                "DOM.setFileInputFiles", session, objectId=field.object_id, files=names
            )
            return
    await page.ask(field.document, "setFiles", field, await asyncio.to_thread(_inline, paths))


async def _find_input(page: Page, locator: Locator, count: int) -> Element | None:
    """None if the element is no file input, but a click on it has opened a chooser."""
    element = await page.locate(locator, only=True)
    if found := await page.ask_for_element(element.document, "fileInput", element, count):
        return found
    tab = page.tab
    tab.chooser = None
    await pointer.click_element(page, element)
    try:
        async with asyncio.timeout(min(CHOOSER_SECONDS, max(page.patience, 0.1))):
            await tab.until(lambda: tab.chooser is not None)
    except TimeoutError:
        raise InvalidArguments(
            f"{page.touched} is not a file input. It was clicked, and opened no file chooser."
        ) from None
    return None


async def _input_of_chooser(page: Page, count: int) -> Element:
    chooser = page.tab.chooser
    if chooser is None:
        raise InvalidArguments(
            "The page has asked for no file. Name its input or button with --ref or --selector."
        )
    if chooser.backend_id is None:
        raise Rejected("The page uses showOpenFilePicker, which only the user can answer.")
    if count > 1 and not chooser.multiple:
        raise InvalidArguments("That file chooser takes only one file.")
    document = await page.document_of(chooser.frame_id)
    page.policy.check(document.url)
    return await page.element_of(Node(document, chooser.backend_id))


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
