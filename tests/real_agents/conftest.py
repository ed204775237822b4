import pytest

from tests.real_agents.agents import AGENTS
from tests.real_agents.harness import Rig


@pytest.fixture(params=AGENTS)
def rig(request, home):
    """Each agent in turn, with no hooks yet. `only(...)` narrows the choice."""
    with Rig(home, request.param) as rig:
        yield rig


@pytest.fixture
def pane(rig):
    """The agent, started by VibeLink with the hooks that our installer put in place."""
    return rig.install_hooks().start()
