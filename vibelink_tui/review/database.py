"""The SQLite file behind Review: its schema, and what to do when it is damaged, newer or full."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from vibelink_tui.base import versioned_database
from vibelink_tui.review import bodies, pruning, search
from vibelink_tui.review.held_work import HeldWork
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import set_aside

T = TypeVar("T")

OLDEST_SQLITE = (3, 34)  # the first with the trigram tokenizer

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)  # a quota gives the second
_TABLES = {"items", "bodies", "drafts", "words", "long_texts", "tally"}

# `position` is the time of filing in milliseconds, made unique. As the row id of the items,
# it lets every list stop at its limit without sorting.
_FIRST_SCHEMA = """
CREATE TABLE items (
    position INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    workspace_id TEXT NOT NULL,
    workspace_name TEXT NOT NULL,
    pane_id TEXT NOT NULL,
    agent TEXT NOT NULL,
    turn_id TEXT,
    branch TEXT,
    cwd TEXT,
    started_at REAL,
    created_at REAL NOT NULL,
    payload_cut INTEGER NOT NULL,
    summary TEXT NOT NULL,
    prompt TEXT NOT NULL
);
CREATE INDEX items_by_status ON items (status);
CREATE INDEX items_by_pane ON items (pane_id, status);
CREATE INDEX items_by_agent ON items (agent, status);
CREATE INDEX items_by_workspace ON items (workspace_id, status);
CREATE TABLE bodies (id INTEGER PRIMARY KEY, text TEXT NOT NULL, payload BLOB NOT NULL);
CREATE TABLE drafts (subject TEXT PRIMARY KEY, draft TEXT NOT NULL);
CREATE VIRTUAL TABLE words USING fts5 (
    entry, content='', columnsize=0, tokenize='trigram case_sensitive 1'
);
CREATE TABLE long_texts (position INTEGER PRIMARY KEY, folded BLOB NOT NULL);

-- Running totals, so that counts and filter choices cost the same however many items there are.
CREATE TABLE tally (
    pane_id TEXT, agent TEXT, workspace_id TEXT, workspace_name TEXT, unread INTEGER NOT NULL,
    PRIMARY KEY (pane_id, agent, workspace_id)
);
CREATE INDEX tally_unread ON tally (pane_id) WHERE unread > 0;
CREATE TRIGGER tally_new AFTER INSERT ON items BEGIN
    INSERT INTO tally
    VALUES (new.pane_id, new.agent, new.workspace_id, new.workspace_name, new.status = 'unread')
    ON CONFLICT (pane_id, agent, workspace_id)
    DO UPDATE SET unread = unread + excluded.unread, workspace_name = excluded.workspace_name;
END;
CREATE TRIGGER tally_status AFTER UPDATE OF status ON items BEGIN
    UPDATE tally SET unread = unread + (new.status = 'unread') - (old.status = 'unread')
    WHERE (pane_id, agent, workspace_id) = (new.pane_id, new.agent, new.workspace_id);
END;
"""
# `usage` and `resume` hold JSON.
_REASONS_AND_USAGE = """
ALTER TABLE items ADD COLUMN reason TEXT;
ALTER TABLE items ADD COLUMN resets_at REAL;
ALTER TABLE items ADD COLUMN usage TEXT;
ALTER TABLE items ADD COLUMN resume TEXT;
UPDATE items SET reason = 'failed' WHERE kind = 'error';
CREATE INDEX items_with_usage ON items (cwd) WHERE usage IS NOT NULL;
"""
_SMALLER_AND_DELETABLE = """
UPDATE bodies SET payload = pack_payload(payload, text), text = pack_text(text);
DROP TABLE words;
-- By id: the index stores the steps between row ids, and those of positions take three bytes.
CREATE VIRTUAL TABLE words USING fts5 (
    entry, content='', columnsize=0, detail=none, tokenize=ascii
);
INSERT INTO words (rowid, entry)
SELECT id, index_entry(prompt, unpack_text(text)) FROM items JOIN bodies USING (id)
WHERE position NOT IN (SELECT position FROM long_texts) ORDER BY id;

ALTER TABLE items ADD COLUMN conversation TEXT;
CREATE TABLE viewed (root TEXT NOT NULL, path TEXT NOT NULL, version TEXT NOT NULL);
CREATE INDEX viewed_by_root ON viewed (root, path);
CREATE TABLE sent_comments (
    pane_id TEXT NOT NULL, prompt_id TEXT NOT NULL, sent_at REAL NOT NULL, comments TEXT NOT NULL,
    item_id INTEGER
);
CREATE INDEX sent_comments_by_item ON sent_comments (item_id, pane_id);

