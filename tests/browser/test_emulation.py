"""`emulate`: what it changes, for which tab, and until when."""

from tests.support import wait_until

PAGE = "viewport-drag-point"


def test_size_and_scheme_apply_to_one_tab_and_outlast_a_navigation(visit, new_agent, site):
    agent, other = visit(PAGE), new_agent()
    other("new-tab", site.url(PAGE))
    agent("emulate", "--size", "375x700")
    assert agent("emulate", "--scheme", "dark")["emulation"] == {
        "size": "375x700",
        "scheme": "dark",
    }
    assert agent.get("text", "h1") == "Mobile Dark"
    assert other.get("text", "h1").strip() == "Desktop"
    agent("navigate", site.url(PAGE, "localhost"))
    assert agent.get("text", "h1") == "Mobile Dark"
    picture = agent("screenshot")
    assert (picture["width"], picture["height"]) == (375, 700)
    assert agent("emulate", "--reset")["emulation"] == {}
    wait_until(lambda: agent.get("text", "h1").strip() == "Desktop")


def test_a_device_has_its_screen_and_its_name_and_takes_clicks(visit):
    agent = visit("obstacles")
    agent("emulate", "--device", "iphone")
    facts = "[screen.width, devicePixelRatio, navigator.maxTouchPoints > 0, navigator.userAgent]"
    *screen, user_agent = agent.js(facts)
    assert screen == [393, 3, True]
    assert "iPhone" in user_agent
    agent("click", "--selector", "#far")
    assert agent.js("clicks") == ["far"]


def test_locale_and_offline(visit, new_agent, site):
    agent, other = visit(PAGE), new_agent()
    other("new-tab", site.url(PAGE))
    fetch = "fetch('/language').then((r) => r.text(), () => 'offline')"
    agent("emulate", "--locale", "de_DE", "--offline")
    assert agent.js("[navigator.language, 1234.5.toLocaleString()]") == ["de-DE", "1.234,5"]
    assert agent.js(fetch) == "offline"
    assert other.js("1234.5.toLocaleString()") == "1,234.5"
    assert "en-US" in other.js(fetch)
    agent("emulate", "--online")
    assert "de-DE" in agent.js(fetch)


def test_it_ends_when_the_tab_is_let_go(visit, new_agent, rig):
    agent, onlooker = visit(PAGE), new_agent()
    tab = agent("emulate", "--scheme", "dark")["id"]

    def is_dark():
        return "Dark" in rig.chromium.evaluate("document.body.innerText", PAGE)

    assert is_dark()
    agent("release-tab")
    wait_until(lambda: not is_dark())
    assert "This pane has no tab" in agent.error("get", "title")

    onlooker("use-tab", tab)
    agent("emulate", "--scheme", "dark", "--tab", tab)
    rig.home.json("terminal", "close", "--pane", agent.env["VIBELINK_PANE_ID"])
    wait_until(lambda: not is_dark())


def test_bad_values_change_nothing(visit):
    agent = visit(PAGE)
    for words in (
        "--size 0x0",
        "--size wide",
        "--locale ?",
        "--device pager",
        "--offline --online",
    ):
        assert agent.error("emulate", "--scheme", "dark", *words.split()).startswith("invalid_arg")
    assert agent("emulate")["emulation"] == {}
