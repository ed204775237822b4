import pytest

from tests.hosts.sshd import Machine


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "machine")
    yield machine
    machine.close()
    assert "  File " not in machine.log, machine.log


@pytest.fixture
def box(server, machine):
    """A machine that `server` has as its host `box`."""
    machine.add_to(server)
    return machine
