"""`vibelink browser`: reading a page."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

from vibelink_tui.browser import reading, scripts, snapshot
from vibelink_tui.browser.failures import DialogOpen
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Locator, Page
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.browser.orders import (
    LOAD_TIMEOUT,
    TIMEOUT,
    Gate,
    Limit,
    Ref,
    Selector,
    TabId,
    at_least_one,
    opened_dialog,
    render_outcome,
)
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.wire.errors import InvalidArguments


def _render_value(result: Any) -> str:
    if "dialog" in result:
        return render_outcome(result)
    value = result["value"]
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@command(
    "browser snapshot",
    examples=["browser snapshot --interactive", "browser snapshot --selector main"],
    render=lambda result: result["text"] or "Nothing to show.",
    timeout=TIMEOUT,
)
async def take_snapshot(
    gate: Gate,
    interactive: Annotated[bool, Flag("Only what can be clicked or typed into")] = False,
    ref: Ref = None,
    selector: Selector = None,
    max_chars: Annotated[int, Flag("Cut it at this length")] = snapshot.DEFAULT_MAX_CHARS,
    tab: TabId = None,
) -> Json:
    """Outline the page, or one element, with a ref for each line."""
    scope = Locator.optional(ref, selector)
    at_least_one("--max-chars", max_chars)

    async def work(page: Page) -> Frame:
        outline = await snapshot.snapshot(page, scope, interactive=interactive, max_chars=max_chars)
        return {"id": page.tab.id, "url": page.tab.url, **outline}

    return await gate.run("snapshot", tab, work)


@command(
    "browser find",
    examples=["browser find --role button --text save"],
    render=lambda found: (
        (found["text"] or "Nothing matches.") + "\n… and more" * found["truncated"]
    ),
    timeout=TIMEOUT,
)
async def find(
    gate: Gate,
    text: Annotated[str | None, Positional("Part of its name or text, in any case")] = None,
    role: Annotated[str | None, Flag("As snapshots spell it, such as button or link")] = None,
    selector: Selector = None,
    limit: Limit = 20,
    tab: TabId = None,
) -> Json:
    """Find elements by text, role or selector, and give their refs."""
    if not (text or role or selector):
        raise InvalidArguments("Find what? Give --text, --role or --selector.")
    at_least_one("--limit", limit)

    async def work(page: Page) -> Frame:
        return await snapshot.find(page, text=text, role=role, selector=selector, limit=limit)

    return await gate.run("find", tab, work)


@command(
    "browser get",
    examples=["browser get title", "browser get attribute --ref e3 --name href"],
    render=_render_value,
    timeout=TIMEOUT,
)
async def get(
    gate: Gate,
    what: Annotated[reading.Property, Positional("What to read")] = "text",
    ref: Ref = None,
    selector: Selector = None,
    name: Annotated[str | None, Flag("The attribute's name")] = None,
    tab: TabId = None,
) -> Json:
    """Read one thing about the page or an element."""
    locator = Locator.optional(ref, selector)

    async def work(page: Page) -> Frame:
        return {"value": await reading.get(page, what, locator, name)}

    return await gate.run(f"get {what}", tab, work)


@command(
    "browser eval",
    examples=["browser eval --js 'document.links.length'"],
    render=_render_value,
    timeout=TIMEOUT,
)
async def evaluate(
    gate: Gate,
    js: Annotated[str, Positional("JavaScript; a promise is awaited", stdin=True)],
    tab: TabId = None,
) -> Json:
    """Run JavaScript in the page, and give its value as JSON."""

    async def work(page: Page) -> Frame:
        try:
            return {"value": await scripts.evaluate(page, js)}
        except DialogOpen as blocked:
            return {"value": None, **opened_dialog(page, blocked)}

    return await gate.run("eval", tab, work)


@command(
    "browser screenshot",
    examples=["browser screenshot", "browser screenshot --full --output page.png"],
    render=lambda picture: picture["path"],
    timeout=LOAD_TIMEOUT,
)
async def screenshot(
    call: Call,
    gate: Gate,
    browser: BrowserService,
    output: Annotated[str | None, Positional("The PNG to write; else a new file")] = None,
    full: Annotated[bool, Flag("The whole page, not just the viewport")] = False,
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Save a picture of the viewport, the whole page or one element."""
    locator = Locator.optional(ref, selector)
    if locator and full:
        raise InvalidArguments("Give either --full or an element, not both.")

    async def work(page: Page) -> Frame:
        encoded = await reading.capture(page, locator, full=full)
        if output is not None:
            return await asyncio.to_thread(reading.save_png, encoded, call.path(output))
        album = Path(call.paths.data_dir) / "screenshots"
        return await asyncio.to_thread(reading.save_in_album, encoded, album)

    picture = await gate.run("screenshot", tab, work)
    if turn_id := gate.caller.turn_id:
        await browser.turns.keep_screenshot(turn_id, Path(picture["path"]))
    return picture
