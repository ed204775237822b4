"""Who the bridge lets in, tried with hand-made clients against a server of our own."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.browser.driver import THIRD_PARTY_ID, Agent, dial, receive, say_hello, send
from tests.support import wait_until
from vibelink_tui.browser.pairing import Exchange

OTHER_ID = "b" * 32


@pytest.fixture
def user(server):
    return Agent(server)


@pytest.fixture
def port(user):
    return user("chrome")["port"]


def refusal_of(client):
    with pytest.raises(ConnectionClosed) as closed:
        receive(client)
    return closed.value.rcvd.reason


def prove(client, port, secret):
    say_hello(client, nonce="n")
    challenge = receive(client)
    exchange = Exchange(secret, port, THIRD_PARTY_ID, "n", challenge["nonce"])
    send(client, type="proof", proof=exchange.proof("extension"))
    return challenge["proof"] == exchange.proof("server")


def test_with_no_browser_commands_say_so(user):
    status = user("chrome")
    assert (status["listening"], status["connected"], status["extensionId"]) == (True, False, None)
    assert user.error("tabs").startswith("unavailable_runtime: No browser is connected")


def test_the_first_id_is_kept_until_unpaired(server, user, port):
    with dial(port) as first:
        say_hello(first)
        user.wait_for_status(
            connected=True, version="9.9", extensionId=THIRD_PARTY_ID, trust="origin"
        )
        with dial(port) as second_profile:
            say_hello(second_profile)
            assert "already connected" in refusal_of(second_profile)
    server.json("server", "restart")
    port = user("chrome")["port"]
    with pytest.raises(InvalidStatus, match="403"):
        dial(port, f"chrome-extension://{OTHER_ID}")
    assert user("chrome")["rejectedExtensionId"] == OTHER_ID

    assert user("chrome", "--unpair")["rejectedExtensionId"] is None
    with dial(port, f"chrome-extension://{OTHER_ID}") as other:
        say_hello(other)
        user.wait_for_status(connected=True, extensionId=OTHER_ID)
        assert user("chrome", "--unpair")["connected"] is False
        assert "unpaired" in refusal_of(other)


def test_other_origins_are_refused_and_shown(user, port):
    origins = [None, "http://127.0.0.1:8000", "null", f"chrome-extension://{THIRD_PARTY_ID}/"]
    for origin in origins:
        with pytest.raises(InvalidStatus, match="403"):
            dial(port, origin)
    status = user("chrome")
    assert [refusal["origin"] for refusal in status["rejected"]] == origins[::-1]
    assert status["extensionId"] is None


def test_a_bad_hello_pairs_nothing(user, port):
    with dial(port) as client:
        client.send("not json")
        assert "no valid hello" in refusal_of(client)
    with dial(port) as client, pytest.raises(ConnectionClosed):  # noqa: PT012
        say_hello(client, padding="x" * 2**20)
        receive(client)
    assert user("chrome")["extensionId"] is None


def test_once_installed_the_secret_must_be_proved(server, user, port):
    folder = Path(user("chrome", "--install")["extensionPath"])
    address = folder / "bridge.json"
    assert (folder.stat().st_mode & 0o777, address.stat().st_mode & 0o777) == (0o700, 0o600)
    secret = json.loads(address.read_text())["secret"]
    with dial(port) as client:
        say_hello(client)
        assert "no proof" in refusal_of(client)
    for wrong in ((port, "guess"), (port + 1, secret)):
        with dial(port) as client:
            assert not prove(client, *wrong)
            assert "did not prove" in refusal_of(client)
    assert user("chrome")["extensionId"] is None
    with dial(port) as client:
        assert prove(client, port, secret)
        assert receive(client)["type"] == "welcome"
        user.wait_for_status(connected=True, trust="secret")

    server.json("server", "stop")
    assert not address.exists()
    server.json("server", "start")
    assert json.loads(address.read_text())["secret"] != secret


def test_silent_callers_cannot_block_the_door(user, port):
    silent = [socket.create_connection(("127.0.0.1", port)) for _ in range(40)]
    with dial(port) as client:
        say_hello(client)
        user.wait_for_status(connected=True)
    for each in silent:
        each.close()
    assert user("chrome")["extensionId"] == THIRD_PARTY_ID


def test_bad_frames_and_replies_fail_only_their_command(user, port):
    def reply_with(**frame):
        result = pool.submit(user.reply, "tabs")
        send(client, type="result", id=receive(client)["id"], **frame)
        return result.result()

    with dial(port) as client, ThreadPoolExecutor() as pool:
        say_hello(client)
        user.wait_for_status(connected=True)
        for junk in ("{", "[]", b"\xff", "[" * 100_000, '{"type":"result","id":[]}'):
            client.send(junk)
        huge = reply_with(ok=True, result={"tabs": [{"title": "x" * 100}] * 100_000})
        assert "too large" in huge["error"]["message"]
        assert "not in the form" in reply_with(ok=True, result={"tabs": 3})["error"]["message"]
        assert reply_with(ok=False, error="No")["error"]["message"] == "Chrome refused: No"
        assert reply_with(ok=True, result={"tabs": []})["result"] == []
        assert "5 malformed frames" in str(user("chrome")["notes"])

        assert user.error("tabs", timeout=0.2).startswith("timeout")
        receive(client)
        cut_off = pool.submit(user.error, "tabs")
        receive(client)
        client.close()
        assert cut_off.result().startswith("unavailable_runtime: Chrome disconnected")


def test_a_busy_port_does_not_stop_the_server(home):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        busy = holder.getsockname()[1]
        home.env["VIBELINK_BRIDGE_PORT"] = str(busy)
        home.json("server", "start")
        status = Agent(home)("chrome")
    assert status["listening"]
    assert status["port"] != busy
    assert f"Port {busy} was busy" in str(status["notes"])


def test_a_pause_outlasts_the_server(server, user):
    user("pause")
    server.json("server", "restart")
    assert user("chrome")["paused"]
    user("resume")
    server.json("server", "restart")
    wait_until(lambda: not user("chrome")["paused"])
