"""A blocking connection to the server."""

import _socket  # `socket` would import `enum` and `selectors`, and double a hook's run time
import errno
import os
import time

from vibelink_tui import __version__
from vibelink_tui.wire import frames
from vibelink_tui.wire.errors import TimedOut, Unavailable

_MAX_ADDRESS = 100  # sun_path holds 104 bytes on macOS and 108 on Linux
_READ_BYTES = 1 << 16  # a larger buffer would be mapped and unmapped for each echo
_RETRY_SECONDS = 0.01
IN_A_SANDBOX = (
    "A sandbox keeps this command from VibeLink's socket. Ask to run it outside the sandbox. "
    "To allow that for good in Codex, put this line in ~/.codex/rules/vibelink.rules: "
    'prefix_rule(pattern = ["vibelink"], decision = "allow")'
)


class NoServer(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "No VibeLink server is running. Run `vibelink` or `vibelink server start`."
        )


class ServerGone(Unavailable):
    def __init__(self) -> None:
        super().__init__("The server went away. `vibelink` starts it and restores the panes.")


class ServerHung(TimedOut):
    def __init__(self) -> None:
        super().__init__("The server did not answer in time. Try `vibelink server restart`.")


class ShortAddress:
    """Yields a name for a socket that fits `sun_path`, by working from its folder if need be.

    It changes the working directory, so no other thread may be running.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._previous: int | None = None

    def __enter__(self) -> str:
        if len(os.fsencode(self._path)) <= _MAX_ADDRESS:
            return self._path
        folder, name = os.path.split(self._path)
        self._previous = os.open(".", os.O_RDONLY)
        os.chdir(folder)
        return name

    def __exit__(self, *_: object) -> None:
        if self._previous is not None:
            os.fchdir(self._previous)
            os.close(self._previous)


class Connection:
    """Every call gives up at `deadline` (monotonic seconds; None waits for ever)."""

    def __init__(self, path: str, deadline: float | None) -> None:
        self.deadline = deadline
        self.server_version = ""
        self.server_has_holder = False
        self._reader = frames.FrameReader()
        self._received: list[tuple[bytes, bytes]] = []
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            self._connect(path)
        except BaseException:
            self.close()
            raise

    def _connect(self, path: str) -> None:
        while True:
            self._arm()
            try:
                with ShortAddress(path) as address:
                    return self._socket.connect(address)
            except BlockingIOError:  # the backlog is full
                time.sleep(_RETRY_SECONDS)
            except (FileNotFoundError, ConnectionRefusedError, NotADirectoryError):
                raise NoServer from None
            except OSError as error:
                if error.errno == errno.EPERM:  # a file's mode would give EACCES
                    raise Unavailable(IN_A_SANDBOX) from None
                raise Unavailable(f"Cannot reach the server at {path}: {error}.") from None

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def send(self, kind: bytes, body: bytes = b"") -> bool:
        """False if the server has hung up. What it said before that is there for `receive`."""
        self._arm()
        try:
            self._socket.sendall(frames.frame(kind, body))
        except TimeoutError:
            raise ServerHung from None
        except ConnectionError:
            return False
        return True

    def expect_welcome(self) -> None:
        kind, body = self.receive()
        protocol, version, *rest = [*body.decode("ascii", "replace").split(), "?", "?"]
        self.server_has_holder = frames.HAS_HOLDER in rest
        if kind != frames.WELCOME or protocol != str(frames.PROTOCOL):
            age = (
                "a newer" if protocol.isdigit() and int(protocol) > frames.PROTOCOL else "an older"
            )
            raise Unavailable(
                f"The running server is {age} VibeLink ({version}), which this one ({__version__}) "
                "cannot talk to. Its panes are still running. `vibelink server restart` replaces "
                "it and restores them."
            )
        self.server_version = version

    def receive(self) -> tuple[bytes, bytes]:
        while not self._received:
            self._received = self.receive_available()
        return self._received.pop(0)

    @property
    def has_unread(self) -> bool:
        return bool(self._received)

    def receive_available(self) -> list[tuple[bytes, bytes]]:
        """The frames already read, or else those that one more read completes."""
        if self._received:
            received, self._received = self._received, []
            return received
        self._arm()
        try:
            data = self._socket.recv(_READ_BYTES)
        except TimeoutError:
            raise ServerHung from None
        except ConnectionError:
            data = b""
        if not data:
            raise ServerGone
        return self._reader.feed(data)

    def _arm(self) -> None:
        remaining = None if self.deadline is None else self.deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            raise ServerHung
        if remaining != self._socket.timeout:
            self._socket.settimeout(remaining)


def exchange(path: str, request: bytes, deadline: float) -> tuple[int, bytes, bytes]:
    """Run one request to its end. Returns the exit status, standard output and standard error."""
    connection = Connection(path, deadline)
    try:
        connection.send(frames.REQUEST, request)
        connection.expect_welcome()
        output = {frames.STDOUT: b"", frames.STDERR: b""}
        while True:
            kind, body = connection.receive()
            if kind == frames.EXIT:
                return body[0], output[frames.STDOUT], output[frames.STDERR]
            if kind in output:
                output[kind] += body
    finally:
        connection.close()
