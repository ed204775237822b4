"""`kill -9` at random moments, under panes that print and answer without pause."""

import random
import re
import sys
import time
from collections import Counter

import pytest

from tests.reliability import busy_program
from tests.reliability.answers import filed, wait_for_empty_spool
from tests.reliability.test_kill import STARTS_KILLED, kill_while_starting

SOAK = [pytest.mark.soak, pytest.mark.timeout(3600)]


@pytest.mark.parametrize(("kills", "count"), [(3, 2), pytest.param(200, 10, marks=SOAK)])
def test_no_program_dies_and_no_answer_is_lost_or_doubled(home, kills, count):
    home.configure("scrollback = 100000\n")
    enough, chance = home.root / "enough", random.Random(kills)
    home.start()
    panes = [
        home.create(sys.executable, "-IS", busy_program.__file__, enough) for _ in range(count)
    ]
    for _ in range(kills):
        time.sleep(chance.uniform(0.05, 0.8))  # the random moment
        home.kill()
        if chance.random() < STARTS_KILLED:
            kill_while_starting(home, chance.uniform(0, 0.6))
        home.start()
        assert list(map(identity, home.panes())) == list(map(identity, panes))

    enough.touch()
    expected, printed, lost = Counter(), 0, 0
    for pane in panes:
        home.wait(pane, "--text", "finished")
        text = home.read(pane, "--source", "history")
        turns = int(re.search(r"finished (\d+)", text)[1])
        expected.update((pane["id"], f"answer {turn + 1}") for turn in range(turns))
        shown = Counter(text.split("\n"))
        lines = list(map(str, range(turns * busy_program.LINES_PER_TURN)))
        assert [line for line in lines if shown[line] > 1] == [], "printed twice"
        printed += sum(map(size_of, lines))
        lost += sum(size_of(line) for line in lines if not shown[line])
    wait_for_empty_spool(home)
    assert filed(home) == expected
    assert lost <= kills * 4096  # one read, between the pty and the log
    print(f"{kills} kills, {expected.total()} answers, {lost} of {printed} bytes lost")


def identity(pane):
    return pane["id"], pane["pid"], pane["instanceId"], pane["alive"]


def size_of(line):
    return len(f"\x1b[31m{line}\x1b[m\r\n")
