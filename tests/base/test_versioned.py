import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from vibelink_tui.base import versioned_database
from vibelink_tui.base.versioned_files import Damaged, FileFormat
from vibelink_tui.wire.errors import NewerFormat

FORMAT = FileFormat(3, {1: lambda d: {"b": d["a"]}, 2: lambda d: {"c": d["b"] + 1}})
STEPS = ("CREATE TABLE a (x); INSERT INTO a VALUES (1)", "ALTER TABLE a ADD y DEFAULT 2")


def parse(document):
    return int(document["c"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stored"


@pytest.mark.parametrize(
    "text", ['{"version": 1, "a": 4}', '{"version": 2, "b": 4}', '{"version": 3, "c": 5}']
)
def test_every_earlier_version_is_migrated(path, text):
    path.write_text(text)
    assert FORMAT.load(path, parse) == 5


@pytest.mark.parametrize("text", ["", "[]", '{"version": "3"}', '{"version": 0}', '{"version": 1}'])
def test_damage_is_set_aside_by_load_alone(path, text):
    path.write_text(text)
    with pytest.raises(Damaged):
        FORMAT.read(path, parse)
    with pytest.raises(Damaged) as caught:
        FORMAT.load(path, parse)
    assert Path(caught.value.kept_as).read_text() == text
    assert FORMAT.load(path, parse) is None


def test_an_older_log_is_migrated_and_must_be_written_afresh(path):
    path.write_text('{"version": 1}\n{"a": 1}\n{"a": 2}\n')
    log = FORMAT.load_log(path, parse)
    assert (log.records, log.can_append, log.kept_as) == ([2, 3], False, None)


def migrated(path, steps):
    with closing(versioned_database.connect(path, steps)) as connection:
        versioned_database.migrate(connection, steps)
        return connection.execute("SELECT * FROM a").fetchall()


def test_a_database_gets_each_migration_once(path):
    assert migrated(path, STEPS[:1]) == [(1,)]
    assert migrated(path, STEPS) == migrated(path, STEPS) == [(1, 2)]


def test_a_migration_that_fails_changes_nothing(path):
    with pytest.raises(sqlite3.OperationalError):
        migrated(path, (STEPS[0], "DELETE FROM a; nonsense"))
    assert migrated(path, STEPS) == [(1, 2)]


def test_a_newer_database_is_refused_untouched(path):
    migrated(path, STEPS)
    before = path.read_bytes()
    with pytest.raises(NewerFormat):
        migrated(path, STEPS[:1])
    assert path.read_bytes() == before
