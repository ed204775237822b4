"""What the browser commands share: their common flags, and the way to the gate."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Annotated, Any, TypeVar

from vibelink_tui.browser import navigation
from vibelink_tui.browser.activity import Caller
from vibelink_tui.browser.control import Order
from vibelink_tui.browser.failures import DialogOpen
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Page
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag
from vibelink_tui.wire.errors import InvalidArguments

T = TypeVar("T")

TIMEOUT = 15.0
LOAD_TIMEOUT = 30.0
PATIENCE = 5.0
"""How long an element gets to become ready, unless the caller chose a timeout of their own."""

TabId = Annotated[str | None, Flag("A tab from `browser tabs`; by default, this pane's own")]
Ref = Annotated[str | None, Flag("An element from `browser snapshot`, such as e12")]
Selector = Annotated[str | None, Flag("An element by CSS, also inside frames and shadow DOM")]


def order_for(call: Call, verb: str, tab: str | None, **traits: Any) -> Order:
    timeout = call.timeout or TIMEOUT
    patience = PATIENCE if timeout == TIMEOUT else timeout
    return Order(_caller(call), verb, _tab_id(tab), timeout, patience, **traits)


async def run(
    call: Call, verb: str, tab: str | None, work: Callable[[Page], Awaitable[T]], **traits: Any
) -> T:
    return await call.runtime.browser.control.run(order_for(call, verb, tab, **traits), work)


async def act(
    call: Call, verb: str, tab: str | None, action: Callable[[Page], Awaitable[Frame | None]]
) -> Frame:
    """Give the page some input, and report what came of it: a new page, a new tab or a dialog."""

    async def work(page: Page) -> Frame:
        inputs, page.tab.opened_url = page.tab.inputs, None
        try:
            result = await action(page) or {}
            result |= await navigation.follow_through(page)
        except DialogOpen as blocked:
            if page.tab.inputs == inputs:
                raise
            result = opened_dialog(page, blocked)
        if page.tab.opened_url is not None:
            result["opened"] = page.tab.opened_url
        return {"element": page.touched, **result}

    return await run(call, verb, tab, work)


def opened_dialog(page: Page, blocked: DialogOpen) -> Frame:
    page.policy.check(page.tab.url)
    return {"id": page.tab.id, "url": page.tab.url, "dialog": asdict(blocked.dialog)}


def render_outcome(result: Any) -> str:
    lines = [" · ".join(filter(None, ("Done", result.get("element"), result["url"])))]
    if "title" in result:
        lines = [f"Tab {result['id']} · {result['title'] or 'no title'} · {result['url']}"]
    if result.get("loading"):
        lines.append("The page is still loading.")
    if result.get("download"):
        lines.append("That is a download, which goes to Chrome's folder. The tab has not moved.")
    if result.get("moved") is False:
        lines.append("Nothing scrolled.")
    if opened := result.get("opened"):
        lines.append(f"It opened {opened} in another tab; see `vibelink browser tabs`.")
    if dialog := result.get("dialog"):
        lines.append(f"A dialog ({dialog['type']}) opened: {dialog['message']}")
        lines.append("Run `vibelink browser dialog accept` or `vibelink browser dialog dismiss`.")
    return "\n".join(lines)


def _caller(call: Call) -> Caller:
    pane = call.calling_pane
    if pane is None:
        return Caller(None, "script")
    workspace = call.runtime.workspaces.get(pane.workspace_id)
    name = pane.status.agent if pane.status else pane.title
    return Caller(pane.id, f"{name} · {workspace.name}" if workspace else name)


def _tab_id(text: str | None) -> int | None:
    if text is None:
        return None
    number = text.removeprefix("chrome-tab-")  # as VibeLink Desktop spells it
    if not number.isdecimal():
        raise InvalidArguments(f"{text!r} is not a tab id. `vibelink browser tabs` lists them.")
    return int(number)
