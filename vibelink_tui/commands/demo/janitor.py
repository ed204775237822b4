"""Stops the demo's server and removes its folder once standard input closes.

It is a process of its own so that this happens however the demo ends, `kill -9` included.
"""

import shutil
import signal
import sys

from vibelink_tui.wire import daemon
from vibelink_tui.wire.paths import Paths


def main() -> None:
    root, data_dir = sys.argv[1:]
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    try:
        daemon.stop(Paths(data_dir, data_dir))
    finally:
        shutil.rmtree(root, ignore_errors=True)


if __name__ == "__main__":
    main()
