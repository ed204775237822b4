"""A host's panes as Review sees them: their agents' states, and the dialogs at which they wait."""

import asyncio
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from vibelink_tui.adapters.state import State
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import own_id, qualified
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.hosts.host import Feature, Host
from vibelink_tui.hosts.results import HostPane, HostResult, HostScreen, HostWorkspace
from vibelink_tui.panes.agent_status import AgentStatus, UsageLimit
from vibelink_tui.panes.elsewhere import RemotePaneChanged
from vibelink_tui.panes.events import LayoutChanged
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import InputSource, Pane, PaneInput
from vibelink_tui.panes.read_budget import ReadBudget
from vibelink_tui.terminal import Terminal
from vibelink_tui.wire.errors import VibeLinkError

MAX_PANES = 500
MAX_COLS, MAX_ROWS = 500, 200
MAX_SCREEN_CHARACTERS = 256 * 1024
MAX_TEXT = 300
REDRAW_SECONDS = 0.4  # an agent takes a moment to draw what a key did

_STYLE = re.compile(r"(\x1b\[[0-9;:]*m)")
_LINK = re.compile(r"\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)")


def styled_text(text: str) -> str:
    """`text` with its colours, and with no other sequence that a terminal would act on."""
    pieces = _STYLE.split(_LINK.sub("", text))
    return "".join(piece if odd % 2 else printable(piece) for odd, piece in enumerate(pieces))


class RemotePane(Pane):
    """It has no pty, and no place in our layout. Its screen is a copy, taken when it is needed."""

    def __init__(self, host: Host, pane_id: str, events: EventBus) -> None:
        launch = Launch((host.name,), "")
        super().__init__(pane_id, "", launch, Terminal(80, 24, 0), events, ReadBudget())
        self.host = host
        self.instance_id = pane_id  # which its items' keys begin with
        self._unsent = bytearray()
        self._sender: asyncio.Task[None] | None = None
        self._since_there: object = None
        self._size_there = (80, 24)
        self._copied: object = None
        self._looking: asyncio.Task[None] | None = None
        self.folder_there = ""  # not `cwd`, which would be taken for a folder of this machine
        self.before_loss: AgentStatus | None = None  # while its host is offline

    def write(self, data: bytes, source: InputSource) -> None:
        self._unsent += data
        if self._sender is None or self._sender.done():
            self._sender = spawn(self._send())
        self._events.publish(PaneInput(self, data, source))

    def set_status(self, status: AgentStatus | None) -> None:
        if status != self.status:
            # A dialog that outlasts a lost link is no news.
            kept = self.before_loss if status and status == self.before_loss else None
            previous, self.status = self.status or kept, status
            self._events.publish(RemotePaneChanged(self, previous))

    def look_again(self) -> None:
        """For as long as its screen is on show."""
        if self._looking is None or self._looking.done():
            self._looking = spawn(self._read_screen())

    def check_foreground(self) -> None:
        """Its processes are not ours to look at."""

    async def update(self, pane: HostPane) -> None:
        self.alive, self.job = pane.alive, one_line(pane.title, MAX_TEXT)
        self.workspace_id = qualified(self.host.name, pane.workspace_id)
        self.folder_there = pane.cwd
        state = next((each for each in State if each == pane.state), None)
        if pane.agent is None or state is None:
            self.before_loss = None
            self.set_status(None)
            return
        known = self.status or self.before_loss
        same = known and self._since_there == pane.state_since
        until = pane.limited_until.timestamp() if pane.limited_until else None
        stated = pane.state_since.timestamp() if pane.state_since else time.time()
        status = AgentStatus(
            one_line(pane.agent, MAX_TEXT),
            state,
            known.since if known and same else min(stated, time.time()),
            one_line(pane.detail or "", MAX_TEXT),
            first_prompt=one_line(pane.first_prompt or "", MAX_TEXT),
            failed=pane.failed,
            limit=UsageLimit(until) if pane.limited else None,
        )
        self._since_there = pane.state_since
        self._size_there = min(pane.cols, MAX_COLS), min(pane.rows, MAX_ROWS)
        if state is State.WAITING and status != self.status:
            self._unsent.clear()  # they were meant for the dialog before
            await self._read_screen()
            spawn(self._read_again())
        self.set_status(status)
        self.before_loss = None

    async def _send(self) -> None:
        words = ["terminal", "send", "--pane", own_id(self.id), "--text", "-"]
        while self._unsent:
            keys = bytes(self._unsent)
            self._unsent.clear()
            try:
                await self.host.ask(words, HostResult, keys)
            except VibeLinkError as error:
                self._unsent.clear()
                self._events.publish(Notice(f"Your keys may not have arrived. {error}", "warning"))
                return
            spawn(self._read_again(at_once=True))

    async def _read_again(self, *, at_once: bool = False) -> None:
        if at_once:
            await self._read_screen()
        await asyncio.sleep(REDRAW_SECONDS)
        await self._read_screen()

    async def _read_screen(self) -> None:
        with suppress(VibeLinkError):  # it has closed or its host is lost, and either will show
            words = ["terminal", "read", "--ansi", "--pane", own_id(self.id)]
            text = (await self.host.ask(words, HostScreen)).text[:MAX_SCREEN_CHARACTERS]
            if (text, self._size_there) == self._copied:
                return
            self._copied = text, self._size_there
            self.terminal.resize(*self._size_there)
            rows = styled_text(text).replace("\n", "\r\n")
            self.terminal.feed(f"\x1bc\x1b[?25l{rows}".encode())
            self._events.publish(RemotePaneChanged(self, self.status))


