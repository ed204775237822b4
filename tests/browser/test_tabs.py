"""Many agents in one browser: whose tab is whose, the pause, the policy, and faults."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.browser.driver import popup_of
from tests.support import wait_until


def user_tab(agent):
    return next(tab for tab in agent("tabs") if tab["active"])


def wait_until_running(agent, verb):
    wait_until(
        lambda: any((a["action"], a["outcome"]) == (verb, "running") for a in agent("activity"))
    )


def test_navigation_and_history(agent, site):
    opened = agent("new-tab", "--url", site.url("form"))
    assert opened == {"id": opened["id"], "url": site.url("form"), "title": "Form"}
    assert "no page to go back to" in agent.error("back")
    assert agent("navigate", "--url", site.url("sign-in", "localhost"))["title"] == "Sign in"
    assert agent("back") == opened
    assert agent("forward")["title"] == "Sign in"
    assert "no page to go forward to" in agent.error("forward")
    agent.js("window.marker = 1")
    agent("reload")
    assert agent.js("window.marker") is None
    assert agent("close-tab")["title"] == "Sign in"
    assert opened["id"] not in [tab["id"] for tab in agent("tabs")]


def test_a_sign_in_is_seen_by_a_later_agent(visit, new_agent, site):
    first = visit("sign-in")
    first("fill", "--ref", first.ref('textbox "User"'), "--text", "ada")
    first("fill", "--ref", first.ref('textbox "Password"'), "--text", "correct horse")
    assert first("click", "--ref", first.ref('button "Sign in"'))["url"] == site.url("account")
    later = new_agent()
    later("navigate", "--url", site.url("account"))
    assert later.get("text", "h1") == "Signed in as ada"
    assert "correct horse" not in str(later("activity"))


def test_each_pane_has_its_own_tab_and_none_falls_back_on_the_users(new_agent, site):
    one, other = new_agent(), new_agent()
    mine = user_tab(one)
    assert one.error("snapshot").startswith("not_found: This pane has no tab")
    one("navigate", "--url", site.url("form"))
    other("new-tab", "--url", site.url("sign-in"))
    assert (one.get("title"), other.get("title")) == ("Form", "Sign in")
    assert other.error("click", "--ref", one.ref('button "Save"')).startswith("stale_ref")
    assert user_tab(one) == mine

    assert one("get", "url", "--tab", mine["id"])["value"] == "about:blank"
    assert one.get("title") == "Form"
    one("close-tab")
    assert one.error("get", "title").startswith("not_found")
    (others,) = (tab for tab in other("tabs") if tab["current"])
    one("use-tab", others["id"])
    assert one.get("title") == "Sign in"


def test_closing_a_pane_lets_go_of_its_tab(new_agent, rig, site):
    agent = new_agent()
    tab = agent("new-tab", "--url", site.url("form"))["id"]
    in_use = f"chrome.storage.session.get().then(({{ state }}) => state.tabIds.includes({tab}))"
    assert rig.chromium.evaluate(in_use)
    rig.home.json("terminal", "close", "--pane", agent.env["VIBELINK_PANE_ID"])
    wait_until(lambda: not rig.chromium.evaluate(in_use))


def test_activity_says_who_did_what_where(new_agent, site):
    agent = new_agent(reports_as="codex")
    agent("new-tab", "--url", site.url("form?token=abc"))
    agent("click", "--selector", "#save")
    latest = agent("activity")[0]
    assert [latest[name] for name in ("who", "action", "site", "element", "outcome")] == [
        "codex · shop", "click", f"127.0.0.1:{site.port}", 'button#save "Save"', "ok",
    ]  # fmt: skip


def test_pause_stops_everything_and_an_agent_cannot_resume(visit, new_agent):
    user, agent = visit("form"), new_agent(reports_as="codex")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(user.error, "wait", "--text", "Never")
        wait_until_running(user, "wait")
        user("pause")
        assert waiting.result().startswith("denied_capability: The user has paused")
    for command in (("tabs",), ("new-tab",), ("resume",)):
        assert agent.error(*command).startswith("denied_capability")
    user("resume")
    assert user.get("title") == "Form"


def test_the_popup_shows_the_connection_and_tabs_and_pauses(visit, rig):
    agent = visit("form")
    with popup_of(rig.chromium) as popup:
        wait_until(lambda: "Connected to VibeLink" in popup("document.body.innerText"))
        wait_until(lambda: "Form" in popup("tabs.innerText"))
        popup("pause.click()")
        agent.wait_for_status(paused=True)
        assert agent.error("get", "title").startswith("denied_capability")
        agent("resume")
        wait_until(lambda: not popup("pause.checked"))


def test_denied_sites(agent, rig, site):
    bank = site.url("form", "www.bank.test")
    tab = agent("new-tab", "--url", bank)["id"]
    with rig.settings('deny_sites = ["bank.test", "localhost"]'):
        for command in (
            ("snapshot",),
            ("eval", "1"),
            ("screenshot",),
            ("console",),
            ("new-tab", bank),
        ):
            assert agent.error(*command).startswith("denied_capability: www.bank.test is denied")
        assert [each["title"] for each in agent("tabs") if each["id"] == tab] == ["(denied)"]
        assert "is denied" in agent.error("navigate", site.url(f"redirect?to={bank}"))

        agent("navigate", site.url("frames"))
        assert "Far button" not in agent("snapshot")["text"]
        assert agent.get("count", "#far") == 0
        assert "localhost is denied" in agent.error("screenshot")
        assert "is denied" in agent.error("back")


def test_file_pages_and_outside_uploads_need_the_config(agent, rig, tmp_path):
    page = tmp_path / "local.html"
    page.write_text("<title>Local</title><input type=file>")
    assert "allow_file_pages" in agent.error("new-tab", "--url", page.as_uri())
    with rig.settings("allow_file_pages = true\nallow_uploads_outside_workspace = true"):
        assert agent("new-tab", "--url", page.as_uri())["title"] == "Local"
        agent("upload", "--selector", "input", "--file", page)
    assert "allow_file_pages" in agent.error("get", "text")


@pytest.mark.parametrize(
    "url", ["chrome://version", "javascript:alert(1)", "view-source:about:blank"]
)
def test_pages_that_are_not_the_web_are_refused(agent, url):
    assert agent.error("navigate", "--url", url).startswith("denied_capability")


def test_a_chrome_tab_is_refused(agent, rig):
    create = "chrome.tabs.create({ url: 'chrome://version', active: false })"
    tab = rig.chromium.evaluate(create)["id"]
    assert "chrome://" in agent.error("snapshot", "--tab", tab)


def test_a_tab_that_the_user_closes(agent, rig, site):
    tab = agent("new-tab", "--url", site.url("form"))["id"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.error, "eval", "new Promise(() => { document.title = 'Go' })")
        wait_until(lambda: "Go" in [each["title"] for each in agent("tabs")])
        rig.chromium.evaluate(f"chrome.tabs.remove({tab})")
        assert waiting.result().startswith("stale_target")
    assert agent.error("get", "title").startswith("stale_target: The tab was closed")
    assert agent.error("get", "title", "--tab", 1).startswith("not_found")
    assert agent("navigate", "--url", site.url("form"))["id"] != tab


def test_a_discarded_tab_says_so_and_reload_revives_it(agent, rig, site):
    url = site.url("sign-in?discarded")
    tab = rig.chromium.evaluate(f"chrome.tabs.create({{ url: '{url}', active: false }})")["id"]
    wait_until(lambda: rig.chromium.evaluate(f"chrome.tabs.get({tab})")["status"] == "complete")
    tab = rig.chromium.evaluate(f"chrome.tabs.discard({tab})")["id"]
    assert "discarded" in agent.error("snapshot", "--tab", tab)
    assert agent("reload", "--tab", tab)["title"] == "Sign in"


def test_a_crashed_tab_says_so_and_reload_revives_it(agent, rig, site):
    agent("new-tab", "--url", site.url("form?crashing", "crash.test"))
    rig.chromium.crash("form?crashing")
    wait_until(lambda: "has crashed" in str(agent.reply("get", "title")))
    assert agent("reload")["title"] == "Form"


def test_a_site_that_is_down_or_never_answers(visit, site):
    agent = visit("form")
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{bound_but_deaf.getsockname()[1]}"
        assert "ERR_CONNECTION_REFUSED" in agent.error("new-tab", "--url", down)
    assert agent.get("title") == "Form"
    assert agent.error("navigate", "--url", site.url("never"), timeout=1).startswith("timeout")
    assert agent("navigate", "--url", site.url("sign-in"))["title"] == "Sign in"
