"""One live instance's screen on disk: a checkpoint, then all that has happened to it since.

Output is appended as soon as it is read, before it is parsed, so a crash can lose one read at most.
Nothing is synced: the file is of use only while its program lives, and a power cut ends that.
"""

import os
import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vibelink_tui.terminal.size import Size

SUFFIX = ".v1.log"  # the version is in the name, so no release touches a later one's file

_WHOLE, _HAS_A_GAP = b"+", b"-"  # the file's first byte
_CHECKSUM = struct.Struct(">I")
_CHECKPOINT = struct.Struct(">HHiQI")  # cols, rows, own lines, drained bytes, length
_RECORD = struct.Struct(">cI")  # kind, length
_SIZE = struct.Struct(">HH")
_OUTPUT, _DRAINED, _RESIZE = b"O", b"D", b"R"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    size: Size
    redraw: bytes  # draws the history, the screen and the modes in a new terminal of that size
    own_lines: int  # how many lines above the screen are this instance's
    drained: int  # how much of the holder's drained output it includes


@dataclass(slots=True)
class LoggedScreen:
    checkpoint: Checkpoint
    whole: bool  # false if something after the checkpoint is missing
    drained: int
    since: list[bytes | Size] = field(default_factory=list)


class OutputLog:
    """A write that fails is never raised. The file says so, until the next checkpoint."""

    def __init__(self, folder: Path, instance_id: str) -> None:
        self._path = folder / f"{instance_id}{SUFFIX}"
        self._next_path = folder / f"{instance_id}.next{SUFFIX}"
        self._fd: int | None = None
        self.bytes_since_checkpoint = 0

    @property
    def is_whole(self) -> bool:
        return self._fd is not None

    def load(self) -> LoggedScreen | None:
        """None if there is no sound checkpoint. After a whole log, appending goes on."""
        with suppress(OSError, struct.error):
            if not self._path.exists():
                self._next_path.rename(self._path)
            data = self._path.read_bytes()
            if screen := _parse(data):
                self._fd = os.open(self._path, os.O_WRONLY)
                os.lseek(self._fd, 0, os.SEEK_END)
                self.bytes_since_checkpoint = len(data) - len(screen.checkpoint.redraw)
                if not screen.whole:
                    self._give_up()
            return screen
        return None

    def start_from(self, checkpoint: Checkpoint) -> None:
        redraw = checkpoint.redraw
        head = _CHECKPOINT.pack(
            *checkpoint.size, checkpoint.own_lines, checkpoint.drained, len(redraw)
        )
        self.bytes_since_checkpoint = 0
        try:
            with open(self._next_path, "wb", opener=_open_privately) as file:
                file.write(_WHOLE + _CHECKSUM.pack(zlib.crc32(redraw, zlib.crc32(head))) + head)
                file.write(redraw)
                file.flush()
                self.close()
                self._fd = os.dup(file.fileno())
            self._path.unlink(missing_ok=True)  # to rename over it would make ext4 sync
            self._next_path.rename(self._path)
        except OSError:
            self._give_up()
            with suppress(OSError):
                self._next_path.unlink()

    def output(self, data: bytes) -> None:
        self._append(_OUTPUT, data)

    def drained(self, data: bytes) -> None:
        self._append(_DRAINED, data)

    def resize(self, size: Size) -> None:
        self._append(_RESIZE, _SIZE.pack(*size))

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def delete(self) -> None:
        self.close()
        with suppress(OSError):
            self._path.unlink()

    def _append(self, kind: bytes, body: bytes) -> None:
        if self._fd is None:
            return
        self.bytes_since_checkpoint += len(body)
        try:
            written = os.write(self._fd, _RECORD.pack(kind, len(body)) + body)
        except OSError:
            written = 0
        if written < _RECORD.size + len(body):
            self._give_up()

    def _give_up(self) -> None:
        if self._fd is not None:
            with suppress(OSError):
                os.pwrite(self._fd, _HAS_A_GAP, 0)  # in place, so it needs no room
            self.close()


def _parse(data: bytes) -> LoggedScreen | None:
    start = len(_WHOLE) + _CHECKSUM.size
    cols, rows, own_lines, drained, length = _CHECKPOINT.unpack_from(data, start)
    at = start + _CHECKPOINT.size + length
    if zlib.crc32(data[start:at]) != _CHECKSUM.unpack_from(data, len(_WHOLE))[0]:
        return None
    checkpoint = Checkpoint(Size(cols, rows), data[at - length : at], own_lines, drained)
    screen = LoggedScreen(checkpoint, data.startswith(_WHOLE), drained)
    while at + _RECORD.size <= len(data):
        kind, length = _RECORD.unpack_from(data, at)
        body = data[at + _RECORD.size : at + _RECORD.size + length]
        if len(body) < length or kind not in (_OUTPUT, _DRAINED, _RESIZE):
            break
        screen.since.append(Size(*_SIZE.unpack(body)) if kind == _RESIZE else body)
        screen.drained += length * (kind == _DRAINED)
        at += _RECORD.size + length
    screen.whole &= at == len(data)
    return screen


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
