"""Keeps each live pane's screen on disk, exactly, for the server that takes the pane over."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.events import PaneExited, PaneStarted
from vibelink_tui.panes.pane import Pane, PaneOutput
from vibelink_tui.ptys.output_log import SUFFIX, Checkpoint, OutputLog
from vibelink_tui.wire.files import private_directory

MODES_NOTE = "modes.v1"  # with the holder too, so that the keys work even if the disk fails us
REVIEW_SECONDS = 1.0
# What follows a checkpoint has to be parsed again, and a checkpoint with a full history is 1 MB.
SHORT_LOG_BYTES = 32 * 1024
LONG_LOG_BYTES = 256 * 1024
MAX_LOG_BYTES = 16 * 1024 * 1024


class Checkpoints:
    def __init__(self, data_dir: Path, events: EventBus) -> None:
        self._folder = data_dir / "screens"
        self._events = events
        self._logs: dict[Pane, OutputLog] = {}
        self._changed: set[Pane] = set()

    async def start(self) -> None:
        self._events.subscribe(PaneStarted, self._on_started)
        self._events.subscribe(PaneExited, self._on_exited)
        self._events.subscribe(PaneOutput, self._on_output)

    async def stop(self) -> None:
        """The panes have stopped reading by now."""
        logs, self._logs = self._logs, {}
        for pane, log in logs.items():
            if pane.pty is None or pane.pty.is_hung_up:
                log.delete()
                continue
            if log.bytes_since_checkpoint > SHORT_LOG_BYTES or not log.is_whole:
                self._write(pane, log)
            pane.notes.put(MODES_NOTE, pane.terminal.checkpoint_of_modes())
            log.close()

    def log_of(self, instance_id: str) -> OutputLog:
        return OutputLog(self._folder, instance_id)

    def follow(self, pane: Pane, log: OutputLog) -> None:
        assert pane.pty
        self._logs[pane] = pane.pty.log = log
        if not log.is_whole:
            self._write(pane, log)

    def keep_only(self, instance_ids: Collection[str]) -> None:
        for path in self._folder.glob(f"*{SUFFIX}"):
            if path.name.partition(".")[0] not in instance_ids:
                with suppress(OSError):
                    path.unlink()

    def _on_started(self, event: PaneStarted) -> None:
        if event.pane.alive and not event.adopted:
            self.follow(event.pane, self.log_of(event.pane.instance_id))

    def _on_exited(self, event: PaneExited) -> None:
        if log := self._logs.pop(event.pane, None):
            log.delete()

    def _on_output(self, event: PaneOutput) -> None:
        if (log := self._logs.get(event.pane)) is None:
            return
        if not self._changed:
            asyncio.get_running_loop().call_later(REVIEW_SECONDS, self._review)
        self._changed.add(event.pane)
        if log.bytes_since_checkpoint > MAX_LOG_BYTES:
            log.bytes_since_checkpoint = 0
            # Not now: the read that brought this output may be only half parsed.
            asyncio.get_running_loop().call_soon(self._write, event.pane, log)

    def _review(self) -> None:
        changed, self._changed = self._changed, set()
        for pane in changed & self._logs.keys():
            log = self._logs[pane]
            pane.notes.put(MODES_NOTE, pane.terminal.checkpoint_of_modes())
            if log.bytes_since_checkpoint > LONG_LOG_BYTES or not log.is_whole:
                self._write(pane, log)

    def _write(self, pane: Pane, log: OutputLog) -> None:
        if (pty := pane.pty) is None or pty.log is not log or pty.is_hung_up:
            return
        pty.hand_over()
        terminal = pane.terminal
        own_lines = terminal.bookmark(terminal.screen_top) - pane.first_own_line
        own_lines = min(own_lines, 2**31 - 1)
        with suppress(OSError):
            private_directory(self._folder)
        log.start_from(Checkpoint(pane.size, terminal.checkpoint(), own_lines, pty.drained_bytes))
