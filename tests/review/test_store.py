import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.review.samples import NOON, new_item
from vibelink_tui.review import queries, search
from vibelink_tui.review.database import Database, StorageError
from vibelink_tui.review.drafts import CommentPlace, Draft
from vibelink_tui.review.items import Kind, Query, Status, summarise
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.wire.errors import NewerFormat, NotFound


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.db"


@pytest.fixture
async def store(path):
    store = ReviewStore(path)
    yield store
    await store.close()


async def summaries(store, words="", **filters):
    return [item.summary for item in await store.find(Query(words, **filters), 100)]


async def test_an_item_comes_back_as_filed(store, path):
    filed = await store.add(new_item("a\0b\n한글", payload=b"\xff{", prompt="why?", turn_id="t"))
    item = await store.get(filed.id)
    assert (item.text, item.prompt, item.turn_id) == ("a\0b\n한글", "why?", "t")
    assert await store.payload(item.id) == b"\xff{"
    assert path.stat().st_mode & 0o077 == 0


async def test_repeats_are_told_by_key_and_not_by_text(store):
    assert await store.add(new_item(key="one"))
    assert await store.add(new_item(key="one")) is None
    assert await store.add(new_item(key="two"))
    assert await summaries(store) == ["Done.", "Done."]


async def test_half_a_surrogate_pair_is_filed_and_found(store):
    item = await store.add(new_item("cut \ud83d here", prompt="\udc00"))
    assert (await store.get(item.id)).text == "cut \ufffd here"
    assert await summaries(store, "\ud83d here") == ["cut \ufffd here"]


@pytest.mark.parametrize("item_id", ["7", "", "abc", "1 OR 1", "9" * 40, "١"])
async def test_an_unknown_id_is_not_found(store, item_id):
    await store.add(new_item())
    with pytest.raises(NotFound, match="review list"):
        await store.get(item_id)


async def test_items_are_in_order_of_time_and_then_of_filing(store):
    for text, time in [("first", NOON), ("tie", NOON), ("spooled", NOON - 60), ("last", NOON)]:
        await store.add(new_item(text, created_at=time))
    assert await summaries(store) == ["last", "tie", "first", "spooled"]
    page = await store.find(Query(), 2)
    rest = await store.find(Query(), 2, before=page[-1].position)
    assert [item.summary for item in rest] == ["first", "spooled"]


@pytest.mark.parametrize("padding", ["", " x" * search.MAX_INDEXED_CHARACTERS], ids=["", "long"])
async def test_search_matches_substrings_of_any_length_and_script(store, padding):
    text = 'Hit\n토큰을 고쳤다: refresh_token(a->b) "NEAR" 100% c++ 猫 Éa 🎉'
    await store.add(new_item(text + padding, prompt="login"))
    await store.add(new_item("Miss"))
    hits = [
        "토큰",
        "큰",
        "토큰을",
        "H_TOK",
        "a->b",
        '"near"',
        '"',
        "%",
        "++",
        "猫",
        "e\u0301A",
        "🎉",
    ]
    for words in [*hits, "login 토큰", "토큰\0login"]:
        assert await summaries(store, words) == ["Hit"], words
    for words in ["토을", "을고", "Hit OR Miss", "ref*", "entry:Hit", "'; --", "_%", "猫 zz"]:
        assert await summaries(store, words) == [], words


SOME_TEXT = st.text('abAß토큰"*-\x01 \n', max_size=12)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(SOME_TEXT, max_size=6), st.text('abs토큰"*- ', max_size=4))
def test_search_agrees_with_a_plain_scan(tmp_path_factory, texts, words):
    database = Database(tmp_path_factory.getbasetemp() / "scan.db", pytest.fail)

    def compare(db):
        ids = [queries.add(db, new_item(text)).id for text in texts]
        found = set(queries.ids_matching(db, Query(words)))
        db.rollback()
        for item_id, text in zip(ids, texts, strict=True):
            assert (item_id in found) == all(word in text.casefold() for word in words.split())

    with closing(database):
        database.run(compare)


