"""Notes when each agent's hooks were last heard from, and offers hooks to agents with none."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.agents.events import ReportReceived
from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.hooks import HookHistory, HookStatus, Installer, Plan, hook_status
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import FocusChanged, LayoutChanged, PaneClosed, PaneExited
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.ptys.processes import LOOKUP_ERRORS
from vibelink_tui.wire.errors import NewerFormat, VibeLinkError

SAVE_SECONDS = 5.0  # the least time between two writes, however many events arrive


class HookMonitor:
    def __init__(
        self,
        data_dir: Path,
        events: EventBus,
        panes: Panes,
        adapters: Adapters,
        environment: Environment,
    ) -> None:
        self._data_dir = data_dir
        self._events = events
        self._panes = panes
        self._adapters = adapters
        self._environment = environment
        self._history = HookHistory()
        self._saved = HookHistory()
        self._may_save = True
        self._save_lock = asyncio.Lock()
        self._saver: asyncio.Task[None] | None = None
        self._offers: dict[str, Adapter] = {}
        self._reporters: dict[str, str] = {}  # for each pane, the agent whose hooks have spoken

    async def start(self) -> None:
        try:
            self._history = await asyncio.to_thread(HookHistory.load, self._data_dir)
        except (NewerFormat, OSError) as error:
            self._may_save = False
            report_failure("reading the hook history", error)
        self._saved = self._history.copy()
        events = self._events
        events.subscribe(ReportReceived, self._note_report)
        events.subscribe(StatusChanged, self._note_status)
        events.subscribe(PaneExited, lambda event: self._forget(event.pane))
        events.subscribe(PaneClosed, lambda event: self._forget(event.pane))
        events.subscribe(FocusChanged, self._note_focus)

    async def stop(self) -> None:
        await self._save()
        if self._saver:
            self._saver.cancel()

    def offer(self, pane: Pane) -> Adapter | None:
        """The agent in `pane`, if it has no hooks and the user has not declined them."""
        return self._offers.get(pane.id)

    async def environment_of(self, pane: Pane | None) -> Mapping[str, str]:
        """As the pane's agent has it, since a variable such as CODEX_HOME moves its files."""
        usual = self._environment.for_pane()
        if pane is None or pane.status is None:
            return usual
        own = await asyncio.to_thread(_environment_of_process, pane.foreground_pid())
        return own if own.get("VIBELINK_PANE_ID") == pane.id else {**usual, **pane.launch.env}

    async def status(self, adapter: Adapter, env: Mapping[str, str]) -> HookStatus:
        seen = self._history.last_events.get(adapter.id)
        return await asyncio.to_thread(hook_status, adapter, env, self._data_dir, seen)

    async def plan(self, adapter: Adapter, env: Mapping[str, str]) -> Plan:
        return await asyncio.to_thread(Installer(self._data_dir, env).plan_install, adapter)

    async def connect(self, plan: Plan, env: Mapping[str, str]) -> None:
        """Make the change that the user has been shown."""
        await asyncio.to_thread(Installer(self._data_dir, env).apply, plan)
        await self._review_offers()

    async def decline(self, adapter: Adapter) -> None:
        """Never offer again. `hooks install` and the Connect screen still work."""
        self._history.declined.add(adapter.id)
        await self._review_offers()
        await self._save()

    def _note_report(self, event: ReportReceived) -> None:
        self._reporters[event.pane.id] = event.agent
        if (offered := self.offer(event.pane)) and offered.id == event.agent:
            self._set_offer(event.pane, None)
        if self._adapters.get(event.agent):
            is_first = event.agent not in self._history.last_events
            self._history.last_events[event.agent] = time.time()
            if self._saver is None:
                self._saver = spawn(self._save_while_busy())
            elif is_first:  # someone may be running `hooks status` to see whether they work
                spawn(self._save())

    def _note_status(self, event: StatusChanged) -> None:
        status, previous = event.pane.status, event.previous
        if status is None:
            self._forget(event.pane)
        elif previous is None or previous.agent != status.agent:
            spawn(self._review_offer(event.pane))

    def _note_focus(self, _: FocusChanged) -> None:
        # The user may be back from running `hooks install` somewhere else.
        pane = self._panes.focused
        if pane and self.offer(pane):
            spawn(self._review_offer(pane))

    def _forget(self, pane: Pane) -> None:
        self._reporters.pop(pane.id, None)
        self._set_offer(pane, None)

    async def _review_offers(self) -> None:
        for pane in [pane for pane in self._panes if self.offer(pane)]:
            await self._review_offer(pane)

    async def _review_offer(self, pane: Pane) -> None:
        if adapter := self._candidate(pane):
            status = await self.status(adapter, await self.environment_of(pane))
            if self._candidate(pane) is not adapter:
                return
            adapter = None if status.state.is_current else adapter
        self._set_offer(pane, adapter)

    def _candidate(self, pane: Pane) -> Adapter | None:
        if not (pane.alive and pane.status) or self._reporters.get(pane.id) == pane.status.agent:
            return None
        adapter = self._adapters.get(pane.status.agent)
        offerable = adapter and adapter.install and adapter.id not in self._history.declined
        return adapter if offerable else None

    def _set_offer(self, pane: Pane, adapter: Adapter | None) -> None:
        if self._offers.get(pane.id) is adapter:
            return
        if adapter:
            self._offers[pane.id] = adapter
        else:
            del self._offers[pane.id]
        self._events.publish(LayoutChanged())

    async def _save_while_busy(self) -> None:
        try:
            while await self._save():
                await asyncio.sleep(SAVE_SECONDS)
        finally:
            self._saver = None

    async def _save(self) -> bool:
        """Whether there was anything to write."""
        async with self._save_lock:
            if self._history == self._saved or not self._may_save:
                return False
            self._saved = self._history.copy()
            try:
                await asyncio.to_thread(self._saved.save, self._data_dir)
            except OSError as error:
                problem = f"The hook history cannot be saved in {self._data_dir}"
                report_failure("saving", VibeLinkError(f"{problem}: {error.strerror}."))
            return True


def _environment_of_process(pid: int | None) -> dict[str, str]:
    with suppress(*LOOKUP_ERRORS):
        return psutil.Process(pid).environ() if pid else {}
    return {}
