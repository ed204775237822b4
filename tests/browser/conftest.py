"""One server from the installed wheel and one Chromium, shared by the tests that only use pages."""

import shutil
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.browser.chromium import PROGRAM, Chromium, virtual_display
from tests.browser.driver import Agent
from tests.browser.site import serve_site
from tests.support import Home, wait_until


@dataclass
class Rig:
    home: Home
    chromium: Chromium

    @contextmanager
    def settings(self, text):
        """Put `text` under [browser] for a while."""
        self._configure(text, "first.test")
        try:
            yield
        finally:
            self._configure("", "second.test")

    def _configure(self, text, marker):
        # A denied marker site shows when the server has read the file.
        if "deny_sites = [" not in text:
            text += "\ndeny_sites = []"
        self.home.configure("[browser]\n" + text.replace("sites = [", f'sites = ["{marker}", '))
        probe = ("navigate", "--url", marker, "--tab", 1)
        wait_until(lambda: Agent(self.home).error(*probe).startswith("denied_capability"))


@pytest.fixture(scope="session")
def site():
    with serve_site() as site:
        yield site


@pytest.fixture(scope="package")
def rig(tmp_path_factory, installed_vibelink):
    """Chromium has a real window, since a headless one hides what background tabs do wrong."""
    if PROGRAM is None or shutil.which("Xvfb") is None:
        pytest.skip("needs Chromium and Xvfb")
    home = Home(tmp_path_factory.mktemp("rig"), installed_vibelink)
    with ExitStack() as stack:
        stack.callback(home.close)
        home.start().json("workspace", "create", "--name", "shop", "--folder", home.project)
        folder = Path(home.json("browser", "chrome", "--install")["extensionPath"])
        display = stack.enter_context(virtual_display())
        chromium = stack.enter_context(Chromium(home.root / "chrome", folder, display, home.path))
        Agent(home).wait_for_status(connected=True)
        yield Rig(home, chromium)
    assert "  File " not in home.log, home.log


@pytest.fixture
def new_agent(rig):
    """Makes agents, each in a pane of its own. Their tabs are closed afterwards."""

    def make(reports_as=None):
        pane = rig.home.create("cat")
        if reports_as:
            rig.home.report(pane, "working", reports_as)
        return Agent(rig.home, pane)

    yield make
    rig.chromium.evaluate(
        "chrome.tabs.query({}).then((all) => chrome.tabs.remove(all.slice(1).map((tab) => tab.id)))"
    )


@pytest.fixture
def agent(new_agent):
    return new_agent()


@pytest.fixture
def visit(agent, site):
    def open_page(path):
        agent("new-tab", "--url", site.url(path))
        return agent

    return open_page
