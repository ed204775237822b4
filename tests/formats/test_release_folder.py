"""A data folder that release 93bb990 wrote (see `record_release.py`), opened by today's server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import vibelink_tui
from tests.formats.record_release import ROOT
from tests.support import wait_until

ARCHIVE = Path(__file__).with_name("release_93bb990.tar.gz")


@pytest.fixture
def released(home):
    """The folder as it is after an upgrade in place, but for its path."""
    subprocess.run(["tar", "-xzf", ARCHIVE, "-C", home.root], check=True)
    for path in home.root.rglob("*"):
        if path.is_file() and b"\0" not in (data := path.read_bytes()) and bytes(ROOT) in data:
            data = data.replace(bytes(ROOT / "venv/bin/python"), os.fsencode(sys.executable))
            path.write_bytes(data.replace(bytes(ROOT), bytes(home.root)))
    home.env["PATH"] += f":{home.root / 'bin'}"
    return home


def by_title(home):
    return {pane["title"]: pane for pane in home.panes()}


def test_it_opens_whole(released):
    home = released.start()
    panes = by_title(home)
    assert set(panes) == {"shell", "beside", "agent", "busy", "set-up", "set-up spare"}
    assert [workspace["name"] for workspace in home.json("workspace", "list")] == ["shop"]
    assert "from-42" in home.read(panes["shell"], "--source", "history")
    home.wait(panes["agent"], "--regex", "runs with: .*--resume c41")

    items = {item["summary"]: item for item in home.json("review", "list")}
    assert set(items) == {"Spooled.", "Out of credit.", "I added two."}
    first = items["I added two."]
    assert (first["status"], first["prompt"]) == ("done", "Count on. 둘")
    assert "+two" in home.json("review", "diff", first["id"])["patch"]

    (prompt,) = home.json("queue", "list")
    assert prompt["text"] == "Then write the docs."
    assert prompt["reason"] == "paused: the turn before it failed"
    worktrees = home.json("worktree", "list", "--workspace", "shop")
    assert "topic" in [tree["branch"] for tree in worktrees]
    assert not home.set_aside()


@pytest.mark.parametrize(
    ("title", "ending"),
    [("set-up", "acme runs with: --ask Begin."), ("set-up spare", "Set-up is done.")],
)
def test_its_set_up_panes_run_and_pass_on_a_first_prompt(released, title, ending):
    assert "vibelink_tui.git.setup" in (released.data / "layout.json").read_text()
    home = released.start()
    pane = home.json("terminal", "restart", "--pane", by_title(home)[title]["id"])
    # The saved scrollback holds the question once already.
    wait_until(lambda: home.read(pane, "--source", "history").count("[y/N]") == 2)
    home.send(pane, "y")
    home.wait(pane, "--text", ending)
    assert [path.read_text() for path in home.data.glob("worktrees/**/prepared.txt")] == [
        "prepared\n"
    ]


def test_its_launcher_still_reaches_the_server(released):
    launcher = released.root / "released-launcher"
    here = [str(Path(vibelink_tui.__file__).parents[1]), *sys.path]
    script = (released.data / "bin/vibelink").read_text()
    launcher.write_text(re.sub(r"(?<=sys.path\[:\] = ).*", lambda _: repr(here), script))
    launcher.chmod(0o700)
    home = released.start()
    reply = subprocess.run([launcher, "--json", "status"], env={}, capture_output=True, check=True)
    assert json.loads(reply.stdout)["result"]["pid"] == home.pid


@pytest.mark.parametrize(
    "name",
    [
        *("prompts.json", "layout.json", "instances.jsonl", "review.db", "connections.json"),
        *("snapshots/turns.jsonl", "scrollback/*", "spool/*"),
    ],
)
def test_a_passing_error_on_reading_costs_nothing(released, name):
    home = released
    home.expects_failures = True
    paths = list(home.data.glob(name))
    assert paths
    for path in paths:  # a link to itself fails for every user, root included
        path.rename(home.root / path.name)
        path.symlink_to(path.name)
    home.run("server", "start")
    home.run("server", "stop")
    for path in paths:
        assert path.is_symlink()
        (home.root / path.name).replace(path)
    home.start()
    assert len(home.json("review", "list")) == 3
    assert (len(home.json("queue", "list")), len(home.panes())) == (1, 6)
    assert not home.set_aside()
