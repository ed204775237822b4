import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vibelink_tui.agents.program_status import MAX_RECORDS, Activity, Record, StatusBoard, parse


def encoded(raw):
    return base64.b64encode(raw).decode()


def board(*bodies):
    result = StatusBoard()
    for body in bodies:
        result.apply(parse(body))
    return result


def test_bad_pairs_and_unknown_keys_are_skipped_and_the_last_duplicate_wins():
    body = f"junk:state=idle:x=1:state=blocked:kind=auth:app=a:msg={encoded('é'.encode())[:-1]}"
    assert parse(body) == Record(Activity.BLOCKED, (), "a", "auth", "é")


@pytest.mark.parametrize(
    "body",
    [
        "app=a",
        "state=asleep",
        "state=idle:msg=!",
        "state=idle:msg=é",
        "state=idle:msg=" + encoded(b"\xff"),
        "state=idle:msg=" + encoded(b"\x1b[2J"),
        "state=idle:msg=" + encoded(b"x" * 2049),
        "state=idle:title=" + encoded(b"x" * 193),
        "state=idle:id=" + "x" * 129,
        "state=idle:id=" + "/".join("abcdefghi"),
        "state=idle:x=" + "x" * 4096,
    ],
    ids=lambda body: body[:24],
)
def test_a_report_that_breaks_a_rule_is_dropped(body):
    assert parse(body) is None


@settings(derandomize=True, max_examples=100)
@given(st.text(), st.text())
def test_no_text_raises(message, rest):
    record = parse(f"state=idle:msg={message}:{rest}")
    assert record is None or isinstance(record, Record)


def test_a_blocked_child_shows_through_its_root_until_it_is_cleared():
    bodies = ["state=idle", "state=blocked:id=a/b", "state=working:id=ab"]
    assert board(*bodies).reading.path == ("a", "b")
    cleared = board(*bodies, "state=clear:id=a")
    assert (cleared.reading.activity, len(cleared)) == (Activity.IDLE, 2)
    assert len(board(*bodies, "state=clear")) == 0


def test_a_flood_of_children_cannot_push_out_the_root():
    flooded = board("state=done", *(f"state=working:id={n}" for n in range(1000)))
    assert (len(flooded), flooded.reading.activity) == (MAX_RECORDS, Activity.DONE)
