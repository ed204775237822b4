"""One browser tab, as its debugger events describe it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from vibelink_tui.browser.failures import Detached, DialogOpen, PageDialog
from vibelink_tui.browser.frames import MAX_REPLY_BYTES, Frame
from vibelink_tui.browser.journal import TabJournal
from vibelink_tui.browser.refs import Document, Refs, route_of
from vibelink_tui.wire.errors import Conflict, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.browser.link import Link

_SET_UP: tuple[tuple[str, Frame], ...] = (
    ("Page.enable", {}),
    ("Runtime.enable", {}),
    ("Log.enable", {}),
    ("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 0}),
    # Without this, a real window drops the input sent to a background tab and reports success.
    ("Emulation.setFocusEmulationEnabled", {"enabled": True}),
)
_FOLLOW_FRAMES = (
    "Target.setAutoAttach",
    {"autoAttach": True, "flatten": True, "waitForDebuggerOnStart": False},
)


class BrowserTab:
    def __init__(self, link: "Link", tab_id: int, ref_numbers: Iterator[int]) -> None:
        self.link = link
        self.id = tab_id
        self.url = ""
        self.attached = False
        self.discarded = False
        self.crashed = False
        self.loading = False
        self.loads = 0
        self.inputs = 0
        self.navigations = 0
        self.dialog: PageDialog | None = None
        self.opened_url: str | None = None
        self.frame_sessions: dict[str, str] = {}
        """The session of each cross-site frame, by frame id."""
        self.helpers: dict[Document, tuple[int, str]] = {}
        """For each document, our isolated world's id and the object id of `in_page` in it."""
        self.refs = Refs(ref_numbers)
        self.journal = TabJournal()
        self.turn = asyncio.Lock()
        self._main_frame_id: str | None = None
        self._attaching = asyncio.Lock()
        self._changed = asyncio.Event()
        self._ended: VibeLinkError | None = None
        self._chores: set[asyncio.Task[None]] = set()

    async def attach(self) -> None:
        async with self._attaching:
            if self.attached:
                return
            self._ended = None
            await self.link.request("attach", tabId=self.id)
            tree, _ = await asyncio.gather(self.call("Page.getFrameTree"), self._set_up(None))
            self._arrive(tree["frameTree"]["frame"])
            self.attached = True

    async def call(self, method: str, session: str | None = None, /, **params: Any) -> Frame:
        """Send a DevTools command that needs the page to be running."""
        self.check_running()
        return await self.send(method, session, params)

    async def send(
        self, method: str, session: str | None, params: Frame, max_bytes: int = MAX_REPLY_BYTES
    ) -> Frame:
        self.inputs += method.startswith(("Input.", "DOM.setFileInputFiles"))
        try:
            return await self.link.request(
                "send",
                tabId=self.id,
                sessionId=session,
                method=method,
                params=params,
                max_bytes=max_bytes,
            )
        except Detached:
            self.attached = False
            raise

    def post(self, method: str, session: str | None = None, /, **params: Any) -> None:
        """Send a command whose outcome does not matter."""
        if self.attached:
            self._do_chore(lambda: self.send(method, session, params))

    @asynccontextmanager
    async def drawing(self) -> AsyncIterator[None]:
        """Have Chrome draw the tab even if it is in the background.

        There it draws about once a second, or not at all, so wheels and hovers crawl and a
        screenshot can hang for good. Recording the tab, at a size that costs nothing, ends that.
        """
        await self.call("Page.startScreencast", format="jpeg", quality=0, maxWidth=16, maxHeight=16)
        try:
            yield
        finally:
            self.post("Page.stopScreencast")

    def check_running(self) -> None:
        if self._ended:
            raise self._ended
        if self.dialog:
            raise DialogOpen(self.dialog)
        if self.crashed:
            raise _crash()

    async def until(self, condition: Callable[[], bool]) -> None:
        """Wait for the tab's events to make `condition` true."""
        while not condition():
            self.check_running()
            self._changed.clear()
            await self._changed.wait()

    async def documents(self, session: str | None = None) -> list[Document]:
        """The documents that a session has right now, its top one first."""
        tree = await self.call("Page.getFrameTree", session)
        return list(_documents_in(tree["frameTree"], session))

    def end(self, error: VibeLinkError) -> None:
        """The debugger has lost this tab. Whatever waits on it fails with `error`."""
        self.attached = self.loading = self.crashed = False
        self.dialog = None
        self._ended = error
        self.frame_sessions.clear()
        self.helpers.clear()
        self.refs.clear()
        self.link.interrupt(error, self.id)
        self._changed.set()

    def handle(self, method: str, params: Frame, session: str | None) -> None:
        self.journal.record(method, params)
        in_main_frame = session is None and params.get("frameId") == self._main_frame_id
        match method:
            case "Page.frameNavigated" if session is None and not params["frame"].get("parentId"):
                self._arrive(params["frame"])
                self.navigations += 1
                self.crashed = False
                self.refs.clear()
                self.helpers.clear()
            case "Page.navigatedWithinDocument" if in_main_frame:
                if route_of(params["url"]) != route_of(self.url):
                    self.refs.clear()
                self.url = params["url"]
                self.navigations += 1
            case "Page.frameStartedLoading" | "Page.frameStoppedLoading" if in_main_frame:
                self.loading = method == "Page.frameStartedLoading"
                self.loads += self.loading
            case "Page.windowOpen":
                self.opened_url = params["url"]
            case "Page.javascriptDialogOpening":
                self.dialog = PageDialog(params["type"], params["message"])
                self.link.interrupt(DialogOpen(self.dialog), self.id)
            case "Page.javascriptDialogClosed":
                self.dialog = None
            case "Inspector.targetCrashed" if session is None:
                self.crashed = True
                self.link.interrupt(_crash(), self.id)
            case "Target.attachedToTarget" if params["targetInfo"]["type"] == "iframe":
                self.frame_sessions[params["targetInfo"]["targetId"]] = params["sessionId"]
                self._do_chore(lambda: self._set_up(params["sessionId"]))
            case "Target.detachedFromTarget":
                self.frame_sessions = {
                    frame_id: kept
                    for frame_id, kept in self.frame_sessions.items()
                    if kept != params["sessionId"]
                }
        self._changed.set()

    def _arrive(self, frame: Frame) -> None:
        self._main_frame_id = frame["id"]
        self.url = _url_of(frame)
        self.journal.enter_page(self.url)

    async def _set_up(self, session: str | None) -> None:
        steps = (*_SET_UP, _FOLLOW_FRAMES) if self.link.offers("sessions") else _SET_UP
        await asyncio.gather(*(self.send(method, session, params) for method, params in steps))

    def _do_chore(self, work: Callable[[], Any]) -> None:
        async def run() -> None:
            with suppress(VibeLinkError):
                await work()

        task = asyncio.create_task(run())
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


def _crash() -> Conflict:
    return Conflict("The tab has crashed. Run `vibelink browser reload`.")


def _url_of(frame: Frame) -> str:
    # An error page has an address of Chrome's own, and names the one that failed separately.
    return str(frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", ""))


def _documents_in(tree: Frame, session: str | None) -> Iterator[Document]:
    frame = tree["frame"]
    url = _url_of(frame)
    yield Document(
        session, frame["id"], frame["loaderId"], route_of(url), url, frame.get("parentId")
    )
    for child in tree.get("childFrames", ()):
        yield from _documents_in(child, session)
