"""Every captured scenario, through the real plugin and on into a real server."""

import json

import pytest

from tests.plugins.replay import HERE, HOSTS, capture, replay, words
from tests.support import Home, wait_until


def answer(topic):
    return ("answer", f"do {topic.upper()}", f"Final answer for {topic}: 완료 ✅")


def error(text, prompt="do FAIL"):
    return ("error", prompt, text)


PLAIN = "working answer"
ASKS = "working waiting working answer"
REFUSED = "working waiting working interrupted"
CUT_SHORT = "working interrupted"
FAILS = "working error"
REJECTED = "mock rejected the request"

# For each scenario: what the plugin reports (leaving out `bind`), then the items that are filed.
EVERY_AGENT = {
    "startup": ("",),
    "exit": ("",),
    "plain": (PLAIN, answer("plain")),
    "resume": (PLAIN, answer("plain")),
    "permission-approve": (ASKS, answer("shell")),
    "interrupt": (CUT_SHORT,),
    "api-error": (FAILS, error(REJECTED)),
    "api-retry": (PLAIN, answer("flaky")),
}
EITHER_OPENCODE = {
    **EVERY_AGENT,
    "permission-deny": (REFUSED, error("denied", "do SHELL")),
    "question": (ASKS, answer("ask")),
    "question-dismiss": (REFUSED, error("denied", "do ASK")),
    "subagent": (PLAIN, answer("sub")),
    "subagent-permission": (ASKS, answer("nest")),
}
EXPECTED = {
    "opencode": {
        **EITHER_OPENCODE,
        "interrupt-tool": (CUT_SHORT,),
        "run-mode": (PLAIN, ("answer", '"do PLAIN"', answer("plain")[2])),
    },
    "opencode2": {
        **EITHER_OPENCODE,
        "two-panes:p1": ("",),
        "two-panes:p2": (PLAIN, answer("plain")),
    },
    "pi": {
        **EVERY_AGENT,
        "permission-deny": (ASKS, answer("shell")),
        "interrupt-tool": (CUT_SHORT,),
        "new-session": ("",),
        "print-mode": ("",),
    },
    "omp": {
        **EVERY_AGENT,
        "permission-deny": (ASKS, answer("shell")),
        "question": (ASKS, answer("ask")),
        "subagent": (ASKS, answer("sub")),
        "new-session": ("",),
    },
    "hermes": {
        **EVERY_AGENT,
        "permission-deny": (ASKS, answer("shell")),
        "question": (ASKS, answer("ask")),
        "interrupt-tool": (CUT_SHORT,),
        "interrupt-permission": (REFUSED,),
        "interrupt-by-message": (f"{CUT_SHORT} {PLAIN}", answer("plain")),
        "api-error-exhausted": (FAILS, error("mock internal server error", "do DOWN")),
        "new-session": (PLAIN, answer("plain")),
        # The subagent's result wakes Hermes for a second turn, during which its hidden review runs.
        "subagent": (f"{PLAIN} {PLAIN}", answer("sub"), ("answer", "<trimmed>", "Child answer.")),
        "tui": (f"{PLAIN} {ASKS}", answer("plain"), answer("shell")),
    },
}


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("captures"))
    yield home.start()
    home.close()


@pytest.mark.parametrize("host", HOSTS)
def test_every_capture_has_an_expectation(host):
    captured = {path.stem for path in (HERE / "captures" / HOSTS[host].captures).iterdir()}
    assert captured == {scenario.partition(":")[0] for scenario in EXPECTED[host]}


@pytest.mark.parametrize(
    ("host", "scenario"), [(host, scenario) for host in HOSTS for scenario in EXPECTED[host]]
)
def test_states_and_items(host, scenario, shared_server, tmp_path):
    expected_reports, *expected_items = EXPECTED[host][scenario]
    reports = replay(host, capture(host, *scenario.split(":")), tmp_path)
    assert words(report for report in reports if report.word != "bind") == expected_reports
    if not reports:
        return

    pane = shared_server.create("cat")
    variables = shared_server.variables(pane)
    for report in reports:
        shared_server.json(*report.arguments, input=json.dumps(report.payload), env=variables)
        shown = shared_server.pane(pane)
        state = report.word if report.word in ("working", "waiting") else "idle"
        assert (shown["agent"], shown["state"]) == (HOSTS[host].agent, state)

    def listed():
        return shared_server.json("review", "list", "--pane", pane["id"])

    wait_until(lambda: len(listed()) >= len(expected_items))
    items = listed()
    for item, (kind, prompt, text) in zip(reversed(items), expected_items, strict=True):
        filed = shared_server.json("review", "show", item["id"])
        assert (filed["kind"], filed["prompt"]) == (kind, prompt)
        assert text in filed["text"] if kind == "error" else text == filed["text"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_names_the_conversation_to_resume(host, tmp_path):
    rows = capture(host, "resume")
    started, ended = replay(host, rows, tmp_path)[-2:]
    assert started.payload["session_id"] == ended.payload["session_id"]
    assert json.dumps(ended.payload["session_id"]) in json.dumps(rows)
