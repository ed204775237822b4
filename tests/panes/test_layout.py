from hypothesis import given, settings
from hypothesis import strategies as st

from vibelink_tui.panes import layout
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.layout import Rect, Split
from vibelink_tui.panes.workspaces import Tab, Workspace, Workspaces
from vibelink_tui.restore.saved_layout import FORMAT, SavedLayout, SavedPane
from vibelink_tui.terminal.size import Size

AREA = Rect(0, 0, 100, 40)
THREE = Split(True, "left", Split(False, "top", "bottom", 0.25))


@st.composite
def trees(draw):
    root = "p0"
    for number in range(1, draw(st.integers(1, 8))):
        pane = draw(st.sampled_from(layout.panes(root)))
        split = Split(draw(st.booleans()), pane, f"p{number}", draw(st.floats(0, 1)))
        root = layout.substitute(root, {pane: split})
    return root


@settings(derandomize=True, deadline=None, max_examples=60)
@given(trees(), st.integers(1, 60), st.integers(1, 30))
def test_panes_tile_any_area_exactly(root, width, height):
    rects = layout.arrange(root, Rect(0, 0, width, height)).values()
    cells = [(r.x + x, r.y + y) for r in rects for x in range(r.width) for y in range(r.height)]
    assert sorted(cells) == [(x, y) for x in range(width) for y in range(height)]
    if width >= layout.minimum_span(root, True) and height >= layout.minimum_span(root, False):
        assert all(min(rect.width, rect.height) >= layout.MIN_SPAN for rect in rects)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(trees())
def test_any_tree_survives_saving(root):
    tab = Tab(root, "p0", Size(80, 24))
    panes = {pane: SavedPane(Launch(("sh",), "/"), "/") for pane in tab.pane_ids}
    data = SavedLayout([Workspace("w", "w", "/", [tab], tab)], "w", panes).encode()
    loaded = FORMAT.decode(data, "layout.json", SavedLayout.parse)
    assert (loaded.workspaces[0].tabs[0].root, loaded.panes) == (root, panes)


def test_the_neighbour_is_the_one_with_the_longest_shared_edge():
    assert layout.neighbour(THREE, AREA, "left", "right") == "bottom"
    assert layout.neighbour(THREE, AREA, "bottom", "up") == "top"
    assert layout.neighbour(THREE, AREA, "left", "left") is None


def test_resizing_moves_the_nearest_divider_and_stops_at_the_minimum():
    wider = layout.resize(THREE, AREA, "top", "left", 10)
    assert layout.arrange(wider, AREA)["top"] == Rect(40, 0, 60, 10)
    squeezed = layout.resize(THREE, AREA, "top", "up", 99)
    assert layout.arrange(squeezed, AREA)["top"].height == layout.MIN_SPAN


def test_closing_a_pane_returns_the_focus_to_where_it_was():
    workspaces, workspace = Workspaces(), Workspace("w", "w", "/")
    workspaces.add(workspace)
    for pane in "abc":
        workspaces.add_tab(workspace, Tab(pane, pane, Size(80, 24)))
    workspaces.focus("b")
    workspaces.focus("c")
    assert workspaces.last_pane_id == "b"
    workspaces.remove_pane("c")
    assert (workspaces.focused_pane_id, workspaces.last_pane_id) == ("b", "a")
