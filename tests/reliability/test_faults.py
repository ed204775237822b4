"""A full disk, damaged files and a deleted folder each give a clear message, and panes go on."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.reliability.answers import complete, filed
from tests.support import wait_until
from tests.support.repos import Repo
from vibelink_tui.review.inbox import DATABASE_NAME

DAMAGE = {
    "noise": lambda data: random.Random(1).randbytes(len(data)),
    "cut short": lambda data: data[: len(data) // 2 + 7],
    "zeroed after its start": lambda data: data[:100] + bytes(len(data) - 100),
}


def set_aside(home, name):
    return [path.read_bytes() for path in home.data.glob(f"{name}.damaged-*")]


def doctor(home):
    return home.run("doctor").stdout


def test_a_full_disk(home):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    if not shutil.which("unshare") or subprocess.call([*unshare, "true"]):
        pytest.skip("needs `unshare` and mount namespaces")
    scenario = [*unshare, sys.executable, "-m", "tests.reliability.full_disk", home.root]
    root = Path(__file__).parents[2]
    result = subprocess.run(scenario, cwd=root, env=home.env, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_set_aside(server, damage):
    complete(server, server.create(), "old")
    server.json("server", "stop")
    database = server.data / DATABASE_NAME
    database.write_bytes(damaged := DAMAGE[damage](database.read_bytes()))
    (pane,) = server.start().panes()
    assert complete(server, pane, "new")
    assert list(filed(server)) == [(pane["id"], "new")]
    assert damaged in set_aside(server, DATABASE_NAME)
    assert "damaged" in doctor(server)


def test_a_database_that_is_damaged_under_a_running_server(server):
    complete(server, server.create(), "old")
    server.json("server", "restart")
    (pane,) = server.panes()
    with open(server.data / DATABASE_NAME, "r+b") as file:
        file.write(b"\xff" * os.fstat(file.fileno()).st_size)
    assert complete(server, pane, "new")
    wait_until(lambda: (pane["id"], "new") in filed(server))
    assert set_aside(server, DATABASE_NAME)
    assert "damaged" in doctor(server)
    assert server.pane(pane)["pid"] == pane["pid"]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_layout_is_set_aside_and_the_one_before_it_restored(server, damage):
    first = server.create()
    complete(server, first, "kept")
    server.create()
    server.json("server", "stop")
    layout = server.data / "layout.json"
    layout.write_bytes(damaged := DAMAGE[damage](layout.read_bytes()))
    assert first["id"] in [pane["id"] for pane in server.start().panes()]
    assert set_aside(server, "layout.json") == [damaged]
    assert "layout.json was damaged" in doctor(server)
    assert list(filed(server)) == [(first["id"], "kept")]


def test_a_deleted_workspace_folder(server, tmp_path):
    folder = Repo.create(tmp_path / "doomed", {"a": "1\n"}).path
    server.json("workspace", "create", "--name", "doomed", "--folder", folder)
    server.configure('[profiles.bot]\ncommand = "cat"\n')
    pane = server.create()
    server.report(pane, "working")
    shutil.rmtree(folder)

    assert complete(server, pane, "still filed")
    assert server.json("review", "diff", server.json("review", "list")[0]["id"])["unavailable"]
    for command in ("terminal create", "terminal split", "agent start bot", "worktree list"):
        error = server.error(*command.split())
        assert (error["code"], str(folder) in error["message"]) == ("not_found", True), error
    server.send(pane, "echo still''here")
    server.wait(pane, "--text", "stillhere")

    server.json("server", "stop")
    assert server.start().pane(pane)["alive"]
    assert "is gone" in server.read(pane, "--source", "history")
    assert str(folder) in doctor(server)
    assert not folder.exists()
