from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vibelink_tui.prompts.attempt import Attempt
from vibelink_tui.prompts.queue import (
    MAX_PROMPT_BYTES,
    MAX_QUEUED_PER_PANE,
    Doubt,
    Hold,
    Pause,
    Prompt,
    PromptQueue,
    PromptStatus,
    as_typed,
    clean_text,
    is_same_prompt,
)
from vibelink_tui.wire.errors import Conflict, InvalidArguments

PIECES = st.sampled_from(["\x1b[201~", "\x1b", "\x9b201~", "\r", "\n", "\x03", "\x7f", "\ud800"])


def queue_of(*texts):
    queue = PromptQueue()
    for moment, text in enumerate(texts):
        queue.add("p", "fake", text, moment)
    return queue


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3)), st.booleans())
def test_no_text_can_end_the_paste_or_press_a_key(pieces, bracketed):
    typed = as_typed(clean_text("x" + "".join(pieces)), bracketed=bracketed)
    controls = {char for char in typed if ord(char) < 0x20 or 0x7F <= ord(char) < 0xA0}
    assert controls <= (set("\n\t") if bracketed else set())


@pytest.mark.parametrize("text", ["", " \n\t", "x" * (MAX_PROMPT_BYTES + 1)], ids=len)
def test_empty_and_huge_prompts_are_refused(text):
    with pytest.raises(InvalidArguments):
        clean_text(text)


@pytest.mark.parametrize(
    ("text", "typed"),
    [("see @src/a.py", "see @src/a.py "), ("C:\\", "C:\\ "), ("mail a@b.c", "mail a@b.c")],
)
def test_an_ending_that_would_capture_enter_gets_a_space(text, typed):
    assert as_typed(text, bracketed=True) == typed


@pytest.mark.parametrize(
    ("sent", "reported", "same"),
    [
        ("fix the test\nplease", "fix the test please", True),
        ("read @a.py now", "read @a.py now\n--- content of a.py ---\nimport os", True),
        ("word " * 500 + "end", "word word word…", True),
        ("/review", "You are reviewing a change", True),
        ("fix the test", "<task-notification> build done", False),
        ("네", "아니요", False),
    ],
)
def test_a_reported_prompt_is_recognised(sent, reported, same):
    assert is_same_prompt(sent, reported) is same


def test_a_pause_spares_what_was_written_after_its_cause():
    queue = queue_of("before", "after")
    queue.pause("p", Pause.INTERRUPTED, written_before=0.5)
    assert [prompt.paused for prompt in queue] == [True, False]


def test_a_late_confirmation_ends_only_its_own_pause():
    queue = queue_of("a", "b")
    queue.pause("p", Pause.FAILED, written_before=0)
    queue.pause("p", Pause.UNCONFIRMED, written_before=1)
    queue.release("p", Pause.UNCONFIRMED)
    assert [prompt.paused for prompt in queue] == [True, False]


def test_each_prompt_says_why_it_waits():
    queue = queue_of("a", "b")
    queue.explain("p", Hold.WORKING)
    assert [prompt.reason for prompt in queue] == [Hold.WORKING, Hold.BEHIND]
    assert queue.explain("p", Hold.WORKING) == []


def test_a_prompt_that_was_going_in_is_neither_cancelled_nor_sent_again():
    queue = queue_of("a")
    queue.put(replace(queue.get("1"), status=PromptStatus.SENDING))
    with pytest.raises(Conflict):
        queue.at_rest("1")
    queue.recover()
    assert queue.queued("p") == []
    assert queue.get("1").reason == Doubt.RESTART


def test_a_runaway_script_cannot_fill_the_queue():
    with pytest.raises(Conflict):
        queue_of(*["again"] * (MAX_QUEUED_PER_PANE + 1))


@pytest.mark.parametrize(
    ("entered_at", "turns", "ours"),
    [
        (10, [("t1", "", 11)], "t1"),
        (10, [("t1", "", 9.99)], "t1"),
        (10, [("t0", "", 9)], None),
        (10, [("t1", "", 11), ("t2", "fix it", 12)], "t1"),
        (10, [("t1", "", 11), ("t1", "woke by myself", 11)], None),
        (10, [("t1", "woke by myself", 11), ("t2", "", 12)], None),
        (10, [("t1", "woke by myself", 11), ("t2", "fix it", 12)], "t2"),
        (10, [("t1", "fix it", 11), ("t1", "the user steers", 12)], "t1"),
        (None, [("t1", "", 11)], None),
        (None, [("t1", "", 11), ("t1", "fix it", 11)], "t1"),
    ],
)
def test_which_turn_a_prompt_started(entered_at, turns, ours):
    attempt = Attempt(Prompt("1", "p", "fake", "fix it", 0), entered_at)
    for turn in turns:
        attempt.see_turn(*turn)
    assert attempt.turn_id == ours
