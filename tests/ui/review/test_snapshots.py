"""Review as a real terminal shows it. `UPDATE_SNAPSHOTS=1` rewrites the files in snapshots/.

Look at one with `python -m scripts.picture FILE out.png [--light]`. Review uses only the
terminal's own palette, so dark and light terminals get the same screen but for a diff's tints.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.ui.review.scene import open_review, working_day

SNAPSHOTS = Path(__file__).with_name("snapshots")
ESCAPE = "\x1b[27u"
SCENES = [  # a name, the keys that lead there, and words that show it has been reached
    ("waiting", "", "Run this command?"),
    ("answering", "\r", "Your keys go to codex"),
    ("answer", "\x02j", "3 files"),
    ("comment", "\rjcKeep the retry, it covers the proxy", "it covers the proxy"),
    (None, "\rd", "auth/session.py modified"),
    ("diff", "njjjcWhy not asyncio?\r", "r send 2 comments"),
    ("reply", "hrNearly there.\nTwo things:", "Two things:"),
    ("search", ESCAPE + "/rate 토", "Nothing matches"),
    ("keys", ESCAPE + "?", "Next item, block or line"),
]


def steady(ansi):
    """The one age that cannot be set, that of the wait, is blanked."""
    ansi = re.sub(r"waiting \d+[sm][^\n]*", "waiting\x1b[0m", ansi)
    return re.sub(r"[ \d]\d[sm] │", "  … │", ansi) + "\n"


@pytest.mark.parametrize("light", [False, True], ids=["dark", "light"])
@pytest.mark.parametrize(("cols", "rows"), [(80, 24), (160, 45)])
def test_review_looks_as_it_did(server, cols, rows, light):
    working_day(server)
    outer = open_review(server, cols, rows, light=light)
    for name, keys, words in SCENES:
        outer.type(keys)
        outer.wait_for(words)
        if name is None:
            continue
        tinted = name in ("diff", "reply")
        snapshot = SNAPSHOTS / f"{name}-{cols}x{rows}{'-light' * (light and tinted)}.ansi"
        if os.environ.get("UPDATE_SNAPSHOTS") and (tinted or not light):
            update(snapshot, outer)
        expected = snapshot.read_text()
        with suppress(AssertionError):  # the comparison below explains a difference better
            outer.wait_until(lambda expected=expected: steady(outer.ansi) == expected)
        assert steady(outer.ansi).splitlines() == expected.splitlines(), name
        outside = r"[\[;]38[;:][25][;:]" if tinted else r"[\[;][34]8[;:]"
        assert not re.search(outside, expected), "a colour from outside the palette"


def update(snapshot, outer):
    """Write the screen once it has stopped changing."""
    seen = []
    outer.wait_until(lambda: seen.append(steady(outer.ansi)) or seen[-10:] == seen[-1:] * 10)
    snapshot.parent.mkdir(exist_ok=True)
    snapshot.write_text(seen[-1])
