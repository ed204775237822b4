"""`vibelink browser`: tabs, emulation, going places, waiting, and dialogs."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from vibelink_tui.browser import emulation, navigation
from vibelink_tui.browser.failures import DialogOpen
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Locator, Page
from vibelink_tui.browser.policy import BLANK, complete_url
from vibelink_tui.commands.browser.orders import (
    LOAD_TIMEOUT,
    TIMEOUT,
    Gate,
    Ref,
    Selector,
    TabId,
    opened_dialog,
    render_outcome,
)
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.wire.errors import InvalidArguments, NotFound


def _render_tabs(tabs: Any) -> str:
    def user(tab: Any) -> str:
        return "this pane" if tab["current"] else tab["paneId"] or ("the user" * tab["active"])

    rows = [(tab["id"], user(tab), tab["title"], tab["url"]) for tab in tabs]
    return table(("id", "used by", "title", "url"), rows)


@command("browser tabs", examples=["browser tabs"], render=_render_tabs, timeout=TIMEOUT)
async def tabs(gate: Gate) -> Json:
    """List the browser's tabs."""
    return await gate.control.list_tabs(gate.order("tabs", None))


@command(
    "browser new-tab",
    examples=["browser new-tab --url localhost:3000"],
    render=render_outcome,
    timeout=LOAD_TIMEOUT,
)
async def new_tab(
    gate: Gate, url: Annotated[str | None, Positional("What to load")] = None
) -> Json:
    """Open a tab in the background, and make it this pane's current one."""
    address = BLANK if url is None else complete_url(url)

    async def load(page: Page) -> None:
        if address != BLANK:
            await navigation.navigate(page, address)

    return await _go(gate, "new-tab", None, load, url=address, opens="always")


@command(
    "browser use-tab", examples=["browser use-tab --tab 42"], render=render_outcome, timeout=TIMEOUT
)
async def use_tab(gate: Gate, tab: Annotated[str, Positional("A tab from `browser tabs`")]) -> Json:
    """Make an existing tab this pane's current one."""

    async def adopt(page: Page) -> Frame:
        described = await navigation.describe(page)
        if tabs := gate.control.tabs:
            tabs.current[gate.caller.pane_id] = page.tab.id
        return described

    return await gate.run("use-tab", tab, adopt)


@command(
    "browser close-tab",
    examples=["browser close-tab"],
    render=lambda closed: f"Closed tab {closed['id']}.",
    timeout=TIMEOUT,
)
async def close_tab(gate: Gate, tab: TabId = None) -> Json:
    """Close this pane's current tab, or the one named."""
    return await gate.control.close_tab(gate.order("close-tab", tab, leaves=True))


@command(
    "browser release-tab",
    examples=["browser release-tab"],
    render=lambda released: f"Let go of tab {released['id']}. It stays open.",
    timeout=TIMEOUT,
)
async def release_tab(gate: Gate, tab: TabId = None) -> Json:
    """Stop using a tab, and leave it open. What this pane emulated there ends."""
    return await gate.control.release_tab(gate.order("release-tab", tab, leaves=True))


@command(
    "browser emulate",
    examples=["browser emulate --size 375x700 --scheme dark", "browser emulate --reset"],
    render=render_outcome,
    timeout=TIMEOUT,
)
async def emulate(
    gate: Gate,
    size: Annotated[str | None, Flag("The viewport, as WIDTHxHEIGHT")] = None,
    device: Annotated[
        emulation.DeviceName | None, Flag("Its size, pixel ratio, touch and user agent")
    ] = None,
    scheme: Annotated[emulation.ColourScheme | None, Flag("The preferred colour scheme")] = None,
    locale: Annotated[str | None, Flag("The language and formats, such as de-DE")] = None,
    offline: Annotated[bool, Flag("Cut the tab's network")] = False,
    online: Annotated[bool, Flag("Give it back")] = False,
    reset: Annotated[bool, Flag("First end all that is emulated")] = False,
    tab: TabId = None,
) -> Json:
    """Emulate a screen, a device, a colour scheme, a language or a lost network.

    It adds to what the tab emulates already, and lasts until this pane lets the tab go.
    """
    if offline and online:
        raise InvalidArguments("Give either --offline or --online, not both.")
    wanted: dict[str, Any] = {}
    if device:
        wanted |= {"device": device, "size": emulation.DEVICES[device].size}
    if size is not None:
        wanted["size"] = emulation.parse_size(size)
    if scheme:
        wanted["scheme"] = scheme
    if locale is not None:
        wanted["locale"] = emulation.parse_locale(locale)
    if offline or online:
        wanted["offline"] = offline

    async def work(page: Page) -> Frame:
        if wanted or reset:
            earlier = emulation.Emulation() if reset else page.tab.emulation
            await page.tab.emulate(replace(earlier, **wanted), gate.caller.pane_id)
            await navigation.wait_for_frame(page)
        return {**await navigation.describe(page), "emulation": page.tab.emulation.describe()}

    return await gate.run("emulate", tab, work)


