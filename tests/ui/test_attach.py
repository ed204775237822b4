import os
import signal
import subprocess
import termios

import pytest

from tests.support import wait_until
from vibelink_tui.terminal import InputModes


def assert_restored(terminal):
    assert (terminal.terminal.alternate, terminal.cursor.visible) == (False, True)
    assert terminal.modes == InputModes()
    assert termios.tcgetattr(terminal.process.fd)[3] & termios.ICANON


def test_the_first_run_opens_a_shell_in_this_folder(home, terminal):
    terminal.type("pwd; stty size\r")
    terminal.wait_for("22 80")
    assert home.panes()[0]["cwd"] == str(home.project)
    terminal.wait_until(lambda: terminal.lines[0].split() == ["project", "1", "bash", "Review"])
    terminal.wait_until(lambda: terminal.lines[-1].startswith(" ^B  a agent  r review"))
    terminal.wait_until(lambda: terminal.cursor.visible and terminal.cursor.x == 2)


@pytest.mark.parametrize("way", ["detach", "signal", "server stop", "last pane"])
def test_the_terminal_is_restored_on_every_way_out(home, terminal, way):
    terminal.type("printf '\\e[>1u\\e[>4;2m\\e[?1003h\\e[?25l'; read; exit 0\r")
    terminal.wait_until(lambda: terminal.modes.mouse_tracking == 1003)
    {
        "detach": lambda: terminal.prefix("d"),
        "signal": lambda: os.kill(terminal.pid, signal.SIGTERM),
        "server stop": lambda: home.json("server", "stop"),
        "last pane": lambda: terminal.type("\r"),
    }[way]()
    assert terminal.wait_exit() == {"signal": 143}.get(way, 0)
    assert_restored(terminal)


@pytest.mark.parametrize("way", ["detach", "closed", "killed"])
def test_panes_outlive_the_client_and_repaint_at_the_new_size(home, terminal, way):
    terminal.type("echo before-$((1+1))\r")
    terminal.wait_for("before-2")
    pane = home.panes()[0]
    if way == "detach":
        terminal.prefix("d")
    elif way == "closed":
        terminal.close()
    else:
        os.kill(terminal.pid, signal.SIGKILL)
    wait_until(lambda: not home.json("status")["attached"])
    again = home.attach(120, 40)
    again.wait_for("before-2")
    again.wait_until(lambda: "detach" in again.lines[39] and again.lines[0].endswith("Review"))
    assert home.panes() == [{**pane, "cols": 120, "rows": 38}]


def test_a_stalled_client_stops_nothing_and_is_repainted(home, terminal):
    pane = home.panes()[0]
    os.kill(terminal.pid, signal.SIGSTOP)
    noise = "head -c 20000 /dev/urandom | base64 | sed 's/./\\x1b[3&m&/g'"
    home.send(pane, f"for i in $(seq 60); do {noise}; done; echo flood-$((2+2))")
    home.wait(pane, "--text", "flood-4")
    os.kill(terminal.pid, signal.SIGCONT)
    terminal.wait_until(lambda: "\n".join(terminal.lines[1:-1]).rstrip() == home.read(pane))


@pytest.mark.parametrize(
    ("env", "colour"),
    [({}, (255, 0, 0)), ({"COLORTERM": ""}, 196), ({"COLORTERM": "", "TERM": "xterm"}, 9)],
)
def test_each_client_gets_its_own_colour_depth(home, env, colour):
    home.json("server", "start", env={"TERM": "dumb", "COLORTERM": ""})
    home.create("sh", "-c", "printf '\\033[38;2;255;0;0mred'; cat")
    terminal = home.attach(env=env)
    terminal.wait_for("red")
    screen = terminal.terminal
    assert screen.line(screen.screen_top + 1).runs()[0][1].fg == colour


def test_it_does_not_nest(home, terminal):
    terminal.type("vibelink; echo status-$?\r")
    terminal.wait_for("status-6")
    assert "already inside VibeLink" in terminal.text
    assert len(home.panes()) == 1


def test_a_program_on_the_command_line_gets_a_focused_tab(home, terminal):
    second = home.attach(args=["--", "sh", "-c", "echo from-$0; cat", "argv"])
    second.wait_for("from-argv")
    missing = home.attach(args=["--", "no-such-program"], ready=False)
    assert missing.wait_exit() == 4
    assert "no-such-program" in missing.text
    assert_restored(missing)
    assert len(home.panes()) == 2


def test_without_a_terminal_it_says_so(home):
    result = home.run()
    assert (result.returncode, "needs a terminal" in result.stderr, home.pid) == (2, True, None)


def test_programs_learn_the_real_colours_of_the_terminal(home):
    ask = "printf '\\033]11;?\\007'; IFS= read -rs -d / first; echo \"got ${first#*rgb:}\"; cat"
    home.attach(args=["--", "bash", "-c", ask], light=True).wait_for("got fafa")


def test_each_project_folder_has_its_workspace(home, terminal):
    other = home.root / "other"
    (other / "deep").mkdir(parents=True)
    subprocess.run(["git", "init", "-qb", "trunk", other], env=home.env, check=True)
    wide = home.attach(160, 30, cwd=other / "deep")
    wide.wait_for("▌other trunk")
    wait_until(lambda: [pane["cwd"] for pane in home.panes()][1:] == [str(other / "deep")])
    assert [each["folder"] for each in home.json("workspace", "list")] == [
        str(home.project),
        str(other),
    ]
    wide.prefix("wprj\r")
    wide.wait_for("▌project")
    wide.prefix("b")
    wide.wait_gone("trunk")
    home.attach(cwd=other).wait_for(" other ")
    assert len(home.panes()) == 2


def test_keys_that_follow_the_detach_key_bring_nobody_back(home, terminal):
    terminal.prefix("decho stray\r")
    assert terminal.wait_exit() == 0
    assert (home.json("status")["attached"], home.read(home.panes()[0])) == (False, "$")


def test_a_missing_program_leaves_no_workspace_behind(home, terminal):
    missing = home.attach(args=["--", "no-such-program"], cwd=home.root, ready=False)
    assert missing.wait_exit() == 4
    assert [each["name"] for each in home.json("workspace", "list")] == ["project"]


def test_a_new_pane_of_a_deleted_folder_opens_in_the_workspace(home, terminal):
    doomed = home.project / "doomed"
    doomed.mkdir()
    first = home.panes()[0]
    terminal.type("cd doomed\r")
    wait_until(lambda: home.pane(first)["cwd"] == str(doomed))
    doomed.rmdir()
    terminal.prefix("%\x02h\x02c")
    wait_until(lambda: [pane["cwd"] for pane in home.panes()[1:]] == [str(home.project)] * 2)


def test_a_mistyped_shell_is_named_and_the_usual_one_opens(home):
    home.configure('shell = "zhs -l"')
    home.attach().wait_for("`shell` in config.toml: The program 'zhs' is not on the PATH.")
    assert [(pane["title"], pane["alive"]) for pane in home.panes()] == [("bash", True)]
