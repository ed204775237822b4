"""The attached client: a byte relay between the user's terminal and the server."""

import _signal  # `signal` would import `enum`
import os
import select
import sys
import time

from vibelink_tui import __version__
from vibelink_tui.cli import command
from vibelink_tui.cli.command import WELCOME_SECONDS, version_note
from vibelink_tui.cli.tty import Tty
from vibelink_tui.wire import frames
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.client import Connection, NoServer, ServerGone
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
    if _is_outdated(connection):
        connection.close()
        _offer_restart(connection, paths)
        connection = _connect(paths)
    tty = Tty()
    relay = _Relay(connection, tty)
    relay.attach(connection, line.trailing)
    try:
        status = _stay_attached(relay, tty, paths)
    finally:
        tty.leave()
        if not tty.lost:
            sys.stderr.buffer.write(relay.farewell)
    if not tty.lost and relay.connection.server_version != __version__:
        sys.stderr.write(version_note(relay.connection.server_version))
    return status


def _stay_attached(relay: "_Relay", tty: Tty, paths: Paths) -> int:
    # While the server draws the first frame, and before an upgrade can replace the module.
    from vibelink_tui.cli.comeback import Comeback

    comeback = Comeback(paths)
    while True:
        try:
            return relay.run()
        except ServerGone:
            if not (tty.entered and relay.connection.server_has_holder):
                raise
        relay.connection.close()
        what = "was restarted" if relay.restarting else "ended unexpectedly, and was started again"
        tty.show_wait("Waiting for the server…")
        connection = comeback.reconnect(patient=relay.restarting)
        relay.attach(connection, [])
        connection.send(frames.RETURNED, f"The server {what}. ".encode() + relay.farewell)
        if relay.open_screen:
            connection.send(frames.OPEN_SCREEN, relay.open_screen)


def _is_outdated(connection: Connection) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".") if part.isdigit()]

    older = numbers(connection.server_version) < numbers(__version__)
    return older or not connection.server_has_holder


def _offer_restart(connection: Connection, paths: Paths) -> None:
    from vibelink_tui.wire.asking import confirm

    harmless = connection.server_has_holder
    cost = "Your programs run on." if harmless else "This once, the panes' programs start again."
    sys.stderr.write(f"The running server is an older VibeLink ({connection.server_version}).\n")
    if confirm(f"Restart it now? {cost}", default=harmless):
        argv = ["server", "restart"]
        command.run(argv, CommandLine(argv), paths)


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
        self.connection = connection
        self._tty = tty
        self.farewell = b""
        self.open_screen = b""
        self.restarting = False
        self._accepted = False
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake)
        for number in (*_LEAVING_SIGNALS, _signal.SIGWINCH, _signal.SIGCONT):
            _signal.signal(number, lambda *_: None)

    def attach(self, connection: Connection, program: list[str]) -> None:
        self.connection, self.restarting, self._accepted = connection, False, False
        request = Request.from_this_process(program)
        connection.send(frames.ATTACH, frames.encode_size(*self._tty.size()) + request.encode())
        connection.deadline = None

    def run(self) -> int:
        """Relay until the server, a signal or the terminal ends it. Returns the exit status."""
        server = self.connection.fileno()
        while not self._tty.lost:
            # Keys typed ahead stay in the terminal until the server has accepted us.
            watched = [self._signals, server, *([0] if self._accepted else [])]
            ready = [server] if self.connection.has_unread else select.select(watched, [], [])[0]
            if 0 in ready and (keys := self._tty.read()):
                self.connection.send(frames.KEYS, keys)
            if server in ready:
                for kind, body in self.connection.receive_available():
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
            self._accepted = True
            if not self._tty.entered:
                self._tty.enter()
        elif kind == frames.RESTARTING:
            self.restarting = True
        elif kind == frames.OPEN_SCREEN:
            self.open_screen = body
        elif kind == frames.EDIT:
            self._edit(body)

    def _edit(self, text: bytes) -> None:
        from vibelink_tui.cli.editor import edit

        self._tty.leave()
        self.farewell += edit(text, lambda result: self.connection.send(frames.EDITED, result))
        self._tty.enter()
        self._report_size()
        # A Ctrl+C pressed in the editor reached us too, and was not meant to detach.
        while select.select([self._signals], [], [], 0)[0]:
            os.read(self._signals, 256)

    def _report_size(self) -> None:
        self.connection.send(frames.RESIZE, frames.encode_size(*self._tty.size()))
