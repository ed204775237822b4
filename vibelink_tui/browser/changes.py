"""What an action changed in the snapshot, so that an agent need not ask for another."""

import asyncio
import re
from collections import Counter
from contextlib import suppress

from vibelink_tui.browser import snapshot
from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.page import Page

MAX_CHARS = 10_000
QUIET_MS = 150
SETTLE_SECONDS = 2.0
_COMPARED_CHARS = 1_000_000
_TEXT_REF = re.compile(r"^e\d+ (?=text )")


async def outline(page: Page) -> list[str]:
    taken = await snapshot.snapshot(page, None, interactive=False, max_chars=_COMPARED_CHARS)
    return str(taken["text"]).splitlines()


async def since(page: Page, before: list[str], load: int) -> str:
    """`before` is the outline of the tab's page number `load`."""
    await _settle(page)
    after = await outline(page)
    lines = difference(before, after) if page.tab.console.load == load else after
    return _cut(lines)


def difference(before: list[str], after: list[str]) -> list[str]:
    """Lines that went, with `-`, and then lines that came, with `+`."""
    gone = [f"- {line}" for line in _only_in(before, after)]
    return gone + [f"+ {line}" for line in _only_in(after, before)]


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    unmatched = Counter(map(_gist, others))
    found = []
    for line in lines:
        gist = _gist(line)
        unmatched[gist] -= 1
        if unmatched[gist] < 0:
            found.append(line.strip())
    return found


def _gist(line: str) -> str:
    # Every click moves the focus, and text that is merely drawn again gets a new ref.
    return _TEXT_REF.sub("", line.strip()).removesuffix(" focused")


async def _settle(page: Page) -> None:
    """Wait a little for the requests that the action set off, and for the page to answer them."""
    tab = page.tab
    give_up_at = min(asyncio.get_running_loop().time() + SETTLE_SECONDS, page.deadline)
    with suppress(TimeoutError, PageChanged):
        async with asyncio.timeout_at(give_up_at):
            seen = None
            while seen != tab.network.events:
                await tab.until(lambda: not tab.network.busy)
                seen = tab.network.events
                await page.ask(
                    await page.main_document(), "untilStill", QUIET_MS, SETTLE_SECONDS * 1000
                )


def _cut(lines: list[str]) -> str:
    whole = "\n".join(lines)
    if len(whole) <= MAX_CHARS:
        return whole
    kept = whole[:MAX_CHARS].rpartition("\n")[0]
    return f"{kept}\n… cut. `vibelink browser snapshot` shows more."
