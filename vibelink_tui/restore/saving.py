"""Keeps the layout and the recent scrollback on disk, so that a crash or a reboot loses neither.

When a machine goes down, panes and agents die just before the server does. So gains are saved at
once and losses late: whatever ended by itself stays in the saved layout for `GRACE_SECONDS`.
"""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.events import (
    LayoutChanged,
    LayoutEdited,
    PaneCaughtUp,
    PaneClosed,
    PaneExited,
    PaneStarted,
)
from vibelink_tui.panes.pane import ForegroundChanged, Pane, PaneInput, PaneOutput, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.resumption import RESUMING_NOTE, Resumption
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.restore.adoption import Adoption
from vibelink_tui.restore.restoring import load_layout, restore
from vibelink_tui.restore.saved_layout import SavedLayout, SavedPane
from vibelink_tui.restore.scrollback import ScrollbackFiles, recent_lines
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import write_atomically

LAYOUT_DELAY_SECONDS = 0.2
GRACE_SECONDS = 5.0
SCROLLBACK_DELAY_SECONDS = 1.0
SCROLLBACK_BUSY_SECONDS = 30.0  # how often a pane that never falls quiet is saved


class Saver:
    def __init__(
        self,
        data_dir: Path,
        events: EventBus,
        panes: Panes,
        workspaces: Workspaces,
        adoption: Adoption,
    ) -> None:
        self._events = events
        self._panes = panes
        self._workspaces = workspaces
        self._adoption = adoption
        self._path = data_dir / "layout.json"
        self._previous_path = data_dir / "layout.previous.json"
        self._scrollback = ScrollbackFiles(data_dir / "scrollback")
        self._lock = asyncio.Lock()
        self._restored = False
        self._written = b""
        self._layout_timer: asyncio.Task[None] | None = None
        self._held_until = 0.0
        self._agents: dict[str, SavedPane] = {}
        self._agent_gone: set[str] = set()
        self._scrollback_timer: asyncio.Task[None] | None = None
        self._unsaved_since: dict[Pane, float] = {}
        self._noisy: set[Pane] = set()
        self.stop_is_deliberate = False

    async def start(self) -> None:
        stored = load_layout(self._events, self._path, self._previous_path)
        saved = self._adoption.complete(stored)
        # Until an agent shows itself again, its conversation must stay in the saved layout.
        self._agents = {pane_id: pane for pane_id, pane in saved.panes.items() if pane.resume}
        await restore(
            saved, self._scrollback, self._adoption, self._workspaces, self._panes, self._events
        )
        self._restored = True
        self._events.subscribe(LayoutChanged, self._save_layout_soon)
        self._events.subscribe(ForegroundChanged, self._save_layout_soon)
        self._events.subscribe(StatusChanged, self._note_status)
        self._events.subscribe(LayoutEdited, self._release)
        self._events.subscribe(PaneStarted, self._release)
        self._events.subscribe(PaneExited, self._note_exit)
        self._events.subscribe(PaneClosed, self._note_close)
        self._events.subscribe(PaneOutput, self._note_output)
        self._events.subscribe(PaneInput, self._note_input)
        self._events.subscribe(PaneCaughtUp, self._note_adoption)

    async def stop(self) -> None:
        if not self._restored:
            return
        self._restored = False
        if self.stop_is_deliberate or not self._held:
            for pane in self._panes:
                pane.check_foreground()
            await self._save_layout()
        for pane in list(self._unsaved_since):
            await self._save_scrollback(pane)

    async def flush(self) -> None:
        """Save now, if the layout has changed, so that what a command has done survives a crash."""
        if self._layout_timer is not None and self._restored and not self._held:
            await self._save_layout()

    @property
    def _held(self) -> bool:
        return time.monotonic() < self._held_until

    def _note_status(self, event: StatusChanged) -> None:
        pane, status = event.pane, event.pane.status
        if status is None:
            self._agent_gone.add(pane.id)
            self._hold()
            if pane.resumption and pane.alive:
                retry = f"`vibelink terminal restart --pane {pane.id}` tries again"
                self._events.publish(Notice(f"A conversation did not resume: {retry}.", "warning"))
            return
        self._forget_if_gone(pane)
        self._agent_gone.discard(pane.id)
        if status.resume:
            agent = SavedPane(pane.launch, pane.cwd, status.resume)
            if self._agents.get(pane.id) != agent:
                self._agents[pane.id] = agent
                self._release()

    def _note_adoption(self, event: PaneCaughtUp) -> None:
        if event.pane.notes.get(RESUMING_NOTE):
            self._offer_resumption(event.pane)
        if event.pane.status:
            self._note_status(StatusChanged(event.pane, None))
        elif event.pane.launch.is_shell and event.pane.foreground_pid() == event.pane.pid:
            self._agent_gone.add(event.pane.id)
        self._note_output(PaneOutput(event.pane))
        self._save_layout_soon()

    def _note_exit(self, event: PaneExited) -> None:
        if event.pane.exit_code is not None:  # it ended by itself, and was not closed
            self._hold()
        if event.pane.exit_code and not event.pane.launch.is_shell:
            self._offer_resumption(event.pane)

    def _offer_resumption(self, pane: Pane) -> None:
        if (agent := self._agents.get(pane.id)) and agent.resume:
            pane.resumption = Resumption(agent.resume, agent.cwd)

    def _note_input(self, event: PaneInput) -> None:
        """A resumed agent has proved itself. When it ends now, the user has left it."""
        pane = event.pane
        if pane.resumption and pane.status and pane.status.ready:
            pane.resumption = None
            pane.notes.put(RESUMING_NOTE, False)

    def _note_close(self, event: PaneClosed) -> None:
        self._agents.pop(event.pane.id, None)
        self._agent_gone.discard(event.pane.id)
        self._unsaved_since.pop(event.pane, None)
        self._noisy.discard(event.pane)
        if not event.by_itself:
            self._release()

    def _forget_if_gone(self, pane: Pane) -> None:
        if pane.id in self._agent_gone and pane.resumption is None:
            self._agent_gone.remove(pane.id)
            self._agents.pop(pane.id, None)

    def _release(self, _: object = None) -> None:
        """Someone is at work, so this is no shutdown, and what they did must not wait."""
        self._held_until = 0.0
        self._save_layout_soon()

    def _hold(self) -> None:
        self._held_until = time.monotonic() + GRACE_SECONDS
        self._save_layout_soon()

    def _save_layout_soon(self, _: object = None) -> None:
        if self._layout_timer is None:
            self._layout_timer = spawn(self._save_layout_later())

    async def _save_layout_later(self) -> None:
        await asyncio.sleep(LAYOUT_DELAY_SECONDS)
        while self._held:
            await asyncio.sleep(LAYOUT_DELAY_SECONDS)
        self._layout_timer = None
        if self._restored:
            await self._save_layout()

    async def _save_layout(self) -> None:
        async with self._lock:
            workspaces = self._workspaces
            panes = {pane.id: self._saved(pane) for pane in self._panes}
            current = workspaces.current.id if workspaces.current else None
            terminals: dict[str, tuple[str, ...]] = {
                each.terminal: (each.workspace.id, *each.recent)
                for each in workspaces.viewpoints
                if each.terminal and each.workspace
            }
            data = SavedLayout(list(workspaces), current, panes, terminals).encode()
            if data != self._written:
                try:
                    await asyncio.to_thread(self._write_layout, data, set(panes))
                except OSError as error:
                    self._report(error)
                else:
                    self._written = data

    def _saved(self, pane: Pane) -> SavedPane:
        launch = replace(pane.launch, title=pane.name)
        if pane.alive or pane.exit_code == 0:  # else it may have died along with the machine
            self._forget_if_gone(pane)
        agent = self._agents.get(pane.id)
        return replace(agent, launch=launch) if agent else SavedPane(launch, pane.cwd)

    def _write_layout(self, data: bytes, pane_ids: set[str]) -> None:
        with suppress(OSError):
            self._previous_path.unlink(missing_ok=True)
            os.link(self._path, self._previous_path)
        write_atomically(self._path, data)
        self._scrollback.keep_only(pane_ids)

    def _note_output(self, event: PaneOutput) -> None:
        if event.pane not in self._noisy:
            self._noisy.add(event.pane)
            self._unsaved_since.setdefault(event.pane, time.monotonic())
            if self._scrollback_timer is None:
                self._scrollback_timer = spawn(self._save_scrollback_when_quiet())

    async def _save_scrollback_when_quiet(self) -> None:
        try:
            while self._unsaved_since:
                self._noisy.clear()
                await asyncio.sleep(SCROLLBACK_DELAY_SECONDS)
                for pane, since in list(self._unsaved_since.items()):
                    overdue = time.monotonic() - since > SCROLLBACK_BUSY_SECONDS
                    if pane in self._unsaved_since and (overdue or pane not in self._noisy):
                        await self._save_scrollback(pane)
        finally:
            self._noisy.clear()
            self._scrollback_timer = None

    async def _save_scrollback(self, pane: Pane) -> None:
        self._unsaved_since.pop(pane, None)
        self._noisy.discard(pane)
        if pane.terminal.alternate and pane.launch.is_shell:
            return  # an editor's screen would take the place of the shell's, which it hides
        try:
            await asyncio.to_thread(self._scrollback.write, pane.id, recent_lines(pane))
        except OSError as error:
            self._report(error)

    def _report(self, error: OSError) -> None:
        problem = (
            f"The layout cannot be saved in {self._path.parent}: {error.strerror}. "
            "Your panes run on, but a restart would bring back an older state."
        )
        report_failure("saving", VibeLinkError(problem))
