"""Which turn a report belongs to."""

import itertools

import pytest

from vibelink_tui.adapters.evidence import Stamp
from vibelink_tui.agents.turns import LATE_ANSWER_SECONDS, Ending, Turns
from vibelink_tui.panes.agent_status import Outcome


@pytest.fixture
def turns():
    return Turns(map(str, itertools.count()).__next__)


@pytest.mark.parametrize(
    ("first", "second", "same_turn"),
    [
        (("A", None), ("A", None), True),
        (("A", None), ("", None), True),
        (("", None), ("A", None), True),
        (("A", None), ("B", None), False),
        (("A", "t1"), ("B", "t1"), True),
        (("A", "t1"), ("A", "t2"), False),
    ],
)
def test_more_work_is_the_same_turn_unless_its_id_or_prompt_differs(
    turns, first, second, same_turn
):
    assert (turns.work(Stamp(1), *first) is turns.work(Stamp(2), *second)) == same_turn


@pytest.mark.parametrize(
    ("raised", "prompt"),
    [(0, ""), (1.5, "A"), (2 + LATE_ANSWER_SECONDS + 1, ""), (100, "B"), (500, "B")],
)
def test_a_completion_answers_the_turn_that_had_begun_and_was_not_long_over(turns, raised, prompt):
    turns.work(Stamp(1), "A")
    turns.abort(Outcome.INTERRUPTED, 2)
    turns.work(Stamp(100), "B")
    assert turns.claim(Stamp(raised)).prompt == prompt


def test_a_turn_is_answered_once(turns):
    turn = turns.work(Stamp(1), "A")
    assert turns.claim(Stamp(2)) is turn
    assert turns.claim(Stamp(2)) is not turn


@pytest.mark.parametrize(
    ("first", "guessed", "second", "stands"),
    [
        (Outcome.INTERRUPTED, False, Outcome.EXITED, Outcome.INTERRUPTED),
        (Outcome.INTERRUPTED, True, Outcome.EXITED, Outcome.EXITED),
        (Outcome.INTERRUPTED, False, Outcome.FAILED, Outcome.FAILED),
    ],
)
def test_the_first_word_on_an_ending_stands_unless_it_was_a_guess_or_an_error_follows(
    turns, first, guessed, second, stands
):
    turn = turns.work(Stamp(1))
    turns.stop(Ending(first, 2, 4, guessed=guessed))
    turns.stop(Ending(second, 3, 5))
    assert turn.ending.outcome is stands
