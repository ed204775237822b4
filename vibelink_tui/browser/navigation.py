"""Going to pages, and waiting for them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from vibelink_tui.browser.failures import DialogOpen, PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Locator, NoMatch, NotReady, Page
from vibelink_tui.browser.policy import BLANK, site_of
from vibelink_tui.browser.tab import BrowserTab
from vibelink_tui.wire.errors import NotFound, StaleRef, TimedOut

IDLE_SECONDS = 0.5
FOLLOW_SECONDS = 10
DOWNLOAD_SECONDS = 5
_NEXT_TASK = "new Promise((resolve) => setTimeout(resolve))"


class LoadFailed(NotFound):
    """The site could not be reached."""


class Downloaded(Exception):
    """The address was that of a file to save, so the tab is where it was."""


async def navigate(page: Page, url: str) -> None:
    tab = page.tab
    seen, tab.crashed = tab.navigations, False
    reply = await tab.send("Page.navigate", None, {"url": url})
    if reply.get("isDownload"):
        page.expects_download = True
        raise Downloaded
    # An error status with no body is still the site's answer, and Chrome shows a page for it.
    if (error := reply.get("errorText")) and "HTTP_RESPONSE_CODE" not in error:
        raise LoadFailed(f"Could not load {site_of(url)}: {error}.")
    await _arrival(tab, seen)


async def reload(page: Page) -> None:
    seen, page.tab.crashed = page.tab.navigations, False
    await page.tab.send("Page.reload", None, {})
    await _arrival(page.tab, seen)


async def step_through_history(page: Page, offset: int) -> None:
    tab = page.tab
    history = await tab.call("Page.getNavigationHistory")
    index = history["currentIndex"] + offset
    entry = history["entries"][index] if 0 <= index < len(history["entries"]) else None
    # Each of our tabs starts on a blank page, which is not somewhere that the agent has been.
    if entry is None or (index, entry["url"]) == (0, BLANK):
        raise NotFound(f"This tab has no page to go {'back' if offset < 0 else 'forward'} to.")
    page.policy.check(entry["url"])
    seen = tab.navigations
    await tab.call("Page.navigateToHistoryEntry", entryId=entry["id"])
    await _arrival(tab, seen)


async def describe(page: Page) -> Frame:
    async def attempt() -> Frame:
        document = await page.main_document()
        return {"id": page.tab.id, "url": document.url, "title": await page.ask(document, "title")}

    return await page.persist(attempt)


async def follow_through(page: Page) -> Frame:
    """After input, let a navigation that it began finish, and say where the tab is now."""
    tab = page.tab
    give_up_at = min(asyncio.get_running_loop().time() + FOLLOW_SECONDS, page.deadline)
    with suppress(TimeoutError):
        async with asyncio.timeout_at(give_up_at):
            # A form is submitted a moment after the click, and this call queues up behind that.
            if not page.caught_up:
                with suppress(PageChanged):
                    await _next_task(tab)
            await tab.until(lambda: not (page.began_loading and tab.loading))
    page.policy.check(tab.url)
    return {"id": tab.id, "url": tab.url, "loading": tab.loading}


async def collect_downloads(page: Page) -> Frame:
    """The downloads that no agent has heard of. One that this command began gets time to end."""
    tab, downloads = page.tab, page.tab.downloads
    if page.expects_download or downloads.began_since(page.began_at):
        give_up_at = min(asyncio.get_running_loop().time() + DOWNLOAD_SECONDS, page.deadline)
        with suppress(TimeoutError):
            async with asyncio.timeout_at(give_up_at):
                await tab.until(
                    lambda: downloads.began_since(page.began_at) and not downloads.running
                )
    allowed = [each for each in downloads.take() if not page.policy.objection(each.url)]
    if not allowed:
        return {}
    folder = page.policy.download_folder
    return {"downloads": [await asyncio.to_thread(each.describe, folder) for each in allowed]}


async def answer_dialog(page: Page, *, accept: bool, text: str | None) -> None:
    answer = {"accept": accept} if text is None else {"accept": accept, "promptText": text}
    # The page may go straight on to its next dialog.
    with suppress(DialogOpen):
        await page.tab.send("Page.handleJavaScriptDialog", None, answer)


async def wait_for_element(page: Page, locator: Locator, *, gone: bool) -> None:
    async def is_there() -> bool:
        try:
            element = await page.locate(locator)
        except NoMatch:
            return False
        except StaleRef:
            if gone:
                return False
            raise
        return bool(await page.ask(element.document, "read", element, "visible"))

    await _wait(page, is_there, str(locator), gone=gone)


async def wait_for_text(page: Page, text: str, *, gone: bool) -> None:
    async def is_there() -> bool:
        async for document in page.documents():
            if await page.ask(document, "showsText", text):
                return True
        return False

    await _wait(page, is_there, f"The text {text!r}", gone=gone)


async def wait_for_url(page: Page, part: str, *, gone: bool) -> None:
    async def is_there() -> bool:
        return part in (await page.main_document()).url

    await _wait(page, is_there, f"A URL with {part!r} in it", gone=gone)


async def wait_for_load(page: Page) -> None:
    async def is_there() -> bool:
        document = await page.main_document()
        return not page.tab.loading and bool(await page.ask(document, "loaded"))

    await _wait(page, is_there, "The end of loading", gone=False)


async def wait_for_idle(page: Page) -> None:
    network = page.tab.network

    async def is_there() -> bool:
        seen = network.events
        await asyncio.sleep(max(0, min(IDLE_SECONDS, page.patience)))
        page.tab.check_running()
        return network.events == seen and not network.busy and page.patience > 0

    await wait_for_load(page)
    await _wait(page, is_there, "A pause in network requests", gone=False)


async def wait_for_frame(page: Page) -> None:
    """Until the page has been drawn again, and so has heard of a new size or scheme."""
    with suppress(PageChanged):
        await page.ask(await page.main_document(), "untilDrawn")


async def wait_for_download(page: Page) -> None:
    async def is_there() -> bool:
        return bool(page.tab.downloads) and not page.tab.downloads.running

    await _wait(page, is_there, "The end of a download", gone=False)


async def sleep(page: Page, seconds: float) -> None:
    if seconds > page.patience:
        await asyncio.sleep(page.patience)
        raise TimedOut("The wait is longer than the deadline. --timeout allows longer.")
    await asyncio.sleep(seconds)


async def _next_task(tab: BrowserTab) -> None:
    # In our own world where there is one, since a page under test may have faked its timers.
    worlds = (world for document, (world, _) in tab.helpers.items() if not document.parent_id)
    where = {"contextId": world} if (world := next(worlds, None)) else {}
    await tab.call("Runtime.evaluate", expression=_NEXT_TASK, awaitPromise=True, **where)


async def _arrival(tab: BrowserTab, navigations_seen: int) -> None:
    await tab.until(lambda: tab.navigations > navigations_seen and not tab.loading)


async def _wait(
    page: Page, is_there: Callable[[], Awaitable[bool]], what: str, *, gone: bool
) -> None:
    async def attempt() -> None:
        if await is_there() == gone:
            raise NotReady

    try:
        await page.persist(attempt)
    except (NotReady, PageChanged):
        verb = "go away" if gone else "come"
        raise TimedOut(f"{what} did not {verb} in time. --timeout allows longer.") from None
