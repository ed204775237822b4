"""`terminal state` and `terminal complete`, which must never disturb the agent that runs them."""

import os
import select
import time

from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.client import NoServer, ServerGone, exchange
from vibelink_tui.wire.errors import TimedOut, Unavailable, VibeLinkError
from vibelink_tui.wire.frames import MAX_PAYLOAD
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

# Counted from our start. The contract allows two seconds, interpreter and spooling included.
STDIN_SECONDS = 1.2
SERVER_SECONDS = 1.65
JSON_SECONDS = 5.0  # a script that asks for the result would rather wait for it
QUIET_SECONDS = 0.05
MAX_LOG_BYTES = 64 * 1024
MAX_SPOOLED_STATES = 1000
MAX_SPOOLED_STATE_BYTES = 2 * 1024 * 1024

_IDS = {
    "--workspace": "VIBELINK_SESSION_ID",
    "--pane": "VIBELINK_PANE_ID",
    "--pane-instance-id": "VIBELINK_PANE_INSTANCE_ID",
}
_WORTH_RETRYING = (VibeLinkError.exit_status, Unavailable.exit_status, TimedOut.exit_status)


def report(argv: list[str], line: CommandLine, paths: Paths) -> int:
    if line.json:
        status, output, _ = _deliver(argv, line, paths)
        os.write(1, output)
        return status
    try:
        if not _has_ids(line):
            read_stdin(time.monotonic() + STDIN_SECONDS)
        elif problem := _deliver(argv, line, paths)[2]:
            _log(paths, line, problem.decode(errors="replace").removeprefix("vibelink: "))
    except (NoServer, ServerGone):
        pass  # the state is spooled, or else its agent is ending along with the server
    except BaseException as error:  # even Ctrl+C: any other exit status could block the agent
        _log(paths, line, str(error) or type(error).__name__)
    return 0


def _has_ids(line: CommandLine) -> bool:
    return any(line.value(flag) or os.environ.get(name) for flag, name in _IDS.items())


def _deliver(argv: list[str], line: CommandLine, paths: Paths) -> tuple[int, bytes, bytes]:
    started = time.monotonic()
    request = Request.from_this_process(argv)
    if "--hook-stdin" in line.words:
        request.payload, request.payload_cut = read_stdin(started + STDIN_SECONDS)
    spoolable = line.words[1] == "complete" and _has_ids(line) and os.path.isdir(paths.data_dir)
    seconds = (line.timeout_seconds() or JSON_SECONDS) if line.json else SERVER_SECONDS
    try:
        reply = exchange(paths.socket, request.encode(), started + seconds)
    except VibeLinkError as error:
        if not spoolable:
            _spool_state(request, paths)
            raise
        return _spool(request, line, paths, str(error).encode())
    if spoolable and reply[0] in _WORTH_RETRYING:
        return _spool(request, line, paths, reply[2] or reply[1])
    return reply


def _spool_state(request: Request, paths: Paths) -> None:
    """The agent outlives its server, and the next one must learn what it has been doing."""
    from contextlib import suppress

    from vibelink_tui.wire import spool

    ending = os.path.exists(paths.stop_mark) or not os.path.exists(paths.lock)
    if ending or len(request.payload) > MAX_SPOOLED_STATE_BYTES:
        return
    with suppress(OSError):
        if len(spool.waiting(paths.spool)) < MAX_SPOOLED_STATES:
            spool.put(paths.spool, request)


def _spool(
    request: Request, line: CommandLine, paths: Paths, cause: bytes
) -> tuple[int, bytes, bytes]:
    from vibelink_tui.wire import envelope, spool

    try:
        spool.put(paths.spool, request)
    except OSError as error:
        raise VibeLinkError(
            f"The answer was not filed, and {paths.spool} cannot keep it: {error.strerror}."
        ) from None
    output = envelope.success({"spooled": True}).encode() if line.json else b""
    return 0, output, f"{spool.NOTICE} ".encode() + cause


def read_stdin(deadline: float) -> tuple[bytes, bool]:
    """Standard input up to the payload limit, and whether there was more.

    Plugins leave the pipe open, so a whole JSON value followed by silence counts as the end.
    """
    data = bytearray()
    cut = False
    unchecked = False
    try:
        while not os.isatty(0) and (remaining := deadline - time.monotonic()) > 0:
            if select.select([0], [], [], min(remaining, QUIET_SECONDS))[0]:
                chunk = os.read(0, 1 << 20)
                if not chunk:
                    break
                room = MAX_PAYLOAD - len(data)
                data += chunk[:room]
                cut = cut or len(chunk) > room
                unchecked = True
            elif unchecked and _is_whole_json(data):
                break
            else:
                unchecked = False
    except OSError:
        pass  # no standard input at all
    return bytes(data), cut


def _is_whole_json(data: bytearray) -> bool:
    import json

    try:
        return isinstance(json.loads(data), dict)
    except (ValueError, RecursionError):
        return False


def _log(paths: Paths, line: CommandLine, problem: str) -> None:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    entry = " ".join(f"{stamp} terminal {line.words[1]}: {problem}".split())[:500] + "\n"
    try:
        if os.path.exists(paths.hook_log) and os.path.getsize(paths.hook_log) > MAX_LOG_BYTES:
            os.replace(paths.hook_log, paths.hook_log + ".1")
        descriptor = os.open(paths.hook_log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        os.write(descriptor, entry.encode(errors="replace"))
        os.close(descriptor)
    except OSError:
        pass  # there is nowhere left to say it
