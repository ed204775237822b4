import os

import pytest

from tests.support import Home
from tests.support.installed import install_wheel

pytest_plugins = ["tests.support.agent_fixtures", "tests.support.git_fixtures"]


@pytest.fixture
def home(tmp_path):
    """No server yet. `home.env` and `home.executable` may be changed before one starts."""
    home = Home(tmp_path)
    yield home
    home.close()
    assert home.expects_failures or "  File " not in home.log, home.log


@pytest.fixture
def server(home):
    return home.start()


@pytest.fixture(scope="session")
def installed_vibelink(tmp_path_factory):
    """The executable of a built and installed wheel, for `home.executable`."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    return install_wheel(shared / "installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    _forbid_skip(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _forbid_skip(report)
    return report


def _forbid_skip(report):
    """CI installs every outside program, so there a skip means a broken set-up."""
    if report.skipped and os.environ.get("VIBELINK_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr[2]}"
