"""What runs inside the panes: `python programs.py echo` or `replay FILE BYTES_PER_SECOND`."""

import os
import select
import sys
import time
import tty
from pathlib import Path

READY = "READY"
WRITES_PER_SECOND = 20


def echo() -> None:
    """Show each key over the last, as a line editor does."""
    tty.setraw(0)
    os.write(1, f"{READY}\r\n".encode())
    while data := os.read(0, 1024):
        os.write(1, b"\r" + data)


def replay(recording: Path, bytes_per_second: int) -> None:
    """Play a recording round and round, discarding the answers to its queries."""
    tty.setraw(0)
    data, step = recording.read_bytes(), bytes_per_second // WRITES_PER_SECOND
    due = time.monotonic()
    while True:
        for start in range(0, len(data), step):
            sys.stdout.buffer.write(data[start : start + step])
            sys.stdout.buffer.flush()
            due += 1 / WRITES_PER_SECOND
            while select.select([0], [], [], max(0, due - time.monotonic()))[0]:
                if not os.read(0, 65_536):
                    return


if __name__ == "__main__":
    if sys.argv[1] == "echo":
        echo()
    else:
        replay(Path(sys.argv[2]), int(sys.argv[3]))
