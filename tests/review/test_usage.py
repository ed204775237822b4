import pytest

from tests.review.samples import new_item
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.review.usage import Usage


@pytest.mark.parametrize(
    ("usage", "line"),
    [
        (Usage(), ""),
        (Usage("opus", 12_300, 0, 340, 82, 200), "opus · 12k in · 340 out · context 41%"),
        (Usage(None, 999_900, None, 1500, 82), "1.0M in · 1.5k out"),
        (Usage(context_tokens=9, context_size=10), "context 90%, nearly full"),
    ],
)
def test_only_what_is_known_is_shown(usage, line):
    assert usage.line == line


async def test_a_folders_turns_are_summed_without_its_neighbours(tmp_path):
    store = ReviewStore(tmp_path / "review.db")
    turns = {
        "/t/fix": Usage("a", 10, None, 1, 11, 100),
        "/t/fix-2": Usage("b", 1000),
        "/t/fix/src": Usage("c", 20, None, None, 31, 100),
        "/t/fix/docs": None,
    }
    for cwd, usage in turns.items():
        await store.add(new_item(key=cwd, cwd=cwd, usage=usage))
    assert await store.usage_in("/t/fix") == Usage("c", 30, None, 1, 31, 100)
    assert await store.usage_in("/t/other") is None
    await store.close()
