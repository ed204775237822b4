import shutil
from pathlib import Path

from vibelink_tui.review.drafts import Comment, CommentPlace, Draft
from vibelink_tui.review.items import Query
from vibelink_tui.review.store import ReviewStore


async def test_a_version_1_database_opens(tmp_path):
    store = ReviewStore(Path(shutil.copy(Path(__file__).with_name("v1") / "review.db", tmp_path)))
    (found,) = await store.find(Query("토큰 login x"), 10)
    item = await store.get(found.id)
    assert (item.text, item.branch, item.duration) == ("Fixed the 토큰 race.", "main", 240)
    assert await store.payload(item.id) == b'{"a":1}'
    comment = Comment(CommentPlace(3, "a.py", "old", "-retry()"), "Keep it.")
    assert await store.draft(item.id) == Draft("Nearly.", (comment,))
    assert (await store.unread())["p1"].count == 1
    await store.close()
