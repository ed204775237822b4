"""What the browser commands share: their common flags, and the way to the gate."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, TypeVar

from vibelink_tui.browser import changes, navigation
from vibelink_tui.browser.activity import Caller
from vibelink_tui.browser.control import Control, Order
from vibelink_tui.browser.failures import DialogOpen
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.page import Page
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.services import PerCall
from vibelink_tui.commands.engine.table import Flag
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.wire.errors import InvalidArguments

T = TypeVar("T")

TIMEOUT = 15.0
LOAD_TIMEOUT = 30.0
PATIENCE = 5.0
"""How long an element gets to become ready, unless the caller chose a timeout of their own."""
_UNKNOWN_FOLDER = (
    "a folder that only Chrome knows. The user can name it with download_folder under [browser] "
    "in config.toml."
)

TabId = Annotated[str | None, Flag("A tab from `browser tabs`; by default, this pane's own")]
Ref = Annotated[str | None, Flag("An element from `browser snapshot`, such as e12")]
Selector = Annotated[str | None, Flag("An element by CSS, also inside frames and shadow DOM")]
Limit = Annotated[int, Flag("At most this many")]
Changes = Annotated[bool, Flag("Also show what it changed in the snapshot")]


@dataclass(frozen=True)
class Gate(PerCall):
    """One caller's way to the browser. Every order says who gave it."""

    _call: Call
    _targets: Targets
    _workspaces: Workspaces
    _browser: BrowserService

    @property
    def control(self) -> Control:
        return self._browser.control

    def order(self, verb: str, tab: str | None, **traits: Any) -> Order:
        timeout = self._call.timeout or TIMEOUT
        patience = PATIENCE if timeout == TIMEOUT else timeout
        return Order(self.caller, verb, _tab_id(tab), timeout, patience, **traits)

    async def run(
        self, verb: str, tab: str | None, work: Callable[[Page], Awaitable[T]], **traits: Any
    ) -> T:
        return await self.control.run(self.order(verb, tab, **traits), work)

    async def act(
        self,
        verb: str,
        tab: str | None,
        action: Callable[[Page], Awaitable[Frame | None]],
        show_changes: bool,
    ) -> Frame:
        """Give the page some input, and report what came of it: a new page, tab, file or dialog."""
        return await self.run(verb, tab, lambda page: _act(page, action, show_changes))

    @property
    def caller(self) -> Caller:
        pane = self._targets.calling_pane
        if pane is None:
            return Caller(None, "script")
        workspace = self._workspaces.get(pane.workspace_id)
        name = pane.status.agent if pane.status else pane.title
        name = f"{name} · {workspace.name}" if workspace else name
        return Caller(pane.id, name, pane.turn.id if pane.turn else None)


async def _act(
    page: Page, action: Callable[[Page], Awaitable[Frame | None]], show_changes: bool
) -> Frame:
    tab = page.tab
    inputs, chooser, load, tab.opened_url = tab.inputs, tab.chooser, tab.console.load, None
    tab.console.uncaught = None
    tab.catch_file_choosers()
    before = await changes.outline(page) if show_changes else []
    try:
        result = await action(page) or {}
        result |= await navigation.follow_through(page)
        result |= await navigation.collect_downloads(page)
        if show_changes and not result["loading"]:
            result["changes"] = await changes.since(page, before, load)
    except DialogOpen as blocked:
        if tab.inputs == inputs:
            raise
        result = opened_dialog(page, blocked)
    if tab.opened_url is not None:
        result["opened"] = tab.opened_url
    if tab.chooser is not None and tab.chooser is not chooser:
        result["fileChooser"] = {"multiple": tab.chooser.multiple}
    if (error := tab.console.uncaught) and error.load == load and error.is_open_to(page.policy):
        page.warnings.append(f"The page threw an error: {error.headline}")
    if page.warnings:
        result["warnings"] = page.warnings
    return {"element": page.touched, **result}


def at_least_one(flag: str, number: int) -> None:
    if number < 1:
        raise InvalidArguments(f"{flag} must be at least 1.")


def opened_dialog(page: Page, blocked: DialogOpen) -> Frame:
    page.policy.check(page.tab.url)
    return {"id": page.tab.id, "url": page.tab.url, "dialog": asdict(blocked.dialog)}


def render_outcome(result: Any) -> str:
    lines = [" · ".join(filter(None, ("Done", result.get("element"), result["url"])))]
    if "title" in result:
        lines = [f"Tab {result['id']} · {result['title'] or 'no title'} · {result['url']}"]
    if result.get("loading"):
        lines.append("The page is still loading.")
    lines += [f"Warning: {warning}" for warning in result.get("warnings", ())]
    if result.get("download"):
        lines.append("That is a download. The tab has not moved.")
    lines += map(_render_download, result.get("downloads", ()))
    if "fileChooser" in result:
        lines.append(
            "It asked for a file chooser. Answer with `vibelink browser upload --file PATH`."
        )
    if emulation := result.get("emulation"):
        words = (name if value is True else f"{name} {value}" for name, value in emulation.items())
        lines.append(f"Emulating: {', '.join(words)}.")
    if result.get("moved") is False:
        lines.append("Nothing scrolled.")
    if opened := result.get("opened"):
        lines.append(f"It opened {opened} in another tab; see `vibelink browser tabs`.")
    if dialog := result.get("dialog"):
        lines.append(f"A dialog ({dialog['type']}) opened: {dialog['message']}")
        lines.append("Run `vibelink browser dialog accept` or `vibelink browser dialog dismiss`.")
    if "changes" in result:
        lines.append(result["changes"] or "Nothing in the snapshot changed.")
    return "\n".join(lines)


def _render_download(download: Any) -> str:
    name = download["name"]
    match download["state"]:
        case "inProgress":
            return f"{name} is downloading. `vibelink browser wait --for download` waits for it."
        case "completed":
            place = download["path"] or _UNKNOWN_FOLDER
            return f"Downloaded {name} ({download['bytes']} bytes) to {place}"
        case _:
            return f"The download of {name} failed or was cancelled."


def _tab_id(text: str | None) -> int | None:
    if text is None:
        return None
    number = text.removeprefix("chrome-tab-")  # as VibeLink Desktop spells it
    if not number.isdecimal():
        raise InvalidArguments(f"{text!r} is not a tab id. `vibelink browser tabs` lists them.")
    return int(number)
