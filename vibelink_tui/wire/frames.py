"""Frames on the control socket: one byte of kind, four of length, then the body.

The server opens every connection with WELCOME, whose form never changes, so that any client can
name any server. Everything after it belongs to protocol `PROTOCOL`.
"""

from vibelink_tui.wire.errors import InvalidArguments

PROTOCOL = 1
HEADER_SIZE = 5
MAX_PAYLOAD = 16 * 1024 * 1024
MAX_BODY = MAX_PAYLOAD + 4 * 1024 * 1024  # room for the arguments and environment

# Client to server.
REQUEST = b"R"  # a Request
ATTACH = b"A"  # a size, then a Request
STDIN = b"S"  # all of standard input, in answer to WANT_STDIN
KEYS = b"K"  # raw bytes from the terminal
RESIZE = b"Z"  # a size
EDITED = b"D"  # b"+" and the text, or b"-" and why there is none, in answer to EDIT
RETURNED = b"B"  # after ATTACH: one line on why this terminal had lost its server

# Server to client.
WELCOME = b"W"  # b"<protocol> <version> <pid>", then a word for each thing that it can do
STDOUT = b"O"
STDERR = b"E"
WANT_STDIN = b"I"
ATTACHED = b"T"  # from here on STDOUT is the screen
EDIT = b"V"  # text to open in the user's editor
RESTARTING = b"G"  # it hangs up now, and another server is to follow
EXIT = b"X"  # one byte of exit status

# Either way: the client keeps the last one, unread, and sends it after RETURNED.
OPEN_SCREEN = b"P"

HAS_HOLDER = "holder"  # in WELCOME: its programs outlive it, and a prompt may be sent to it twice
SIZE_LENGTH = 4


def frame(kind: bytes, body: bytes = b"") -> bytes:
    return kind + len(body).to_bytes(4) + body


class FrameReader:
    """Cuts a byte stream into `(kind, body)` pairs."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[tuple[bytes, bytes]]:
        buffer = self._buffer
        buffer += data
        frames = []
        while len(buffer) >= HEADER_SIZE:
            length = int.from_bytes(buffer[1:HEADER_SIZE])
            if length > MAX_BODY:
                raise InvalidArguments(f"A frame of {length} bytes is over the limit, {MAX_BODY}.")
            end = HEADER_SIZE + length
            if len(buffer) < end:
                break
            frames.append((bytes(buffer[:1]), bytes(buffer[HEADER_SIZE:end])))
            del buffer[:end]
        return frames


def encode_size(cols: int, rows: int) -> bytes:
    return cols.to_bytes(2) + rows.to_bytes(2)


def decode_size(body: bytes) -> tuple[int, int]:
    return int.from_bytes(body[:2]), int.from_bytes(body[2:SIZE_LENGTH])
