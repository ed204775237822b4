"""A first prompt in a new worktree waits for the user to answer the folder-trust dialog."""

import pytest

from tests.real_agents.harness import AgentPane, Rig
from tests.real_agents.mock_model import Say
from tests.support.repos import Repo

pytestmark = pytest.mark.real_agent

PROMPT = "1 yes, write the notes"  # typed into a dialog, it would choose "trust"
TRUST = r"(?i)trust (this|the (files|contents))"


# Kimi has no prompt argument, so its first prompt goes through the queue.
@pytest.mark.parametrize("name", ["claude", "codex", "kimi"])
def test_the_first_prompt_does_not_answer_the_trust_dialog(home, name):
    with Rig(home, name) as rig:
        # Some agents extend the trust in a repository to its worktrees, so use an untrusted one.
        repo = Repo.create(home.root / "untrusted", {"README.md": "Hello\n"})
        script = rig.model.script(PROMPT, Say("Written."))
        flags = ("--cwd", repo.path, "--worktree", "notes", "--prompt", PROMPT)
        started = home.start().json("agent", "start", rig.agent.id, *flags, "--", *rig.agent.args)
        pane = AgentPane(rig, started["id"])
        pane.wait_screen(TRUST)
        pane.wait_state("waiting")
        leaves = home.run(
            "terminal", "wait", "--pane", pane.id, "--state", "working", "--timeout", 3
        )
        assert leaves.returncode != 0
        assert pane.shows(TRUST)
        assert not script.requests

        if pane.shows(r"❯ (\d\. )?No"):
            pane.press("down")
            pane.wait_screen(r"❯ (\d\. )?Yes")
        pane.press("enter")
        pane.wait_screen("Written")
        assert script.requests
