"""One run of the CLI. It is the server that parses the arguments and formats the reply."""

import os
import time

from vibelink_tui import __version__
from vibelink_tui.wire.errors import InvalidArguments
from vibelink_tui.wire.frames import PROTOCOL

_FIXED_FIELDS = 8


class Request:
    """The arguments, the caller's surroundings and, for a hook, its payload."""

    def __init__(
        self,
        argv: list[str],
        env: dict[str, str],
        cwd: str,
        *,
        payload: bytes = b"",
        payload_cut: bool = False,
        invocation: str = "",
        pid: int = 0,
        raised_at: float = 0.0,
        version: str = __version__,
    ) -> None:
        self.argv = argv
        self.env = env
        self.cwd = cwd
        self.payload = payload
        self.payload_cut = payload_cut
        self.invocation = invocation or os.urandom(16).hex()  # the same in a spooled repeat
        self.pid = pid or os.getpid()
        self.raised_at = raised_at or time.time()
        self.version = version
        self.spooled = False

    @classmethod
    def from_this_process(cls, argv: list[str]) -> "Request":
        try:
            cwd = os.getcwd()
        except OSError:  # the folder was deleted under us
            cwd = os.environ.get("PWD", "/")
        return cls(argv, dict(os.environ), cwd)

    def encode(self) -> bytes:
        """NUL-separated fields, which no argument or variable can hold, then the payload."""
        fields = [
            str(PROTOCOL),
            self.version,
            self.invocation,
            str(self.pid),
            repr(self.raised_at),
            self.cwd,
            str(int(self.payload_cut)),
            str(len(self.argv)),
            *self.argv,
            *(f"{name}={value}" for name, value in self.env.items()),
        ]
        head = os.fsencode("\0".join(fields))
        return len(head).to_bytes(4) + head + self.payload

    @classmethod
    def decode(cls, body: bytes) -> "Request":
        end = 4 + int.from_bytes(body[:4])
        fields = body[4:end].decode("utf-8", "surrogateescape").split("\0")
        try:
            if end > len(body):
                raise ValueError("it is cut short")
            if fields[0] != str(PROTOCOL):
                raise ValueError(f"it is not of protocol {PROTOCOL}")
            _, version, invocation, pid, raised_at, cwd, cut, count = fields[:_FIXED_FIELDS]
            first_variable = _FIXED_FIELDS + int(count)
            return cls(
                fields[_FIXED_FIELDS:first_variable],
                dict(variable.split("=", 1) for variable in fields[first_variable:]),
                cwd,
                payload=body[end:],
                payload_cut=cut == "1",
                invocation=invocation,
                pid=int(pid),
                raised_at=float(raised_at),
                version=version,
            )
        except ValueError as error:
            raise InvalidArguments(f"Malformed request: {error}.") from None
