"""Getting things out of a page: properties, pictures and the bodies of requests."""

import base64
import re
import struct
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from vibelink_tui.browser import pointer
from vibelink_tui.browser.failures import ChromeRefused, PageChanged
from vibelink_tui.browser.frames import MAX_BULK_BYTES, Frame
from vibelink_tui.browser.network import NetworkRequest, without_secrets
from vibelink_tui.browser.page import Locator, NoMatch, NotReady, Page
from vibelink_tui.wire.errors import InvalidArguments, NotFound, VibeLinkError
from vibelink_tui.wire.files import private_directory, write_atomically

Property = Literal[
    "title", "url", "text", "html", "value", "attribute",
    "checked", "enabled", "visible", "count", "box",
]  # fmt: skip

MAX_SCREENSHOT_PIXELS = 16_384
"""On either side. Chrome cannot draw more at once."""
KEPT_SCREENSHOTS = 50
_DECODE_SLICE = 2**20


async def get(page: Page, what: Property, locator: Locator | None, name: str | None) -> Any:
    if what == "count" and not (locator and locator.selector):
        raise InvalidArguments("`get count` needs --selector.")
    if what == "attribute" and not name:
        raise InvalidArguments("`get attribute` needs --name, such as --name href.")
    if locator is None and what not in ("title", "url", "text", "html"):
        raise InvalidArguments(f"`get {what}` needs an element: --ref e12 or --selector CSS.")

    async def attempt() -> Any:
        if what == "url":
            return (await page.main_document()).url
        if what == "title":
            return await page.ask(await page.top_document(), "title")
        if what == "count" and locator:
            selector = locator.selector
            return sum([await page.ask(each, "count", selector) async for each in page.documents()])
        try:
            element = locator or Locator(selector=":root")
            return (await page.ask_about(element, "read", what, name, only=False))[1]
        except NoMatch:
            if what == "visible":
                return False
            raise

    return await page.persist(attempt)


async def capture(page: Page, locator: Locator | None, *, full: bool) -> str:
    """A PNG of the viewport, the whole page or one element, in base64."""
    await page.check_no_denied_frame()
    params = await _framing(page, locator, full=full)
    reply = await page.tab.send("Page.captureScreenshot", None, params, MAX_BULK_BYTES)
    page.policy.check(page.tab.url)
    return str(reply["data"])


async def _framing(page: Page, locator: Locator | None, *, full: bool) -> Frame:
    params: Frame = {"format": "png"}
    if locator or full:
        area = await page.persist(lambda: _area_of(page, locator))
        metrics = await page.tab.call("Page.getLayoutMetrics")
        view = metrics["cssVisualViewport"]
        if area is None:
            area = metrics["cssContentSize"]
        else:
            area["x"] += view["pageX"]
            area["y"] += view["pageY"]
        # Capturing beyond the viewport resizes the page for a moment, so it is done only if needed.
        params["captureBeyondViewport"] = not _contains(view, area)
        zoom = view.get("zoom", 1)
        params["clip"] = {
            "x": area["x"] * zoom,
            "y": area["y"] * zoom,
            "width": min(area["width"] * zoom, MAX_SCREENSHOT_PIXELS),
            "height": min(area["height"] * zoom, MAX_SCREENSHOT_PIXELS),
            "scale": 1,
        }
    return params


async def describe_request(page: Page, wanted: str, max_chars: int) -> Frame:
    """A request in full. `wanted` is its id, or a part of its URL, which names the latest."""
    requests = [
        each for each in reversed(page.tab.network.requests) if each.is_open_to(page.policy)
    ]
    by_id = re.fullmatch(r"r\d+", wanted)
    request = next(
        (each for each in requests if (each.id == wanted if by_id else wanted in each.url)), None
    )
    if request is None:
        raise NotFound(
            f"This tab has no request {wanted!r}. `vibelink browser network` lists them."
        )

    def shown(body: str | None, *, sent: bool) -> str | None:
        if body is None:
            return None
        cut = "… cut. --max-chars shows more." if len(body) > max_chars else ""
        return without_secrets(body[:max_chars], sent=sent) + cut

    return {
        **request.summary(),
        "requestHeaders": request.sent_headers,
        "requestBody": shown(request.sent_body, sent=True),
        "responseHeaders": request.received_headers,
        "responseBody": shown(await _response_body(page, request), sent=False),
        "messages": [
            {**each, "text": shown(each["text"], sent=each["direction"] == "sent")}
            for each in request.messages
        ],
    }


async def _response_body(page: Page, request: NetworkRequest) -> str | None:
    if request.status is None or request.redirected or request.type == "WebSocket":
        return None
    try:
        reply = await page.tab.call(
            "Network.getResponseBody", request.session, requestId=request.chrome_id
        )
    except (ChromeRefused, PageChanged):
        return "(not kept: it is unfinished, unread by the page, over 1 MiB, or of an earlier page)"
    if not reply["base64Encoded"]:
        return str(reply["body"])
    body = base64.b64decode(reply["body"])
    try:
        return body.decode()
    except UnicodeDecodeError:
        return f"(binary, {len(body)} bytes)"


def save_png(encoded: str, path: Path) -> Frame:
    # In slices, so that the thread this runs in lets go of the GIL between them.
    image = b"".join(
        base64.b64decode(encoded[start : start + _DECODE_SLICE])
        for start in range(0, len(encoded), _DECODE_SLICE)
    )
    try:
        write_atomically(path, image)
    except OSError as error:
        raise VibeLinkError(f"Could not write {path}: {error.strerror}.") from error
    width, height = struct.unpack_from(">II", image, 16)
    return {"path": str(path), "width": width, "height": height}


def save_in_album(encoded: str, album: Path) -> Frame:
    """Save under a new name, in a folder that keeps only the latest."""
    private_directory(album)
    for old in sorted(album.glob("*.png"))[: 1 - KEPT_SCREENSHOTS]:
        old.unlink(missing_ok=True)
    return save_png(encoded, album / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.png")


async def _area_of(page: Page, locator: Locator | None) -> Frame | None:
    """An element's box in the main viewport, once it is scrolled to."""
    if locator is None:
        return None
    element = await page.locate(locator, only=True)
    document = element.document
    box = await page.ask(document, "read", element, "box")
    if not (
        box["width"] and box["height"] and await page.ask(document, "read", element, "visible")
    ):
        raise NotReady(f"{locator} is not visible.")
    await page.ask(document, "reveal", element)
    box = await page.ask(document, "read", element, "box")
    _, corner = (await pointer.trace_outwards(page, document, box, must_be_free=False))[-1]
    return {**box, **corner}


def _contains(view: Frame, area: Frame) -> bool:
    return bool(
        view["pageX"] <= area["x"] <= view["pageX"] + view["clientWidth"] - area["width"]
        and view["pageY"] <= area["y"] <= view["pageY"] + view["clientHeight"] - area["height"]
    )
