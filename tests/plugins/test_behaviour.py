"""What the plugins do in cases that no capture holds, and when VibeLink is absent or broken."""

import json

import pytest

from tests.plugins.replay import HOSTS, capture, replay, words

every_host = pytest.mark.parametrize("host", HOSTS)


def edited(rows, old, new):
    return json.loads(json.dumps(rows, ensure_ascii=False).replace(old, new))


def position(rows, event):
    return next(index for index, row in enumerate(rows) if row["event"] == event)


@every_host
def test_outside_a_pane_nothing_is_run(host, tmp_path):
    assert replay(host, capture(host, "permission-approve"), tmp_path, ids={}) == []


@every_host
def test_a_removed_vibelink_does_not_disturb_the_agent(host, tmp_path):
    assert replay(host, capture(host, "permission-approve"), tmp_path, recorder=None) == []


@every_host
def test_a_noisy_failing_vibelink_that_reads_nothing_does_not_disturb_the_agent(host, tmp_path):
    rows = edited(capture(host, "plain"), "완료", "long " * 100_000)
    assert replay(host, rows, tmp_path, recorder="#!/bin/sh\necho no; echo no >&2; exit 2") == []


@every_host
def test_a_long_answer_arrives_whole(host, tmp_path):
    rows = edited(capture(host, "plain"), "완료", "긴 답 " * 100_000)
    answer = replay(host, rows, tmp_path)[-1].payload["vibelinkFinalResponse"]
    assert answer == f"Final answer for plain: {'긴 답 ' * 100_000} ✅"


@pytest.mark.parametrize("host", ["opencode", "opencode2", "pi", "omp"])
def test_events_of_an_unknown_shape_are_survived(host, tmp_path):
    rows = capture(host, "permission-approve")
    emptied = [{**row, "data": {}} for row in rows if not row["event"].startswith("(")]
    assert words(replay(host, emptied + capture(host, "plain"), tmp_path)).endswith("answer")


@pytest.mark.parametrize(
    ("host", "scenario", "kind", "message"),
    [
        ("opencode", "permission-approve", "permission", "bash: rm -rf ./build"),
        ("opencode", "question", "question", "Which colour?"),
        ("opencode2", "subagent-permission", "permission", "shell: rm -rf ./build"),
        ("opencode2", "question", "question", "Which colour?"),
        ("pi", "permission-approve", "permission", "Run command?"),
        ("omp", "permission-approve", "permission", "bash: rm -rf ./build"),
        ("omp", "question", "question", "Which colour?"),
        ("hermes", "permission-approve", "permission", "rm -rf ./build"),
        ("hermes", "question", "question", "Which colour?"),
    ],
)
def test_waiting_says_what_is_asked(host, scenario, kind, message, tmp_path):
    reports = replay(host, capture(host, scenario), tmp_path)
    asked = [report.payload for report in reports if report.word == "waiting"]
    assert asked == [{"kind": kind, "message": message}]


@pytest.mark.parametrize("host", ["opencode", "opencode2"])
def test_the_pane_waits_until_the_last_of_two_dialogs_is_answered(host, tmp_path):
    rows = capture(host, "permission-approve")
    at = position(rows, "permission.asked")
    asked, replied = rows[at], rows[position(rows, "permission.replied")]
    rows[at + 1 : at + 1] = edited([asked, replied], asked["data"]["id"], "another")
    reported = words(replay(host, rows, tmp_path))
    assert reported == "bind working waiting waiting waiting working answer"


@pytest.mark.parametrize("host", ["opencode", "opencode2"])
def test_a_dialog_that_gets_no_reply_ends_with_its_turn(host, tmp_path):
    rows = [row for row in capture(host, "permission-deny") if row["event"] != "permission.replied"]
    reported = words(replay(host, rows + capture(host, "plain"), tmp_path))
    assert reported == "bind working waiting interrupted working answer"


def test_opencode2_follows_a_turn_after_the_user_leaves_its_session(tmp_path):
    rows = capture("opencode2", "plain")
    for row in rows[position(rows, "session.step.started") :]:
        row["ctx"]["route"] = {"type": "home"}
    assert words(replay("opencode2", rows, tmp_path)) == "bind working answer"


@pytest.mark.parametrize(("job", "ending"), [("bash", "answer"), ("task", "working")])
def test_omp_has_answered_if_only_a_background_shell_runs(job, ending, tmp_path):
    rows = capture("omp", "plain")
    rows[-1]["data"]["willContinue"] = True
    rows[-1]["ctx"]["jobs"] = [{"type": "bash"}, {"type": job}]
    assert replay("omp", rows, tmp_path)[-1].word == ending


def test_omp_never_files_the_answer_of_an_earlier_turn(tmp_path):
    answered = capture("omp", "plain")
    no_reply = [row for row in answered if row["event"] != "message_end"]
    reported = words(replay("omp", answered + no_reply, tmp_path))
    assert reported == "working answer working interrupted"


def test_hermes_files_no_error_when_a_fallback_provider_answers(tmp_path):
    failed = capture("hermes", "api-error")
    turn = {key: failed[0]["data"][key] for key in ("session_id", "turn_id")}
    rescued = [
        {"event": "pre_api_request", "data": turn},
        {"event": "post_llm_call", "data": {**turn, "assistant_response": "Rescued."}},
    ]
    assert words(replay("hermes", failed + rescued, tmp_path)) == "bind working answer"


def test_hermes_ends_a_turn_that_was_interrupted_between_retries(tmp_path):
    rows = capture("hermes", "api-retry")
    cut_short = rows[: position(rows, "api_request_error") + 1]
    assert words(replay("hermes", cut_short, tmp_path)) == "bind working interrupted"


def test_hermes_does_not_wait_for_an_approval_that_a_model_gives(tmp_path):
    rows = edited(capture("hermes", "permission-approve"), '"surface": "cli"', '"surface": "smart"')
    assert words(replay("hermes", rows, tmp_path)) == "bind working answer"


def test_hermes_ignores_turns_of_a_chat_gateway(tmp_path):
    rows = edited(capture("hermes", "plain"), '"platform": "cli"', '"platform": "telegram"')
    assert words(replay("hermes", rows, tmp_path)) == "bind"
