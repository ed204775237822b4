"""Snapshots a checkout when a turn starts and ends, and answers "what did that turn change?"."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.diffs.comparison import Comparison, TurnDiff
from vibelink_tui.diffs.file_text import Edit
from vibelink_tui.diffs.incoming import with_incoming
from vibelink_tui.diffs.patch import with_patch
from vibelink_tui.diffs.retention import STOPPED, Retention
from vibelink_tui.diffs.revert_service import Reverts
from vibelink_tui.diffs.snapshot_worker import Snapshots
from vibelink_tui.diffs.turn_history import TurnHistory
from vibelink_tui.diffs.turn_journal import RecordedTurn
from vibelink_tui.git.checkout import Checkout, repository_key
from vibelink_tui.panes.events import PaneCaughtUp, TurnEnded, TurnStarted
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.wire.errors import Conflict, NotFound, VibeLinkError

log = logging.getLogger(__name__)

HOLD_SECONDS = 1.0  # how long a hook report waits for its snapshot
_CLOCK_TICK = 0.02  # a report's time is its process's start, which the kernel rounds down
_NAMED_FILES = 3
_LISTED_FILES = 6000  # in all the lists that are kept
_LIST_WEIGHT = 50  # what a list counts for besides its files
_LAST_END_NOTE = "turn-end.v1"

NOT_RECORDED = (
    "There are no snapshots of this turn: its start was not reported, or they have been pruned."
)
REBASED = "What a rebase or merge brought in from the base is left out."
STILL_RUNNING = "This turn has not ended yet."
DISABLED = "Snapshots are turned off (`snapshots.enabled` in config.toml)."


class _NoSnapshot(Exception):
    """Carries a sentence for the user."""


@dataclass(slots=True)
class _Edge:
    """The start or the end of a turn, while its snapshot is being taken."""

    turn_id: str
    name: Literal["start", "end"]
    at: float
    folder: str
    awaited: bool = False  # by a report or a prompt, which holds the agent back meanwhile


class Diffs:
    def __init__(self, data_dir: Path, events: EventBus, configuration: Configuration) -> None:
        self._events = events
        self._configuration = configuration
        self._history = TurnHistory()
        self._snapshots = Snapshots(data_dir)
        self._retention = Retention(events, configuration, self._history, self._snapshots)
        self.reverts = Reverts(self._history, self._snapshots, self._retention, self._finished)
        self._lists: dict[tuple[Path, str, str], TurnDiff] = {}  # the least recently used first
        self._pending: dict[asyncio.Task[None], tuple[str, _Edge]] = {}  # with the pane's id
        # Where a task's checkout meets its base. It may block.
        self.fork_of: Callable[[Checkout], str | None] = lambda checkout: None

    async def start(self) -> None:
        await self._retention.load()
        self._events.subscribe(StatusChanged, self._on_status_changed)
        self._events.subscribe(TurnStarted, self._on_turn_started)
        self._events.subscribe(PaneCaughtUp, self._on_caught_up)
        self._events.subscribe(TurnEnded, self._on_turn_ended)

    async def stop(self) -> None:
        if self._pending:
            await asyncio.wait(self._pending, timeout=HOLD_SECONDS)
        await self._retention.close()
        self._snapshots.close()

    async def settled(self, pane_id: str) -> None:
        """Wait for the pane's pending snapshots. Giving up does not cancel them."""
        tasks = []
        for task, (owner, edge) in self._pending.items():
            if owner == pane_id:
                edge.awaited = True
                tasks.append(task)
        if tasks:
            await asyncio.wait(tasks)

    async def of_turn(self, turn_id: str | None) -> TurnDiff:
        turn = await self._finished(turn_id)
        return await self._across([turn]) if turn else TurnDiff(unavailable=NOT_RECORDED)

    async def since(self, reviewed_turn_id: str | None, last_turn_id: str | None) -> TurnDiff:
        """What a pane's turns after the reviewed one changed, up to the end of the last."""
        last = await self._finished(last_turn_id)
        if last is None:
            return TurnDiff(unavailable=NOT_RECORDED)
        turns = self._history.leading_up_to(last, after=reviewed_turn_id)
        notes: tuple[str, ...] = ()
        if reviewed_turn_id and not self._history.get(reviewed_turn_id):
            notes = ("Older snapshots may have been pruned; this starts at the oldest one kept.",)
        diff = await self._across(turns)
        return diff if diff.unavailable else replace(diff, notes=notes + diff.notes)

    async def so_far(self, turn_id: str | None) -> TurnDiff:
        """What a turn has changed up to now, or in all if it has ended."""
        turn = await self._finished(turn_id)
        if not (turn and turn.start_tree and turn.root and turn.ended_at is None):
            return await self.of_turn(turn_id)
        try:
            checkout = await self._locate(turn.root)
            now = await self._snapshots.take(checkout, math.inf, self._retention.max_bytes)
        except (_NoSnapshot, VibeLinkError, OSError) as error:
            return TurnDiff(unavailable=str(error))
        turn = await self._standing_on(await self._fork(checkout), turn, now.tree)
        return await self._across([replace(turn, end_tree=now.tree, ended_at=time.time())])

    async def with_patch(self, diff: TurnDiff) -> TurnDiff:
        try:
            return await self._snapshots.in_thread(lambda: with_patch(diff))
        except (VibeLinkError, OSError) as error:
            assert diff.comparison, "without one there is nothing to read"
            return self._unreadable(diff.comparison, error)

    async def hunk(self, turn_id: str | None, path: str, number: int) -> tuple[Edit, ...]:
        """The edits of a file's hunk, counted from 1."""
        diff = await self.of_turn(turn_id)
        if (comparison := diff.comparison) is None:
            raise Conflict(diff.unavailable or NOT_RECORDED)
        if (file := next((f for f in diff.files if path in (f.path, f.old_path)), None)) is None:
            raise NotFound(f"This turn did not change {path}.")
        if file.omitted:
            raise NotFound(f"{path} has no hunks: {file.omitted}.")
        hunks = (await self._snapshots.in_thread(lambda: comparison.text_of(file))).hunks()
        if not 1 <= number <= len(hunks):
            raise NotFound(f"{path} has no hunk {number}. It has {len(hunks)}.")
        return tuple(hunks[number - 1])

    async def forget(self, turn_ids: Iterable[str | None]) -> None:
        """Delete the snapshots of those of these turns that have ended."""
        turns = [await self._finished(turn_id) for turn_id in turn_ids]
        await self._retention.forget([turn for turn in turns if turn and turn.ended_at])

    async def bytes_kept(self) -> int:
        return sum((await self._snapshots.sizes()).values())

    async def _finished(self, turn_id: str | None) -> RecordedTurn | None:
        await self._wait_for(turn_id)
        return self._history.get(turn_id)

    async def _wait_for(self, turn_id: str | None, name: str | None = None) -> None:
        tasks = [
            task
            for task, (_, edge) in self._pending.items()
            if edge.turn_id == turn_id and name in (None, edge.name)
        ]
        if tasks:
            await asyncio.wait(tasks)

    async def _across(self, turns: list[RecordedTurn]) -> TurnDiff:
        last = turns[-1]
        usable = [turn for turn in turns if turn.start_tree and turn.root == last.root]
        if not (usable and usable[0].start_tree and last.end_tree and last.store and last.root):
            return TurnDiff(unavailable=last.problem or STILL_RUNNING)
        first = await self._standing_on(last.fork, usable[0], last.end_tree)
        trees = first.start_tree or usable[0].start_tree, last.end_tree
        comparison = self._snapshots.comparison(last.store, *trees, last.root)
        try:
            diff = await self._listed(comparison)
        except (VibeLinkError, OSError) as error:
            return self._unreadable(comparison, error)
        notes = list(dict.fromkeys(first.notes + last.notes))
        if first.id != turns[0].id:
            notes.append("Earlier turns are left out: they have no snapshot of this checkout.")
        if last.reverts:
            notes.append("Edits of this turn have been taken back. The diff still shows them.")
        if others := self._history.others_at_work(first, last):
            who = "Another agent" if len(others) == 1 else f"{len(others)} other agents"
            notes.append(
                f"{who} ({', '.join(dict.fromkeys(others))}) worked in this checkout meanwhile, "
                "and may have made some of these changes."
            )
        return replace(diff, notes=tuple(notes))

    async def _listed(self, comparison: Comparison) -> TurnDiff:
        """Counting a large diff's lines takes a while, so the latest lists are kept."""
        key = (comparison.root, comparison.old, comparison.new)
        if (diff := self._lists.pop(key, None)) is None:
            diff = await self._snapshots.in_thread(lambda: TurnDiff.of(comparison))
        self._lists[key] = diff
        while sum(len(each.files) + _LIST_WEIGHT for each in self._lists.values()) > _LISTED_FILES:
            del self._lists[next(iter(self._lists))]
        return replace(diff, comparison=comparison)

    def _unreadable(self, comparison: Comparison, error: Exception) -> TurnDiff:
        store = comparison.git.folder
        log.warning("The snapshots in %s cannot be read: %s", store, error)
        self._retention.suspect(store.name)
        return TurnDiff(unavailable=f"The snapshots of this turn cannot be read: {error}.")

    def _on_status_changed(self, event: StatusChanged) -> None:
        if event.previous is None and event.pane.status and not event.pane.status.busy:
            spawn(self.warm_up(_folder_of(event.pane)))

    async def warm_up(self, folder: str) -> None:
        """Take a checkout's first, slow snapshot while its agent is still starting."""
        if self._off:
            return
        checkout = await self._snapshots.in_thread(lambda: Checkout.around(folder))
        if checkout and not self._snapshots.is_warm(checkout):
            try:
                await self._snapshots.take(checkout, time.time(), self._retention.max_bytes)
            except (VibeLinkError, OSError) as error:
                log.info("No snapshot of %s: %s", checkout.root, error)  # the turn will say so

    @property
    def _off(self) -> str | None:
        return self._retention.refusal or (
            None if self._configuration.settings.snapshots.enabled else DISABLED
        )

    def _on_caught_up(self, event: PaneCaughtUp) -> None:
        """The last server may have died between a turn's end and the snapshot of it."""
        if (ended := event.pane.notes.get(_LAST_END_NOTE)) and self._reopen(ended[0]):
            edge = _Edge(ended[0], "end", ended[1], _folder_of(event.pane))
            self._follow(event.pane, edge, self._record_end(edge))

    def _reopen(self, turn_id: str) -> bool:
        if (turn := self._history.get(turn_id)) and turn.problem == STOPPED:
            self._history.put(replace(turn, ended_at=None, problem=None))
            return True
        return False

    def _on_turn_started(self, event: TurnStarted) -> None:
        pane = event.pane
        if self._history.get(event.turn_id):  # it began under an earlier server
            self._reopen(event.turn_id)
            return
        self._history.put(RecordedTurn(event.turn_id, pane.id, "agent", event.at))
        edge = _Edge(event.turn_id, "start", event.at, _folder_of(pane))
        self._follow(pane, edge, self._record_start(pane, edge))

    def _on_turn_ended(self, event: TurnEnded) -> None:
        turn = self._history.get(event.turn_id)
        if turn and turn.ended_at is None and not self._is_ending(turn):
            event.pane.notes.put(_LAST_END_NOTE, [turn.id, event.at])
            edge = _Edge(turn.id, "end", event.at, _folder_of(event.pane))
            self._follow(event.pane, edge, self._record_end(edge))

    def _is_ending(self, turn: RecordedTurn) -> bool:
        return any((e.turn_id, e.name) == (turn.id, "end") for _, e in self._pending.values())

    def _follow(self, pane: Pane, edge: _Edge, work: Coroutine[None, None, None]) -> None:
        task = spawn(work)
        self._pending[task] = pane.id, edge
        task.add_done_callback(self._pending.pop)

    async def _record_start(self, pane: Pane, edge: _Edge) -> None:
        turn = self._history.get(edge.turn_id)
        assert turn, "a turn is pruned only after its end"
        if pane.status:  # it is set just after the turn is announced
            turn = replace(turn, agent=pane.status.agent)
        try:
            checkout = await self._locate(edge.folder)
            turn = replace(turn, root=str(checkout.root), store=repository_key(checkout))
            self._history.put(turn)
            tree, notes = await self._take(checkout, edge)
            turn = replace(turn, start_tree=tree, notes=notes, fork=await self._fork(checkout))
        except _NoSnapshot as reason:
            turn = replace(turn, problem=str(reason))
        await self._retention.record(turn)

    async def _record_end(self, edge: _Edge) -> None:
        await self._wait_for(edge.turn_id, "start")
        turn = self._history.get(edge.turn_id)
        assert turn, "a turn is pruned only after its end"
        turn = replace(turn, ended_at=edge.at)
        if turn.start_tree and turn.root:
            root = Path(turn.root)
            checkout, current = await self._snapshots.in_thread(
                lambda: (Checkout.at(root), Checkout.around(edge.folder))
            )
            try:
                if checkout is None or repository_key(checkout) != turn.store:
                    raise _NoSnapshot(f"The checkout at {root} was gone when the turn ended.")
                tree, notes = await self._take(checkout, edge)
                if current and current.linked and current.root != root:
                    notes += (f"The agent moved to {current.root}; this diff covers {root}.",)
                turn = await self._standing_on(await self._fork(checkout), turn, tree)
                turn = replace(turn, end_tree=tree, notes=turn.notes + notes)
            except _NoSnapshot as reason:
                turn = replace(turn, problem=str(reason))
        await self._retention.record(turn)
        if turn.end_tree:
            spawn(self._across([turn]))  # so that its list is there when Review opens

    async def _fork(self, checkout: Checkout) -> str | None:
        return await self._snapshots.in_thread(lambda: self.fork_of(checkout))

    async def _standing_on(self, fork: str | None, turn: RecordedTurn, end: str) -> RecordedTurn:
        """`turn`, as if it had begun after the rebase that brought it to `fork`."""
        checkout = Checkout.at(Path(turn.root)) if turn.root and fork != turn.fork else None
        if not (checkout and fork and turn.fork and turn.start_tree):
            return replace(turn, fork=fork)
        sides = (turn.start_tree, end), (turn.fork, fork)
        try:
            async with self._snapshots.writing(checkout) as writer:
                start = await self._snapshots.in_thread(
                    lambda: with_incoming(writer.store, checkout, *sides)
                )
        except (VibeLinkError, OSError) as error:
            log.warning("The diff of turn %s includes its base's changes: %s", turn.id, error)
            return replace(turn, fork=fork)
        return replace(turn, start_tree=start, fork=fork, notes=(*turn.notes, REBASED))

    async def _locate(self, folder: str) -> Checkout:
        if self._off:
            raise _NoSnapshot(self._off)
        try:
            return await self._snapshots.in_thread(lambda: _checkout_covering(folder))
        except (VibeLinkError, OSError) as error:
            raise _NoSnapshot(f"Git cannot read the repository: {error}.") from None

    async def _take(self, checkout: Checkout, edge: _Edge) -> tuple[str, tuple[str, ...]]:
        """The tree that stands for this edge of the turn, and any notes on it."""
        try:
            moment = edge.at + _CLOCK_TICK
            taken = await self._snapshots.take(checkout, moment, self._retention.max_bytes)
        except (VibeLinkError, OSError) as error:
            log.warning("No snapshot of %s: %s", checkout.root, error)
            cause = str(error).removesuffix(".")
            raise _NoSnapshot(f"No snapshot of {checkout.root} could be taken: {cause}.") from None
        if not taken.overtaken:
            return taken.tree, ()
        names = ", ".join(taken.overtaken[:_NAMED_FILES])
        names += " and more" if len(taken.overtaken) > _NAMED_FILES else ""
        if self._neighbour_explains(edge):
            note = f"{names} changed during the {edge.name} snapshot, and may be shown wrongly."
            return taken.tree, (note,)
        late = f"The snapshot of the turn's {edge.name} was not taken in time"
        if (took := time.time() - edge.at) > HOLD_SECONDS:
            raise _NoSnapshot(
                f"{late}: it took {took:.0f} s, and work went on meanwhile ({names}). "
                "A diff could be wrong."
            )
        raise _NoSnapshot(
            f"{late}: {names} had changed already, so a diff could be wrong. "
            "Files that never rest should be ignored by git."
        )

    def _neighbour_explains(self, edge: _Edge) -> bool:
        """Whether this agent was held back all along, while another worked in its checkout."""
        turn, now = self._history.get(edge.turn_id), time.time()
        if turn is None or not edge.awaited or now - edge.at > HOLD_SECONDS:
            return False
        window = replace(turn, started_at=edge.at, ended_at=now)
        return bool(self._history.others_at_work(window, window))


def _folder_of(pane: Pane) -> str:
    pane.check_foreground()
    return pane.cwd


def _checkout_covering(folder: str) -> Checkout:
    checkout = Checkout.around(folder)
    if checkout is None:
        raise _NoSnapshot(f"{folder} is not in a git repository, so there is no diff.")
    if checkout.ignores(folder):
        raise _NoSnapshot(f"The git repository at {checkout.root} ignores {folder}.")
    return checkout
