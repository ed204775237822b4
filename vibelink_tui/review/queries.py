"""Everything that is asked of Review's database. These functions block; see `store`."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from sqlite3 import Connection, Row

from vibelink_tui.review import bodies, notes, pruning, search
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.items import (
    Facets,
    Item,
    ItemFacts,
    Kind,
    NewItem,
    Query,
    Reason,
    Status,
    Unread,
    as_written,
    summarise,
)
from vibelink_tui.review.usage import Usage, total_usage
from vibelink_tui.wire.errors import NotFound

_LAST_POSITION = 2**63 - 1
_TURN_COLUMNS = [field.name for field in fields(ItemFacts)]
_ITEM = "items.*, CAST(items.id AS TEXT) IN (SELECT subject FROM drafts) AS has_draft"
_ID = re.compile(r"[0-9]{1,18}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def add(db: Connection, new: NewItem) -> Item | None:
    if db.execute("SELECT 1 FROM items WHERE key = ?", [_storable(new.key)]).fetchone():
        return None
    _withdraw_stops(db, new)
    position = int(new.created_at * 1000)
    for (taken,) in db.execute("SELECT position FROM items WHERE position >= ?", [position]):
        if taken > position:
            break
        position += 1
    (number,) = db.execute(
        "SELECT max(id, (SELECT coalesce(max(id), 0) FROM items)) + 1 FROM highest_deleted"
    ).fetchone()
    row = {name: getattr(new, name) for name in _TURN_COLUMNS}
    row.update(position=position, id=number, key=new.key, summary=summarise(new.text))
    row.update(
        prompt=as_written(new.prompt or ""), resume=json.dumps(new.resume) if new.resume else None
    )
    row.update(usage=new.usage and json.dumps(asdict(new.usage)))
    db.execute(
        f"INSERT INTO items ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
        [_storable(value) for value in row.values()],
    )
    prompt, text = str(_storable(row["prompt"])), str(_storable(new.text))
    packed = bodies.pack_text(text), bodies.pack_payload(new.payload, text)
    db.execute("INSERT INTO bodies VALUES (?, ?, ?)", [number, *packed])
    _index(db, number, position, prompt, text)
    item = _item(db.execute(f"SELECT {_ITEM} FROM items WHERE id = ?", [number]).fetchone())
    notes.attach_sent(db, item)
    return item


def _withdraw_stops(db: Connection, new: NewItem) -> None:
    """A late answer replaces the item that said there was none, unless that has a draft."""
    if new.started_at is None:
        return
    stops = db.execute(
        f"SELECT {_ITEM} FROM items NOT INDEXED WHERE position >= ? AND turn_id = ? "
        "AND reason IN (?, ?) AND NOT has_draft",
        [int(new.started_at * 1000), new.turn_id, Reason.EXITED, Reason.INTERRUPTED],
    ).fetchall()
    for stop in stops:
        db.execute("UPDATE sent_comments SET item_id = NULL WHERE item_id = ?", [stop["id"]])
        pruning.delete(db, [stop["id"]])


def _index(db: Connection, number: int, position: int, prompt: str, text: str) -> None:
    if len(prompt) + len(text) <= search.MAX_INDEXED_CHARACTERS:
        entry = search.index_entry(prompt, text)
        db.execute("INSERT INTO words (rowid, entry) VALUES (?, ?)", [number, entry])
    else:
        folded = search.fold(f"{prompt}\n{text}").encode()
        db.execute("INSERT INTO long_texts VALUES (?, ?)", [position, folded])


def get(db: Connection, item_id: str) -> Item:
    sql = f"SELECT {_ITEM}, text FROM items JOIN bodies USING (id) WHERE id = ?"
    row = _row_by_id(db, sql, item_id)
    return _item(row, bodies.unpack_text(row["text"]))


def several(db: Connection, item_ids: Iterable[str]) -> list[Item]:
    sql = f"SELECT {_ITEM} FROM items WHERE id IN (SELECT value FROM json_each(?))"
    return [_item(row) for row in db.execute(sql, [json.dumps(list(map(int, item_ids)))])]


def payload(db: Connection, item_id: str) -> bytes:
    packed, text = _row_by_id(db, "SELECT payload, text FROM bodies WHERE id = ?", item_id)
    return bodies.unpack_payload(packed, bodies.unpack_text(text))


def find(db: Connection, query: Query, limit: int, before: int | None = None) -> list[Item]:
    """The newest items that match, of those older than the position `before`."""
    filters = {"agent": query.agent, "workspace_id": query.workspace_id, "pane_id": query.pane_id}
    wanted = {column: _storable(value) for column, value in filters.items() if value is not None}
    where = " AND ".join(["status = :status", *(f"{column} = :{column}" for column in wanted)])
    if query.host is not None:  # another host's name and a colon begin its panes' ids
        where += " AND substr(pane_id, 1, instr(pane_id, ':') - 1) = :host"
        wanted["host"] = query.host
    last = _LAST_POSITION if before is None else before - 1
    words = search.words_of(query.words)
    positions: list[int] = []
    # Asking for one status at a time lets each index return its rows already in order.
    for status in query.statuses:
        values = {**wanted, "status": status, "last": last, "limit": min(limit, _LAST_POSITION)}
        positions += _search(db, where, values, words) if words else _newest(db, where, values)
    rows = db.execute(
        f"SELECT {_ITEM} FROM items WHERE position IN (SELECT value FROM json_each(?)) "
        "ORDER BY position DESC",
        [json.dumps(sorted(positions, reverse=True)[:limit])],
    )
    return [_item(row) for row in rows]


def _newest(db: Connection, where: str, values: Mapping[str, object]) -> list[int]:
    sql = f"SELECT position FROM items WHERE {where} AND position <= :last"
    return [row[0] for row in db.execute(f"{sql} ORDER BY position DESC LIMIT :limit", values)]


def _search(
    db: Connection, where: str, values: Mapping[str, object], words: list[str]
) -> list[int]:
    if not _newest(db, where, {**values, "limit": 1}):
        return []
    values = {**values, "match": search.match_expression(words)}
    sql = (
        "SELECT position, id FROM words CROSS JOIN items ON id = words.rowid "
        "WHERE words MATCH :match AND words.rowid BETWEEN :low AND :high "
        f"AND position BETWEEN :first AND :last AND {where} "
        "AND (SELECT holds(prompt, unpack_text(text), :words) FROM bodies "
        "    WHERE id = items.id AND status = :status) "
        "ORDER BY words.rowid DESC LIMIT :limit"
    )
    asked = {**values, "words": " ".join(words), "low": 0, "high": _LAST_POSITION, "first": 0}
    indexed = db.execute(sql, asked).fetchall()
    if indexed and len(indexed) == values["limit"]:
        # An item that was filed late has a high id, and may have taken the place of a newer one.
        first = min(position for position, _ in indexed)
        (low,) = db.execute("SELECT min(+id) FROM items WHERE position >= ?", [first]).fetchone()
        rest = {"low": low, "high": indexed[-1]["id"] - 1, "first": first, "limit": -1}
        indexed += db.execute(sql, asked | rest).fetchall()
    # Naming `status` in the subquery keeps SQLite from scanning a text before it has filtered.
    scanned = db.execute(
        "SELECT position FROM long_texts CROSS JOIN items USING (position) "
        f"WHERE {where} AND position <= :last AND NOT EXISTS ("
        "    SELECT 1 FROM json_each(:words)"
        "    WHERE status = :status AND NOT instr(folded, CAST(value AS BLOB))"
        ") ORDER BY position DESC LIMIT :limit",
        {**values, "words": json.dumps(words, ensure_ascii=False)},
    )
    return [row[0] for row in (*indexed, *scanned)]


def set_statuses(db: Connection, statuses: Mapping[str, Status]) -> dict[str, Status]:
    """Give items new statuses, and return the ones that they had."""
    previous = {}
    for item_id, status in statuses.items():
        row = _row_by_id(db, "SELECT status FROM items WHERE id = ?", item_id)
        previous[item_id] = Status(row["status"])
        db.execute("UPDATE items SET status = ? WHERE id = ?", [status, int(item_id)])
    return previous


def set_usage(db: Connection, item_id: str, usage: Usage) -> None:
    db.execute("UPDATE items SET usage = ? WHERE id = ?", [json.dumps(asdict(usage)), int(item_id)])


def usage_in(db: Connection, folder: str) -> Usage | None:
    # "0" follows "/", so the range holds the folder and all below it, with few others.
    rows = db.execute(
        "SELECT usage FROM items INDEXED BY items_with_usage WHERE usage IS NOT NULL "
        "AND cwd >= :folder AND cwd < :folder || '0' "
        "AND (cwd = :folder OR cwd >= :folder || '/') ORDER BY position",
        {"folder": _storable(folder)},
    )
    return total_usage([Usage(**json.loads(usage)) for (usage,) in rows])


def ids_matching(db: Connection, query: Query) -> list[str]:
    return [item.id for item in find(db, query, _LAST_POSITION)]


def unread(db: Connection) -> dict[str, Unread]:
    of_pane = "FROM items WHERE pane_id = tally.pane_id AND status = 'unread'"
    rows = db.execute(
        f"SELECT pane_id, sum(unread), (SELECT min(position) {of_pane}),"
        f"    (SELECT kind {of_pane} ORDER BY position DESC LIMIT 1) "
        "FROM tally WHERE unread > 0 GROUP BY pane_id"
    )
    return {pane: Unread(count, since, kind == Kind.ERROR) for pane, count, since, kind in rows}


def facets(db: Connection) -> Facets:
    agents = db.execute("SELECT DISTINCT agent FROM tally ORDER BY agent")
    workspaces = db.execute("SELECT workspace_id, workspace_name FROM tally ORDER BY rowid")
    return Facets(tuple(row[0] for row in agents), {row[0]: row[1] for row in workspaces})


def last_done_turn(db: Connection, item: Item) -> str | None:
    row = db.execute(
        "SELECT turn_id FROM items WHERE pane_id = ? AND status = 'done' AND position < ? "
        "AND turn_id IS NOT NULL ORDER BY position DESC LIMIT 1",
        [item.pane_id, item.position],
    ).fetchone()
    return row[0] if row else None


def draft(db: Connection, subject: str) -> Draft:
    row = db.execute("SELECT draft FROM drafts WHERE subject = ?", [subject]).fetchone()
    return Draft.from_json(row[0]) if row else Draft()


def save_draft(db: Connection, subject: str, draft: Draft) -> None:
    if draft:
        db.execute("REPLACE INTO drafts VALUES (?, ?)", [subject, draft.to_json()])
    else:
        db.execute("DELETE FROM drafts WHERE subject = ?", [subject])


def _row_by_id(db: Connection, sql: str, item_id: str) -> Row:
    row: Row | None = db.execute(sql, [int(item_id)]).fetchone() if _ID.fullmatch(item_id) else None
    if row is None:
        raise NotFound(f"There is no Review item {item_id!r}. `vibelink review list` shows them.")
    return row


def _item(row: Row, text: str = "") -> Item:
    turn = {name: row[name] for name in _TURN_COLUMNS}
    turn.update(
        kind=Kind(row["kind"]),
        prompt=as_written(row["prompt"]),
        status=Status(row["status"]),
        payload_cut=bool(row["payload_cut"]),
        reason=row["reason"] and Reason(row["reason"]),
        usage=row["usage"] and Usage(**json.loads(row["usage"])),
        resume=row["resume"] and tuple(json.loads(row["resume"])),
    )
    return Item(
        **turn,
        id=str(row["id"]),
        position=row["position"],
        summary=row["summary"],
        instance_id=row["key"].partition("/")[0],
        has_draft=bool(row["has_draft"]),
        text=text,
    )


def _storable(value: object) -> object:
    """JSON can carry half of a surrogate pair, which UTF-8 and so SQLite cannot."""
    if isinstance(value, str) and not value.isascii():
        return _SURROGATE.sub("\ufffd", value)
    return value