-- The id of a deleted item is never given to another.
CREATE TABLE highest_deleted (id INTEGER NOT NULL);
INSERT INTO highest_deleted VALUES (0);
CREATE TRIGGER item_deleted AFTER DELETE ON items BEGIN
    UPDATE highest_deleted SET id = max(id, old.id);
    UPDATE tally SET unread = unread - (old.status = 'unread')
    WHERE (pane_id, agent, workspace_id) = (old.pane_id, old.agent, old.workspace_id);
END;
"""
# Append only: a released script never changes.
MIGRATIONS = (_FIRST_SCHEMA, _REASONS_AND_USAGE, _SMALLER_AND_DELETABLE)

_FUNCTIONS: tuple[Callable[..., str | bytes | int], ...] = (
    bodies.pack_text,
    bodies.unpack_text,
    bodies.pack_payload,
    search.index_entry,
    search.holds,
)


class StorageError(VibeLinkError):
    """The database could not be read or written. Nothing was changed."""


class _Unrecognised(sqlite3.DatabaseError):
    """A sound SQLite file that does not hold Review's tables."""

    sqlite_errorcode = sqlite3.SQLITE_NOTADB


class Database:
    """One connection, opened on first use and used from one thread."""

    def __init__(self, path: Path, on_damage: Callable[[str], None]) -> None:
        self._path = path
        self._on_damage = on_damage
        self.held = HeldWork()
        self._connection: sqlite3.Connection | None = None

    def run(self, work: Callable[[sqlite3.Connection], T], may_hold: bool = False) -> T:
        """Do `work` in one transaction. Damage may show at any time, and starts a new file.

        With `may_hold`, work that finds no room stays in memory. All later work then joins it.
        """
        try:
            try:
                return self._transact(work, may_hold)
            except sqlite3.DatabaseError as error:
                if _primary_code(error) not in _DAMAGED:
                    raise
                self._set_aside(error)
                return self._transact(work, may_hold)
        except (sqlite3.OperationalError, OSError) as error:
            raise StorageError(self._explain(error)) from error

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _transact(self, work: Callable[[sqlite3.Connection], T], may_hold: bool) -> T:
        if self._connection is None:
            self._connection = self._connect()
        if not self.held:
            try:
                with self._connection:
                    return work(self._connection)
            except sqlite3.OperationalError as error:
                if not may_hold or _primary_code(error) not in _NO_ROOM:
                    raise
        return self.held.run(self._connection, work)

    def _connect(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StorageError(
                f"Review needs SQLite 3.34 or newer, and this Python has {sqlite3.sqlite_version}. "
                "Install VibeLink with a newer Python, such as one from `uv python install`."
            )
        connection = versioned_database.connect(self._path, MIGRATIONS)
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if tables and not tables >= _TABLES:
            raise _Unrecognised("it lacks Review's tables")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # macOS needs this to reach the disk
        connection.execute("PRAGMA journal_size_limit = 8388608")
        for function in _FUNCTIONS:
            connection.create_function(function.__name__, -1, function, deterministic=True)
        versioned_database.migrate(connection, MIGRATIONS)
        if tables and "viewed" not in tables:  # it has just shrunk to a third
            with suppress(sqlite3.OperationalError):  # without room to do so, later items use it
                pruning.compact(connection)
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode(errors="replace")

    def _set_aside(self, error: sqlite3.DatabaseError) -> None:
        self.close()
        kept = set_aside(self._path)
        for suffix in ("-wal", "-shm"):
            if os.path.exists(companion := f"{self._path}{suffix}"):
                os.rename(companion, kept + suffix)
        self._on_damage(
            f"Review's database was damaged ({error}). It is kept as {kept}, and Review starts "
            "empty. The sqlite3 program's .recover command may get the old answers out of it."
        )

    def _explain(self, error: Exception) -> str:
        if _primary_code(error) == sqlite3.SQLITE_FULL:
            return f"The disk is full, so Review cannot write to {self._path}. Free some space."
        return (
            f"Review cannot use {self._path}: {error}. "
            "Check that the disk is not full and that the file is yours to write."
        )


def _primary_code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