class PanesOfHost:
    def __init__(self, host: Host, events: EventBus) -> None:
        self._host = host
        self._events = events
        self._by_id: dict[str, RemotePane] = {}
        self._listed = False
        self.workspaces: dict[str, HostWorkspace] = {}  # by our id for each

    def __iter__(self) -> Iterator[RemotePane]:
        return iter(list(self._by_id.values()))

    def get(self, pane_id: str) -> RemotePane | None:
        """Until the host has said which it has, any may be there, and can be written to."""
        if pane_id not in self._by_id and not self._listed:
            self._by_id[pane_id] = RemotePane(self._host, pane_id, self._events)
        return self._by_id.get(pane_id)

    async def catch_up(self) -> None:
        ask, known = self._host.ask, set(self._by_id)  # one that is opened meanwhile is not gone
        panes, agents = await asyncio.gather(
            ask(["terminal", "list", "--all"], list[HostPane]),
            ask(["agent", "list"], list[HostPane]),
        )
        listed = {
            qualified(self._host.name, pane.id): pane
            for pane in (*panes[:MAX_PANES], *agents[:MAX_PANES])
        }
        for gone in known - listed.keys():
            if pane_gone := self._by_id.pop(gone, None):
                pane_gone.set_status(None)
        was_listed, self._listed = self._listed, True
        await asyncio.gather(*map(self.adopt, listed.values()))
        if not was_listed or any(p.workspace_id not in self.workspaces for p in self):
            await self.list_workspaces()

    async def list_workspaces(self) -> None:
        """No event tells of them, so a dialog that offers them asks again."""
        listed = await self._host.ask(["workspace", "list"], list[HostWorkspace])
        workspaces = {
            qualified(self._host.name, each.id): HostWorkspace(
                each.id, one_line(each.name, MAX_TEXT), one_line(each.folder, MAX_TEXT)
            )
            for each in listed[:MAX_PANES]
        }
        if workspaces != self.workspaces:
            self.workspaces = workspaces
            self._events.publish(LayoutChanged())

    async def adopt(self, pane: HostPane) -> RemotePane:
        pane_id = qualified(self._host.name, pane.id)
        if (ours := self._by_id.get(pane_id)) is None:
            ours = self._by_id[pane_id] = RemotePane(self._host, pane_id, self._events)
        await ours.update(pane)
        return ours

    async def open(
        self, workspace_id: str | None, folder: str, argv: Sequence[str] = (), title: str = ""
    ) -> RemotePane:
        """A new tab there, to be shown here. Without `argv` it runs the user's shell."""
        self._host.require(Feature.WINDOWS)
        workspace = self.workspaces.get(workspace_id or "")
        flags = {"workspace": workspace and workspace.id, "cwd": folder, "title": title}
        words = ["terminal", "create", *(f"--{name}={v}" for name, v in flags.items() if v)]
        words += [f"--program={argv[0]}", "--", *argv[1:]] if argv else []
        return await self.adopt(await self._host.ask(words, HostPane))

    def forget_states(self) -> None:
        """A lost host's dialogs cannot be answered, and may be over by now."""
        for pane in self:
            pane.before_loss = pane.status or pane.before_loss
            pane.set_status(None)
