"""Dragging, clicks at a point, and clicks with keys held."""

import pytest


@pytest.fixture
def page(visit):
    return visit("viewport-drag-point")


def test_a_native_drag_drops_on_its_target(page):
    assert "warnings" not in page("drag", "--selector", "#a", "--to-selector", "#b")
    assert page.get("text", "ul").split() == ["B", "A"]


def test_a_drag_reaches_a_target_that_is_out_of_view(page):
    page.js("b.style.marginTop = '3000px'")
    page(
        "drag",
        "--selector",
        "#a",
        "--to-ref",
        page("find", "--selector", "#b")["matches"][0]["ref"],
    )
    assert page.get("text", "ul").split() == ["B", "A"]


def test_a_drag_that_does_nothing_says_so(page):
    refusal = page.error("drag", "--selector", "#a", "--to-selector", "#plain")
    assert "nothing there took the drop" in refusal
    assert "Nothing in the page changed" in page.text("drag", "--selector", "h1", "--by", "40,0")
    page("click", "--selector", "#b")
    assert page.get("title") == "plain"


def test_a_drag_by_an_offset_holds_the_button_all_the_way(page):
    page.js("path = []; onmousemove = (e) => e.buttons && path.push([e.offsetX, e.offsetY])")
    page("drag", "--selector", "canvas", "--at", "10,100", "--by", "80,-40")
    path = page.js("path")
    assert len(path) > 4
    assert path[-1] == [90, 60]


def test_a_click_at_a_point(page):
    page("click", "--selector", "canvas", "--at", "20,30")
    assert page.get("title") == "20,30"
    box = page.get("box", "#b")
    assert page("click", "--at", f"{box['x'] + 5},{box['y'] + 5}")["element"] == 'li#b "B"'
    assert page.get("title") == "plain"


def test_a_click_with_a_modifier(page):
    page("click", "--selector", "#b", "--modifier", "Shift")
    assert page.get("title") == "shift"


def test_bad_gestures_are_refused(page):
    for words in (
        "click --selector canvas --at 900,5",
        "click --at 9000,5",
        "click --at nan,1",
        "click --at 5",
        "click --selector #b --modifier Hyper",
        "drag --selector #a",
        "drag --selector #a --to-selector #b --by 1,1",
    ):
        assert page.error(*words.split()).startswith("invalid_arguments"), words


def test_a_point_cannot_reach_into_a_denied_frame(visit, rig):
    agent = visit("frames")
    with rig.settings('deny_sites = ["localhost"]'):
        assert agent.error("click", "--at", "5,5").startswith("denied_capability")
