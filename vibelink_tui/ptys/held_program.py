"""A program as the server knows it through the holder."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vibelink_tui.ptys.holder_protocol import Packet

UNKNOWN_STATUS = 255  # of a program whose parent, the holder, died before it


class Notes:
    """Small facts about one instance, as JSON, which the holder keeps for the next server.

    A later release may read them, so a name ends in its version: "agent.v1".
    """

    def __init__(
        self, values: dict[str, Any], send: Callable[[str, object], None] | None = None
    ) -> None:
        self.values = values
        self._send = send

    def get(self, name: str) -> Any:
        return self.values.get(name)

    def put(self, name: str, value: object) -> None:
        if self.values.get(name) != value:
            self.values[name] = value
            if self._send:
                self._send(name, value)


@dataclass(eq=False)
class HeldProgram:
    key: str
    pid: int
    fd: int | None  # our copy of its pty
    send: Callable[[Packet], None]
    notes: Notes
    status: int | None = None  # negative for a signal
    started: float | None = None  # set if its parent is gone, so that only looking shows its end
    drained: bytes = b""  # what it printed while no server ran
    drained_before: int = 0  # how much of that earlier servers have taken

    def confirm_drained(self) -> None:
        if self.drained:
            self.send(Packet("taken", key=self.key))
        self.drained_before, self.drained = self.drained_before + len(self.drained), b""

    def hang_up(self) -> None:
        """Close both copies of its pty."""
        self.send(Packet("release", key=self.key))
        if self.fd is not None:
            os.close(self.fd)
            self.fd = None
