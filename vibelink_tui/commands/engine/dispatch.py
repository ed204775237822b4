"""Runs a request: parse it, call its command, and put the result or the error into words."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from vibelink_tui.base.background import report_failure
from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import Verbatim, plain
from vibelink_tui.commands.engine.parsing import Invocation, parse
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.wire import envelope
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.errors import InvalidArguments, TimedOut, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

if TYPE_CHECKING:
    from vibelink_tui.commands.engine.runtime import Runtime

GRACE_SECONDS = 1.0  # so that a command's own message about its deadline comes first


@dataclass(frozen=True)
class Reply:
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""


async def run_in_server(
    runtime: "Runtime",
    request: Request,
    *,
    from_keys: bool = False,
    read_stdin: Callable[[], Awaitable[bytes]] | None = None,
    stream: Callable[[str], Awaitable[None]] | None = None,
) -> Reply:
    line = _command_line(request)
    try:
        runtime.reload_settings()  # a script may have written them an instant ago
        if not line.is_report:  # which comes on every tool call
            runtime.reload_adapters()
        invocation = parse(line)
        if read_stdin and (keyword := invocation.stdin_keyword):
            invocation.arguments[keyword] = _as_text(await read_stdin())
        timeout, scope = invocation.timeout, invocation.scope
        call = Call(request, runtime.paths, timeout, line.json, scope, from_keys, runtime, stream)
        result = await _run_until_deadline(invocation, call)
        if not from_keys:  # the next key waits for this one, and must not wait for the disk
            await runtime.saver.flush()
        return _success(line, invocation, result)
    except VibeLinkError as error:
        return failure(error, as_json=line.json)
    except Exception as error:
        report_failure(f"running `{' '.join(line.words[:2])}`", error)
        problem = f"Internal error: {type(error).__name__}: {error}. See {runtime.paths.log}."
        return failure(VibeLinkError(problem), as_json=line.json)


def run_without_server(
    request: Request, paths: Paths, absence: VibeLinkError, read_stdin: Callable[[], bytes]
) -> Reply:
    """Run a local command, or tell what is wrong: the arguments first, else `absence`."""
    line = _command_line(request)
    try:
        invocation = parse(line)
        if invocation.command.needs_server:
            raise absence
        if keyword := invocation.stdin_keyword:
            invocation.arguments[keyword] = _as_text(read_stdin())
        call = Call(request, paths, invocation.timeout, line.json, invocation.scope, server=absence)
        result = invocation.command.run(call, **invocation.arguments)
        if inspect.iscoroutine(result):
            import asyncio  # slow to import, and few local commands need it

            result = asyncio.run(result)
        return _success(line, invocation, result)
    except VibeLinkError as error:
        return failure(error, as_json=line.json)
    except Exception as error:
        return failure(VibeLinkError(f"{type(error).__name__}: {error}"), as_json=line.json)


def failure(error: VibeLinkError, *, as_json: bool) -> Reply:
    if as_json:
        return Reply(error.exit_status, stdout=envelope.failure(error).encode())
    return Reply(error.exit_status, stderr=f"vibelink: {printable(str(error))}\n".encode())


def _command_line(request: Request) -> CommandLine:
    line = CommandLine(request.argv)
    if line.help:
        line.words = ["help", *(word for word in line.words[:2] if not word.startswith("-"))]
        line.trailing = []
    return line


async def _run_until_deadline(invocation: Invocation, call: Call) -> Json:
    import asyncio

    command = invocation.command
    deadline = asyncio.timeout(call.timeout and call.timeout + GRACE_SECONDS)
    try:
        async with deadline:
            run = partial(command.run, call, **invocation.arguments)
            result: Json = await (asyncio.to_thread(run) if command.local else run())
            return result
    except TimeoutError:
        if not deadline.expired():
            raise
        raise TimedOut(
            f"`{command.name}` did not finish in {call.timeout:g} s. --timeout allows more."
        ) from None


def _success(line: CommandLine, invocation: Invocation, result: Json) -> Reply:
    if invocation.command.streams:
        return Reply()
    if line.json:
        return Reply(stdout=envelope.success(result).encode())
    text = (invocation.command.render or plain)(result)
    if not isinstance(text, Verbatim):
        text = printable(text)
    ending = "\n" if text and not text.endswith("\n") else ""
    return Reply(stdout=(text + ending).encode(errors="surrogateescape"))


def _as_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise InvalidArguments(f"Standard input is not UTF-8, at byte {error.start}.") from None
