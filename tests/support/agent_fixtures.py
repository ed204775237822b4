import functools

import pytest

from tests.support.fake_agent import FakeAgent


@pytest.fixture
def start_agent(server, tmp_path):
    return functools.partial(FakeAgent, server, tmp_path)


@pytest.fixture
def agent(start_agent):
    return start_agent()
