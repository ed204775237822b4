"""An exception anywhere leaves the panes running and the interface usable."""

import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import wait_until

# Runs the real server with one method that raises once, whenever a file says so.
FAULTY_SERVER = """
import importlib, os, sys
from vibelink_tui import server
module, owner, method, trigger, home = sys.argv[1:]
owner = getattr(importlib.import_module(module), owner)
sound, secret = getattr(owner, method), "a secret answer"
def faulty(*args, **kwargs):
    if os.path.exists(trigger):
        os.unlink(trigger)
        raise RuntimeError(secret)
    return sound(*args, **kwargs)
setattr(owner, method, faulty)
sys.exit(server.main(home, home))
"""


@pytest.mark.parametrize(
    ("place", "keys"),
    [
        ("ui.widgets.canvas Canvas render_line", "\x02c"),
        ("ui.main.stage Stage render_lines", "\x02%"),
        ("ui.widgets.dialogs Picker compose", "\x02:"),
        ("ui.widgets.dialogs Picker action_move", "\x02:\x1b[B"),
        ("panes.panes Panes split", "\x02%"),
        ("terminal Terminal feed", "\r"),
        ("terminal Line ansi", "\r"),
    ],
)
def test_an_injected_exception(home, place, keys):
    home.expects_failures = True
    trigger = home.root / "trigger"
    arguments = [*f"vibelink_tui.{place}".split(), trigger, home.data]
    server = subprocess.Popen([sys.executable, "-c", FAULTY_SERVER, *arguments], env=home.env)
    try:
        wait_until(lambda: home.run("status").returncode == 0)
        terminal = home.attach()
        terminal.wait_for("$")
        agent = home.create("cat")
        home.report(agent, "working")
        terminal.wait_for("working")
        trigger.touch()
        terminal.type(keys)
        wait_until(lambda: "RuntimeError" in home.log)
        terminal.wait_for("Internal error")
        terminal.type("echo usable-$((4+5))\r")
        terminal.wait_for("usable-9")
        terminal.prefix("?")
        terminal.wait_for("Twice sends it")
        assert home.pane(agent)["state"] == "working"
        assert (home.pid, "secret answer" in home.log) == (server.pid, False)
    finally:
        server.terminate()
        server.wait(30)


def test_a_view_that_fails_again_and_again_is_closed_and_the_others_live_on(home):
    home.expects_failures = True
    trigger = home.root / "trigger"
    arguments = ["vibelink_tui.ui.widgets.dialogs", "Picker", "compose", trigger, home.data]
    server = subprocess.Popen([sys.executable, "-c", FAULTY_SERVER, *arguments], env=home.env)
    try:
        wait_until(lambda: home.run("status").returncode == 0)
        sound, failing = home.attach(), home.attach(80, 24)
        sound.prefix("?")
        sound.wait_for("Twice sends it")

        def has_left():
            trigger.touch()
            with suppress(OSError):
                failing.prefix(":")
            return not failing.process.isalive()

        wait_until(has_left)
        assert failing.wait_exit() == 1
        assert "this view, so it was closed" in failing.text
        assert "Twice sends it" in sound.text
        sound.escape()
        sound.type("echo usable-$((4+5))\r")
        sound.wait_for("usable-9")
    finally:
        server.terminate()
        server.wait(30)
