"""A pane keeps its tab when the server is replaced."""

from pathlib import Path

import pytest

from tests.browser.chromium import Chromium
from tests.browser.driver import Agent


@pytest.mark.parametrize("how", ["restart", "kill"])
def test_a_pane_keeps_its_tab(server, site, tmp_path, how):
    user = Agent(server)
    folder = Path(user("chrome", "--install")["extensionPath"])
    variables = server.variables(server.create("cat"))
    with Chromium(tmp_path / "chrome", folder):
        user.wait_for_status(connected=True)
        tab = server.json("browser", "new-tab", "--url", site.url("form"), env=variables)
        server.json("server", "restart") if how == "restart" else server.kill()
        server.start()
        user.wait_for_status(connected=True)
        tabs = server.json("browser", "tabs", env=variables)
        assert [each["id"] for each in tabs if each["current"]] == [tab["id"]]
        assert "Save" in server.json("browser", "snapshot", env=variables)["text"]
