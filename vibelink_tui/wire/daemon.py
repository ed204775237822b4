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
from contextlib import suppress

from vibelink_tui.wire import login
from vibelink_tui.wire.client import Connection, NoServer, ServerGone
from vibelink_tui.wire.errors import Conflict, TimedOut, Unavailable
from vibelink_tui.wire.files import private_directory
from vibelink_tui.wire.paths import Paths

ALREADY_RUNNING = 6  # the exit status of a server that lost the race for the lock
# These two say that someone asked, where SIGTERM may be a machine going down.
STOP = signal.SIGINT  # and end every program
RESTART = signal.SIGUSR1  # and leave the programs to the holder
START_SECONDS = 60.0
STOP_SECONDS = 15.0
_POLL_SECONDS = 0.02
_LOCK_TRIES = 10
_MODULE = "vibelink_tui.server"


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
            with suppress(FileNotFoundError):
                os.unlink(paths.stop_mark)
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


def was_stopped(paths: Paths) -> bool:
    """Whether the last server was told to stop, so that no client should bring it back."""
    return os.path.exists(paths.stop_mark) or not os.path.isdir(paths.data_dir)


def start(paths: Paths, seconds: float = START_SECONDS) -> bool:
    """Return once a server answers. True if it is one that this call started."""
    deadline = time.monotonic() + seconds
    child: subprocess.Popen[bytes] | None = None
    launch = login.outlasting_prefix()
    while not _answers(paths, deadline):
        if child is not None and child.poll() not in (None, ALREADY_RUNNING):
            assert child.stderr is not None
            cause = child.stderr.read().decode(errors="replace").strip()
            if not launch:
                raise Unavailable(f"The server could not start. {cause or f'See {paths.log}.'}")
            launch = []  # it may have been systemd that refused
        if (child is None or child.returncode is not None) and _local_pid(paths) is None:
            child = _spawn(paths, launch)
        time.sleep(_POLL_SECONDS)
    if child is None:
        return False
    if child.pid == running_pid(paths):
        return True
    child.kill()  # it has lost, but if still loading it could take the place of one that is stopped
    child.wait()
    return False


def stop(paths: Paths, seconds: float = STOP_SECONDS, how: int = STOP) -> int | None:
    """End the server, by force if it is hung. Returns its pid, or None if there was none."""
    pid = _local_pid(paths)
    if how == STOP:
        with suppress(OSError):
            os.close(os.open(paths.stop_mark, os.O_WRONLY | os.O_CREAT, 0o600))
    if pid is None:
        return None
    for signals in ((how, signal.SIGCONT), (signal.SIGKILL,)):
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


def _local_pid(paths: Paths) -> int | None:
    """In a shared home the lock may be another machine's, and its pid anything at all here."""
    for _ in range(5 * _LOCK_TRIES):  # a server has the lock for an instant before and after
        pid = running_pid(paths)
        if pid is None or _serves(pid, paths):
            return pid
        time.sleep(_POLL_SECONDS)
    raise Conflict(
        f"The server of {paths.data_dir} runs on another machine, or in another container "
        f"(pid {pid} there). Use it there, or set VIBELINK_HOME to a folder for this machine."
    )


def _serves(pid: int, paths: Paths) -> bool:
    """Whether that process is a server whose last argument is this data folder."""
    if sys.platform == "linux":
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                command = file.read().rstrip(b"\0").replace(b"\0", b" ")
        except OSError:
            return False
    else:
        ps = ["/bin/ps", "-ww", "-o", "args=", "-p", str(pid)]
        command = subprocess.run(ps, capture_output=True, check=False).stdout.rstrip(b"\n")
    words = os.fsdecode(command).partition(f" {_MODULE} ")[2].split(" ")
    endings = (" ".join(words[first:]) for first in range(1, len(words)))
    return os.path.realpath(paths.data_dir) in map(os.path.realpath, endings)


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


def _spawn(paths: Paths, launch: list[str]) -> subprocess.Popen[bytes]:
    try:
        private_directory(paths.data_dir)
    except OSError as error:
        raise Unavailable(f"Cannot use {paths.data_dir} for data: {error.strerror}.") from None
    return subprocess.Popen(
        [*launch, sys.executable, "-P", "-m", _MODULE, paths.config_dir, paths.data_dir],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,  # carries the cause of a failed start; the server then closes it
        cwd="/",
        start_new_session=True,
    )
