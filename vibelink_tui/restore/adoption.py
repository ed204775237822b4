"""Takes over the programs that the holder has kept since an earlier server."""

import asyncio
import os
from itertools import groupby

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.events import PaneCaughtUp
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import PANE_NOTE, Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import DEFAULT_STAGE, Tab, Workspace
from vibelink_tui.ptys.held_program import HeldProgram
from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.ptys.output_log import LoggedScreen
from vibelink_tui.restore.checkpoints import MODES_NOTE, Checkpoints
from vibelink_tui.restore.saved_layout import SavedLayout, SavedPane
from vibelink_tui.restore.scrollback import ScrollbackFiles
from vibelink_tui.terminal import Signal, Terminal
from vibelink_tui.terminal.size import Size

NUDGE_SECONDS = 0.3  # Codex does not redraw for a size that changes back at once
_PIECE_BYTES = 128 * 1024


class Adoption:
    """In two steps: `adopt` each pane, let the spooled reports be heard, and then `go_live`."""

    def __init__(
        self, holder: HolderLink, panes: Panes, checkpoints: Checkpoints, events: EventBus
    ) -> None:
        self._holder = holder
        self._panes = panes
        self._checkpoints = checkpoints
        self._events = events
        self._programs: dict[str, HeldProgram] = {}  # by pane id
        self._missed: dict[Pane, list[Signal]] = {}
        self._inexact: list[Pane] = []

    def complete(self, saved: SavedLayout | None) -> SavedLayout:
        """The layout, with a tab for each program that a crash or a full disk kept out of it."""
        layout = saved or SavedLayout([], None, {})
        for program in self._holder.inherited:
            pane_id = program.notes.get(PANE_NOTE)["id"]
            if replaced := self._programs.get(pane_id):
                replaced.hang_up()
            self._programs[pane_id] = program
        for pane_id, program in self._programs.items():
            if pane_id not in layout.panes:
                _add_tab(layout, pane_id, program)
        self._holder.inherited.clear()
        self._checkpoints.keep_only({program.key for program in self._programs.values()})
        return layout

    def holds(self, pane_id: str) -> bool:
        return pane_id in self._programs

    def adopt(self, pane: Pane, scrollback: ScrollbackFiles) -> None:
        """`scrollback` is shown if the pane's checkpoint is lost."""
        program, terminal = self._programs.pop(pane.id), pane.terminal
        log, drained = self._checkpoints.log_of(program.key), program.drained
        if screen := log.load():
            _replay(pane, screen)
            drained = drained[max(0, screen.drained - program.drained_before) :]
        else:
            terminal.feed(scrollback.read(pane.id))
        if not (screen and screen.whole):
            self._inexact.append(pane)
            terminal.reset_modes()
            terminal.feed((program.notes.get(MODES_NOTE) or "").encode())
        self._missed[pane] = _feed(terminal, drained)
        if drained:
            log.drained(drained)
        program.confirm_drained()
        self._panes.adopt(pane, program)
        self._checkpoints.follow(pane, log)

    def go_live(self) -> None:
        for pane, signals in self._missed.items():
            self._events.publish(PaneCaughtUp(pane, signals))
        self._panes.go_on(self._missed)
        self._holder.forget_last_words()
        if live := [pane for pane in self._inexact if pane.alive]:
            spawn(_nudge(live))
            names = ", ".join(pane.title for pane in live)
            message = f"Some output was not kept, so these panes were asked to redraw: {names}."
            self._events.publish(Notice(message, "warning"))
        self._missed, self._inexact = {}, []


def _add_tab(layout: SavedLayout, pane_id: str, program: HeldProgram) -> None:
    note = program.notes.get(PANE_NOTE)
    workspace = next((w for w in layout.workspaces if w.id == note["workspaceId"]), None)
    if workspace is None:
        name, taken = os.path.basename(note["cwd"]), [w.name for w in layout.workspaces]
        name = name if name and name not in taken else note["workspaceId"]
        workspace = Workspace(note["workspaceId"], name, note["cwd"])
        layout.workspaces.append(workspace)
    workspace.add_tab(Tab(pane_id, pane_id, DEFAULT_STAGE))
    launch = Launch(tuple(note["argv"]), note["cwd"], note["env"], note["title"])
    layout.panes[pane_id] = SavedPane(launch, note["cwd"])


def _replay(pane: Pane, screen: LoggedScreen) -> None:
    """Queries go unanswered: a late answer would be typed onto a shell's command line."""
    terminal, checkpoint = pane.terminal, screen.checkpoint
    terminal.resize(*checkpoint.size)
    _feed(terminal, checkpoint.redraw)
    pane.first_own_line = terminal.bookmark(terminal.screen_top) - checkpoint.own_lines
    for _, run in groupby(screen.since, type):
        events = list(run)
        _feed(terminal, b"".join(event for event in events if isinstance(event, bytes)))
        for size in events:
            if isinstance(size, Size):
                terminal.resize(*size)


def _feed(terminal: Terminal, output: bytes) -> list[Signal]:
    pieces = (output[at : at + _PIECE_BYTES] for at in range(0, len(output), _PIECE_BYTES))
    return [signal for piece in pieces for signal in terminal.feed(piece)]


async def _nudge(panes: list[Pane]) -> None:
    """Programs draw their whole screen again when its size changes."""
    for pane in panes:
        if pane.pty:
            pane.pty.tell_size(Size(pane.size.cols, max(1, pane.size.rows - 1)))
    await asyncio.sleep(NUDGE_SECONDS)
    for pane in panes:
        if pane.pty:
            pane.pty.tell_size(pane.size)
