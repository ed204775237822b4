"""Starting and stopping the server process.

A server holds an exclusive lock on `server.lock`, which names its pid, for as long as it lives.
That needs no protocol, so any release can stop any other.
"""

import fcntl
import os
import signal
import subprocess
import sys
import time

from vibelink_tui.wire.client import Connection, NoServer, ServerGone
from vibelink_tui.wire.errors import TimedOut, Unavailable
from vibelink_tui.wire.files import private_directory
from vibelink_tui.wire.paths import Paths

ALREADY_RUNNING = 6  # the exit status of a server that lost the race for the lock
START_SECONDS = 60.0
STOP_SECONDS = 15.0
_POLL_SECONDS = 0.02
_LOCK_TRIES = 10


def claim(paths: Paths) -> bool:
    """Take the lock for the life of this process, unless another server has it."""
    descriptor = os.open(paths.lock, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(_LOCK_TRIES):  # `running_pid` holds it for an instant when it looks
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_POLL_SECONDS)
        else:
            os.pwrite(descriptor, b"%10d\n" % os.getpid(), 0)
            return True
    os.close(descriptor)
    return False


def running_pid(paths: Paths) -> int | None:
    try:
        with open(paths.lock, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read())
    except (OSError, ValueError):
        pass
    return None


def start(paths: Paths, seconds: float = START_SECONDS) -> bool:
    """Return once a server answers. True if it is one that this call started."""
    deadline = time.monotonic() + seconds
    child: subprocess.Popen[bytes] | None = None
    while not _answers(paths, deadline):
        if child is not None and child.poll() not in (None, ALREADY_RUNNING):
            assert child.stderr is not None
            cause = child.stderr.read().decode(errors="replace").strip()
            raise Unavailable(f"The server could not start. {cause or f'See {paths.log}.'}")
        if (child is None or child.returncode is not None) and running_pid(paths) is None:
            child = _spawn(paths)
        time.sleep(_POLL_SECONDS)
    if child is None:
        return False
    if child.pid == running_pid(paths):
        return True
    child.kill()  # it has lost, but if still loading it could take the place of one that is stopped
    child.wait()
    return False


def stop(paths: Paths, seconds: float = STOP_SECONDS) -> int | None:
    """End the server, by force if it is hung. Returns its pid, or None if there was none."""
    pid = running_pid(paths)
    if pid is None:
        return None
    # SIGINT tells the server that this is deliberate, where SIGTERM may be a machine going down.
    for signals in ((signal.SIGINT, signal.SIGCONT), (signal.SIGKILL,)):
        deadline = time.monotonic() + seconds
        try:
            for number in signals:
                os.kill(pid, number)
        except ProcessLookupError:
            return pid
        while time.monotonic() < deadline:
            if running_pid(paths) != pid:
                return pid
            time.sleep(_POLL_SECONDS)
    raise TimedOut(f"The server (pid {pid}) did not stop, even when killed.")


def _answers(paths: Paths, deadline: float) -> bool:
    try:
        connection = Connection(paths.socket, deadline)
    except NoServer:
        return False
    try:
        connection.expect_welcome()
    except ServerGone:
        return False
    finally:
        connection.close()
    return True


def _spawn(paths: Paths) -> subprocess.Popen[bytes]:
    try:
        private_directory(paths.data_dir)
    except OSError as error:
        raise Unavailable(f"Cannot use {paths.data_dir} for data: {error.strerror}.") from None
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "vibelink_tui.server", paths.config_dir, paths.data_dir],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,  # carries the cause of a failed start; the server then closes it
        cwd="/",
        start_new_session=True,
    )
