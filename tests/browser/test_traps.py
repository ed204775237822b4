"""Pages on which the obvious action does the wrong thing, and would report success."""

import pytest

from tests.browser.driver import without_refs


@pytest.fixture
def page(visit):
    return visit("traps")


def test_a_click_keeps_clear_of_other_controls_inside_its_element(page):
    page("click", "--selector", "#row")
    page("click", "--selector", "#wrapper")
    page("click", "--selector", "#switch")
    page("check", "--selector", "#terms")
    assert page.js("[log, terms.checked]") == [["open", "save", "dark"], True]


def test_a_ref_whose_row_was_reused_is_stale_but_one_that_only_changed_is_not(page):
    alpha, beta, count = (
        page.ref(f'button "{name}"') for name in ("Remove alpha", "Remove beta", "Count 0")
    )
    page("click", "--ref", alpha)
    assert page.error("click", "--ref", beta).startswith("stale_ref")
    page("click", "--ref", count)
    assert page("click", "--ref", count)["element"] == 'button "Count 1"'
    page("click", "--ref", page.ref('button "Remove gamma"'))
    assert page.js("items") == ["beta"]


def test_typing_goes_to_the_end_of_a_field_that_has_the_focus_already(page):
    page.js("ready.focus(); ready.setSelectionRange(0, 0)")
    page("type", "--selector", "#ready", "--text", " world")
    assert page.get("value", "#ready") == "hello world"


def test_typing_is_checked_before_its_enter(page):
    page.js("ready.onkeydown = () => false")
    assert "did not change" in page.text("type", "--selector", "#ready", "--text", "query\n")


def test_a_drop_down_that_swallows_keys_still_gets_the_right_option(page):
    assert page("select", "--selector", "#deaf", "--value", "Child")["selected"] == ["c"]
    assert page.js("log") == ["c"]


def test_text_never_follows_the_focus_into_another_field(page):
    assert page.gives_up("on to input#other", "fill", "--selector", "#decoy", "--text", "secret")
    assert page.get("value", "#other") == "kept"


def test_a_picked_field_takes_any_valid_form_and_names_one(page):
    page("fill", "--selector", "#when", "--text", "2030-01-02T10:00:00")
    assert page.get("value", "#when") == "2030-01-02T10:00"
    assert "like 2030-01-31T14:30" in page.error("fill", "--selector", "#when", "--text", "noon")


def test_a_snapshot_shows_controls_inside_controls_and_invalid_fields(page):
    text = without_refs(page("snapshot")["text"])
    assert 'tab "main.py Close"\n    button "Close"\n' in text
    assert 'textbox "Email" invalid' in text


def test_find_matches_text_that_runs_through_several_nodes(page):
    (match,) = page("find", "--text", "order #123")["matches"]
    assert match["name"] == "Order #123 shipped"
    assert page("find", "--text", "order #124")["matches"] == []


def test_eval_takes_what_the_console_would(page):
    assert [page.js("const a = 6; a * 7") for _ in range(2)] == [42, 42]
    assert page.js("const a = await Promise.resolve(1); ({ a })") == {"a": 1}
    assert "SyntaxError" in page.error("eval", "--js", "log.push('ran'); JSON.parse('{')")
    assert page.js("log") == ["ran"]


def test_a_download_is_named_as_one(page, site):
    result = page("navigate", "--url", site.url("download"))
    assert (result["download"], result["title"]) == (True, "Traps")
