"""Finding the holder of a data folder, or starting one."""

import os
import socket
import subprocess
import sys
import zlib
from collections import deque
from contextlib import suppress
from pathlib import Path

import psutil
import ptyprocess

from vibelink_tui.ptys import holder
from vibelink_tui.ptys.holder_protocol import Channel, Packet, take_packets
from vibelink_tui.wire.client import ShortAddress

# -I -S, with just these two packages on its path, keeps it small.
_START = "import sys; sys.path += sys.argv[3:]; import vibelink_tui.ptys.holder as h; h.main(*sys.argv[1:3])"  # noqa: E501


def find(data_dir: Path) -> Channel | None:
    """Any socket that answers is this machine's, even if the machine has been renamed since."""
    for path in sorted(data_dir.glob("holder-*.sock")):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return _connect(path)
    return None


def start(data_dir: Path) -> tuple[Channel, "subprocess.Popen[bytes]"]:
    """Call it only when no holder answers. It returns before the holder has loaded."""
    path = _own_path(data_dir)
    path.unlink(missing_ok=True)
    packages = [Path(holder.__file__).parents[2], Path(ptyprocess.__file__).parents[1]]
    with holder.listen(str(path)) as listener:
        channel, fd = _connect(path), listener.fileno()
        python = [sys.executable, "-IS", "-Xutf8", "-c", _START]
        process = subprocess.Popen(
            [*python, str(fd), path, *packages],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[fd],
            cwd="/",
            start_new_session=True,
        )
    return channel, process


def last_words(data_dir: Path) -> list[Packet]:
    """What a holder left behind when its last program ended while no server ran."""
    path = _last_words_path(data_dir)
    try:
        if path.stat().st_mtime < psutil.boot_time():
            return []  # a shutdown ended them, and their panes are to be restored
        return take_packets(bytearray(path.read_bytes()), deque())
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return []


def forget_last_words(data_dir: Path) -> None:
    _last_words_path(data_dir).unlink(missing_ok=True)


def _last_words_path(data_dir: Path) -> Path:
    return Path(f"{_own_path(data_dir)}{holder.LAST_WORDS}")


def _own_path(data_dir: Path) -> Path:
    """Named for the machine. In a shared home, another's socket looks dead and must stay."""
    return data_dir / f"holder-{zlib.crc32(os.fsencode(os.uname().nodename)):08x}.sock"


def _connect(path: Path) -> Channel:
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    try:
        connection.setblocking(False)
        with ShortAddress(str(path)) as address:
            connection.connect(address)
    except OSError:
        connection.close()
        raise
    return Channel(connection)
