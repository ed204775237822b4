"""Which items go when the inbox is pruned, and deleting them from the database."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from vibelink_tui.review.items import Status


@dataclass(frozen=True, slots=True)
class PruneRule:
    """An item with a draft is never pruned."""

    before: float | None = None  # Unix time
    max_bytes: int | None = None  # for the items and the snapshots together
    statuses: tuple[Status, ...] = (Status.READ, Status.DONE)


def prunable(db: Connection, rule: PruneRule, size: int) -> list[str]:
    """Oldest first. For size, as many as should suffice if all items weigh the same."""
    rows: Sequence[tuple[int, float]] = db.execute(
        "SELECT id, created_at FROM items WHERE status IN (SELECT value FROM json_each(?)) "
        "AND CAST(id AS TEXT) NOT IN (SELECT subject FROM drafts) ORDER BY position",
        [json.dumps(rule.statuses)],
    ).fetchall()
    count = sum(created < rule.before for _, created in rows) if rule.before is not None else 0
    if rule.max_bytes is not None and size > rule.max_bytes:
        (total,) = db.execute("SELECT count(*) FROM items").fetchone()
        count = max(count, math.ceil(total * (size - rule.max_bytes) / size))
    return [str(number) for number, _ in rows[:count]]


def delete(db: Connection, item_ids: Collection[str]) -> list[str]:
    """Returns the turns that no item is left of."""
    chosen = "(SELECT value FROM json_each(:ids))"
    values = {"ids": json.dumps(list(map(int, item_ids)))}
    positions = f"(SELECT position FROM items WHERE id IN {chosen})"
    turns = db.execute(
        f"SELECT turn_id FROM items WHERE id IN {chosen} AND turn_id IS NOT NULL "
        f"EXCEPT SELECT turn_id FROM items WHERE id NOT IN {chosen}",
        values,
    ).fetchall()
    for sql in (
        # An index without content must be told what it was given.
        "INSERT INTO words (words, rowid, entry) "
        "SELECT 'delete', id, index_entry(prompt, unpack_text(text)) "
        f"FROM items JOIN bodies USING (id) WHERE id IN {chosen} "
        "AND position NOT IN (SELECT position FROM long_texts) ORDER BY id",
        f"DELETE FROM long_texts WHERE position IN {positions}",
        f"DELETE FROM bodies WHERE id IN {chosen}",
        f"DELETE FROM sent_comments WHERE item_id IN {chosen}",
        "DELETE FROM drafts WHERE subject IN (SELECT CAST(value AS TEXT) FROM json_each(:ids))",
        f"DELETE FROM items WHERE id IN {chosen}",
        "DELETE FROM tally WHERE NOT EXISTS (SELECT 1 FROM items WHERE "
        "(pane_id, agent, workspace_id) = (tally.pane_id, tally.agent, tally.workspace_id))",
    ):
        db.execute(sql, values)
    return [turn_id for (turn_id,) in turns]


def compact(db: Connection) -> None:
    """Give the space of deleted items back to the disk."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.commit()
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def bytes_used(db: Connection) -> int:
    (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(size[0])
