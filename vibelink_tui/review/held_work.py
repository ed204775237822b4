"""Writes that a full disk will not take, kept in an open transaction so that reads see them."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class HeldWork:
    """A commit that fails undoes the transaction, so the work itself is kept, to be done again."""

    def __init__(self) -> None:
        self._work: list[Callable[[sqlite3.Connection], object]] = []

    def __bool__(self) -> bool:
        return bool(self._work)

    def run(self, connection: sqlite3.Connection, work: Callable[[sqlite3.Connection], T]) -> T:
        self._begin(connection)
        changes = connection.total_changes
        try:
            result = work(connection)
        except BaseException:
            connection.rollback()
            raise
        if not connection.in_transaction:  # it has committed, so there was room
            self._work.clear()
            return result
        if connection.total_changes != changes:
            self._work.append(work)
        elif not self._work:
            connection.rollback()
        return result

    def commit(self, connection: sqlite3.Connection) -> None:
        with connection:
            self._begin(connection)
        self._work.clear()
        connection.execute("PRAGMA cache_spill = ON")

    def _begin(self, connection: sqlite3.Connection) -> None:
        if not connection.in_transaction:
            connection.execute("PRAGMA cache_spill = OFF")
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("BEGIN")
            for work in self._work:
                work(connection)
