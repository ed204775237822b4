"""Questions about processes whose answers differ between Linux and macOS."""

import fcntl
import os
import struct
import sys
import time
from contextlib import suppress

import psutil

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_START_TIME_FIELD = 19  # of /proc/PID/stat, counted after the command's name
_TIOCGPTN, _TIOCPTYGNAME = 0x80045430, 0x40807453  # Linux, macOS


def clock() -> float:
    """Now, on the clock of `started_at`."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.time()


def unix_time(clock_time: float) -> float:
    return time.time() - (clock() - clock_time)


def started_at(pid: int) -> float | None:
    """When a process began, to 10 ms on Linux, or None if it is gone."""
    try:
        if sys.platform == "linux":
            with open(f"/proc/{pid}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].split()
            return int(fields[_START_TIME_FIELD]) / _TICKS_PER_SECOND
        return psutil.Process(pid).create_time()
    except (OSError, IndexError, psutil.Error):
        return None


def runs(pid: int, started: float) -> bool:
    """Whether the process that began at `started` is still there."""
    try:
        return started_at(pid) == started and is_running(psutil.Process(pid))
    except psutil.Error:
        return False


def terminal_path(master: int) -> str:
    """The device at the program's end of a pty."""
    if sys.platform == "linux":
        return f"/dev/pts/{struct.unpack('I', fcntl.ioctl(master, _TIOCGPTN, bytes(4)))[0]}"
    return fcntl.ioctl(master, _TIOCPTYGNAME, bytes(128)).partition(b"\0")[0].decode()


def name_and_folder(pid: int) -> tuple[str, str] | None:
    try:
        process = psutil.Process(pid)
        return process.name(), process.cwd()
    except psutil.Error:
        return None


def session_members(session: int) -> list[psutil.Process]:
    """Each remembers when it began, so signalling it later cannot hit a reuse of its pid."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == session:
                members.append(psutil.Process(pid))
    return members


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
