"""`vibelink browser`: what a tab has logged and fetched."""

from itertools import groupby
from typing import Annotated, Any

from vibelink_tui.browser import reading
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Page
from vibelink_tui.commands.browser.orders import TIMEOUT, Gate, Limit, TabId, at_least_one
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command

DEFAULT_BODY_CHARS = 20_000

Clear = Annotated[bool, Flag("Forget them after showing them")]


def _render_messages(messages: Any) -> str:
    if not messages:
        return "None."
    lines = []
    has_earlier = messages[0]["pagesAgo"] > 0
    for (ago, url), logged in groupby(messages, lambda each: (each["pagesAgo"], each["page"])):
        if has_earlier:
            lines.append(f"── {'An earlier page' if ago else 'This page'}: {url}")
        lines += map(_render_message, logged)
    if messages[-1]["pagesAgo"]:
        lines.append("── This page has logged nothing.")
    return "\n".join(lines)


def _render_message(message: Any) -> str:
    first, *rest = message["text"].split("\n")
    source = f"  ({message['source']})" if message["source"] else ""
    # Indented, so that nothing a page logs can pass for a line of its own.
    return "\n  ".join([f"{message['level']}: {first}{source}", *rest])


@command(
    "browser console",
    examples=["browser console --limit 20"],
    render=_render_messages,
    timeout=TIMEOUT,
)
async def console(gate: Gate, limit: Limit = 100, clear: Clear = False, tab: TabId = None) -> Json:
    """List the tab's latest console messages and uncaught errors, oldest first."""
    at_least_one("--limit", limit)

    async def work(page: Page) -> list[Frame]:
        await page.tab.finish_spelling()
        log = page.tab.console
        shown = [
            {
                "level": message.level,
                "text": message.text,
                "source": message.source,
                "page": message.page_url,
                "pagesAgo": log.load - message.load,
            }
            for message in log.messages
            if message.is_open_to(page.policy)
        ]
        if clear:
            log.messages.clear()
        return shown[-limit:]

    return await gate.run("console", tab, work, watches=True)


def _outcome(request: Any) -> str:
    return " ".join(str(each) for each in (request["status"], request["error"]) if each)


def _render_requests(result: Any) -> str:
    if not isinstance(result, list):
        return _render_request(result)
    rows = [(r["id"], r["method"], _outcome(r), r["type"], r["url"]) for r in result]
    return table(("id", "method", "status", "type", "url"), rows)


def _render_request(request: Any) -> str:
    def part(heading: str, side: str) -> str:
        headers = (f"{name}: {value}" for name, value in request[f"{side}Headers"].items())
        body = request[f"{side}Body"]
        return "\n".join([heading, *headers, *(["", body] if body else [])])

    parts = [
        part(f"── Request: {request['method']} {request['url']}", "request"),
        part(f"── Response: {_outcome(request) or 'none yet'}", "response"),
    ]
    if messages := [f"{each['direction']}: {each['text']}" for each in request["messages"]]:
        parts.append("\n".join(["── Messages", *messages]))
    return "\n\n".join(parts)


@command(
    "browser network",
    examples=["browser network --filter /api/", "browser network r12"],
    render=_render_requests,
    timeout=TIMEOUT,
)
async def network(
    gate: Gate,
    request: Annotated[
        str | None, Positional("One to show in full: its id, or a part of its URL")
    ] = None,
    filter: Annotated[str, Flag("Only URLs that contain this")] = "",
    limit: Limit = 100,
    max_chars: Annotated[int, Flag("Cut a body at this length")] = DEFAULT_BODY_CHARS,
    clear: Clear = False,
    tab: TabId = None,
) -> Json:
    """List the tab's latest requests, oldest first, or show one's headers and bodies.

    Cookies, authorisation, tokens and sent passwords are hidden.
    """
    at_least_one("--limit", limit)
    at_least_one("--max-chars", max_chars)

    async def work(page: Page) -> Json:
        requests = page.tab.network.requests
        shown: Json
        if request is None:
            wanted = (each for each in requests if filter in each.url)
            shown = [each.summary() for each in wanted if each.is_open_to(page.policy)][-limit:]
        else:
            shown = await reading.describe_request(page, request, max_chars)
        if clear:
            requests.clear()
        return shown

    return await gate.run("network", tab, work, watches=True)
