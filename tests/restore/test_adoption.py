"""Programs outlive their server, and the next one shows exactly what they printed."""

import fcntl
import os
import signal
import stat
from pathlib import Path

import psutil
import pytest
from rich.text import Text

from tests.support import wait_until
from vibelink_tui.ptys.processes import is_running

MODES = r"\033[?1049h\033[>5u\033[?2004h\033[?1002h\033[?1006h"
SAME = ("id", "pid", "instanceId", "alive", "cols", "rows", "cwd")


def identities(home):
    return [[pane[key] for key in SAME] for pane in home.panes()]


def history(home, pane):
    """As text and styles, since one colour has many spellings."""
    return Text.from_ansi(home.read(pane, "--source", "history", "--ansi").replace("\r\n", "\n"))


def script(home, text, **options):
    """`meet NAME` in the script says that it has come that far, and waits for `go(home, NAME)`."""
    meet = 'meet() { : > "$1.here"; until [ -e "$1.go" ]; do sleep 0.02; done; }'
    return home.create("sh", "-c", f"{meet}; {text}", **options)


def reached(home, name):
    wait_until((home.project / f"{name}.here").exists)


def go(home, name):
    (home.project / f"{name}.go").touch()


def ended(pid):
    return not psutil.pid_exists(pid) or not is_running(psutil.Process(pid))


@pytest.mark.parametrize("how", ["restart", signal.SIGKILL, signal.SIGTERM])
def test_a_pane_keeps_its_program_screen_and_history(server, how):
    shell = server.create(flags=["--cols", 60, "--rows", 10])
    server.send(shell, r"x=41; seq -f $'\e[32m%70g\e[m' 50; echo done-$x")
    server.wait(shell, "--text", "done-41")
    server.json("terminal", "split", "--pane", shell["id"])
    server.send(shell, "echo narrow-$x")
    server.wait(shell, "--regex", r"narrow-41\n\$")
    before = identities(server), history(server, shell)
    for _ in range(2):
        server.json("server", "restart") if how == "restart" else server.kill(how)
        server.start()
        assert (identities(server), history(server, shell)) == before
    server.send(shell, "echo still-$((x+1))")
    server.wait(shell, "--text", "still-42")


def test_what_it_prints_with_no_server_is_shown_once_and_does_not_block_it(server):
    pane = script(server, "seq 3000; meet a; seq 3001 9000; meet b; echo end; cat")
    server.wait(pane, "--text", "3000")
    server.kill()
    go(server, "a")
    reached(server, "b")
    server.start().kill()
    server.start()
    go(server, "b")
    server.wait(pane, "--text", "end")
    lines = server.read(pane, "--source", "history").split()
    assert lines == [*map(str, range(1, 9001)), "end"]


@pytest.mark.parametrize("damage", [None, "garbled", "deleted"])
def test_the_modes_go_on_even_if_the_checkpoint_is_lost(server, damage):
    redraw = "trap 'echo redrawn' WINCH"
    pane = script(server, f"{redraw}; stty raw -echo; printf '{MODES}on'; meet a; head -c 7 > keys")
    server.wait(pane, "--text", "on")
    server.kill(signal.SIGTERM)
    (log,) = (server.data / "screens").iterdir()
    if damage:
        log.unlink() if damage == "deleted" else log.write_bytes(log.read_bytes()[::-1])
    server.start()
    server.wait(pane, "--text", "redrawn" if damage else "on")
    go(server, "a")
    server.json("terminal", "send", "--pane", pane["id"], "--key", "shift+enter")
    server.wait(pane, "--exit")
    assert (server.project / "keys").read_bytes() == b"\x1b[13;2u"


def test_a_query_made_with_no_server_is_not_answered_late(server):
    pane = script(server, r"stty raw; meet a; printf '\033[c'; meet b; head -c 1 > typed")
    server.kill()
    go(server, "a")
    reached(server, "b")
    server.start()
    go(server, "b")
    server.json("terminal", "send", "--pane", pane["id"], "--text", "k")
    server.wait(pane, "--exit")
    assert (server.project / "typed").read_text() == "k"


