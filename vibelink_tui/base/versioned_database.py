"""SQLite files whose schema grows by migrations. A file's version is how many it has had."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from vibelink_tui.wire.errors import NewerFormat

_MAGIC = b"SQLite format 3\0"
_VERSION_BYTES = slice(60, 64)


def connect(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open or create a private database. One from a later release is refused untouched."""
    # Merely opening and closing a database can write to it, so its header is asked first.
    with open(os.open(path, os.O_RDONLY | os.O_CREAT, 0o600), "rb") as file:
        header = file.read(_VERSION_BYTES.stop)
    if header.startswith(_MAGIC):
        NewerFormat.refuse(path, int.from_bytes(header[_VERSION_BYTES]), len(migrations))
    connection = sqlite3.connect(path)
    try:
        NewerFormat.refuse(path, _version(connection), len(migrations))  # its log may be ahead
    except BaseException:
        connection.close()
        raise
    return connection


def migrate(connection: sqlite3.Connection, migrations: Sequence[str]) -> None:
    """Run the SQL scripts that the database has not had, each wholly or not at all."""
    for done in range(_version(connection), len(migrations)):
        with connection:
            connection.executescript(f"BEGIN; {migrations[done]}; PRAGMA user_version = {done + 1}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
