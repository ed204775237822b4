"""What Review knows of a card: its latest answer, and the tokens that it has used."""

from dataclasses import dataclass

from vibelink_tui.review.items import Item, Query
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.review.usage import Usage, total_usage
from vibelink_tui.ui.board.cards import Card

MAX_TURNS = 200  # of a pane, that count towards its sums


@dataclass(frozen=True, slots=True)
class Results:
    answer: Item | None = None
    seconds_at_work: float = 0.0
    usage: Usage | None = None


async def results_of(card: Card, store: ReviewStore) -> Results:
    if card.pane is None:
        return Results()
    items = await store.find(Query(pane_id=card.pane.id), MAX_TURNS)
    if card.task and card.task.path:
        usage = await store.usage_in(str(card.task.path))
    else:  # a host's task has no folder here, and neither has an agent outside any task
        usage = total_usage([item.usage for item in reversed(items) if item.usage])
    return Results(
        await store.get(items[0].id) if items else None,
        sum(item.duration or 0.0 for item in items),
        usage,
    )
