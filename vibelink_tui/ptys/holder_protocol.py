"""What a server and a holder say to each other. It is frozen: a holder outlives many upgrades.

A packet is two 4-byte lengths, a JSON object and raw bytes. One with `"fd": true` comes with a
pty's master. Both sides ignore kinds and fields that they do not know. `key` is the instance id.

    holder to server
        hello    protocol, pid          then a `program` for each that it holds, then `ready`
        program  key, pid, started, status, notes, drainedBefore; the drained output; fd
        started  key, pid; fd           answers `start`
        failed   key, errno, message    answers `start`
        exited   key, status            negative for a signal
    server to holder
        start    key, argv, cwd, env, rows, cols, notes
        keep     key, pid, started, notes; fd     a program whose own holder has died
        note     key, name, value       kept with the program, and never looked at
        taken    key                    the drained output is stored, so drop it
        release  key                    close the pty, and forget the program
"""

import json
import os
import socket
import struct
from collections import deque

TYPE_CHECKING = False  # importing `typing` would cost the holder half a megabyte
if TYPE_CHECKING:
    from typing import Any

PROTOCOL = 1
_LENGTHS = struct.Struct(">II")
_MAX_DESCRIPTORS = 8  # in one read; the kernel ends a read at each message that carries one


class Packet:
    def __init__(
        self, kind: str, data: bytes = b"", fd: int | None = None, /, **fields: object
    ) -> None:
        self.kind = kind
        self.data = data
        self.fd = fd
        self.fields: dict[str, Any] = fields

    def encode(self) -> bytes:
        text = json.dumps({"kind": self.kind, "fd": self.fd is not None, **self.fields}).encode()
        return _LENGTHS.pack(len(text), len(self.data)) + text + self.data


def take_packets(buffer: bytearray, descriptors: deque[int]) -> list[Packet]:
    """Remove the whole packets from the start of `buffer`."""
    messages = []
    while len(buffer) >= _LENGTHS.size:
        text_length, data_length = _LENGTHS.unpack_from(buffer)
        middle = _LENGTHS.size + text_length
        if len(buffer) < (end := middle + data_length):
            break
        fields = json.loads(buffer[_LENGTHS.size : middle])
        fd = descriptors.popleft() if fields.pop("fd") and descriptors else None
        messages.append(Packet(fields.pop("kind"), bytes(buffer[middle:end]), fd, **fields))
        del buffer[:end]
    return messages


class Channel:
    """One end of the connection. It never blocks, so neither side can hang the other."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self._socket = connection
        self._received = bytearray()
        self._descriptors: deque[int] = deque()
        self._unsent: deque[tuple[memoryview, int | None]] = deque()

    def fileno(self) -> int:
        return self._socket.fileno()

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def send(self, message: Packet) -> None:
        copy = None if message.fd is None else os.dup(message.fd)
        self._unsent.append((memoryview(message.encode()), copy))
        self.flush()

    def flush(self) -> None:
        """Send what fits. If the other end is gone, `receive` will say so."""
        while self._unsent:
            data, fd = self._unsent[0]
            try:
                sent = (
                    self._socket.send(data)
                    if fd is None
                    else socket.send_fds(self._socket, [data], [fd])
                )
            except OSError:
                return
            if fd is not None:
                os.close(fd)
            self._unsent.popleft()
            if sent < len(data):
                self._unsent.appendleft((data[sent:], None))

    def receive(self) -> list[Packet] | None:
        """The messages that one read completes, or None once the other end is gone."""
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, 1 << 16, _MAX_DESCRIPTORS)
        except BlockingIOError:
            return []
        except OSError:
            return None
        for fd in descriptors:
            os.set_inheritable(fd, False)
        self._descriptors += descriptors
        self._received += data
        return take_packets(self._received, self._descriptors) if data else None

    def close(self) -> None:
        for fd in (*self._descriptors, *(fd for _, fd in self._unsent)):
            if fd is not None:
                os.close(fd)
        self._descriptors.clear()
        self._unsent.clear()
        self._socket.close()
