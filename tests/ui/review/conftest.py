import pytest

from tests.ui.review.scene import QUIET


@pytest.fixture
def server(home):
    """Without toasts, which would repeat the words that these tests look for."""
    home.configure(QUIET)
    return home.start()
