"""One browser tab, as its debugger events describe it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from vibelink_tui.browser import console, in_page, leases
from vibelink_tui.browser.console import ConsoleLog, ConsoleMessage
from vibelink_tui.browser.downloads import Downloads
from vibelink_tui.browser.emulation import Emulation
from vibelink_tui.browser.failures import Detached, DialogOpen, PageDialog
from vibelink_tui.browser.frames import MAX_REPLY_BYTES, Frame
from vibelink_tui.browser.leases import Leases
from vibelink_tui.browser.network import MAX_SENT_BYTES, NetworkLog
from vibelink_tui.browser.refs import Document, Refs, route_of
from vibelink_tui.wire.errors import Conflict, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.browser.link import Link

_SET_UP: tuple[tuple[str, Frame], ...] = (
    ("Page.enable", {}),
    ("Runtime.enable", {}),
    ("Log.enable", {}),
    (
        "Network.enable",
        {
            "maxTotalBufferSize": 32 * 2**20,
            "maxResourceBufferSize": 2**20,
            "maxPostDataSize": MAX_SENT_BYTES,
        },
    ),
    # Without this, a real window drops the input sent to a background tab and reports success.
    ("Emulation.setFocusEmulationEnabled", {"enabled": True}),
)
_FOLLOW_FRAMES = (
    "Target.setAutoAttach",
    {"autoAttach": True, "flatten": True, "waitForDebuggerOnStart": False},
)
_MAX_SPELLINGS = 50
"""At once. A page that logs objects faster than this gets Chrome's short previews of the rest."""


@dataclass(frozen=True)
class FileChooser:
    session: str | None
    frame_id: str
    backend_id: int | None
    """Of its input. `showOpenFilePicker` has none."""
    multiple: bool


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
        self.chooser: FileChooser | None = None
        """The one that the page last asked for, until it is answered."""
        self.dragged: Frame | None = None
        """What a native drag carries, once one has begun."""
        self.downloads = Downloads()
        self.emulation = Emulation()
        self.emulated_by: str | None = None
        """The pane that asked for it."""
        self.frame_sessions: dict[str, str] = {}
        """The session of each cross-site frame, by frame id."""
        self.helpers: dict[Document, tuple[int, str]] = {}
        """For each document, our isolated world's id and the object id of `in_page` in it."""
        self.refs = Refs(ref_numbers)
        self.console = ConsoleLog()
        self.network = NetworkLog()
        self.leases = Leases(lambda lease, session: self.post(lease.undo, session, **lease.params))
        self.turn = asyncio.Lock()
        self._main_frame_id: str | None = None
        self._attaching = asyncio.Lock()
        self._changed = asyncio.Event()
        self._ended: VibeLinkError | None = None
        self._chores: set[asyncio.Task[None]] = set()
        self._spellings: set[asyncio.Task[None]] = set()

    @property
    def known_document(self) -> Document | None:
        """The main document, if our helper is in it. Should it have gone, asking that fails."""
        return next((each for each in reversed(self.helpers) if not each.parent_id), None)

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

    def keep_drawing(self) -> None:
        """Have Chrome draw the tab at full speed, even in the background.

        There it draws about once a second, or not at all, so animations, wheels and hovers crawl
        and a screenshot can hang. Recording the tab, at a size that costs nothing, ends that.
        """
        if not (self.dialog or self.crashed) and self.leases.take(leases.DRAWING):
            self.post("Page.startScreencast", format="jpeg", quality=0, maxWidth=16, maxHeight=16)

    def catch_file_choosers(self) -> None:
        """Or a click would open one on the user's screen."""
        for session in (None, *self.frame_sessions.values()):
            if self.leases.take(leases.FILE_CHOOSERS, session):
                self.post("Page.setInterceptFileChooserDialog", session, enabled=True)

    async def emulate(self, emulation: Emulation, pane_id: str | None) -> None:
        self.emulation, self.emulated_by = emulation, pane_id
        await self._apply_emulation(None)
        for session in list(self.frame_sessions.values()):
            with suppress(VibeLinkError):  # The frame may have gone.
                await self._apply_emulation(session)

    async def finish_spelling(self) -> None:
        """Wait for the full wording of logged objects, unless the page is too busy to give it."""
        if self._spellings:
            await asyncio.wait(self._spellings, timeout=1)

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
        self.dialog = self.chooser = None
        self.emulation = Emulation()
        self.leases.forget()
        self._ended = error
        self.frame_sessions.clear()
        self.helpers.clear()
        self.refs.clear()
        self.link.interrupt(error, self.id)
        self._changed.set()

    def handle(self, method: str, params: Frame, session: str | None) -> None:
        self.network.record(method, params, session)
        if logged := self.console.record(method, params):
            self._spell_out(*logged, session)
        in_main_frame = session is None and params.get("frameId") == self._main_frame_id
        match method:
            case "Page.frameNavigated" if session is None and not params["frame"].get("parentId"):
                self._arrive(params["frame"])
                self.navigations += 1
                self.crashed = False
                self.chooser = None
                self.refs.clear()
                self.helpers.clear()
            case "Page.navigatedWithinDocument" if in_main_frame:
                if route_of(params["url"]) != route_of(self.url):
                    self.refs.clear()
                    self.helpers.clear()
                self.url = params["url"]
                self.navigations += 1
            case "Page.frameStartedLoading" | "Page.frameStoppedLoading" if in_main_frame:
                self.loading = method == "Page.frameStartedLoading"
                self.loads += self.loading
            case "Page.windowOpen":
                self.opened_url = params["url"]
            case "Page.fileChooserOpened":
                many = params["mode"] == "selectMultiple"
                self.chooser = FileChooser(
                    session, params["frameId"], params.get("backendNodeId"), many
                )
            case "Page.downloadWillBegin" | "Page.downloadProgress":
                self.downloads.record(method, params)
            case "Input.dragIntercepted":
                self.dragged = params["data"]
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
        self.console.enter_page(self.url)
        self.network.enter_page(self.url)

    async def _set_up(self, session: str | None) -> None:
        steps = (*_SET_UP, _FOLLOW_FRAMES) if self.link.offers("sessions") else _SET_UP
        await asyncio.gather(*(self.send(method, session, params) for method, params in steps))
        if self.emulation != Emulation():
            await self._apply_emulation(session)

    async def _apply_emulation(self, session: str | None) -> None:
        steps = self.emulation.commands(self.link.hello.user_agent, in_frame=session is not None)
        await asyncio.gather(*(self.send(method, session, params) for method, params in steps))

    def _spell_out(
        self, message: ConsoleMessage, values: Sequence[Frame], session: str | None
    ) -> None:
        # At once, since the page may go on to change the objects, or be left.
        async def spell() -> None:
            reply = await self.call(
                "Runtime.callFunctionOn",
                session,
                objectId=ids[0],
                functionDeclaration=f"(...all) => all.map({in_page.source('spelling')}.spell)",
                arguments=[{"objectId": each} for each in ids],
                returnByValue=True,
                silent=True,
            )
            spelled = dict(zip(ids, reply["result"].get("value") or (), strict=False))
            message.text = console.word_message(values, spelled)

        if (ids := console.cut_short(values)) and len(self._spellings) < _MAX_SPELLINGS:
            task = self._do_chore(spell)
            self._spellings.add(task)
            task.add_done_callback(self._spellings.discard)

    def _do_chore(self, work: Callable[[], Any]) -> asyncio.Task[None]:
        async def run() -> None:
            with suppress(VibeLinkError):
                await work()

        task = asyncio.create_task(run())
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task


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
