"""Many panes that report at once, each through the real hook command."""

from collections import Counter

import pytest

from tests.reliability.answers import filed, wait_for_empty_spool
from tests.support import wait_until

REPORTER = """
read go
for n in $(seq "$1"); do
    "$VIBELINK_CLI_EXE" terminal state --agent-id bot --state working
    echo "$VIBELINK_PANE_ID answer $n" >"$VIBELINK_PANE_ID.txt"
    "$VIBELINK_CLI_EXE" terminal complete --agent-id bot --hook-stdin <"$VIBELINK_PANE_ID.txt"
done
touch "$VIBELINK_PANE_ID.done"
exec cat
"""


@pytest.mark.parametrize(
    ("panes", "each"),
    [(5, 4), pytest.param(50, 100, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])],
)
def test_no_completion_is_lost_doubled_or_on_the_wrong_pane(server, panes, each):
    ids = [server.create("sh", "-c", REPORTER, "sh", each)["id"] for _ in range(panes)]
    for pane_id in ids:
        server.json("terminal", "send", "--pane", pane_id, "--key", "enter", "--timeout", 60)
    wait_until(lambda: len(list(server.project.glob("*.done"))) == panes, timeout=3000)
    wait_for_empty_spool(server)
    expected = Counter((i, f"{i} answer {n}") for i in ids for n in range(1, each + 1))
    found = filed(server)
    assert (expected - found, found - expected) == (Counter(), Counter())
    wait_until(lambda: {pane["state"] for pane in server.panes()} == {"idle"})
