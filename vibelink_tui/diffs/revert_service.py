"""Takes turns back and reapplies them, one at a time and never under a working agent."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.diffs.ignore_rules import IgnoreRules
from vibelink_tui.diffs.retention import Retention
from vibelink_tui.diffs.revert import Reverter, RevertResult, RevertScope
from vibelink_tui.diffs.snapshot_worker import Snapshots
from vibelink_tui.diffs.turn_history import TurnHistory
from vibelink_tui.diffs.turn_journal import RecordedTurn
from vibelink_tui.git.checkout import Checkout, repository_key
from vibelink_tui.wire.errors import Conflict

# Given a reverter, the turn and its diff: the result, and the turn as it is to be recorded.
_Work = Callable[[Reverter, RecordedTurn, Comparison, Checkout], tuple[RevertResult, RecordedTurn]]


class Reverts:
    def __init__(
        self,
        history: TurnHistory,
        snapshots: Snapshots,
        retention: Retention,
        finished: Callable[[str | None], Awaitable[RecordedTurn | None]],
    ) -> None:
        """`finished` gives a turn once its snapshots have been taken."""
        self._history = history
        self._snapshots = snapshots
        self._retention = retention
        self._finished = finished

    def is_reverted(self, turn_id: str | None) -> bool:
        """Whether any of the turn's edits have been taken back."""
        return bool((turn := self._history.get(turn_id)) and turn.reverts)

    async def revert(self, turn_id: str | None, scope: RevertScope) -> RevertResult:
        def work(
            reverter: Reverter, turn: RecordedTurn, change: Comparison, checkout: Checkout
        ) -> tuple[RevertResult, RecordedTurn]:
            rules = IgnoreRules(checkout)
            rules.refresh()
            reverter.revert(change, scope, turn.started_at, rules.config)
            result, record = reverter.write(skip_clashes=scope.skip_clashes)
            return result, replace(turn, reverts=(*turn.reverts, record)) if record else turn

        return await asyncio.shield(self._run(turn_id, work))

    async def reapply(self, turn_id: str | None, *, skip_clashes: bool = False) -> RevertResult:
        """Undo the turn's reverts. Without any, make its edits again wherever they are missing."""

        def work(
            reverter: Reverter, turn: RecordedTurn, change: Comparison, _: Checkout
        ) -> tuple[RevertResult, RecordedTurn]:
            if turn.reverts:
                reverter.reapply(turn.reverts)
            else:
                reverter.apply(change)
            result, _record = reverter.write(skip_clashes=skip_clashes)
            return result, turn if result.left_alone else replace(turn, reverts=())

        return await asyncio.shield(self._run(turn_id, work))

    async def _run(self, turn_id: str | None, work: _Work) -> RevertResult:
        turn = await self._finished(turn_id)
        if not (turn and turn.start_tree and turn.end_tree and turn.root and turn.store):
            why = turn.problem if turn else "Its start was not reported, or it has been pruned."
            raise Conflict(f"There are no snapshots of this turn. {why or 'It has not ended.'}")
        root = Path(turn.root)
        checkout = await self._snapshots.in_thread(lambda: Checkout.at(root))
        if checkout is None or repository_key(checkout) != turn.store:
            raise Conflict(f"The checkout at {root} is gone.")
        for other in [each for each in self._history if each.ended_at is None]:
            await self._finished(other.id)  # its start or end may be on the way
        change = self._snapshots.comparison(turn.store, turn.start_tree, turn.end_tree, turn.root)
        async with self._snapshots.writing(checkout) as snapshotter:
            if agents := self._history.at_work_in(turn.root):
                raise Conflict(
                    f"{', '.join(agents)} is in the middle of a turn in {root}. "
                    "Wait for its answer, or interrupt it."
                )
            latest, limit = self._history.get(turn.id) or turn, self._retention.max_bytes
            reverter = Reverter(snapshotter.store, root, lambda: snapshotter.take(limit).tree)
            result, changed = await self._snapshots.in_thread(
                lambda: work(reverter, latest, change, checkout)
            )
            await self._retention.record(changed)
        return result
