import json
import os
import signal
import socket
import stat
import threading

import psutil
import pytest

from tests.support import wait_until
from vibelink_tui.agents import process_tree as ancestry
from vibelink_tui.wire import frames


def test_many_starts_at_once_give_one_server(home):
    starts = [home.spawn("--json", "server", "start") for _ in range(4)]
    results = [json.loads(start.communicate()[0])["result"] for start in starts]
    assert {result["pid"] for result in results} == {home.pid}
    assert sum(result["started"] for result in results) == 1
    assert home.panes() == []
    servers = psutil.process_iter(["cmdline"])
    assert [p.pid for p in servers if str(home.data) in (p.info["cmdline"] or ())] == [home.pid]


def test_a_stale_socket_heals(server):
    first = server.pid
    server.kill()
    assert os.path.exists(server.paths.socket)
    assert server.error("status")["code"] == "unavailable_runtime"
    assert server.json("server", "start")["pid"] != first


def test_a_socket_deleted_under_a_running_server_comes_back(server):
    pane, first, outer = server.create("cat"), server.pid, server.attach()
    for _ in range(2):
        os.unlink(server.paths.socket)
        assert server.json("server", "start")["pid"] == first
    assert server.pane(pane)["pid"] == pane["pid"]
    outer.type("still attached")
    outer.wait_for("still attached")


def test_a_server_whose_folder_was_moved_leaves_its_successor_alone(server):
    first = psutil.Process(server.pid)
    try:
        server.data.rename(server.root / "moved")
        second = server.json("server", "start")["pid"]
    finally:
        first.terminate()
    wait_until(lambda: not ancestry.is_at_work(first.pid))
    assert server.json("status")["pid"] == second != first.pid


def test_a_long_and_odd_home_works(home):
    home.env["VIBELINK_HOME"] = str(home.root / ("긴 'name' " * 12) / ("x" * 120))
    home.start()
    report = '"$VIBELINK_CLI_EXE" terminal state --agent-id bot --state waiting; cat'
    home.wait(home.create("sh", "-c", report), "--state", "waiting")
    assert home.json("status")["state"] == "running"


def test_without_vibelink_home_the_usual_directories_apply(home):
    del home.env["VIBELINK_HOME"]
    status = home.start().json("status")
    assert status["dataDir"].startswith(str(home.path))
    assert status["config"] == str(home.path / ".config/vibelink/config.toml")


def test_data_and_socket_are_private_but_a_panes_umask_is_the_users(server):
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    assert stat.S_IMODE(os.stat(server.paths.socket).st_mode) == 0o600
    umask = os.umask(0)
    os.umask(umask)
    server.wait(server.create("sh", "-c", "umask"), "--text", f"{umask:04o}")


def test_stop_ends_the_panes_and_is_harmless_twice(server):
    process = psutil.Process(server.create("sleep", "1000")["pid"])
    assert server.json("server", "stop")["pid"]
    assert not process.is_running()
    assert server.json("server", "stop") == {"state": "stopped", "pid": None}


def test_restart_from_inside_a_pane_comes_back(server):
    pane, first = server.create(), server.pid
    server.send(pane, "vibelink server restart")
    wait_until(lambda: server.pid not in (None, first) and server.run("status").returncode == 0)
    assert [each["id"] for each in server.panes()] == [pane["id"]]


def test_a_hung_server_is_a_timeout(server):
    os.kill(server.pid, signal.SIGSTOP)
    try:
        assert server.error("terminal", "create", "--timeout", "0.3")["exit"] == 7
    finally:
        os.kill(server.pid, signal.SIGCONT)
    assert server.panes() == []


def test_a_server_of_another_protocol_is_named(home):
    home.data.mkdir()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(home.paths.socket)
        listener.listen()

        def greet():
            with listener.accept()[0] as connection:
                connection.sendall(frames.frame(frames.WELCOME, b"0 0.0.9 1"))

        threading.Thread(target=greet, daemon=True).start()
        error = home.error("status")
    assert error["code"] == "unavailable_runtime"
    assert "an older VibeLink (0.0.9)" in error["message"]
    assert "server restart" in error["message"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", b"over the limit"),
        (b"R\xff\xff\xff\xff", b"over the limit"),
        (frames.frame(b"?", b"x"), b"Unexpected frame"),
        (frames.frame(frames.KEYS, b"x"), b"Unexpected frame"),
        (frames.frame(frames.REQUEST, b""), b"Malformed request"),
        (frames.frame(frames.REQUEST, b"\0\0\1\0short"), b"cut short"),
        (frames.frame(frames.ATTACH, b"\0"), b"Malformed request"),
    ],
)
def test_a_bad_frame_gets_an_error_and_stops_nothing(server, data, message):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(server.paths.socket)
        connection.sendall(data)
        reply = connection.makefile("rb").read()
    assert message in reply
    assert server.json("status")["state"] == "running"


def test_a_failed_start_says_why(home):
    home.data.write_text("a file")
    error = home.error("server", "start")
    assert error["code"] == "unavailable_runtime"
    assert str(home.data) in error["message"]
