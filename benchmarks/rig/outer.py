"""The user's terminal: a pty that is always drained, and searched but never emulated."""

import os
import select
import time
from collections.abc import Mapping, Sequence

from ptyprocess import PtyProcess

COLS, ROWS = 120, 40
PATIENCE_SECONDS = 120


class Outer:
    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self._process = PtyProcess.spawn(argv, env=env, cwd=env["HOME"], dimensions=(ROWS, COLS))
        self.started = time.perf_counter()  # `spawn` returns at the exec
        self.pid: int = self._process.pid

    def type(self, text: str) -> None:
        os.write(self._process.fd, text.encode())

    def wait_for(self, text: str) -> None:
        wanted, tail = text.encode(), b""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while wanted not in tail:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} was never painted")
            tail = tail[-len(wanted) :] + self._read(1)

    def drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def close(self) -> None:
        self._process.close(force=True)

    def _read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self._process.fd], [], [], timeout)
        return os.read(self._process.fd, 1 << 16) if ready else b""
