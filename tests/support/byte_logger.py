"""A program for a pane: writes its argument to the terminal, then logs every byte that it reads."""

import os
import sys
import tty
from pathlib import Path


class ByteLogger:
    def __init__(self, home, setup="", flags=("--focus",)):
        self.path = home.root / f"bytes-{os.urandom(4).hex()}"
        self.pane = home.create(sys.executable, "-S", __file__, self.path, setup, flags=flags)
        home.wait(self.pane, "--text", "logging")

    @property
    def data(self):
        return self.path.read_bytes()

    def expect(self, expected):
        """Exactly these bytes have arrived since the last call."""
        from tests.support.waiting import wait_until

        start = getattr(self, "_seen", 0)
        wait_until(
            lambda: len(self.data) >= start + len(expected), describe=lambda: repr(self.data)
        )
        assert self.data[start:] == expected
        self._seen = start + len(expected)


if __name__ == "__main__":
    tty.setraw(0)
    with Path(sys.argv[1]).open("wb", buffering=0) as log:
        os.write(1, sys.argv[2].encode() + b"logging")
        while data := os.read(0, 1 << 16):
            log.write(data)
