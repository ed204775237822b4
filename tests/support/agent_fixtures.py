import functools

import pytest

from tests.support.fake_agent import FakeAgent, install_stand_in, wait_for_launches


@pytest.fixture
def start_agent(server, tmp_path):
    return functools.partial(FakeAgent, server, tmp_path)


@pytest.fixture
def agent(start_agent):
    return start_agent()


@pytest.fixture
def launches(home):
    """Silent stand-ins for two agents. `launches(count)` tells where and how they were run."""
    for name in ("claude", "codex"):
        install_stand_in(home, name, "--manual", f'--prompt=!run echo "{name} is up $FLAVOUR"')
    return functools.partial(wait_for_launches, home)
