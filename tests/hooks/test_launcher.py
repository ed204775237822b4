"""The launcher after the Python that wrote it has moved or gone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import wait_until
from vibelink_tui.hooks.launcher import OTHER_PYTHONS

LIBRARY = os.path.dirname(os.__file__)


def lose(home, *paths, other="/gone/python3"):
    launcher = Path(home.paths.launcher)
    script = launcher.read_text().replace(" ".join(OTHER_PYTHONS), other)
    for path in paths:
        assert path in script
        script = script.replace(path, f"/gone{path}")
    launcher.write_text(script)


def hook(home, pane, *words):
    """As a plugin runs it: with no PATH, and a pipe that stays open."""
    command = [home.paths.launcher, "terminal", *words, "--agent-id", "bot", "--hook-stdin"]
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as stdin, open(write_end, "wb", buffering=0) as plugin:
        plugin.write(json.dumps({"last_assistant_message": "Done: 한"}).encode())
        env = home.variables(pane)
        ran = subprocess.run(
            command, env=env, stdin=stdin, capture_output=True, timeout=20, check=True
        )
    assert (ran.stdout, ran.stderr) == (b"", b"")


def launcher_is_fine(home):
    return "launcher" not in [finding["area"] for finding in home.json("doctor")["findings"]]


@pytest.mark.parametrize("lost", [[LIBRARY], [LIBRARY, sys.executable]])
def test_it_goes_on_with_the_python_that_is_there(server, lost):
    pane = server.create("cat")
    lose(server, *lost, other=os.path.realpath(sys.executable).replace("/bin/", "/bin/./"))
    hook(server, pane, "state", "--state", "working")
    assert server.pane(pane)["state"] == "working"
    assert launcher_is_fine(server)


def test_with_no_python_it_spools_the_answer_and_doctor_says_so(server):
    pane = server.create("cat")
    lose(server, sys.executable)
    hook(server, pane, "state", "--state", "working")
    hook(server, pane, "complete")
    (item,) = wait_until(lambda: server.json("review", "list"))
    assert (item["summary"], item["paneId"]) == ("Done: 한", pane["id"])
    assert not launcher_is_fine(server)
    server.json("server", "restart")
    assert launcher_is_fine(server)
