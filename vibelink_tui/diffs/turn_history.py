"""Questions about the recorded turns. No I/O; time is passed in."""

from collections.abc import Iterable, Iterator

from vibelink_tui.diffs.turn_journal import RecordedTurn

MAX_TURNS = 5000


class TurnHistory:
    """Turns in the order in which they started."""

    def __init__(self) -> None:
        self._turns: dict[str, RecordedTurn] = {}

    def __iter__(self) -> Iterator[RecordedTurn]:
        return iter(self._turns.values())

    def __len__(self) -> int:
        return len(self._turns)

    def get(self, turn_id: str | None) -> RecordedTurn | None:
        return self._turns.get(turn_id or "")

    def put(self, turn: RecordedTurn) -> None:
        self._turns[turn.id] = turn

    def drop(self, turns: Iterable[RecordedTurn]) -> None:
        for turn in turns:
            self._turns.pop(turn.id, None)

    def leading_up_to(self, last: RecordedTurn, after: str | None) -> list[RecordedTurn]:
        """The turns of `last`'s pane that follow the turn `after`, ending with `last`."""
        turns: list[RecordedTurn] = []
        for turn in self:
            if turn.pane_id == last.pane_id:
                turns.append(turn)
            if turn.id == last.id:
                break
            if turn.id == after:
                turns.clear()
        return turns

    def others_at_work(self, first: RecordedTurn, last: RecordedTurn) -> list[str]:
        """The agents of other panes that had a turn in the same checkout meanwhile."""
        end = last.ended_at or last.started_at
        agents = {
            turn.pane_id: turn.agent
            for turn in self
            if turn.root == last.root
            and turn.pane_id != last.pane_id
            and turn.overlaps(first.started_at, end)
        }
        return sorted(agents.values())

    def at_work_in(self, root: str) -> list[str]:
        """The agents that are in the middle of a turn in a checkout."""
        return sorted({turn.agent for turn in self if turn.root == root and turn.ended_at is None})

    def expired(self, cutoff: float) -> list[RecordedTurn]:
        """Finished turns that ended before `cutoff`, or are beyond the most that are kept."""
        surplus = len(self) - MAX_TURNS
        return [
            turn
            for position, turn in enumerate(self)
            if turn.ended_at is not None and (turn.ended_at < cutoff or position < surplus)
        ]
