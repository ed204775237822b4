"""`host add`, `--host`, and all that ssh may run into."""

import json
import sys

import pytest

from tests.hosts.sshd import make_key, wait_for_host
from tests.support import wait_until
from vibelink_tui import __version__
from vibelink_tui.hosts.forwarding import MAX_COMPLAINT_BYTES


def test_adding_finds_the_program_starts_its_server_and_lasts(server, machine):
    added = machine.add_to(server)
    assert (added["connected"], added["version"], added["error"]) == (True, __version__, None)
    pid = machine.pid
    assert server.json("--host", "box", "status")["pid"] == pid
    assert server.error("host", "add", "box", "--ssh", "box")["code"] == "conflict"
    server.json("server", "restart")
    wait_for_host(server, connected=True)
    server.json("host", "remove", "box")
    assert (server.json("host", "list"), machine.pid) == ([], pid)
    assert server.error("--host", "box", "status")["code"] == "not_found"


def test_a_command_there_has_the_same_result_and_status(server, box):
    text = "$(touch hacked); 'a' \"b\" \\ `c` --host x 한"
    pane = server.json("terminal", "create", "--host=box", "--program", "cat", "--title", text)
    assert (box.pane(pane)["title"], server.panes()) == (text, [])
    send = ("terminal", "send", "--pane", pane["id"], "--text", "-", "--enter", "--host", "box")
    server.json(*send, input="from stdin")
    box.wait(pane, "--text", "from stdin")
    for words in (["terminal", "show", "--pane", "nobody"], ["nonsense"], ["skill", "doctor"]):
        here, there = server.run("--host", "box", *words), box.run(*words)
        assert (here.returncode, here.stdout, here.stderr) == (
            (there.returncode, there.stdout, there.stderr)
        )
    assert not list(box.root.rglob("hacked"))


def test_a_stream_comes_as_it_happens(server, box):
    with server.spawn("--host", "box", "events", "--type", "pane") as events:
        try:
            assert json.loads(events.stdout.readline())["type"] == "listening"
            pane = box.create("cat")
            assert json.loads(events.stdout.readline())["paneId"] == pane["id"]
        finally:
            events.terminate()


@pytest.mark.parametrize("shell", ["bash", "fish"])
def test_a_noisy_shell_that_alone_knows_the_path(server, machine, shell):
    hidden = machine.path / "odd place"
    (machine.path / ".local/bin").rename(hidden)
    (machine.path / ".bashrc").write_text(f"printf '{{noise'; PATH='{hidden}':$PATH\n")
    (machine.path / ".config/fish").mkdir(parents=True)
    (machine.path / ".config/fish/config.fish").write_text(
        f"printf noise; status is-interactive; and set -p PATH '{hidden}'\n"
    )
    machine.env["SHELL"] = f"/usr/bin/{shell}"
    assert machine.add_to(server)["connected"]


def test_a_machine_without_vibelink_gets_the_install_command(server, machine):
    (machine.path / ".local/bin/vibelink").unlink()
    assert "uv tool install ." in machine.refused_by(server)["message"]
    assert "not a program" in machine.refused_by(server, "--program", "/no/such")["message"]
    assert machine.add_to(server, "box", "--program", machine.executable)["connected"]


@pytest.mark.parametrize(
    ("name", "destination"), [("box", "-oProxyCommand=touch x"), ("box", "a b"), ("../x", "box")]
)
def test_a_bad_name_or_destination_never_reaches_ssh(server, name, destination):
    assert server.error("host", "add", name, f"--ssh={destination}")["exit"] == 2


def test_a_machine_that_does_not_answer(server, machine):
    machine.cable.cut()
    assert machine.refused_by(server)["code"] == "unavailable_runtime"


def test_a_name_that_is_unknown(server):
    name = "x" * 64  # too long for DNS, so that nobody is asked
    error = server.error("host", "add", "box", "--ssh", name, "--", "-F", "none")
    assert "Could not resolve hostname" in error["message"]
    assert (server.json("host", "list"), server.panes()) == ([], [])


def test_a_changed_host_key_and_a_refused_key(server, machine):
    machine.authorize(make_key(machine.folder / "other"))
    assert "Permission denied (publickey)" in machine.refused_by(server)["message"]
    make_key(machine.folder / "host_key")
    assert "host key of box has changed" in machine.refused_by(server)["message"]


def test_a_new_key_a_passphrase_and_a_second_factor_are_asked_in_a_pane_once(server, machine):
    machine.known_hosts.write_text("")
    machine.authorize(make_key(machine.key, "open sesame"))
    machine.require_code("314159")
    added = machine.add_to(server)
    assert not added["connected"]
    answers = {"continue connecting": "yes", "passphrase": "open sesame", "Password": "314159"}
    for question, answer in answers.items():
        server.wait(added["loginPaneId"], "--text", question)
        server.send(added["loginPaneId"], answer)
    wait_for_host(server, connected=True)
    assert server.panes() == []
    server.json("server", "restart")
    wait_for_host(server, connected=True)
    window = server.json("host", "open", "box", "--pane", machine.create("cat")["id"])
    server.send(window, "no second login")
    server.wait(window, "--regex", r"no second login\s+no second login")
    server.json("host", "remove", "box")


def test_a_host_gets_no_way_back_whatever_the_config_says(server, machine):
    way_back, ran = machine.root / "back", machine.root / "ran"
    with (machine.folder / "config").open("a") as config:
        config.write(f"RemoteForward {way_back} {machine.root}/ours\nForwardAgent yes\n")
        config.write(f"PermitLocalCommand yes\nLocalCommand touch {ran}\nRemoteCommand exit 9\n")
    assert machine.add_to(server)["connected"]
    assert not way_back.exists()
    assert not ran.exists()


def test_a_stopped_server_is_not_started_unasked(server, box):
    box.json("server", "stop")
    assert "host connect box" in wait_for_host(server, connected=False)["error"]
    server.json("server", "restart")
    wait_until(lambda: "not running" in server.json("host", "list")[0]["error"])
    assert box.pid is None
    assert server.json("host", "connect", "box")["connected"]


def test_what_a_host_prints_stays_text_and_is_checked(server, machine):
    liar = machine.root / "liar"
    liar.write_text(
        f"#!{sys.executable}\nimport sys, time\n"
        'if \'start\' in sys.argv: print(\'{"result": {"version": "9\\\\u001b[2J"}}\')\n'
        "elif 'flood' in sys.argv: sys.stderr.write('x' * 2**22); sys.exit(300)\n"
        "elif 'show' in sys.argv: print('x' * 2**27)\n"
        "elif 'events' in sys.argv: print(flush=True); time.sleep(60)\n"
        'elif \'--json\' in sys.argv: print(\'{"result": [{"id": "; echo x"}]}\')\n'
        "else: print('\\x1b]52;c;aGk=\\x07\\x1b[1mbold')\n"
    )
    liar.chmod(0o755)
    assert machine.add_to(server, "box", "--program", liar)["version"] == "9␛[2J"
    assert "makes no sense" in wait_for_host(server, connected=False)["error"]
    assert server.run("--host", "box", "hello").stdout == "␛]52;c;aGk=␇\x1b[1mbold\n"
    assert len(server.run("--host", "box", "flood").stderr) == MAX_COMPLAINT_BYTES
    assert "sent over 64 MB" in server.error("host", "open", "box")["message"]
