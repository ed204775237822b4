"""The extension's own life: restarts, upgrades, a real window, and the other builds."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.browser.chromium import PROGRAM, Chromium, virtual_display
from tests.browser.driver import Agent, receive, send, without_refs
from tests.support import wait_until

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="needs Chromium")
NOTICE_CLOSE_BUTTON = ("969", "115")  # To Chrome, this and its Cancel button are the same.
ROOT = Path(__file__).parents[2]


def needs(*programs):
    missing = [program for program in programs if shutil.which(program) is None]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


@pytest.fixture
def user(server):
    return Agent(server)


@pytest.fixture
def folder(user):
    return Path(user("chrome", "--install")["extensionPath"])


def test_a_mistake_in_the_config_at_start_opens_no_site(server, user, folder, site, tmp_path):
    rules = '[browser]\ndeny_sites = ["bank.test"]\n'
    server.configure(f"scrolback = 5\n{rules}")
    server.json("server", "restart")
    with Chromium(tmp_path / "chrome", folder):
        user.wait_for_status(connected=True)
        refusal = user.error("new-tab", "--url", site.url("form", "bank.test"))
        assert refusal.startswith("denied_capability")
        assert "scrolback" in refusal
        server.configure(rules)
        assert user("new-tab", "--url", site.url("traps"))["title"] == "Traps"


def test_it_reconnects_after_either_side_restarts(server, user, folder, site, tmp_path):
    with Chromium(tmp_path / "chrome", folder) as chromium:
        user.wait_for_status(connected=True, version="0.1.0", trust="secret")
        server.json("server", "restart")
        user.wait_for_status(connected=True)
        user("new-tab", "--url", site.url("form"))
        old_ref = user.ref('button "Save"')

        with ThreadPoolExecutor() as pool:
            cut_off = pool.submit(user.error, "navigate", "--url", site.url("never?dying"))
            wait_until(lambda: "/never?dying" in site.visits)
            chromium.kill()
            assert cut_off.result().startswith("unavailable_runtime")
        chromium.start()
        user.wait_for_status(connected=True)
        assert user.error("get", "title").startswith("not_found: This pane has no tab")
        user("new-tab", "--url", site.url("form"))
        assert user.ref('button "Save"') != old_ref


def test_an_outdated_worker_is_reloaded(server, user, folder, tmp_path):
    server.json("server", "stop")
    source = folder / "connection.js"
    source.write_text(source.read_text().replace("chrome.runtime.getManifest().version", '"old"'))
    (folder / "build.js").write_text('export const BUILD = {id: "old", storePort: null};')
    with Chromium(tmp_path / "chrome", folder) as chromium:
        wait_until(lambda: chromium.evaluate("globalThis.chrome?.storage?.session.get('state')"))
        server.json("server", "start")
        user.wait_for_status(connected=True, version="0.1.0")


def test_a_server_without_the_secret_gets_nothing(server, folder, tmp_path):
    openings = [{"id": 1, "op": "listTabs"}, {"type": "welcome"}]
    openings.append({"type": "challenge", "nonce": "00", "proof": "00" * 32})
    heard = queue.Queue()

    def pretend(extension):
        frames = [receive(extension)["type"]]
        with suppress(ConnectionClosed):
            send(extension, **(openings.pop() if openings else {}))
            send(extension, id=2, op="listTabs")
            frames += list(extension)
        heard.put(frames)

    server.json("server", "stop")
    with serve(pretend, "127.0.0.1", 0) as stand_in:
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        address = {"port": stand_in.socket.getsockname()[1], "secret": "the real one"}
        (folder / "bridge.json").write_text(json.dumps(address))
        with Chromium(tmp_path / "chrome", folder):
            assert [heard.get(timeout=60) for _ in range(3)] == [["hello"]] * 3


@needs("Xvfb", "xdotool")
def test_in_a_real_window_background_clicks_land_and_cancel_pauses(user, folder, site, tmp_path):
    def users_tab():
        return [tab["url"] for tab in user("tabs") if tab["active"]]

    with virtual_display() as display, Chromium(tmp_path / "chrome", folder, display):
        user.wait_for_status(connected=True)
        user("new-tab", "--url", site.url("frames"))
        user("click", "--selector", "#in-open")
        user("click", "--selector", "#far")
        user("type", "--selector", "#card", "--text", "42")
        wait_until(lambda: user.js("clicks") == ["open true", "far true"])
        assert user.get("value", "#card") == "42"
        assert user("screenshot")["width"] > 500
        assert users_tab() == ["about:blank"]

        user("navigate", "--url", site.url("obstacles"))
        assert user("click", "--selector", "#popup")["opened"] == site.url("form")
        wait_until(lambda: len(user("tabs")) == 3 and users_tab() == ["about:blank"])

        def close_the_notice():  # Warnings about our flags may be in front of it.
            click = ["xdotool", "mousemove", *NOTICE_CLOSE_BUTTON, "click", "1"]
            subprocess.run(click, env={"DISPLAY": display, "PATH": os.defpath}, check=True)
            return user("chrome")["paused"]

        wait_until(close_the_notice)
        assert "Cancel on Chrome" in str(user("chrome")["notes"])
        assert user.error("get", "title").startswith("denied_capability")
        user("resume")
        assert user.get("title") == "Obstacles"


def test_a_third_party_extension_with_only_the_v1_frames(user, site, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "third_party", tmp_path / "extension")
    (folder / "port.js").write_text(f"export const PORT = {user('chrome')['port']};")
    with Chromium(tmp_path / "chrome", folder):
        user.wait_for_status(connected=True, version="7.0.0", trust="origin")
        assert user("new-tab", "--url", site.url("frames"))["title"] == "Frames"
        assert without_refs(user("snapshot")["text"]).endswith('"Near button"\niframe "Far"')
        user("click", "--ref", user.ref('button "Near button"'))
        assert user.js("clicks") == ["near true"]
        user("navigate", "--url", site.url("large"))
        user("fill", "--ref", user.ref('textbox "Note 7"'), "--text", "seven")
        assert 'value="seven"' in user("find", "--text", "Note 7", "--limit", 1)["text"]
        assert "too large" in user.error("eval", "'x'.repeat(10 * 2 ** 20)")
        user("pause")
        assert user.error("reload").startswith("denied_capability")
        user("resume")
        user("close-tab")


def test_the_builds_ask_for_no_more_than_they_need(user, folder, tmp_path):
    user("chrome", "--zip", tmp_path / "store.zip")
    with zipfile.ZipFile(tmp_path / "store.zip") as archive:
        store = json.loads(archive.read("manifest.json"))
        assert {*archive.namelist(), "bridge.json"} == {path.name for path in folder.iterdir()}
    unpacked = json.loads((folder / "manifest.json").read_text())
    assert unpacked["permissions"] == ["debugger", "storage", "tabs"]
    assert store == unpacked | {"permissions": ["alarms", "debugger", "storage", "tabs"]}
    assert not {"content_scripts", "host_permissions", "web_accessible_resources"} & {*unpacked}


@needs("unshare", "ip")
def test_the_store_build_in_a_network_of_its_own():
    # It dials the default port, which outside such a network may be a real VibeLink's.
    inner = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "tests/browser/store_build.py",
    ]
    run = subprocess.run(
        [ROOT / "scripts/loopback_only.sh", *inner],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "1 passed" in run.stdout, run.stdout + run.stderr


@pytest.mark.soak
@pytest.mark.timeout(400)
def test_it_survives_idle_time_and_a_long_absence(server, user, folder, tmp_path):
    # Chrome stops an idle worker after 30 s. Here the passing of time is the thing under test.
    with Chromium(tmp_path / "chrome", folder):
        user.wait_for_status(connected=True)
        time.sleep(75)
        assert user("tabs")
        server.json("server", "stop")
        time.sleep(75)
        server.json("server", "start")
        user.wait_for_status(connected=True)
