"""`server start|stop|restart`. They need no terminal, and work on a server of any release."""

import os
import signal
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.services import Absence
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.wire import daemon
from vibelink_tui.wire.asking import confirm
from vibelink_tui.wire.client import Connection
from vibelink_tui.wire.errors import Conflict, VibeLinkError
from vibelink_tui.wire.request import Request

GREETING_SECONDS = 5.0
TITLE_CHARACTERS = 60

_Yes = Annotated[bool, Flag("Do not ask, even if agents are at work")]


def _describe(result: dict[str, object]) -> str:
    if result["state"] == "stopped":
        return "The server has stopped." if result["pid"] else "No server was running."
    return f"The server is running (pid {result['pid']})."


@command("server start", local=True, timeout=daemon.START_SECONDS, render=_describe)
def start(call: Call) -> Json:
    """Start the server, and restore the saved panes."""
    started = daemon.start(call.paths, call.timeout or daemon.START_SECONDS)
    return {**call.ask_server("status"), "started": started}


@command("server stop", local=True, timeout=daemon.STOP_SECONDS, render=_describe)
def stop(call: Call, absence: Absence | None, yes: _Yes = False) -> Json:
    """Save the layout, end every pane's program and stop the server.

    In a terminal it asks first if agents are at work. The next start resumes them.
    """
    _refuse_in_the_server(absence)
    if not yes and _can_ask(call) and _greeting(call):
        _agree_to_end_turns(call, "Stopping ends", ask=True)
    _outlive_the_pane(call)
    pid = daemon.stop(call.paths, call.timeout or daemon.STOP_SECONDS)
    if any(Path(call.paths.data_dir).glob("holder-*")):  # its server had crashed, or hung
        from vibelink_tui.ptys.ending import end_held_programs  # slow to import

        end_held_programs(Path(call.paths.data_dir))
    return {"state": "stopped", "pid": pid}


@command("server restart", local=True, timeout=daemon.START_SECONDS, render=_describe)
def restart(call: Call, absence: Absence | None, yes: _Yes = False) -> Json:
    """Replace the server, as after an upgrade. The panes' programs run on."""
    _refuse_in_the_server(absence)
    how: int = signal.SIGTERM  # for one that is hung, and so of an unknown release
    if server := _greeting(call):
        how = daemon.RESTART if server.server_has_holder else daemon.STOP
    if how == daemon.STOP:
        cost = "This server is too old to hand its panes over, so the restart ends"
        _agree_to_end_turns(call, cost, ask=not yes and _can_ask(call))
    _outlive_the_pane(call)
    daemon.stop(call.paths, how=how)
    return start(call)


def _greeting(call: Call) -> Connection | None:
    """A closed connection, which knows what the server said of itself."""
    with suppress(VibeLinkError):
        connection = Connection(call.paths.socket, time.monotonic() + GREETING_SECONDS)
        with closing(connection):
            connection.expect_welcome()
        return connection
    return None


def _can_ask(call: Call) -> bool:
    return not call.json and os.isatty(0) and os.isatty(2)


def _agree_to_end_turns(call: Call, cost: str, *, ask: bool) -> None:
    request = Request([], {}, "/")  # without a pane's variables, it lists every workspace
    panes = replace(call, request=request).ask_server("terminal", "list")
    if not (busy := [pane for pane in panes if pane["state"] in ("working", "waiting")]):
        return
    sys.stderr.write(f"{cost} the turns of these agents:\n")
    for pane in busy:
        agent, title = (one_line(pane[key], TITLE_CHARACTERS) for key in ("agent", "title"))
        sys.stderr.write(f"  {pane['id']}  {agent}  {pane['state']}  {title}\n")
    if ask and not confirm("Go on?", default=False):
        raise Conflict("Nothing was stopped.")


def _refuse_in_the_server(absence: Absence | None) -> None:
    if absence is None:
        raise Conflict("The server cannot do this to itself. Run it in a shell.")


def _outlive_the_pane(call: Call) -> None:
    """Stopping ends every process of a pane, and this may be one: go on in a session of our own."""
    if "VIBELINK_PANE_ID" in call.env:
        if child := os.fork():
            os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        os.setsid()
