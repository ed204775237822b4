"""The gate that every browser command passes: connection, pause, policy, deadline and record."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from vibelink_tui.browser.activity import MAX_ACTIONS, Action, Caller
from vibelink_tui.browser.failures import DISCONNECTED, PAUSED, TAB_LOST, Detached, DialogOpen
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.navigation import LoadFailed
from vibelink_tui.browser.page import Page
from vibelink_tui.browser.policy import Policy, site_of
from vibelink_tui.browser.tab import BrowserTab
from vibelink_tui.browser.tabs import Tabs
from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.wire.errors import (
    Conflict,
    Denied,
    NotFound,
    TimedOut,
    Unavailable,
    VibeLinkError,
)

if TYPE_CHECKING:
    from vibelink_tui.browser.link import Link

T = TypeVar("T")

PausedBy = Literal["vibelink", "popup", "notice"]

_NOT_CONNECTED = (
    "No browser is connected. Start Chrome; `vibelink browser chrome --install` sets it up."
)
_BAD_REPLY = "The extension's reply was not in the form that docs/browser.md describes."


@dataclass(frozen=True)
class Order:
    """One command, as the gate sees it."""

    caller: Caller
    verb: str
    tab_id: int | None
    timeout: float
    patience: float
    """How long to keep trying while the page is not ready."""
    url: str | None = None
    """Where it is going, if it goes somewhere."""
    opens: Literal["never", "if needed", "always"] = "never"
    leaves: bool = False
    """It takes the tab off its page, so the pane's own tab may be on one that is denied."""
    watches: bool = False
    """It changes nothing in the page, and need not wait its turn or for a dialog."""


