"""How much of a pane's output is read at a time."""

import time

# A flood is parsed fastest in large pieces, but a key waits behind each piece.
READ_BYTES = 128 * 1024
READ_BYTES_WHILE_TYPING = 4 * 1024
TYPING_SECONDS = 0.5


class ReadBudget:
    """One for all panes, since a flood in any of them delays a key in every other."""

    def __init__(self) -> None:
        self._typing_until = 0.0

    def note_typing(self) -> None:
        self._typing_until = time.monotonic() + TYPING_SECONDS

    def bytes_now(self) -> int:
        return READ_BYTES_WHILE_TYPING if time.monotonic() < self._typing_until else READ_BYTES
