"""Runs snapshots and compaction off the loop, one at a time for each repository."""

import asyncio
import errno
import logging
import os
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vibelink_tui.base.background import spawn
from vibelink_tui.diffs.changes import display_name
from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.diffs.snapshots import KEPT_SHARE, Snapshotter
from vibelink_tui.diffs.store import Store
from vibelink_tui.diffs.turn_history import TurnHistory
from vibelink_tui.git.checkout import Checkout, repository_key
from vibelink_tui.git.command import GitRefused
from vibelink_tui.wire.errors import VibeLinkError

T = TypeVar("T")

log = logging.getLogger(__name__)

_PASSING_ERRORS = (
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN),
    *(errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EACCES),
)

_THREADS = 6  # our own, so that a slow repository cannot use up the loop's default ones
_IN_USE_SECONDS = 3600  # how long a checkout without turns keeps its index


@dataclass(frozen=True, slots=True)
class Taken:
    tree: str
    overtaken: tuple[str, ...]  # paths that changed after the moment that the snapshot is for


class Snapshots:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self.folder = data_dir / "snapshots"
        self._closed = False
        self._threads = ThreadPoolExecutor(_THREADS, "snapshot")
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._packing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._snapshotters: dict[Checkout, Snapshotter] = {}
        self.bytes_added = 0

    async def in_thread(self, work: Callable[[], T]) -> T:
        if self._closed:
            raise asyncio.CancelledError
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def close(self) -> None:
        """Cancel whoever waits for a thread, now or later."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)

    def is_warm(self, checkout: Checkout) -> bool:
        return checkout in self._snapshotters

    async def take(self, checkout: Checkout, moment: float, max_bytes: int) -> Taken:
        """Snapshot the files, as close to how they were at `moment` as can still be done."""
        requested = time.time()
        async with self.writing(checkout) as snapshotter:
            snapshot = snapshotter.latest
            # Agents that start together in one checkout share a snapshot.
            if snapshot is None or snapshot.began < requested:
                snapshot = await self.in_thread(lambda: snapshotter.take(max_bytes))
                self.bytes_added += snapshot.stored_bytes
                if snapshot.borrows:
                    spawn(self._own(snapshotter.store, snapshot.tree, max_bytes))
            overtaken = await self.in_thread(lambda: snapshotter.changed_since(moment))
            return Taken(snapshot.tree, tuple(map(display_name, overtaken)))

    @asynccontextmanager
    async def writing(self, checkout: Checkout) -> AsyncIterator[Snapshotter]:
        """The turn to write to a checkout's store."""
        name = repository_key(checkout)
        async with self._locks[name]:
            if checkout not in self._snapshotters:
                self._snapshotters[checkout] = Snapshotter(
                    checkout, self._store(name), self._data_dir
                )
            yield self._snapshotters[checkout]

    def comparison(self, store: str, old_tree: str, new_tree: str, root: str) -> Comparison:
        return Comparison(self._store(store).reader, old_tree, new_tree, Path(root))

    async def _own(self, store: Store, tree: str, max_bytes: int) -> None:
        """Snapshots go on meanwhile, since this only adds a pack. Compaction waits."""
        async with self._packing[store.path.name]:
            try:
                await self.in_thread(lambda: store.own(tree, int(max_bytes * KEPT_SHARE)))
            except (VibeLinkError, OSError) as error:
                log.warning("The snapshots in %s go on borrowing: %s", store.path, error)

    async def sizes(self) -> dict[str, int]:
        """The bytes that each store takes, by name."""
        return await self.in_thread(
            lambda: {path.name: Store(path).size() for path in self.folder.glob("*/")}
        )

    async def compact(self, name: str, history: TurnHistory, *, keep_warm: bool) -> None:
        """Delete from one store whatever no turn in `history` needs."""
        store = self._store(name)
        async with self._packing[name], self._locks[name]:
            turns = [turn for turn in history if turn.store == name]
            roots = {Path(turn.root) for turn in turns if turn.root and turn.trees}
            for checkout, snapshotter in list(self._snapshotters.items()):
                if snapshotter.store.path != store.path:
                    continue
                latest = snapshotter.latest
                if keep_warm and latest and time.time() - latest.began < _IN_USE_SECONDS:
                    roots.add(checkout.root)
                else:
                    del self._snapshotters[checkout]
            trees = [tree for turn in turns for tree in turn.trees]
            await self.in_thread(lambda: _compact(store, trees, roots))

    def _store(self, name: str) -> Store:
        return Store(self.folder / name)


def _compact(store: Store, trees: list[str], roots: set[Path]) -> None:
    if not roots:
        store.delete()
        return
    try:
        store.keep_only(trees, roots)
    except GitRefused as refusal:
        if any(os.strerror(number) in str(refusal) for number in _PASSING_ERRORS):
            log.warning("Cannot compact the snapshots in %s now: %s", store.path, refusal)
            return
        # It is damaged, and would spoil every later snapshot.
        log.warning("Deleting the snapshots in %s: %s", store.path, refusal)
        store.delete()
