"""Running an agent's own JavaScript in a page."""

from typing import Any

from vibelink_tui.browser import in_page
from vibelink_tui.browser.console import describe_exception
from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Page
from vibelink_tui.wire.errors import Conflict, InvalidArguments


async def evaluate(page: Page, source: str) -> Any:
    await page.main_document()
    reply = await _run(page, source)
    if _thrown(reply).startswith("SyntaxError") and "stackTrace" not in reply["exceptionDetails"]:
        # It has not begun to run. In a block, and as the console would take it, it may.
        reply = await _run(page, f"{{{source}\n}}", replMode="await" in source)
    page.policy.check(page.tab.url)
    if thrown := _thrown(reply):
        raise InvalidArguments(f"The script failed: {thrown[:1000]}")
    result = reply["result"]
    if "objectId" in result:
        return await _plain_value(page, result["objectId"])
    return result.get("value", result.get("unserializableValue"))


async def _run(page: Page, source: str, **options: bool) -> Frame:
    try:
        return await page.tab.call(
            "Runtime.evaluate",
            expression=source,
            awaitPromise=True,
            # An endless loop would otherwise hang the tab long after the command gave up.
            timeout=max(page.patience, 0.1) * 1000,
            **options,
        )
    except ChromeRefused as error:
        if page.patience <= 0:
            raise TimeoutError from error
        raise


async def _plain_value(page: Page, object_id: str) -> Any:
    try:
        reply = await page.tab.call(
            "Runtime.callFunctionOn",
            objectId=object_id,
            functionDeclaration=f"function () {{ return {in_page.source('values')}.plain(this); }}",
            returnByValue=True,
        )
    except PageChanged:
        # Its own message says to try again, which would run the script twice.
        raise Conflict("The script ran, but the page changed before its value was read.") from None
    finally:
        page.tab.post("Runtime.releaseObject", None, objectId=object_id)
    if thrown := _thrown(reply):
        raise InvalidArguments(f"The script ran, but its value is not JSON: {thrown[:1000]}")
    return reply["result"].get("value")


def _thrown(reply: Frame) -> str:
    return describe_exception(reply["exceptionDetails"]) if "exceptionDetails" in reply else ""
