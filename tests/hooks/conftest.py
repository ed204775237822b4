import pytest

from tests.hooks.machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
