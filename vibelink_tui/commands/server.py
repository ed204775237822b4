"""`server start|stop|restart`. They need no terminal, and work on a server of any release."""

import os

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.services import Absence
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.wire import daemon
from vibelink_tui.wire.errors import Conflict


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
def stop(call: Call, absence: Absence | None) -> Json:
    """Save the layout, end every pane and stop the server."""
    _outlive_the_pane(call, absence)
    return {"state": "stopped", "pid": daemon.stop(call.paths, call.timeout or daemon.STOP_SECONDS)}


@command("server restart", local=True, timeout=daemon.START_SECONDS, render=_describe)
def restart(call: Call, absence: Absence | None) -> Json:
    """Stop the server and start it again. Shells reopen and agents resume."""
    _outlive_the_pane(call, absence)
    daemon.stop(call.paths)
    return start(call)


def _outlive_the_pane(call: Call, absence: Absence | None) -> None:
    """Stopping ends every process of a pane, and this may be one: go on in a session of our own."""
    if absence is None:
        raise Conflict("The server cannot do this to itself. Run it in a shell.")
    if "VIBELINK_PANE_ID" in call.env:
        if child := os.fork():
            os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        os.setsid()
