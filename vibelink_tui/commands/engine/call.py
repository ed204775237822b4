"""One run of a command: who asked, and from where."""

import json
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vibelink_tui.panes.view import View
from vibelink_tui.wire.client import exchange
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

ASK_SECONDS = 10.0


@dataclass(frozen=True)
class Call:
    request: Request
    paths: Paths
    timeout: float | None = None
    json: bool = False
    scope: str | None = None  # the `--workspace` that goes with a `--pane`
    view: View | None = None  # whose key, click or palette ran it; None for a script
    stream: Callable[[str], Awaitable[None]] | None = None
    receive: Callable[[], Awaitable[tuple[bytes, bytes]]] | None = None  # keys and sizes, as frames

    @property
    def from_keys(self) -> bool:
        return self.view is not None

    @property
    def cwd(self) -> Path:
        return Path(self.request.cwd)

    @property
    def env(self) -> Mapping[str, str]:
        return self.request.env

    @property
    def caller_env(self) -> Mapping[str, str] | None:
        """For `Panes.open`."""
        return None if self.from_keys else self.env

    def path(self, text: str) -> Path:
        """A path as the caller means it."""
        if text == "~" or text.startswith("~/"):
            text = self.env.get("HOME", "~") + text[1:]
        return Path(os.path.normpath(self.cwd / text))

    async def write(self, text: str) -> None:
        """Print at once, for a command that streams. Waits while the reader is behind."""
        if self.stream is None:
            raise InvalidArguments("This command prints a stream. Run it in a shell.")
        await self.stream(text)

    def ask_server(self, *argv: str) -> Any:
        """For a local command: the result of a command that runs in the server."""
        request = Request(["--json", *argv], self.request.env, self.request.cwd)
        _, output, _ = exchange(self.paths.socket, request.encode(), time.monotonic() + ASK_SECONDS)
        reply = json.loads(output)
        if not reply["ok"]:
            raise VibeLinkError.from_code(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]
