"""The diff of a turn of a real agent, whose hooks and in-band status start and end it."""

import pytest

from tests.real_agents.harness import Rig
from tests.real_agents.mock_model import Say
from tests.support.repos import Repo

pytestmark = pytest.mark.real_agent


def test_claudes_turn_shows_what_its_command_wrote(home):
    with Rig(home, "claude") as rig:
        Repo(home.project).write({"dirty.txt": "mine\n"})
        pane = rig.install_hooks().start()
        pane.prompt("Write the notes", rig.agent.shell("echo noted > notes.txt"), Say("Written."))
        pane.answer_dialog(rig.agent.dialog, *rig.agent.approve)
        pane.wait_items(1)
        diff = home.json("review", "diff", home.json("review", "list")[0]["id"])
        assert [file["path"] for file in diff["files"]] == ["notes.txt"], diff
        assert "+noted\n" in diff["patch"]
