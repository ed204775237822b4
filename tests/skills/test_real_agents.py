"""Each real agent finds the skills where we put them, and tells its model of them."""

import json
import os
from dataclasses import replace

import pytest

from tests.real_agents.agents import AGENTS
from tests.real_agents.harness import Rig

pytestmark = pytest.mark.real_agent


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "opencode-oldest"])
def test_the_agent_finds_a_global_and_a_workspace_skill(home, name):
    """The second is as people write them: it has a script, and no `name:`."""
    with Rig(home, name) as rig:
        nearby = "global" if name == "hermes" else "workspace"  # Hermes has no skills per project
        nameless = home.root / "brew-tea"
        nameless.mkdir()
        (nameless / "SKILL.md").write_text("---\ndescription: Brews tea.\n---\nRun ./brew.\n")
        (nameless / "brew").touch(0o755)
        for skill, scope in (("vibelink-terminal", "global"), (nameless, nearby)):
            home.json("skill", "apply", skill, "--scope", scope, "--agent", rig.agent.id)
        if name == "pi":  # it loads a project's skills only once the folder is trusted
            rig.agent = replace(rig.agent, args=(*rig.agent.args, "--approve"))
        turn = rig.install_hooks().start().converse("Which skills have you?", "Two.")
        told = json.dumps(turn.requests)
        assert "vibelink-terminal" in told
        assert "brew-tea" in told
        copies = set(home.root.glob("*/**/skills/brew-tea/brew"))
        assert {os.access(copy, os.X_OK) for copy in copies} == {True}
