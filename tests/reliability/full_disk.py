"""The full-disk scenario. It mounts a small tmpfs, so it runs in a mount namespace of its own."""

import secrets
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

from tests.reliability.answers import complete, filed
from tests.support import Home, wait_until
from tests.support.repos import Repo

CLEAR = ("disk is full", "No space left")


def fill(path):
    with open(path, "wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))


def assert_clear(message):
    assert any(words in message for words in CLEAR), message


def stored(home):
    with closing(sqlite3.connect(home.data / "review.db")) as database:
        return [summary for (summary,) in database.execute("SELECT summary FROM items")]


def run(home):
    project = Repo.create(home.project, {"a.txt": "one\n"})
    terminal = home.attach()
    (shell,) = home.panes()
    agent = home.create("cat")
    assert complete(home, agent, "before")
    home.report(agent, "working")
    pid, ballast = home.pid, home.data / "ballast"
    fill(ballast)

    project.write({"a.txt": "two\n"})
    held = [(agent["id"], f"held {number}") for number in range(5)]
    for _, text in held:
        assert complete(home, agent, text + "\n" + secrets.token_hex(50_000))
    assert set(held) <= filed(home).keys()
    assert_clear(home.run("doctor").stdout)
    assert_clear(home.error("agent", "prompt", "--pane", agent["id"], "--text", "hi")["message"])
    assert_clear(home.error("worktree", "create", "--branch", "topic")["message"])
    (home.data / "layout.previous.json").unlink()  # or the next save would take its room
    fill(home.data / "more ballast")
    newcomer = home.create("cat")
    wait_until(lambda: "layout cannot be saved" in home.run("doctor").stdout)
    assert_clear(home.run("doctor").stdout)
    terminal.type("echo still''here\r")
    terminal.wait_for("stillhere")
    assert (agent["id"], "before") in filed(home)
    assert (home.pid, home.pane(shell)["pid"]) == (pid, shell["pid"])

    terminal.close()
    before = home.panes()
    home.kill()
    assert [pane["pid"] for pane in home.start().panes()] == [pane["pid"] for pane in before]
    wait_until(lambda: set(held) <= filed(home).keys())

    ballast.unlink()
    assert complete(home, agent, "after")
    wait_until(lambda: "held 4" in stored(home))
    home.json("server", "stop")
    everything = [(agent["id"], "before"), *held, (agent["id"], "after")]
    assert filed(home.start()) == dict.fromkeys(everything, 1)
    assert newcomer["id"] in [pane["id"] for pane in home.panes()]
    assert not home.set_aside()
    assert "Internal error" not in home.run("doctor").stdout


if __name__ == "__main__":
    with closing(Home(sys.argv[1])) as scratch:
        scratch.data.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", scratch.data]
        subprocess.run(mount, check=True)
        run(scratch)