class Control:
    def __init__(
        self, policy: Callable[[], Policy], turns: BrowserTurns, on_change: Callable[[], None]
    ) -> None:
        self._turns = turns
        self.paused_by: PausedBy | None = None
        self.actions: deque[Action] = deque(maxlen=MAX_ACTIONS)
        self.tabs: Tabs | None = None
        self._policy = policy
        self._on_change = on_change
        self._ref_numbers = itertools.count(1)
        self._deadlines: set[asyncio.Timeout] = set()

    async def serve(self, link: "Link", own_tabs: dict[str | None, int]) -> None:
        """Use `link` until it closes. `own_tabs` are those that panes had on an earlier one."""
        tabs = self.tabs = Tabs(link, self._ref_numbers)
        tabs.current.update(own_tabs)
        if link.hello.paused:
            self._note_pause(self.paused_by or "popup")
        telling = asyncio.create_task(self._tell_extension())
        try:
            await link.serve(lambda frame: self._notice(tabs, frame))
        finally:
            telling.cancel()
            if self.tabs is tabs:
                self.tabs = None
                self._stop_commands()

    async def set_paused(self, paused: bool) -> None:
        self._note_pause("vibelink" if paused else None)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._tell_extension(), timeout=2)

    async def list_tabs(self, order: Order) -> list[Frame]:
        policy = self._policy()
        async with self._admitted(order) as (tabs, _):
            owners = {tab_id: pane_id for pane_id, tab_id in tabs.current.items()}
            return [
                {
                    **_as_agents_may_see(tab, policy),
                    "active": bool(tab.get("active")),
                    "current": tabs.current.get(order.caller.pane_id) == tab["tabId"],
                    "paneId": owners.get(tab["tabId"]),
                }
                for tab in await tabs.listing()
            ]

    async def close_tab(self, order: Order) -> Frame:
        async with self._admitted(order) as (tabs, action):
            tab = await self._choose(tabs, order, action)
            listed = [each for each in await tabs.listing() if each["tabId"] == tab.id]
            await tabs.close(tab)
            return _as_agents_may_see(listed[0] if listed else {"tabId": tab.id}, self._policy())

    async def release_tab(self, order: Order) -> Frame:
        async with self._admitted(order) as (tabs, action):
            tab = await self._choose(tabs, order, action)
            await tabs.let_go(tab, order.caller.pane_id)
            return {"id": tab.id}

    async def run(self, order: Order, work: Callable[[Page], Awaitable[T]]) -> T:
        """Do `work` in the tab that the order is for."""
        async with self._admitted(order) as (tabs, action), AsyncExitStack() as stack:
            # Waiting ends a little early, so that its reason is told rather than the bare deadline.
            now = asyncio.get_running_loop().time
            deadline = now() + order.timeout - min(1.0, order.timeout / 4)
            previous = tabs.current.get(order.caller.pane_id)
            tab = await self._choose(tabs, order, action)
            if not order.watches:
                await stack.enter_async_context(tab.turn)
                if tab.dialog:
                    raise DialogOpen(tab.dialog)
            await _wake(tab, reload=order.leaves)
            stack.enter_context(tab.leases.in_use())
            tab.keep_drawing()
            page = Page(tab, self._policy(), min(now() + order.patience, deadline), deadline)
            try:
                return await work(page)
            except LoadFailed:
                if order.opens == "always":
                    await tabs.close(tab)
                    if previous is not None:
                        tabs.current[order.caller.pane_id] = previous
                raise
            finally:
                page.release()
                action.element = page.touched or ""
                if order.leaves and order.url is None:
                    action.site = site_of(tab.url)

    async def _choose(self, tabs: Tabs, order: Order, action: Action) -> BrowserTab:
        pane_id, policy = order.caller.pane_id, self._policy()
        if order.url is not None:
            action.site = site_of(order.url)
            policy.check(order.url)
        tab = None
        if order.opens != "always":
            try:
                tab = await tabs.find(pane_id, order.tab_id)
            except NotFound:
                if order.opens == "never" or order.tab_id is not None:
                    raise
        tab = tab or await tabs.open(pane_id)
        action.tab_id, action.site = tab.id, action.site or site_of(tab.url)
        self._on_change()
        if not (order.leaves and tabs.current.get(pane_id) == tab.id):
            policy.check(tab.url)
        return tab

    @asynccontextmanager
    async def _admitted(self, order: Order) -> AsyncIterator[tuple[Tabs, Action]]:
        action = Action(order.caller, order.verb, time.time())
        self.actions.append(action)
        try:
            tabs = self._usable_tabs()
            async with self._deadline(order, tabs, action):
                yield tabs, action
            action.outcome = "ok"
        except BaseException as error:
            action.outcome = error.code if isinstance(error, VibeLinkError) else "cancelled"
            raise
        finally:
            tab = self.tabs.get(action.tab_id) if self.tabs and action.tab_id else None
            self._turns.note(action, tab.console if tab else None)
            self._on_change()

    @asynccontextmanager
    async def _deadline(self, order: Order, tabs: Tabs, action: Action) -> AsyncIterator[None]:
        deadline = asyncio.timeout(order.timeout)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield
        except (TimeoutError, Detached) as error:
            if self.tabs is not tabs:
                raise Unavailable(DISCONNECTED) from None
            self._usable_tabs()
            if isinstance(error, Detached):
                raise
            tab = None if action.tab_id is None else tabs.get(action.tab_id)
            raise TimedOut(_explain_timeout(order, tab)) from None
        except (LookupError, TypeError, AttributeError) as error:
            # Our own extension's replies have Chrome's shapes, so there it would be our bug.
            if tabs.link.hello.build is not None:
                raise
            raise VibeLinkError(_BAD_REPLY) from error
        finally:
            self._deadlines.discard(deadline)

    def _usable_tabs(self) -> Tabs:
        if self.paused_by:
            raise Denied(PAUSED)
        if self.tabs is None:
            raise Unavailable(_NOT_CONNECTED)
        return self.tabs

    def _notice(self, tabs: Tabs, frame: Frame) -> None:
        match frame:
            case {"type": "event", "method": "Inspector.detached"} | {"type": "detached"}:
                if frame.get("params", frame).get("reason") == "canceled_by_user":
                    self._note_pause("notice")
                if not frame.get("sessionId") and (tab := tabs.get(frame["tabId"])):
                    tab.end(Detached(TAB_LOST))
            case {"type": "event", "tabId": int(tab_id), "method": str(method)}:
                if tab := tabs.get(tab_id):
                    tab.handle(method, frame.get("params") or {}, frame.get("sessionId"))
            case {"type": "paused", "paused": bool(paused)}:
                by: PausedBy = "notice" if frame.get("by") == "notice" else "popup"
                self._note_pause((self.paused_by or by) if paused else None)

    def _note_pause(self, by: PausedBy | None) -> None:
        self.paused_by = by
        if by:
            self._stop_commands()
        self._on_change()

    def _stop_commands(self) -> None:
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def _tell_extension(self) -> None:
        if self.tabs and self.tabs.link.offers("setPaused"):
            with suppress(VibeLinkError):
                await self.tabs.link.request("setPaused", paused=self.paused_by is not None)


async def _wake(tab: BrowserTab, *, reload: bool) -> None:
    # The debugger attaches to a discarded tab, and then every call to it hangs.
    if tab.discarded:
        if not (reload and tab.link.offers("reloadTab")):
            raise Conflict(
                "Chrome discarded this tab to save memory. Run `vibelink browser reload`."
            )
        await tab.link.request("reloadTab", tabId=tab.id)
        tab.discarded = False
    await tab.attach()


def _as_agents_may_see(tab: Frame, policy: Policy) -> Frame:
    url = tab.get("url") or ""
    if url.startswith(("http", "file", "blob", "view-source")) and policy.objection(url):
        return {"id": tab["tabId"], "url": site_of(url), "title": "(denied)"}
    return {"id": tab["tabId"], "url": url[:2000], "title": tab.get("title") or ""}


def _explain_timeout(order: Order, tab: BrowserTab | None) -> str:
    if tab is None:
        cause = "Chrome did not answer."
    elif not tab.attached:
        cause = f"Tab {tab.id} does not answer. It may show a dialog that only the user can close."
    elif tab.loading:
        cause = f"Tab {tab.id} is still loading."
    else:
        cause = f"The page in tab {tab.id} is busy, or never answered."
    return f"`{order.verb}` did not finish in {order.timeout:g} s. {cause} --timeout allows longer."
