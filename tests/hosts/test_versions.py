"""A host that runs the first release. Its source is kept here, since a clone may be shallow:

git archive 93bb990 vibelink_tui adapters extension | xz -9e > release_93bb990_source.tar.xz
"""

from pathlib import Path

import pytest

from tests.formats.record_release import install
from tests.hosts.sshd import Machine, wait_for_host
from tests.support import wait_until
from tests.support.fake_agent import FakeAgent
from tests.support.home import VIBELINK
from tests.support.repos import Repo

SOURCE = Path(__file__).with_name("release_93bb990_source.tar.xz")


@pytest.fixture
def old(tmp_path):
    machine = Machine(tmp_path / "old", install(SOURCE.read_bytes(), tmp_path / "release"))
    yield machine
    machine.run("server", "stop")
    machine.close()


def test_the_first_release_does_what_it_can_and_says_what_it_lacks(server, old):
    added = old.add_to(server)
    assert (added["connected"], added["version"]) == (True, "0.1.0")
    assert "without showing its panes here, tasks" in server.run("host", "list").stdout
    pid = old.json("status")["pid"]
    Repo.create(old.project, {"a.txt": "one\n"})
    agent = FakeAgent(old, old.root, cwd=old.project)
    first = "!write a.txt brand new\n!say Edited"
    agent.prompt(first, "--wait")
    terminal = server.attach(140, 32)
    terminal.prefix("r")
    terminal.wait_for("Edited")
    terminal.type("d")
    terminal.wait_until(lambda: any("+ brand new" in line for line in terminal.lines))
    terminal.type("Ut")
    terminal.wait_for("box runs VibeLink 0.1.0, which lacks taking edits back.")
    terminal.type("g")
    terminal.wait_for("which lacks showing its panes here.")
    terminal.type("r!ask May I?\n!say Again\re")
    wait_until(lambda: old.json("review", "list", "--status", "done"))
    terminal.wait_for("NEEDS YOU")
    terminal.click(*terminal.find("enter answer"))
    terminal.wait_for("Your keys go to")
    terminal.type("y")
    terminal.wait_until(
        lambda: server.json("review", "list", "--all-hosts")[0]["summary"] == "Again"
    )
    assert server.error("--host", "box", "task", "list")["exit"] == 2

    # The program is upgraded there, while its old server runs on.
    program = old.path / ".local/bin/vibelink"
    program.unlink()
    program.symlink_to(VIBELINK)
    server.json("server", "restart")
    server.json("host", "connect", "box")
    assert old.json("status")["pid"] == pid
    assert wait_for_host(server, connected=True)["version"] == "0.1.0"
