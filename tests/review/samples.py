"""Items to fill a store with."""

import itertools

from vibelink_tui.review.items import NewItem

NOON = 1_767_268_800.0  # 2026-01-01T12:00:00Z
_serial = itertools.count()


def new_item(text="Done.", **fields):
    serial = next(_serial)
    defaults = {
        "key": f"key-{serial}",
        "workspace_id": "w1",
        "workspace_name": "api",
        "pane_id": "p1",
        "agent": "claude",
        "created_at": NOON + serial,
    }
    return NewItem(text=text, **{**defaults, **fields})
