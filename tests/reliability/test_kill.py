"""`kill -9` at random moments while completions stream in."""

import itertools
import os
import random
import signal
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.reliability.answers import complete, filed, wait_for_empty_spool
from tests.support import wait_until
from vibelink_tui.review.inbox import DATABASE_NAME

PANES = 3
STARTS_KILLED = 0.25


@pytest.mark.parametrize(
    "rounds", [3, pytest.param(200, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]
)
def test_every_acknowledged_answer_is_there_exactly_once(server, rounds):
    chance, numbers = random.Random(rounds), itertools.count()
    pane_ids = [server.create()["id"] for _ in range(PANES)]
    sent, acknowledged = set(), set()

    def stream(pane, stop):
        # It goes on until the server is dead, so that the last answer is cut off or spooled.
        while not stop.is_set():
            answer = pane["id"], f"answer {next(numbers)}"
            sent.add(answer)
            if complete(server, pane, answer[1]):
                acknowledged.add(answer)

    for _ in range(rounds):
        panes, stop = server.panes(), threading.Event()
        assert [pane["id"] for pane in panes] == pane_ids
        with ThreadPoolExecutor(PANES) as pool:
            streams = [pool.submit(stream, pane, stop) for pane in panes]
            time.sleep(chance.uniform(0.05, 0.5))  # the random moment
            try:
                server.kill()
            finally:
                stop.set()
        for each in streams:
            each.result()
        if chance.random() < STARTS_KILLED:
            kill_while_starting(server, chance.uniform(0, 0.4))
        server.start()

    wait_for_empty_spool(server)
    found = filed(server)
    assert len(acknowledged) >= rounds
    assert acknowledged - found.keys() == set(), "lost"
    assert [answer for answer, count in found.items() if count > 1] == [], "doubled"
    assert found.keys() - sent == set(), "on the wrong pane"
    assert not server.set_aside()
    server.json("server", "stop")
    with closing(sqlite3.connect(server.data / DATABASE_NAME)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(f"{rounds} rounds, {len(sent)} sent, {len(acknowledged)} acknowledged")


def kill_while_starting(home, seconds):
    """While it restores the panes or files the spool."""
    with home.spawn("server", "start", stderr=subprocess.DEVNULL) as starter:
        pid = wait_until(lambda: home.pid)
        time.sleep(seconds)
        os.kill(pid, signal.SIGKILL)
        starter.communicate()
    wait_until(lambda: home.pid != pid)
