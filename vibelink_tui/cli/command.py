"""Any other command: relayed to the server, or run here when it needs none."""

import sys
import time

from vibelink_tui import __version__
from vibelink_tui.cli.pages import KeptPage
from vibelink_tui.wire import frames
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.client import Connection, NoServer, ServerGone
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

# Named here so that the usual command need not import the table. A test keeps the two in step.
LOCAL_GROUPS = frozenset({"completion", "demo", "help", "hooks", "server", "skill"})
LOCAL_COMMANDS = frozenset({"agent replay"})  # in groups that otherwise need a server
# These go on with the next server. It knows a prompt that it has had by the request's id.
_RESUMABLE = (["agent", "prompt"], ["review", "reply"], ["task", "wait"], ["terminal", "wait"])
WELCOME_SECONDS = 10.0
GRACE_SECONDS = 2.0  # lets the server's own, more exact, timeout message arrive first


def run(argv: list[str], line: CommandLine, paths: Paths) -> int:
    request = Request.from_this_process(argv)
    if line.host is None and (line.help or is_local(line)):
        return _run_local(request, paths)
    timeout = line.timeout_seconds()
    started = time.monotonic()
    try:
        connection = Connection(paths.socket, started + (timeout or WELCOME_SECONDS))
        connection.expect_welcome()
    except VibeLinkError as absence:
        return _run_here(request, paths, absence)
    # Sent only now, so that a command which timed out on a hung server does not run later.
    deadline = None if timeout is None else started + timeout + GRACE_SECONDS
    stdin: list[bytes] = []  # once it has been read
    comeback = None
    while True:
        connection.send(frames.REQUEST, request.encode())
        connection.deadline = deadline
        try:
            status = _relay(connection, stdin)
            break
        except ServerGone:
            if line.host or line.words[:2] not in _RESUMABLE or not connection.server_has_holder:
                raise
        from vibelink_tui.cli.comeback import Comeback

        connection.close()
        comeback = comeback or Comeback(paths, deadline)
        connection = comeback.reconnect(patient=True)
    if status == InvalidArguments.exit_status and connection.server_version != __version__:
        sys.stderr.write(version_note(connection.server_version))
    return status


def is_local(line: CommandLine) -> bool:
    local = line.words[0] in LOCAL_GROUPS or " ".join(line.words[:2]) in LOCAL_COMMANDS
    return local and not any(w.startswith("--host") for w in line.words)


def version_note(server_version: str) -> str:
    return (
        f"vibelink: The running server is VibeLink {server_version} and this is {__version__}. "
        "`vibelink server restart` replaces it.\n"
    )


def _relay(connection: Connection, stdin: list[bytes]) -> int:
    streams = {frames.STDOUT: sys.stdout.buffer, frames.STDERR: sys.stderr.buffer}
    while True:
        kind, body = connection.receive()
        if kind == frames.EXIT:
            return body[0]
        if kind == frames.WANT_STDIN:
            stdin[:] = stdin or [_read_stdin()]
            connection.send(frames.STDIN, stdin[0])
        elif kind in streams:
            streams[kind].write(body)
            streams[kind].flush()


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(frames.MAX_PAYLOAD + 1)
    if len(data) > frames.MAX_PAYLOAD:
        raise InvalidArguments(f"Standard input is over the limit of {frames.MAX_PAYLOAD} bytes.")
    return data


def _run_local(request: Request, paths: Paths) -> int:
    page = KeptPage.asked_for(request.argv, paths)
    if page and (text := page.read()):
        sys.stdout.buffer.write(text)
        sys.stdout.flush()
        return 0
    return _run_here(request, paths, NoServer(), page)


def _run_here(
    request: Request, paths: Paths, absence: VibeLinkError, page: KeptPage | None = None
) -> int:
    from vibelink_tui.commands.engine.dispatch import run_without_server

    reply = run_without_server(request, paths, absence, _read_stdin)
    if page and reply.status == 0:
        page.write(reply.stdout)
    sys.stdout.buffer.write(reply.stdout)
    sys.stdout.flush()
    sys.stderr.buffer.write(reply.stderr)
    return reply.status
