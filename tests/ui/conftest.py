import pytest


@pytest.fixture
def terminal(home):
    """An attached terminal of 80x24, with a shell at its prompt."""
    terminal = home.attach(80, 24)
    terminal.wait_for("$")
    return terminal
