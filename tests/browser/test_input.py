"""The mouse, the keyboard and forms, in a background tab of a real Chromium."""

import pytest

from tests.support import wait_until


def trusted(agent, kind, element):
    return [event for event in agent.js("seen") if event[:3] == [kind, element, True]]


def test_mouse_input_is_trusted(visit):
    agent = visit("form")
    clicked = agent("click", "--ref", agent.ref('button "Save"'))
    assert clicked["element"] == 'button#save "Save"'
    assert len(trusted(agent, "click", "save")) == 1
    agent("double-click", "--selector", "#plain")
    agent("hover", "--selector", "#terms")
    agent("click", "--selector", "#name", "--button", "right")
    assert len(trusted(agent, "dblclick", "plain")) == 1
    assert trusted(agent, "mouseover", "terms")
    assert trusted(agent, "contextmenu", "name")


def test_a_line_of_text_can_be_clicked(visit):
    agent = visit("form")
    agent("click", "--ref", agent.ref('text "Plain words"'))
    assert trusted(agent, "click", "plain")


def test_fill_replaces_the_value_and_keeps_text_as_data(visit):
    agent = visit("form")
    text = "한글 \"'`);alert(1)//<b>"
    for selector in ("#name", "#notes", "#editor"):
        agent("fill", "--selector", selector, "--text", text)
        assert agent.get("value", selector).strip() == text
        assert trusted(agent, "input", selector[1:])
    agent("fill", "--selector", "#name", "--text=")
    agent("fill", "--selector", "#day", "--text", "2030-01-02")
    assert [agent.get("value", each) for each in ("#name", "#day")] == ["", "2030-01-02"]


def test_fill_refuses_what_cannot_take_the_text(visit):
    agent = visit("form")
    assert "not a valid number" in agent.error("fill", "--selector", "#age", "--text", "old")
    assert "not a text field" in agent.error("fill", "--selector", "#save", "--text", "x")
    assert agent.gives_up("read-only", "fill", "--selector", "#fixed", "--text", "x")


def test_typing_appends_key_by_key(visit):
    agent = visit("form")
    assert "Nothing in the page has the keyboard" in agent.error("type", "--text", "x")
    agent("type", "--selector", "#name", "--text", "A1é")
    agent("type", "--text", "!")
    assert agent.get("value", "#name") == "oldA1é!"
    assert [event[3] for event in trusted(agent, "keydown", "name")] == list("A1é!")
    agent("type", "--selector", "#email", "--text", "example.com")
    assert agent.get("value", "#email") == "ada@example.com"


def test_keypress(visit):
    agent = visit("form")
    agent("keypress", "--selector", "#name", "--key", "Control+a")
    agent("keypress", "--key", "Backspace")
    agent("keypress", "--key", "Tab")
    assert agent.js("[document.getElementById('name').value, document.activeElement.id]") == [
        "",
        "secret",
    ]
    assert agent.error("keypress", "--key", "Hyper+x").startswith("invalid_arguments")


def test_select_fires_one_trusted_change(visit):
    agent = visit("form")
    assert agent("select", "--selector", "#country", "--value", "Portugal")["selected"] == ["pt"]
    assert len(trusted(agent, "change", "country")) == 1
    assert agent("select", "--selector", "#country", "--value", "kr")["selected"] == ["kr"]
    chosen = agent("select", "--selector", "#toppings", "--value", "Ham", "--value", "Leek")
    assert chosen["selected"] == ["Ham", "Leek"]
    assert agent.gives_up("is disabled", "select", "--selector", "#country", "--value", "no")
    assert agent.gives_up('"Korea"', "select", "--selector", "#country", "--value", "Peru")


def test_check_leaves_a_box_in_the_state_asked_for(visit):
    agent = visit("form")
    for selector in ("#terms", "#terms", "#styled"):
        agent("check", "--selector", selector)
        assert agent.get("checked", selector) is True
    agent("check", "--selector", "#terms", "--uncheck")
    assert agent.get("checked", "#terms") is False
    assert agent.gives_up("still unchecked", "check", "--selector", "#stubborn")


@pytest.mark.parametrize(
    ("selector", "reason"),
    [
        ("#covered", 'conflict: button#covered "Covered" is covered by div#banner'),
        ("#disabled", "is disabled"),
        ("#inside", "is disabled"),
        ("#aria", "is disabled"),
        ("#hidden", "is not visible"),
        ("#shy", "covered"),
        ("#absent", "not_found: No element matches"),
        (".twin", "ambiguous_selector"),
        ("'); clicks.push('x'); ('", "not a valid CSS selector"),
    ],
)
def test_a_click_that_cannot_land_is_an_error(visit, selector, reason):
    agent = visit("obstacles")
    assert agent.gives_up(reason, "click", "--selector", selector)
    assert agent.js("clicks") == []