async def test_filters_combine_with_search(store):
    await store.add(new_item("fix one", agent="codex"))
    await store.add(new_item("fix two", workspace_id="w2", workspace_name="web"))
    await store.add(new_item("fix three", status=Status.DONE))
    for words in ("", "fix"):
        assert await summaries(store, words, agent="codex") == ["fix one"]
        assert await summaries(store, words, workspace_id="w2") == ["fix two"]
        assert await summaries(store, words, statuses=(Status.DONE,)) == ["fix three"]
    facets = await store.facets()
    assert (facets.agents, facets.workspaces) == (("claude", "codex"), {"w1": "api", "w2": "web"})


async def test_unread_counts_follow_status_changes_and_their_undoing(store):
    await store.add(new_item())
    failure = await store.add(new_item(kind=Kind.ERROR))
    before = await store.unread()
    assert (before["p1"].count, before["p1"].failed) == (2, True)
    previous = await store.set_statuses({failure.id: Status.DONE})
    after = (await store.unread())["p1"]
    assert (after.count, after.failed) == (1, False)
    await store.set_statuses(previous)
    assert await store.unread() == before


async def test_a_draft_outlives_the_store(path):
    draft = Draft("hello").with_comment(CommentPlace(3, "a.py", "old", "-x = 1"), "keep it")
    first = ReviewStore(path)
    item = await first.add(new_item())
    await first.save_draft(item.id, draft)
    await first.close()
    second = ReviewStore(path)
    assert await second.draft(item.id) == draft
    assert (await second.get(item.id)).has_draft
    await second.save_draft(item.id, Draft(" "))
    assert not (await second.get(item.id)).has_draft
    await second.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
    ],
    ids=["garbage", "truncated", "overwritten"],
)
async def test_a_damaged_database_is_set_aside(path, damage):
    first = ReviewStore(path)
    await first.add(new_item())
    await first.close()
    path.write_bytes(damaged := damage(path.read_bytes()))
    messages = []
    store = ReviewStore(path, messages.append)
    await store.add(new_item("after"))
    assert await summaries(store) == ["after"]
    await store.close()
    (kept,) = path.parent.glob("review.db.damaged-*")
    assert kept.read_bytes() == damaged
    assert [str(kept) in message for message in messages] == [True]


async def test_a_newer_database_is_refused_untouched(store, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(NewerFormat):
        await store.add(new_item())
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_is_a_clear_error_that_loses_nothing(path):
    with closing(Database(path, pytest.fail)) as database:
        database.run(lambda db: queries.add(db, new_item("kept")))
        database.run(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
        big = new_item(random.Random(1).randbytes(60_000).hex())
        with pytest.raises(StorageError, match="disk is full"):
            database.run(lambda db: queries.add(db, big))
        database.run(lambda db: db.execute("PRAGMA max_page_count = 100000").fetchall())
        database.run(lambda db: queries.add(db, big))
        assert database.run(lambda db: queries.ids_matching(db, Query())) == ["2", "1"]


async def test_an_item_survives_a_kill_right_after_filing(store, path, pytestconfig):
    script = """
import asyncio, os, pathlib, sys
from tests.review.samples import new_item
from vibelink_tui.review.store import ReviewStore
asyncio.run(ReviewStore(pathlib.Path(sys.argv[1])).add(new_item("safe")))
os.kill(os.getpid(), 9)
"""
    subprocess.run([sys.executable, "-c", script, path], cwd=pytestconfig.rootpath, check=False)
    assert await summaries(store, "safe") == ["safe"]


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("\n## Fixed **the** `a_b` race\nmore", "Fixed the a_b race"),
        ("```py\nx = 2**3**4\n```", "x = 2**3**4"),
        ("[bold]hi[/]", "[bold]hi[/]"),
        ("---", "---"),
        ("", ""),
        ("x" * 10_000, "x" * 159 + "…"),
        ("Fixed [`a.py`](/src/a.py:3), not f[0](x)", "Fixed a.py, not f[0](x)"),
    ],
    ids=range(7),
)
def test_the_summary_is_the_first_line_that_says_something(text, summary):
    assert summarise(text) == summary
