"""Compresses a pane's history when its output pauses, so that a flood never pays for that."""

import asyncio

from vibelink_tui.terminal import Terminal

PAUSE_SECONDS = 0.15
BETWEEN_PARTS_SECONDS = 0.002  # keys and other panes get their turn


class HistoryPacker:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._is_waiting = False
        self._had_output = False

    def note_output(self) -> None:
        self._had_output = True
        if not self._is_waiting:
            self._wait(PAUSE_SECONDS)

    def _wait(self, seconds: float) -> None:
        self._is_waiting, self._had_output = True, False
        asyncio.get_running_loop().call_later(seconds, self._pack_if_paused)

    def _pack_if_paused(self) -> None:
        self._is_waiting = False
        if self._had_output:  # streaming panes share one waking of the loop
            self._wait(PAUSE_SECONDS - asyncio.get_running_loop().time() % PAUSE_SECONDS)
        elif self._terminal.pack_history():
            self._wait(BETWEEN_PARTS_SECONDS)
