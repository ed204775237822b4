"""The store build. test_extension.py runs this in a network namespace that has only loopback."""

import socket
import zipfile

from tests.browser.chromium import Chromium
from tests.browser.driver import Agent, popup_of
from tests.support import wait_until


def test_it_pairs_by_a_pasted_code(home, site, tmp_path):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    del home.env["VIBELINK_BRIDGE_PORT"]
    home.json("server", "start")
    user = Agent(home)
    assert user("chrome", "--zip", tmp_path / "store.zip")["port"] == 9332
    zipfile.ZipFile(tmp_path / "store.zip").extractall(tmp_path / "store")
    code = user("chrome", "--code")["pairingCode"]

    with Chromium(tmp_path / "chrome", tmp_path / "store") as chromium, popup_of(chromium) as popup:
        wait_until(lambda: "Not paired" in popup("document.body.innerText"))
        popup("code.value = '1234-5678'; pair.click()")
        wait_until(lambda: "The pairing code is wrong" in popup("document.body.innerText"))
        assert not user("chrome")["connected"]
        popup(f"code.value = '{code}'; pair.click()")
        user.wait_for_status(connected=True, trust="secret")

        home.json("server", "restart")
        user.wait_for_status(connected=True)
        assert user("new-tab", "--url", site.url("form"))["title"] == "Form"
        assert chromium.evaluate("chrome.alarms.getAll()")

        user("chrome", "--unpair")
        wait_until(lambda: "new pairing code" in popup("document.body.innerText"))
