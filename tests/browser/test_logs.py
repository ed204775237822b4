"""The console and the network, as an agent that is debugging reads them."""

import json
import threading

import pytest
from websockets.sync.server import serve

from tests.support import wait_until


def logged(agent, part):
    return wait_until(lambda: [each for each in agent("console") if part in each["text"]])[-1]


def request_to(agent, part):
    listed = wait_until(lambda: [r for r in agent("network", "--filter", part) if r["status"]])
    return listed[-1]["id"]


def test_console_lists_and_clears(visit):
    agent = visit("form")
    agent.js("console.warn('careful', 3, { a: 1 }); setTimeout(() => { throw new Error('late') })")
    assert logged(agent, "Error: late")["level"] == "error"
    cleared = [(each["level"], each["text"]) for each in agent("console", "--clear")]
    assert ("warning", "careful 3 {a: 1}") in cleared
    assert not [each for each in agent("console") if "careful" in each["text"]]


def test_messages_are_worded_in_full_with_their_source(visit, site):
    agent = visit("console")
    failure = logged(agent, "Order failed")
    assert '{errors: [{quantity: "must be an integer"}]' in failure["text"]
    messages = {each["text"]: each["source"] for each in agent("console")}
    assert messages["User ada has 3 items"] == site.url("console:5")
    assert {"styled", "[{id: 1}, {id: 2}]"} <= messages.keys()
    assert '{a: 1, b: 2, c: 3, d: 4, e: 5, error: "the sixth key"}' in messages
    assert site.url("missing.js") in messages.values()


def test_an_object_is_shown_as_it_was_and_its_getters_are_not_run(visit):
    agent = visit("form")
    agent.js(
        "window.o = { in: { n: 1 }, get trap() { window.ran = true } }; o.o = o; console.log(o)"
    )
    logged(agent, "in:")
    agent.js("o.in.n = 2")
    assert logged(agent, "in:")["text"] == "{in: {n: 1}, trap: (getter), o: (circular)}"
    assert agent.js("window.ran") is None


def test_an_error_shows_its_fields_and_its_cause(visit):
    agent = visit("form")
    agent.js("""
        const error = new Error("Refused", { cause: new TypeError("no") });
        console.error(Object.assign(error, { response: { status: 422 } }));
    """)
    first, place = logged(agent, "Refused")["text"].splitlines()[:2]
    assert first == "Error: Refused {response: {status: 422}, cause: TypeError: no}"
    assert place.startswith("    at ")


def test_messages_of_earlier_pages_are_marked(visit, site):
    agent = visit("console?bug")
    assert logged(agent, "notDefined")["source"] == site.url("console?bug:3")
    agent("navigate", site.url("console"))
    assert logged(agent, "notDefined")["pagesAgo"] == 1
    earlier, this = agent.text("console").split("── This page: ")
    assert earlier.startswith("── An earlier page: ")
    assert "notDefined" in earlier
    assert "notDefined" not in this
    agent("navigate", "about:blank")
    assert agent.text("console").endswith("── This page has logged nothing.\n")


def test_network_records_from_the_first_load(visit, site):
    agent = visit("redirect?to=/form")
    agent.js("fetch('/missing').then((response) => response.text())")
    seen = [
        (each["url"], each["status"]) for each in agent("network") if "favicon" not in each["url"]
    ]
    assert seen[-3:] == [
        (site.url("redirect?to=/form"), 302),
        (site.url("form"), 200),
        (site.url("missing"), 404),
    ]
    assert [each["type"] for each in agent("network", "--filter", "missing")] == ["Fetch"]


@pytest.mark.parametrize(
    "body",
    [
        "JSON.stringify(fields)",
        "JSON.stringify({ variables: JSON.stringify(fields) })",
        "new URLSearchParams(fields)",
        "form",
    ],
)
def test_bodies_are_shown_on_request_and_without_secrets(visit, body):
    agent = visit("form")
    agent.js(f"""
        const fields = {{ user: "ada", password: 'a"s3cret', jwt: "s3cret" }};
        const form = new FormData();
        for (const pair of Object.entries(fields)) form.append(...pair);
        const headers = {{ Authorization: "Bearer s3cret", "Api-Key": "s3cret", "X-Mode": "fast" }};
        fetch("/api/orders", {{ method: "POST", headers, body: {body} }}).then((r) => r.text())
    """)
    request_id = request_to(agent, "orders")
    assert "integer" not in json.dumps(agent("network"))
    shown = agent("network", request_id)
    assert "must be an integer" in shown["responseBody"]
    assert "ada" in shown["requestBody"]
    assert shown["requestHeaders"]["X-Mode"] == "fast"
    assert "s3cret" not in json.dumps(shown) + agent.text("network", request_id)
    assert agent("network", request_id, "--max-chars", 5)["responseBody"].startswith('{"err…')
    assert agent.error("network", "r999").startswith("not_found")
    agent.js("document.cookie = 'sid=; max-age=0'")


def test_a_websocket_has_a_row_and_its_messages(visit):
    agent = visit("form")
    with serve(lambda peer: [peer.send(text.upper()) for text in peer], "127.0.0.1", 0) as echo:
        threading.Thread(target=echo.serve_forever, daemon=True).start()
        agent.js(f"""new Promise((done) => {{
            const socket = new WebSocket("ws://127.0.0.1:{echo.socket.getsockname()[1]}/live");
            socket.onopen = () => socket.send("ping");
            socket.onmessage = () => (socket.close(), done());
        }})""")
    shown = agent("network", request_to(agent, "/live"))
    assert (shown["type"], shown["status"]) == ("WebSocket", 101)
    assert [tuple(each.values()) for each in shown["messages"]] == [
        ("sent", "ping"),
        ("received", "PING"),
    ]


def test_what_a_denied_page_fetched_is_not_shown(visit, rig, site):
    agent = visit("form")
    agent("navigate", site.url("form", "bank.test"))
    agent.js(
        f"fetch('{site.url('balance')}', {{ mode: 'no-cors' }}).then(() => console.log('rich'))"
    )
    request_id = request_to(agent, "balance")
    agent("navigate", site.url("form"))
    with rig.settings('deny_sites = ["bank.test"]'):
        assert agent("network", "--filter", "balance") == []
        assert agent.error("network", request_id).startswith("not_found")
        assert "rich" not in agent.text("console")
