"""Opening, flooding and closing panes leaks no descriptor, zombie or memory."""

import time

import psutil
import pytest

from tests.reliability.answers import complete
from tests.support import wait_until
from tests.support.repos import Repo

FLOODS = (
    "exec yes 'a flood of \033[31mred\033[m 한글 😀'",
    "exec cat /dev/urandom",
    "sleep 1000 & exec seq 1 999999999",
    "seq 1 20000; exit 3",
)
# Python's allocator keeps its high-water mark, so the baseline is taken after a warm-up.
WARM_UP_SHARE = 0.25
ALLOWED_GROWTH_MB = 15


def one_round(home):
    panes = [home.create("sh", "-c", flood, flags=["--focus"]) for flood in FLOODS]
    home.report(panes[0], "working")
    home.json("terminal", "wait", "--pane", panes[-1]["id"], "--exit", "--timeout", 120)
    assert complete(home, panes[0], "Done.")
    home.json("terminal", "restart", "--pane", panes[1]["id"], "--timeout", 60)
    for pane in panes:
        home.json("terminal", "close", "--pane", pane["id"], "--timeout", 60)


def run_for(home, seconds):
    deadline, rounds = time.monotonic() + seconds, 0
    while rounds == 0 or time.monotonic() < deadline:
        terminal = home.attach()
        one_round(home)
        terminal.close()
        rounds += 1
    return rounds


@pytest.mark.parametrize(
    "seconds", [0, pytest.param(600, marks=[pytest.mark.soak, pytest.mark.timeout(1200)])]
)
def test_nothing_leaks(server, seconds):
    Repo.create(server.project, {"a.txt": "one\n"})
    shell = server.create()
    process = psutil.Process(server.pid)
    holder = psutil.Process(shell["pid"]).parent()

    def programs():
        below = {*process.children(recursive=True), *holder.children(recursive=True)}
        return [each.pid for each in below - {holder}]

    def at_rest():
        wait_until(lambda: programs() == [shell["pid"]], describe=programs)
        return process.memory_info().rss / 1e6

    run_for(server, seconds * WARM_UP_SHARE)
    before = at_rest()
    descriptors = process.num_fds()
    rounds = run_for(server, seconds * (1 - WARM_UP_SHARE))
    after = at_rest()
    wait_until(lambda: process.num_fds() <= descriptors, describe=process.open_files)
    print(f"{rounds} rounds: {before:.0f} to {after:.0f} MB, {process.num_fds()} descriptors")
    assert not seconds or after - before < ALLOWED_GROWTH_MB
    assert [pane["id"] for pane in server.panes()] == [shell["id"]]
