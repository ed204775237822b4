"""Runs commands in the server, for scripts and for views."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vibelink_tui.base.background import report_failure
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.dispatch import Reply, failure, stdin_text, success
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.parsing import parse, read_line
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.git.caller import GIT_CALLER
from vibelink_tui.hosts.forwarding import forward
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.errors import InvalidArguments, TimedOut, VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request

GRACE_SECONDS = 1.0  # so that a command's own message about its deadline comes first


@dataclass(frozen=True)
class Dispatcher:
    services: Services
    paths: Paths
    environment: Environment
    reload_settings: Callable[[], object]
    reload_adapters: Callable[[], object]
    save: Callable[[], Awaitable[object]]

    async def serve(
        self,
        request: Request,
        *,
        read_stdin: Callable[[], Awaitable[bytes]] | None = None,
        stream: Callable[[str], Awaitable[None]] | None = None,
        receive: Callable[[], Awaitable[tuple[bytes, bytes]]] | None = None,
    ) -> Reply:
        """Run a script's command line. What it changed is on disk when the reply comes."""
        line = read_line(request.argv)
        try:
            with self._explaining_bugs(" ".join(line.words[:2])):
                if line.host is not None and read_stdin and stream:
                    return await self._forward(line, read_stdin, stream)
                self.reload_settings()  # a script may have written them an instant ago
                if not line.is_report:  # which comes on every tool call
                    self.reload_adapters()
                invocation = parse(line)
                if read_stdin and invocation.wants_stdin:
                    invocation = invocation.with_stdin(stdin_text(await read_stdin()))
                timeout, scope = invocation.timeout, invocation.scope
                call = Call(request, self.paths, timeout, line.json, scope, None, stream, receive)
                with GIT_CALLER.acting_for({} if line.is_report else request.env):
                    result = await self._run_until_deadline(invocation, call)
                await self.save()
                return success(invocation, result)
        except VibeLinkError as error:
            return failure(error, as_json=line.json)

    async def run(
        self, invocation: Invocation, view: View, *, pane: Pane | None, workspace: Workspace | None
    ) -> Json:
        """Run a key's or a click's command, as if typed in `pane`. Raises only VibeLinkError.

        The next key waits for this one, so it does not wait for the disk.
        """
        env = self.environment.for_pane(None, workspace)
        env["VIBELINK_PANE_ID"] = pane.id if pane else ""
        env["VIBELINK_SESSION_ID"] = workspace.id if workspace else ""
        cwd = pane.cwd if pane else workspace.folder if workspace else env.get("HOME", "/")
        timeout, scope = invocation.timeout, invocation.scope
        call = Call(Request([], env, cwd), self.paths, timeout, scope=scope, view=view)
        with self._explaining_bugs(invocation.command.name), GIT_CALLER.acting_for(env):
            self.reload_settings()
            self.reload_adapters()
            return await self._run_until_deadline(invocation, call)

    async def _forward(
        self,
        line: CommandLine,
        read_stdin: Callable[[], Awaitable[bytes]],
        stream: Callable[[str], Awaitable[None]],
    ) -> Reply:
        """The host parses it, since its release may have other commands than this one."""
        host = self.services[Hosts][str(line.host)].host
        if not (line.words or line.help):
            raise InvalidArguments(
                f"Give a command too. `vibelink host open {host.name}` shows a pane."
            )
        reads = any(word in ("-", "--hook-stdin") or word.endswith("=-") for word in line.words)
        stdin = await read_stdin() if reads else b""
        status, complaint = await forward(host, line.for_host, stdin, stream)
        return Reply(status, stderr=complaint.encode())

    async def _run_until_deadline(self, invocation: Invocation, call: Call) -> Json:
        command = invocation.command
        deadline = asyncio.timeout(call.timeout and call.timeout + GRACE_SECONDS)
        try:
            async with deadline:
                result: Json = await (
                    asyncio.to_thread(invocation.run, self.services, call)
                    if command.local
                    else invocation.run(self.services, call)
                )
                return result
        except TimeoutError:
            if not deadline.expired():
                raise
            raise TimedOut(
                f"`{command.name}` did not finish in {call.timeout:g} s. --timeout allows more."
            ) from None

    @contextmanager
    def _explaining_bugs(self, name: str) -> Iterator[None]:
        try:
            yield
        except VibeLinkError:
            raise
        except Exception as error:
            report_failure(f"running `{name}`", error)
            problem = f"Internal error: {type(error).__name__}: {error}. See {self.paths.log}."
            raise VibeLinkError(problem) from error
