"""Each real agent finds the skills where we put them, and tells its model of them."""

import json
from dataclasses import replace

import pytest

from tests.real_agents.agents import AGENTS
from tests.real_agents.harness import Rig

pytestmark = pytest.mark.real_agent


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "opencode-oldest"])
def test_the_agent_finds_a_global_and_a_workspace_skill(home, name):
    with Rig(home, name) as rig:
        nearby = "global" if name == "hermes" else "workspace"  # Hermes has no skills per project
        for skill, scope in (("vibelink-terminal", "global"), ("vibelink-browser", nearby)):
            home.json("skill", "apply", skill, "--scope", scope, "--agent", rig.agent.id)
        if name == "pi":  # it loads a project's skills only once the folder is trusted
            rig.agent = replace(rig.agent, args=(*rig.agent.args, "--approve"))
        turn = rig.install_hooks().start().converse("Which skills have you?", "Two.")
        told = json.dumps(turn.requests)
        assert "vibelink-terminal" in told
        assert "vibelink-browser" in told