@command(
    "browser navigate",
    examples=["browser navigate --url https://example.com"],
    render=render_outcome,
    timeout=LOAD_TIMEOUT,
)
async def navigate(
    gate: Gate, url: Annotated[str, Positional("What to load")], tab: TabId = None
) -> Json:
    """Load a page, in a new tab if this pane has none."""
    address = complete_url(url)

    async def load(page: Page) -> None:
        await navigation.navigate(page, address)

    return await _go(gate, "navigate", tab, load, url=address, opens="if needed")


@command("browser back", examples=["browser back"], render=render_outcome, timeout=LOAD_TIMEOUT)
async def back(gate: Gate, tab: TabId = None) -> Json:
    """Go back one page."""
    return await _go(gate, "back", tab, lambda page: navigation.step_through_history(page, -1))


@command(
    "browser forward", examples=["browser forward"], render=render_outcome, timeout=LOAD_TIMEOUT
)
async def forward(gate: Gate, tab: TabId = None) -> Json:
    """Go forward one page."""
    return await _go(gate, "forward", tab, lambda page: navigation.step_through_history(page, 1))


@command("browser reload", examples=["browser reload"], render=render_outcome, timeout=LOAD_TIMEOUT)
async def reload(gate: Gate, tab: TabId = None) -> Json:
    """Load the page again. This also revives a discarded or crashed tab."""
    return await _go(gate, "reload", tab, navigation.reload)


@command(
    "browser wait",
    examples=["browser wait --text Saved", "browser wait --selector .spinner --gone"],
    render=render_outcome,
    timeout=LOAD_TIMEOUT,
)
async def wait(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    text: Annotated[str | None, Flag("Until the page shows this text")] = None,
    url: Annotated[str | None, Flag("Until the URL contains this")] = None,
    gone: Annotated[bool, Flag("Until the element, text or URL is no longer there")] = False,
    for_: Annotated[
        Literal["load", "idle", "download", "selector", "no-selector", "url", "sleep"] | None,
        Flag("load: until it has loaded; idle: and then no request for half a second"),
    ] = None,
    ms: Annotated[int | None, Flag("For this many milliseconds")] = None,
    tab: TabId = None,
) -> Json:
    """Wait until an element is visible, a text is shown, or the page has loaded."""
    locator = Locator.optional(ref, selector)
    gone = gone or for_ == "no-selector"
    waits: list[Callable[[Page], Awaitable[None]]] = []
    if ms is not None:
        waits.append(lambda page: navigation.sleep(page, ms / 1000))
    if url is not None:
        waits.append(lambda page: navigation.wait_for_url(page, url, gone=gone))
    if for_ in ("load", "idle"):
        waits.append(navigation.wait_for_load if for_ == "load" else navigation.wait_for_idle)
    if for_ == "download":
        waits.append(navigation.wait_for_download)
    if locator is not None:
        waits.append(lambda page: navigation.wait_for_element(page, locator, gone=gone))
    if text is not None:
        waits.append(lambda page: navigation.wait_for_text(page, text, gone=gone))
    if not waits:
        raise InvalidArguments(
            "Wait for what? Give --selector, --ref, --text, --url, --for or --ms."
        )

    async def work(page: Page) -> Frame:
        for each in waits:
            await each(page)
        page.policy.check(page.tab.url)
        downloads = await navigation.collect_downloads(page) if for_ == "download" else {}
        return {"id": page.tab.id, "url": page.tab.url, **downloads}

    return await gate.run("wait", tab, work, watches=True)


def _render_dialog(result: Any) -> str:
    dialog = result["dialog"]
    if dialog is None:
        return "No dialog is open."
    state = {None: "Open", True: "Accepted", False: "Dismissed"}[result["accepted"]]
    return f"{state} ({dialog['type']}): {dialog['message']}"


@command(
    "browser dialog",
    examples=["browser dialog accept", "browser dialog accept --text Ada"],
    render=_render_dialog,
    timeout=TIMEOUT,
)
async def dialog(
    gate: Gate,
    action: Annotated[
        Literal["accept", "dismiss"] | None, Positional("With neither, it is only shown")
    ] = None,
    text: Annotated[str | None, Flag("The answer to a prompt", stdin=True)] = None,
    tab: TabId = None,
) -> Json:
    """Show, accept or dismiss the page's alert, confirm or prompt."""

    async def work(page: Page) -> Frame:
        shown = page.tab.dialog
        accepted = None if action is None else action == "accept"
        if accepted is not None:
            if shown is None:
                raise NotFound("No dialog is open in this tab.")
            await navigation.answer_dialog(page, accept=accepted, text=text)
        return {"id": page.tab.id, "dialog": shown and asdict(shown), "accepted": accepted}

    return await gate.run("dialog", tab, work, watches=True)


async def _go(
    gate: Gate, verb: str, tab: str | None, travel: Callable[[Page], Awaitable[None]], **traits: Any
) -> Frame:
    async def work(page: Page) -> Frame:
        try:
            await travel(page)
            return await navigation.describe(page)
        except navigation.Downloaded:
            downloads = await navigation.collect_downloads(page)
            return {**await navigation.describe(page), "download": True, **downloads}
        except DialogOpen as blocked:
            return {"title": "", **opened_dialog(page, blocked)}

    return await gate.run(verb, tab, work, leaves=True, **traits)