def test_a_click_waits_for_its_element(visit):
    agent = visit("obstacles")
    agent.js("setTimeout(() => banner.remove(), 400)")
    agent("click", "--selector", "#covered")
    agent("click", "--selector", "#far")
    assert agent.js("clicks") == ["covered", "far"]


def test_a_click_that_leads_nowhere_yet_is_still_a_success(visit):
    agent = visit("obstacles")
    assert agent("click", "--selector", "#slow")["loading"]


def test_scroll(visit):
    agent = visit("obstacles")
    agent("scroll", "down", "--selector", "#box", "--pixels", 200)
    wait_until(lambda: agent.js("[box.scrollTop, scrollY]") == [200, 0])
    assert agent("scroll", "--direction", "up")["moved"] is False
    agent("scroll", "--pixels", 500)
    wait_until(lambda: agent.js("scrollY") == 500)
    agent("scroll", "--selector", "#far")
    assert agent.js("far.getBoundingClientRect().top < innerHeight")


def test_input_reaches_shadow_dom_and_frames(visit):
    agent = visit("frames")
    for selector in ("#in-open", "#near", "#far"):
        agent("click", "--selector", selector)
    for name in ("In closed", "Near button", "Far button"):
        agent("click", "--ref", agent.ref(f'button "{name}"'))
    wanted = [f"{name} true" for name in ("open", "near", "far", "closed", "near", "far")]
    wait_until(lambda: sorted(agent.js("clicks")) == sorted(wanted))

    agent("fill", "--selector", "#card", "--text", "42")
    agent("type", "--text", "43")
    assert agent.get("value", "#card") == "4243"
    field = agent.ref('textbox "Field closed"')
    agent("fill", "--ref", field, "--text", "inside")
    assert agent("get", "value", "--ref", field)["value"] == "inside"


def test_a_covered_frame_is_an_error(visit):
    agent = visit("frames")
    agent.js("veil.hidden = false")
    assert agent.gives_up("covered by div#veil", "click", "--selector", "#far")


def test_upload(visit, rig, tmp_path):
    agent, workspace_folder = visit("form"), rig.home.project
    (workspace_folder / "a.txt").write_text("first")
    (workspace_folder / "b.txt").write_text("second")
    upload = ("upload", "--selector", "#file", "--file")
    agent(*upload, workspace_folder / "a.txt", "--file", workspace_folder / "b.txt")
    assert agent.js("Promise.all([...file.files].map((f) => f.text()))") == ["first", "second"]

    outside = tmp_path / "secret.txt"
    outside.write_text("no")
    (workspace_folder / "link.txt").symlink_to(outside)
    assert agent.error(*upload, workspace_folder / "missing.txt").startswith("not_found")
    for path in (outside, workspace_folder / "link.txt"):
        assert agent.error(*upload, path).startswith("denied_capability")
    assert agent.js("file.files.length") == 2


def test_upload_without_access_to_file_urls(visit, rig):
    # Turning that switch off would reload the extension, so Chrome's refusal is imitated instead.
    refuse_once = """{
        const real = chrome.debugger.sendCommand;
        chrome.debugger.sendCommand = async (target, method, params) => {
            if (method !== "DOM.setFileInputFiles") return real(target, method, params);
            chrome.debugger.sendCommand = real;
            throw new Error('{"code":-32000,"message":"Not allowed"}');
        };
    }"""
    agent = visit("form")
    (rig.home.project / "c.txt").write_text("한글")
    rig.chromium.evaluate(refuse_once)
    agent("upload", "--selector", "#file", "--file", "c.txt")
    assert agent.js("[file.files[0].name, file.files[0].type]") == ["c.txt", "text/plain"]
    assert agent.js("file.files[0].text()") == "한글"
    assert not trusted(agent, "change", "file")


def test_a_dialog_is_reported_and_blocks_the_page_until_answered(visit):
    agent = visit("obstacles")
    dialog = {"type": "prompt", "message": "Your name?"}
    assert agent("click", "--selector", "#ask")["dialog"] == dialog
    assert "conflict: A dialog (prompt)" in agent.error("snapshot")
    assert agent("dialog")["dialog"] == dialog
    agent("dialog", "accept", "--text", "Ada")
    assert agent.js("answer") == "Ada"

    assert agent("eval", "answer = confirm('Sure?')")["dialog"]["type"] == "confirm"
    agent("dialog", "dismiss")
    assert agent.js("answer") is False
    assert agent.error("dialog", "accept").startswith("not_found")
