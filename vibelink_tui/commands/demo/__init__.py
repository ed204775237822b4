"""`demo`: the whole loop, with scripted agents, in a sandbox that removes itself."""

import os
import signal
import subprocess
import sys

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError

FAREWELL = """\
The demo has removed itself. To do the same with your own agents:

  vibelink hooks install    connect the agents that you have
  vibelink                  start; Ctrl+B then a opens an agent"""
_MULTIPLEXERS = ("TMUX", "VIBELINK_PANE_ID")


@command("demo", examples=["demo"], render=lambda _: FAREWELL, local=True, timeout=None)
def demo(call: Call) -> Json:
    """Try VibeLink with scripted agents; no agent or API key is needed.

    It runs a server of its own in a temporary folder, and removes both when you leave.
    """
    from vibelink_tui.commands.demo.sandbox import CLI, sandbox

    if call.json or not (os.isatty(0) and os.isatty(1)):
        raise InvalidArguments("The demo needs a terminal. Run `vibelink demo` in one.")
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    print("Putting the kettle on…", flush=True)
    with sandbox(call.env) as box:
        box.start()
        box.open_demo(nested=any(name in call.env for name in _MULTIPLEXERS))
        # What the client says on leaving, that the panes run on, is not true of the demo.
        client = subprocess.Popen(CLI, cwd=box.project, env=box.env, stderr=subprocess.PIPE)
        try:
            _, complaint = client.communicate()
        finally:
            client.terminate()  # It restores the terminal.
            client.wait()
    if client.returncode:
        raise VibeLinkError(f"The demo ended early. {complaint.decode(errors='replace')}".strip())
    return {"removed": str(box.root)}
