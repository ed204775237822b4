"""A host's panes as Review sees them: their agents' states, and the dialogs at which they wait."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from vibelink_tui.adapters.state import State
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import own_id, qualified
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.results import HostPane, HostResult, HostScreen
from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.panes.elsewhere import RemotePaneChanged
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
    """It has no place in our layout and no pty. Its screen is a copy, taken while it waits."""

    def __init__(self, host: Host, pane_id: str, events: EventBus) -> None:
        launch = Launch((host.name,), "")
        super().__init__(pane_id, "", launch, Terminal(80, 24, 0), events, ReadBudget())
        self.host = host
        self.instance_id = pane_id  # which its items' keys begin with
        self._unsent = bytearray()
        self._sender: asyncio.Task[None] | None = None
        self._since_there: object = None

    def write(self, data: bytes, source: InputSource) -> None:
        self._unsent += data
        if self._sender is None or self._sender.done():
            self._sender = spawn(self._send())
        self._events.publish(PaneInput(self, data, source))

    def set_status(self, status: AgentStatus | None) -> None:
        if status != self.status:
            previous, self.status = self.status, status
            self._events.publish(RemotePaneChanged(self, previous))

    def check_foreground(self) -> None:
        """Its processes are not ours to look at."""

    async def update(self, pane: HostPane) -> None:
        self.alive, self.job = pane.alive, one_line(pane.title, MAX_TEXT)
        self.workspace_id = qualified(self.host.name, pane.workspace_id)
        state = next((each for each in State if each == pane.state), None)
        if pane.agent is None or state is None:
            self.set_status(None)
            return
        same = self.status and self._since_there == pane.state_since
        stated = pane.state_since.timestamp() if pane.state_since else time.time()
        status = AgentStatus(
            one_line(pane.agent, MAX_TEXT),
            state,
            self.status.since if self.status and same else min(stated, time.time()),
            one_line(pane.detail or "", MAX_TEXT),
            first_prompt=one_line(pane.first_prompt or "", MAX_TEXT),
        )
        self._since_there = pane.state_since
        if state is State.WAITING and status != self.status:
            self._unsent.clear()  # they were meant for the dialog before
            self.terminal.resize(min(pane.cols, MAX_COLS), min(pane.rows, MAX_ROWS))
            await self._read_screen()
            spawn(self._read_again())
        self.set_status(status)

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
            rows = styled_text(text).replace("\n", "\r\n")
            self.terminal.feed(f"\x1bc\x1b[?25l{rows}".encode())
            self._events.publish(RemotePaneChanged(self, self.status))


class PanesOfHost:
    def __init__(self, host: Host, events: EventBus) -> None:
        self._host = host
        self._events = events
        self._by_id: dict[str, RemotePane] = {}
        self._listed = False

    def __iter__(self) -> Iterator[RemotePane]:
        return iter(list(self._by_id.values()))

    def get(self, pane_id: str) -> RemotePane | None:
        """Until the host has said which it has, any may be there, and can be written to."""
        if pane_id not in self._by_id and not self._listed:
            self._by_id[pane_id] = RemotePane(self._host, pane_id, self._events)
        return self._by_id.get(pane_id)

    async def catch_up(self) -> None:
        ask = self._host.ask
        panes, agents = await asyncio.gather(
            ask(["terminal", "list", "--all"], list[HostPane]),
            ask(["agent", "list"], list[HostPane]),
        )
        listed = {
            qualified(self._host.name, pane.id): pane
            for pane in (*panes[:MAX_PANES], *agents[:MAX_PANES])
        }
        for gone in self._by_id.keys() - listed.keys():
            self._by_id.pop(gone).set_status(None)
        self._listed = True
        for pane_id, pane in listed.items():
            if pane_id not in self._by_id:
                self._by_id[pane_id] = RemotePane(self._host, pane_id, self._events)
            await self._by_id[pane_id].update(pane)

    def forget_states(self) -> None:
        """A lost host's dialogs cannot be answered, and may be over by now."""
        for pane in self:
            pane.set_status(None)
