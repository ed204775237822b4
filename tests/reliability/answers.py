"""Completions through the real hook command, and the check that each was filed once."""

import json
from collections import Counter

from tests.support import wait_until


def complete(home, pane, text):
    """Whether the hook was told that its answer is safe, filed or spooled."""
    result = home.run(
        *("--json", "terminal", "complete", "--agent-id", "bot", "--hook-stdin"),
        input=json.dumps({"last_assistant_message": text}),
        env=home.variables(pane),
    )
    return json.loads(result.stdout)["ok"]


def filed(home):
    """How often each (pane id, answer) is in Review."""
    items = home.json("review", "list", "--limit", 1_000_000, "--timeout", 60)
    return Counter((item["paneId"], item["summary"]) for item in items)


def wait_for_empty_spool(home):
    wait_until(lambda: not list(home.data.glob("spool/*.report")), timeout=120)
