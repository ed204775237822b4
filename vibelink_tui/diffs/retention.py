"""Keeps the records of turns on disk, and snapshots within their limits of age and size."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.diffs.snapshot_worker import Snapshots
from vibelink_tui.diffs.turn_history import TurnHistory
from vibelink_tui.diffs.turn_journal import RecordedTurn, TurnJournal
from vibelink_tui.wire.errors import NewerFormat

log = logging.getLogger(__name__)

STOPPED = "VibeLink stopped during this turn, so there is no snapshot of its end."

# There is no timer. Pruning follows a turn, once one of these has passed since the last time.
_PRUNE_SECONDS = 3600
_PRUNE_TURNS = 500
_PRUNE_SHARE_OF_LIMIT = 0.1

_DAY = 86_400
_MEGABYTE = 1 << 20


class Retention:
    def __init__(
        self,
        events: EventBus,
        configuration: Configuration,
        history: TurnHistory,
        snapshots: Snapshots,
    ) -> None:
        self._events = events
        self._configuration = configuration
        self._history = history
        self._snapshots = snapshots
        self._journal = TurnJournal(snapshots.folder / "turns.jsonl")
        self._writer = ThreadPoolExecutor(1, "turns")  # one, so that writes keep their order
        self._pruning = asyncio.Lock()
        self._pruned_at = 0.0
        self._turns_since = 0
        self._untidy: set[str | None] = set()  # stores that may hold something unneeded
        self.refusal: str | None = None  # why nothing may be written

    @property
    def max_bytes(self) -> int:
        return self._configuration.settings.snapshots.max_megabytes * _MEGABYTE

    async def load(self) -> None:
        try:
            loop = asyncio.get_running_loop()
            turns, damaged = await loop.run_in_executor(self._writer, self._journal.load)
        except (NewerFormat, OSError) as error:
            self.refusal = f"No snapshots are taken. {error}"
            self._events.publish(Notice(self.refusal, "warning"))
            return
        for turn in turns:
            stopped = replace(turn, ended_at=turn.started_at, problem=turn.problem or STOPPED)
            self._history.put(stopped if turn.ended_at is None else turn)
        if damaged:
            message = f"The list of snapshots was damaged, and is kept as {damaged}."
            self._events.publish(Notice(f"{message} Some older turns have no diff now.", "warning"))
            await self._write()
        self._events.subscribe(SettingsChanged, lambda _: self._prune_soon())
        self._prune_soon()

    async def close(self) -> None:
        self.refusal = "The server is stopping."
        await asyncio.to_thread(self._writer.shutdown)

    async def record(self, turn: RecordedTurn) -> None:
        # Before the first await, or pruning could take the turn's new tree for garbage.
        self._history.put(turn)
        await self._write(turn)
        if turn.ended_at is not None:
            self._turns_since += 1
            if (
                time.time() - self._pruned_at > _PRUNE_SECONDS
                or self._turns_since >= _PRUNE_TURNS
                or self._snapshots.bytes_added > self.max_bytes * _PRUNE_SHARE_OF_LIMIT
            ):
                self._prune_soon()

    async def forget(self, turns: list[RecordedTurn]) -> None:
        """Delete these turns' snapshots now."""
        async with self._pruning:
            self._drop(turns)
            await self._write()
            await self._tidy(keep_warm=True)

    def suspect(self, store: str) -> None:
        """Have a store checked. Compacting reads all of it, and deletes it if that fails."""
        self._untidy.add(store)
        self._prune_soon()

    async def _write(self, update: RecordedTurn | None = None) -> None:
        if self.refusal:
            return
        if update and self._journal.intact:
            job = self._writer.submit(self._journal.append, update)
        else:
            job = self._writer.submit(self._journal.rewrite, list(self._history))
        try:
            await asyncio.wrap_future(job)
        except OSError as error:
            log.warning("Cannot write %s: %s", self._journal.path, error)

    def _prune_soon(self) -> None:
        self._pruned_at, self._turns_since, self._snapshots.bytes_added = time.time(), 0, 0
        if not self.refusal:
            spawn(self._prune())

    async def _prune(self) -> None:
        async with self._pruning:
            count = len(self._history)
            days = self._configuration.settings.snapshots.max_age_days
            self._drop(self._history.expired(0 if days is None else time.time() - days * _DAY))
            try:
                sizes = await self._snapshots.sizes()
                self._untidy |= sizes.keys() - {turn.store for turn in self._history}
                await self._tidy(keep_warm=True)
                await self._shrink_to_fit()
            except OSError as error:
                log.warning("Cannot prune snapshots: %s", error)
            if len(self._history) != count:
                await self._write()

    async def _shrink_to_fit(self) -> None:
        """Pack everything; then, while that is not enough, let the oldest third of the turns go."""
        packed = False
        while sum((sizes := await self._snapshots.sizes()).values()) > self.max_bytes:
            finished = [turn for turn in self._history if turn.ended_at and turn.trees]
            if not packed:
                self._untidy |= sizes.keys()
            elif finished:
                self._drop(finished[: len(finished) // 3 + 1])
            else:
                return
            packed = True
            await self._tidy(keep_warm=False)

    def _drop(self, turns: list[RecordedTurn]) -> None:
        self._history.drop(turns)
        self._untidy.update(turn.store for turn in turns)

    async def _tidy(self, *, keep_warm: bool) -> None:
        while self._untidy:
            if store := self._untidy.pop():
                await self._snapshots.compact(store, self._history, keep_warm=keep_warm)