@pytest.mark.parametrize("alone", [True, False])
def test_an_exit_with_no_server_keeps_its_status_and_last_output(server, alone):
    pane = script(server, "meet a; echo last words; exit 7")
    others = [] if alone else [server.create("cat")]
    server.kill()
    go(server, "a")
    wait_until(lambda: ended(pane["pid"]) and len(server.holders) == len(others))
    after = server.start().pane(pane)
    assert (after["alive"], after["exitCode"], server.read(pane)) == (False, 7, "last words")


def test_a_dead_holder_ends_nothing_and_is_replaced(server):
    old = script(server, "meet a; echo bye")
    (first,) = server.holders
    first.kill()
    wait_until(lambda: [holder for holder in server.holders if holder != first])
    new = server.create("cat")
    before = identities(server)
    server.kill()
    assert identities(server.start()) == before
    go(server, "a")
    server.wait(old, "--exit")
    assert (server.read(old), server.pane(new)["alive"]) == ("bye", True)


@pytest.mark.parametrize("how", ["reboot", "logout"])
def test_a_shell_that_a_shutdown_ended_before_its_holder_reopens(server, how):
    shell = server.create()
    if how == "logout":  # the server had time to replace the holder
        (first,) = server.holders
        first.kill()
        wait_until(lambda: [holder for holder in server.holders if holder != first])
        server.json("terminal", "close", "--pane", server.create("cat")["id"])
    server.kill(signal.SIGTERM)
    os.kill(shell["pid"], signal.SIGKILL)
    wait_until(lambda: not server.holders)
    (last_words,) = server.data.glob("holder-*.last")
    if how == "reboot":
        os.utime(last_words, (psutil.boot_time() - 60,) * 2)
    after = server.start().pane(shell)
    assert after["alive"]
    assert after["instanceId"] != shell["instanceId"]


def test_a_program_that_the_layout_lacks_gets_a_tab(server):
    pane = server.create("cat", flags=["--title", "mine"])
    server.kill()
    for layout in server.data.glob("layout*.json"):
        layout.unlink()
    (found,) = server.start().panes()
    assert [found[key] for key in (*SAME, "title")] == [pane[key] for key in (*SAME, "title")]


def test_two_servers_that_start_at_once_lose_no_program(server):
    server.create("cat")
    before = identities(server)
    server.kill()
    for starter in [server.spawn("server", "start") for _ in range(3)]:
        starter.communicate()
        assert starter.returncode == 0
    assert (identities(server), len(server.holders)) == (before, 1)


@pytest.mark.parametrize("crashed", [False, True])
def test_stop_ends_the_programs_and_the_holder(server, crashed):
    pane = script(server, "trap '' HUP; meet a")
    reached(server, "a")
    if crashed:
        server.kill()
    server.json("server", "stop")
    assert ended(pane["pid"])
    wait_until(lambda: not server.holders)
    assert server.start().pane(pane)["instanceId"] != pane["instanceId"]


def test_a_holder_with_nothing_to_hold_ends_with_its_server(server):
    assert len(server.holders) == 1
    server.kill()
    wait_until(lambda: not server.holders)


def test_a_holder_puts_back_its_socket_and_ends_once_its_folder_is_gone(server):
    pane = server.create("cat")
    server.kill()
    (path,) = server.data.glob("holder-*.sock")
    path.unlink()
    wait_until(path.exists)
    server.data.rename(server.root / "moved")
    wait_until(lambda: not server.holders and ended(pane["pid"]))


def test_its_socket_and_the_logs_are_private_and_bounded(server):
    pane = server.create("sh", "-c", "yes $(printf %099d 0) | head -c 40000000; echo end; cat")
    server.wait(pane, "--text", "end")
    (log,) = (server.data / "screens").iterdir()
    assert log.stat().st_size < 20_000_000
    for path in (log, *server.data.glob("holder-*")):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    server.json("terminal", "close", "--pane", pane["id"])
    assert not log.exists()


def test_stop_never_signals_a_pid_that_another_machine_recorded(home):
    home.data.mkdir()
    bystander = psutil.Popen(["sleep", "600"])
    Path(home.paths.lock).write_text(f"{bystander.pid}\n")
    lock = os.open(home.paths.lock, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for action in ("stop", "restart", "start"):
            assert "another machine" in home.error("server", action)["message"]
        assert bystander.poll() is None
    finally:
        os.close(lock)
        bystander.kill()
        bystander.wait()
