"""The tabs of one connected browser, and which of them is each pane's own."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from vibelink_tui.browser.emulation import Emulation
from vibelink_tui.browser.failures import TAB_CLOSED, Detached
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.policy import BLANK
from vibelink_tui.browser.tab import BrowserTab
from vibelink_tui.wire.errors import NotFound, StaleTarget, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.browser.link import Link


class Tabs:
    """It lasts as long as its link, since another run of Chrome may reuse the ids."""

    def __init__(self, link: "Link", ref_numbers: Iterator[int]) -> None:
        self.link = link
        self.current: dict[str | None, int] = {}
        """By pane id."""
        self._ref_numbers = ref_numbers
        self._used: dict[int, BrowserTab] = {}
        self._users: dict[int, set[str | None]] = {}

    def get(self, tab_id: int) -> BrowserTab | None:
        return self._used.get(tab_id)

    async def listing(self) -> list[Frame]:
        listed: list[Frame] = (await self.link.request("listTabs"))["tabs"]
        return listed

    async def open(self, pane_id: str | None) -> BrowserTab:
        # It starts blank, so that the debugger is there to see the first real page load.
        opened = await self.link.request("newTab", url=BLANK)
        tab = self._track(opened.get("tab", opened)["tabId"], pane_id)
        tab.url = BLANK
        self.current[pane_id] = tab.id
        return tab

    async def find(self, pane_id: str | None, named: int | None) -> BrowserTab:
        """The tab that was named, or else the pane's own. Never the one the user is looking at."""
        tab_id = self.current.get(pane_id) if named is None else named
        if tab_id is None:
            raise NotFound(
                "This pane has no tab. Open one with `vibelink browser new-tab --url URL`, or give "
                "--tab an id from `vibelink browser tabs`."
            )
        if (tab := self._used.get(tab_id)) and tab.attached:
            return self._track(tab_id, pane_id)
        listed = next((each for each in await self.listing() if each["tabId"] == tab_id), None)
        if listed is None:
            if self._untrack(tab_id) or named is None:
                raise StaleTarget(TAB_CLOSED)
            raise NotFound(f"There is no tab {tab_id}. `vibelink browser tabs` lists them.")
        tab = self._track(tab_id, pane_id)
        tab.url = listed.get("url") or BLANK
        tab.discarded = bool(listed.get("discarded"))
        return tab

    async def close(self, tab: BrowserTab) -> None:
        # The tab's own end may be reported before the reply is.
        with suppress(Detached):
            await self.link.request("closeTab", tabId=tab.id)
        tab.end(Detached(TAB_CLOSED))
        self._untrack(tab.id)
        self.current = {pane: kept for pane, kept in self.current.items() if kept != tab.id}

    async def release(self, pane_id: str) -> None:
        """A pane has closed. Its tabs stay open, but Chrome's notice need not stay up for them."""
        for tab in list(self._used.values()):
            await self.let_go(tab, pane_id)
        self.current.pop(pane_id, None)

    async def let_go(self, tab: BrowserTab, pane_id: str | None) -> None:
        """End one pane's use of a tab, and what it emulated there."""
        if self.current.get(pane_id) == tab.id:
            del self.current[pane_id]
        users = self._users.get(tab.id, set())
        users.discard(pane_id)
        with suppress(VibeLinkError):
            if not users:
                self._untrack(tab.id)
                tab.end(Detached("The pane that used this tab has let it go."))
                await self.link.request("detach", tabId=tab.id)
            elif tab.emulated_by == pane_id and tab.emulation != Emulation():
                await tab.emulate(Emulation(), None)

    def _track(self, tab_id: int, pane_id: str | None) -> BrowserTab:
        if tab_id not in self._used:
            self._used[tab_id] = BrowserTab(self.link, tab_id, self._ref_numbers)
        self._users.setdefault(tab_id, set()).add(pane_id)
        return self._used[tab_id]

    def _untrack(self, tab_id: int) -> BrowserTab | None:
        self._users.pop(tab_id, None)
        return self._used.pop(tab_id, None)
