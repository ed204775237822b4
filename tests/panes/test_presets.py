import pytest

from vibelink_tui.panes import layout, presets
from vibelink_tui.panes.layout import Rect

AREA = Rect(0, 0, 121, 41)


@pytest.mark.parametrize("preset", presets.PRESETS)
@pytest.mark.parametrize("count", range(1, 11))
def test_a_preset_keeps_the_order_and_shares_the_height_evenly(preset, count):
    pane_ids = [str(number) for number in range(count)]
    rects = layout.arrange(presets.build(preset, pane_ids), AREA)
    assert list(rects) == pane_ids
    heights = [rect.height for rect in rects.values()][preset.startswith("main") :]
    assert max(heights, default=0) - min(heights, default=0) <= 1


def test_cycling_passes_over_repeats_and_layouts_that_do_not_fit():
    low, root, seen = Rect(0, 0, 80, 5), presets.build("even-vertical", "ab"), []
    for _ in range(3):
        root = presets.following(root, "ab", low)
        seen.append((root.across, root.ratio))
    assert seen == [(True, 0.6), (True, 0.5), (True, 0.6)]
