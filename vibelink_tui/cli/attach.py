"""The attached client: a byte relay between the user's terminal and the server."""

import _signal  # `signal` would import `enum`
import os
import select
import sys
import time

from vibelink_tui import __version__
from vibelink_tui.cli.command import WELCOME_SECONDS, version_note
from vibelink_tui.cli.tty import Tty
from vibelink_tui.wire import frames
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.client import Connection, NoServer
from vibelink_tui.wire.errors import InvalidArguments
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

_LEAVING_SIGNALS = (_signal.SIGHUP, _signal.SIGINT, _signal.SIGQUIT, _signal.SIGTERM)


def attach(line: CommandLine, paths: Paths) -> int:
    if line.json:
        raise InvalidArguments("`--json` needs a command, such as `vibelink --json status`.")
    if not (os.isatty(0) and os.isatty(1)):
        inside = "This is already a VibeLink pane, and it does not nest. " * (
            "VIBELINK_PANE_ID" in os.environ
        )
        raise InvalidArguments(
            f"{inside}Attaching needs a terminal. From a script, use `vibelink server start`."
        )
    connection = _connect(paths)
    tty = Tty()
    request = Request.from_this_process(line.trailing)
    connection.send(frames.ATTACH, frames.encode_size(*tty.size()) + request.encode())
    connection.deadline = None
    relay = _Relay(connection, tty)
    try:
        status = relay.run()
    finally:
        tty.leave()
        if not tty.lost:
            sys.stderr.buffer.write(relay.farewell)
    if not tty.lost and connection.server_version != __version__:
        sys.stderr.write(version_note(connection.server_version))
    return status


def _connect(paths: Paths) -> Connection:
    try:
        connection = Connection(paths.socket, time.monotonic() + WELCOME_SECONDS)
    except NoServer:
        from vibelink_tui.wire import daemon

        daemon.start(paths)
        connection = Connection(paths.socket, time.monotonic() + WELCOME_SECONDS)
    connection.expect_welcome()
    return connection


class _Relay:
    def __init__(self, connection: Connection, tty: Tty) -> None:
        self._connection = connection
        self._tty = tty
        self.farewell = b""
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake)
        for number in (*_LEAVING_SIGNALS, _signal.SIGWINCH, _signal.SIGCONT):
            _signal.signal(number, lambda *_: None)

    def run(self) -> int:
        """Relay until the server, a signal or the terminal ends it. Returns the exit status."""
        server = self._connection.fileno()
        while not self._tty.lost:
            # Keys typed ahead stay in the terminal until the server has accepted us.
            watched = [self._signals, server, *([0] if self._tty.entered else [])]
            ready = [server] if self._connection.has_unread else select.select(watched, [], [])[0]
            if 0 in ready and (keys := self._tty.read()):
                self._connection.send(frames.KEYS, keys)
            if server in ready:
                for kind, body in self._connection.receive_available():
                    if kind == frames.EXIT:
                        return body[0]
                    self._obey(kind, body)
            if self._signals in ready:
                for number in os.read(self._signals, 256):
                    if number in _LEAVING_SIGNALS:
                        return 128 + number
                self._report_size()
        return 128 + int(_signal.SIGHUP)

    def _obey(self, kind: bytes, body: bytes) -> None:
        if kind == frames.STDOUT:
            self._tty.write(body)
        elif kind == frames.STDERR:
            self.farewell += body
        elif kind == frames.ATTACHED:
            self._tty.enter()
        elif kind == frames.EDIT:
            self._edit(body)

    def _edit(self, text: bytes) -> None:
        from vibelink_tui.cli.editor import edit

        self._tty.leave()
        self.farewell += edit(text, lambda result: self._connection.send(frames.EDITED, result))
        self._tty.enter()
        self._report_size()
        # A Ctrl+C pressed in the editor reached us too, and was not meant to detach.
        while select.select([self._signals], [], [], 0)[0]:
            os.read(self._signals, 256)

    def _report_size(self) -> None:
        self._connection.send(frames.RESIZE, frames.encode_size(*self._tty.size()))
