"""Questions about processes whose answers differ between Linux and macOS."""

import fcntl
import os
import struct
import subprocess
import sys
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

import psutil

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_FOREGROUND_FIELD, _START_TIME_FIELD = 5, 19  # of /proc/PID/stat, after the command's name
_TIOCGPTN, _TIOCPTYGNAME = 0x80045430, 0x40807453  # Linux, macOS
# On macOS psutil raises SystemError for a process that exits while it is being read.
LOOKUP_ERRORS = (psutil.Error, OSError, SystemError)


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
            return _stat_field(pid, _START_TIME_FIELD) / _TICKS_PER_SECOND
        # The public method shifts its answer when the clock is set, and we know a process by it.
        process: Any = psutil.Process(pid)
        return float(process._proc.create_time(monotonic=True))
    except (IndexError, *LOOKUP_ERRORS):
        return None


def runs(pid: int, started: float) -> bool:
    """Whether the process that began at `started` is still there."""
    try:
        return started_at(pid) == started and is_running(psutil.Process(pid))
    except LOOKUP_ERRORS:
        return False


def foreground_group_of(pid: int) -> int | None:
    """The job that has the terminal of `pid`, which need not be one of ours."""
    try:
        if sys.platform == "linux":
            return _stat_field(pid, _FOREGROUND_FIELD)
        return int(subprocess.check_output(["/bin/ps", "-o", "tpgid=", "-p", str(pid)]))
    except (OSError, IndexError, ValueError, subprocess.CalledProcessError):
        return None


def _stat_field(pid: int, index: int) -> int:
    with open(f"/proc/{pid}/stat", "rb") as file:
        return int(file.read().rpartition(b")")[2].split()[index])


def terminal_path(master: int) -> str:
    """The device at the program's end of a pty."""
    if sys.platform == "linux":
        return f"/dev/pts/{struct.unpack('I', fcntl.ioctl(master, _TIOCGPTN, bytes(4)))[0]}"
    return fcntl.ioctl(master, _TIOCPTYGNAME, bytes(128)).partition(b"\0")[0].decode()


@lru_cache(maxsize=256)
def for_reading(pid: int) -> psutil.Process:
    """Kept, since making one costs more than a question. It answers for whoever has the pid now."""
    return psutil.Process(pid)


def name_and_folder(pid: int) -> tuple[str, str] | None:
    try:
        process = for_reading(pid)
        return process.name(), process.cwd()
    except LOOKUP_ERRORS:
        return None


def session_members(session: int) -> list[psutil.Process]:
    """Each remembers when it began, so signalling it later cannot hit a reuse of its pid."""
    members = []
    for pid in psutil.pids():
        with suppress(*LOOKUP_ERRORS):
            if os.getsid(pid) == session:
                members.append(psutil.Process(pid))
    return members


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except LOOKUP_ERRORS:
        return False
