"""Deleting and pruning items."""

from tests.diffs.test_turn_diffs import Agent
from tests.review.samples import new_item
from vibelink_tui.review.drafts import Draft
from vibelink_tui.review.items import Query, Status
from vibelink_tui.review.pruning import PruneRule
from vibelink_tui.review.store import ReviewStore


async def test_a_deleted_item_leaves_no_trace_and_its_id_is_not_used_again(tmp_path):
    store = ReviewStore(tmp_path / "review.db")
    kept = await store.add(new_item("alpha beta"))
    doomed = [
        await store.add(new_item(text, agent="gone")) for text in ("beta 토큰", "beta " * 50_000)
    ]
    await store.delete([item.id for item in doomed])
    await store.compact()
    assert await store.ids_matching(Query("beta")) == [kept.id]
    assert (await store.facets()).agents == ("claude",)
    assert (await store.unread())["p1"].count == 1
    again = await store.add(new_item("gamma", created_at=doomed[0].created_at))
    assert int(again.id) > int(doomed[-1].id)
    assert await store.ids_matching(Query("토큰")) == []
    await store.close()


async def test_unread_items_and_drafts_are_not_pruned(tmp_path):
    store = ReviewStore(tmp_path / "review.db")
    statuses = [Status.UNREAD, Status.DONE, Status.READ, Status.DONE]
    _, drafted, old, young = [await store.add(new_item(status=status)) for status in statuses]
    await store.save_draft(drafted.id, Draft("Keep me"))
    assert await store.prunable(PruneRule(before=young.created_at), 0) == [old.id]
    assert await store.prunable(PruneRule(max_bytes=90), 100) == [old.id]
    assert await store.prunable(PruneRule(max_bytes=0), 100) == [old.id, young.id]
    await store.close()


def test_pruning_and_deleting_take_the_snapshots_too(server, project):
    agent = Agent(server)
    first, second = (agent.turn(project, {"a.txt": text}) for text in ("two\n", "three\n"))
    server.json("review", "done", first)
    assert server.run("review", "prune").returncode == 2
    assert server.json("review", "prune", "--older-than", 0, "--dry-run")["deleted"] == 1
    assert server.json("review", "prune", "--max-megabytes", 0)["deleted"] == 1
    assert len(agent.recorded_turns()) == 1
    assert "+three" in server.json("review", "diff", second)["patch"]
    assert server.run("review", "delete", second, first).returncode == 4
    server.json("review", "delete", second)
    assert (server.json("review", "list"), agent.recorded_turns()) == ([], set())
    assert "nothing to undo" in server.run("review", "undo").stderr


async def test_a_search_gives_the_newest_also_when_an_older_one_was_filed_later(tmp_path):
    store = ReviewStore(tmp_path / "review.db")
    newer = await store.add(new_item("abcd"))
    await store.add(new_item("abc bcd"))
    await store.add(new_item("abcd", created_at=newer.created_at - 60))
    assert [item.id for item in await store.find(Query("abcd"), 1)] == [newer.id]
    await store.close()
