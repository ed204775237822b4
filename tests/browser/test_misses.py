"""Input that a page loses, changes or hides from. Each works, or says what happened."""

import json

from tests.browser.driver import without_refs


def test_a_click_follows_a_button_that_a_blur_moves(visit):
    agent = visit("click-lost-on-blur")
    agent("fill", "--selector", "#email", "--text", "ada@example.com")
    assert "warnings" not in agent("click", "--selector", "#save")
    assert agent.get("text", "#out") == "saved"


def test_a_press_that_makes_no_click_is_told(visit):
    agent = visit("click-lost-on-blur")
    assert "moved between the press and the release" in agent.error("click", "--selector", "#jumpy")
    assert 'Warning: button#menu "Menu" got the press' in agent.text("click", "--selector", "#menu")


def test_typing_goes_to_the_first_blank_of_a_mask(visit):
    agent = visit("type-into-mask")
    agent("type", "--selector", "#phone", "--text", "555")
    agent("type", "--selector", "#phone", "--text", "1234")
    assert agent.get("value", "#phone") == "555-1234"
    (warning,) = agent("type", "--selector", "#phone", "--text", "9")["warnings"]
    assert "did not change" in warning


def test_fill_says_what_the_page_made_of_the_text(visit):
    agent = visit("type-into-mask")
    refusal = agent.error("fill", "--selector", "#age", "--text", "abc")
    assert refusal.startswith('conflict: input#age "Age" did not keep the text, and holds ""')
    assert "warnings" not in agent("fill", "--selector", "#age", "--text", "42")
    for _ in range(2):
        assert 'now holds "HI"' in agent.text("fill", "--selector", "#shout", "--text", "hi")
    said = agent.text("fill", "--selector", "#pin", "--text", "zyxwvu")
    assert "The page changed the text" in said
    assert "zyxw" not in said


def test_text_that_is_lost_later_or_goes_elsewhere_is_told(visit):
    agent = visit("redrawn")
    told = {
        ("fill", "#late"): 'holds \\"\\"',
        ("type", "#late"): 'holds \\"\\"',
        ("fill", "#swapped"): "did not keep the text",
        ("fill", ".vanishing"): "The page then removed input",
        ("type", "#decoy"): "input#decoy passed the keyboard focus on to input#other",
    }
    for (verb, field), words in told.items():
        assert words in json.dumps(agent.reply(verb, "--selector", field, "--text", "abc"))
    agent("fill", "--selector", "#host", "--text", "abc")
    assert agent.get("value", "[aria-label=Inner]") == "abc"


def test_clicks_land_in_a_page_that_redraws_and_what_they_set_off_is_told(visit, site):
    agent = visit("redrawn")
    agent("click", "--selector", "#row7")
    agent("fill", "--selector", "#framed", "--text", "abc")
    agent("click", "--selector", "#save")
    agent("check", "--selector", "#box")
    assert agent.js("log") == [7, "save"]
    (warning,) = agent("click", "--selector", "#broken")["warnings"]
    assert warning.startswith("The page threw an error: ReferenceError: missing is not defined")
    assert agent("click", "--selector", "#leave")["url"] == site.url("form")


def test_looking_for_listeners_leaves_the_page_sound(visit, rig):
    agent = visit("redrawn")
    for _ in range(3):
        agent("scroll", "down", "--selector", "#list", "--changes")
        rig.chromium.call("HeapProfiler.collectGarbage", "/redrawn")
    listed = agent("snapshot", "--interactive")["text"]
    assert 'clickable "Heard"' in listed
    assert '"Draggable"' in listed


def test_a_field_under_its_skin_takes_keys_and_clicks(visit):
    agent = visit("field-under-its-skin")
    code, volume, sort = map(agent.ref, ('textbox "Code"', 'slider "Volume"', 'combobox "Sort"'))
    agent("fill", "--ref", code, "--text", "hi")
    assert agent.get("text", "#skin") == "hi"
    agent("keypress", "--ref", volume, "--key", "ArrowRight")
    assert agent("get", "value", "--ref", volume)["value"] == "31"
    agent("fill", "--ref", volume, "--text", "70")
    assert agent("get", "value", "--ref", volume)["value"] == "70"
    agent("keypress", "--ref", sort, "--key", "ArrowDown")
    assert agent.get("title") == "ArrowDown"
    agent.js("onclick = (event) => document.title = event.target.id")
    agent("click", "--ref", code)
    assert agent.get("title") == "skin"


def test_keys_are_still_refused_where_tab_could_not_go(visit):
    agent = visit("form")
    agent.js("notes.hidden = true; email.disabled = true; age.inert = true")
    for field, reason in (("#notes", "not visible"), ("#email", "disabled"), ("#age", "focus")):
        assert agent.gives_up(reason, "fill", "--selector", field, "--text", "1")


def test_what_is_clickable_without_a_role_is_listed(visit):
    agent = visit("clickable-div")
    titles = {
        "Project Apollo": "Apollo",
        "Project Gemini": "Gemini",
        "Invoice 7 Paid": "row",
        "close": "closed",
        "more": "more",
        "DeleteIcon": "deleted",
        "Heard": "heard",
    }
    *lines, last = agent("snapshot", "--interactive")["text"].splitlines()
    assert [line.split('"')[1] for line in lines] == list(titles)
    assert without_refs(last) == 'button "Real button"'
    for line, title in zip(lines, titles.values(), strict=True):
        agent("click", "--ref", line.split()[0])
        assert agent.get("title") == title


def test_a_background_tab_draws_frames_as_fast_as_it_can(visit):
    agent = visit("background-frames")
    agent("click", "--selector", "#count")
    # Thirty frames. Left to itself, Chrome would take half a minute over them.
    assert agent.reply("wait", "--text", "100", timeout=10)["ok"]
    assert [tab["url"] for tab in agent("tabs") if tab["active"]] == ["about:blank"]
