"""Which of our copies a host's events may have outdated. No I/O.

An event is only a cue to ask again, so that none can be lost or counted twice.
"""

import re
from enum import Flag, auto

MAX_HELD_BYTES = 256  # of a line that has yet to end: its type comes first

_FAMILY = re.compile(rb'"type": ?"([a-z]*)')


class Stale(Flag):
    NOTHING = 0
    PANES = auto()
    TASKS = auto()
    ITEMS = auto()
    ALL = PANES | TASKS | ITEMS


# A task's panes, and what a queued one waits for, change with no event of its own.
_BY_FAMILY = {
    b"pane": Stale.PANES | Stale.TASKS,
    b"state": Stale.PANES | Stale.TASKS,
    b"turn": Stale.PANES,
    b"task": Stale.TASKS,
    b"review": Stale.ITEMS | Stale.TASKS,
    b"prompt": Stale.NOTHING,  # the outbox is looked at after every cue
    b"notice": Stale.NOTHING,
}


class CueReader:
    def __init__(self) -> None:
        self._held = b""

    def feed(self, data: bytes) -> Stale:
        """Any other line, such as the first or one of a newer release, outdates everything."""
        *lines, rest = (self._held + data).split(b"\n")
        self._held, stale = rest[:MAX_HELD_BYTES], Stale.NOTHING
        for line in lines:
            family = _FAMILY.search(line, 0, MAX_HELD_BYTES)
            stale |= _BY_FAMILY.get(family[1] if family else b"", Stale.ALL)
        return stale
