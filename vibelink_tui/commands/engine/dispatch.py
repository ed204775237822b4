"""Puts a command's result or error into words, and runs the commands that need no server."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.parsing import parse, read_line
from vibelink_tui.commands.engine.services import Absence, Services
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.wire import envelope
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request


@dataclass(frozen=True)
class Reply:
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""


def run_without_server(
    request: Request, paths: Paths, absence: VibeLinkError, read_stdin: Callable[[], bytes]
) -> Reply:
    """Run a local command, or tell what is wrong: the arguments first, else `absence`."""
    line = read_line(request.argv)
    try:
        if line.host is not None:  # the server holds the links
            raise absence
        invocation = parse(line)
        if invocation.command.needs_server:
            raise absence
        if invocation.wants_stdin:
            invocation = invocation.with_stdin(stdin_text(read_stdin()))
        call = Call(request, paths, invocation.timeout, line.json, invocation.scope)
        result = invocation.run(Services(Absence(absence)), call)
        if inspect.iscoroutine(result):
            import asyncio  # slow to import, and few local commands need it

            result = asyncio.run(result)
        return success(invocation, result)
    except VibeLinkError as error:
        return failure(error, as_json=line.json)
    except Exception as error:
        return failure(VibeLinkError(f"{type(error).__name__}: {error}"), as_json=line.json)


def success(invocation: Invocation, result: Json) -> Reply:
    if invocation.command.streams:
        return Reply()
    if invocation.json:
        return Reply(stdout=envelope.success(result).encode())
    text = invocation.command.as_text(result)
    ending = "\n" if text and not text.endswith("\n") else ""
    return Reply(stdout=(text + ending).encode(errors="surrogateescape"))


def failure(error: VibeLinkError, *, as_json: bool) -> Reply:
    if as_json:
        return Reply(error.exit_status, stdout=envelope.failure(error).encode())
    return Reply(error.exit_status, stderr=f"vibelink: {printable(str(error))}\n".encode())


def stdin_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise InvalidArguments(f"Standard input is not UTF-8, at byte {error.start}.") from None
