"""The client of `terminal mirror`: it carries keys and sizes in, and the pane's output out."""

import os
import select
import signal
import sys
import termios
import time
import tty

from vibelink_tui.wire import frames
from vibelink_tui.wire.client import Connection
from vibelink_tui.wire.errors import InvalidArguments
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

WELCOME_SECONDS = 10.0


def mirror(argv: list[str], paths: Paths) -> int:
    if not (os.isatty(0) and os.isatty(1)):
        raise InvalidArguments("`terminal mirror` needs a terminal. `terminal read` does not.")
    connection = Connection(paths.socket, time.monotonic() + WELCOME_SECONDS)
    connection.expect_welcome()
    connection.deadline = None
    connection.send(frames.REQUEST, Request.from_this_process(argv).encode())
    cooked = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        status, complaint = _carry(connection)
    finally:
        os.write(1, b"\x18\x1bc")  # whatever modes the pane's program had set
        termios.tcsetattr(0, termios.TCSANOW, cooked)
    sys.stderr.buffer.write(complaint)
    return status


def _carry(connection: Connection) -> tuple[int, bytes]:
    resized, on_signal = os.pipe()
    os.set_blocking(on_signal, False)
    signal.signal(signal.SIGWINCH, lambda *_: None)
    signal.set_wakeup_fd(on_signal)
    signal.raise_signal(signal.SIGWINCH)  # the server waits for the first size
    complaint = b""
    while True:
        ready = select.select([resized, 0, connection.fileno()], [], [])[0]
        if resized in ready:
            os.read(resized, 1024)
            connection.send(frames.RESIZE, frames.encode_size(*os.get_terminal_size(1)))
        if 0 in ready:
            if not (keys := os.read(0, 1 << 16)):
                return 0, b""
            connection.send(frames.KEYS, keys)
        for kind, body in connection.receive_available() if connection.fileno() in ready else ():
            if kind == frames.EXIT:
                return body[0], complaint
            if kind == frames.STDERR:
                complaint += body
            elif kind == frames.STDOUT:
                sys.stdout.buffer.write(body)
                sys.stdout.flush()
