import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, logged

SAMPLE = Path(__file__).parents[1] / "formats" / "v1" / "layout.json"

BIND = '!report bind {"hook_event_name": "SessionStart", "session_id": "talk-1"}'
FAIL_IF_OFFLINE = "!run echo $PPID >> ~/pids; if [ -e ~/offline ]; then kill $PPID; fi"


@pytest.fixture
def claude(home):
    """Stands in for Claude Code. Gives the folder and the arguments of each run."""
    install_stand_in(home, "claude", "--manual", f"--prompt={BIND}\n{FAIL_IF_OFFLINE}")
    (home.project / "sub").mkdir()
    home.start()
    return lambda: [launch[1:] for launch in logged(home.root, "launch")]


def saved(home):
    return (home.data / "layout.json").read_text()


def restart(home, how):
    """Unlike `server restart`, this ends the programs."""
    home.json("server", "stop") if how == "stop" else home.power_cut(how)
    home.start()


def pid_of_run(home, number):
    pids = home.path / "pids"
    wait_until(lambda: pids.exists() and len(pids.read_text().split()) >= number)
    return int(pids.read_text().split()[number - 1])


@pytest.mark.parametrize("how", ["stop", signal.SIGKILL, signal.SIGTERM])
def test_the_layout_comes_back_with_the_same_ids_and_new_instances(server, how):
    (server.project / "sub").mkdir()
    shell = server.create(flags=["--title", "mine", "--cols", 100, "--rows", 30])
    server.json("terminal", "split", "--pane", shell["id"], "--direction", "down")
    server.json("terminal", "resize", "--pane", shell["id"], "--direction", "up", "--cells", 4)
    server.json("workspace", "create", "--name", "other", "--folder", server.path)
    script = server.create("sh", "-c", "echo ran >> ran; cat", flags=["--workspace", "other"])
    server.send(shell, "cd sub; echo kept-$((6*7))")
    scrollback = server.data / "scrollback" / f"{shell['id']}.v1.ansi"
    wait_until(
        lambda: (
            "sub" in saved(server) and scrollback.exists() and b"kept-42" in scrollback.read_bytes()
        )
    )
    before, workspaces = server.panes(), server.json("workspace", "list")

    restart(server, how)

    after = server.panes()
    lasting = ("id", "workspaceId", "cwd", "cols", "rows")
    assert [[p[key] for key in lasting] for p in after] == [
        [p[key] for key in lasting] for p in before
    ]
    assert not {p["instanceId"] for p in before} & {p["instanceId"] for p in after}
    assert [p["alive"] for p in after] == [True, True, False]
    assert (after[0]["title"], after[0]["cwd"]) == ("mine", str(server.project / "sub"))
    assert server.json("workspace", "list") == workspaces
    assert "kept-42" in server.read(shell, "--source", "history")
    terminal = server.attach(cwd=server.path)
    terminal.wait_for("enter restart")
    assert (server.path / "ran").read_text() == "ran\n"
    terminal.type("\r")
    wait_until(lambda: (server.path / "ran").read_text() == "ran\nran\n")
    assert server.pane(script)["alive"]


@pytest.mark.parametrize("shell", [None, "bash", "zsh", "fish"])
def test_an_agent_resumes_with_its_flags_and_without_its_first_prompt(home, claude, shell):
    if shell is None:
        pane = home.create("claude", "--model", "x y", "fix it", flags=["--cwd", "sub"])
    else:
        if not shutil.which(shell):
            pytest.skip(f"{shell} is not installed")
        (home.path / ".zshrc").touch()
        pane = home.create(shell)
        home.send(pane, "cd sub; claude --model 'x y' 'fix it'")
    wait_until(lambda: "talk-1" in saved(home))
    for count in (2, 3):
        restart(home, signal.SIGKILL)
        wait_until(lambda: len(claude()) == count)  # noqa: B023
        folder, *arguments = claude()[-1]
        assert folder == str(home.project / "sub")
        assert sorted(arguments) == ["--model", "--resume", "talk-1", "x y"]
    if shell:
        wait_until(lambda: home.pane(pane)["agent"] == "claude")
        home.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
        wait_until(lambda: home.pane(pane)["agent"] is None)
        home.send(pane, "printf 'shell-%s\\n' lives")
        home.wait(pane, "--text", "shell-lives")


def test_an_agent_resumes_from_the_folder_that_a_variable_gave_it(home, claude):
    pane, account = home.create(), str(home.path / "work account")
    home.send(pane, f"ANTHROPIC_API_KEY=dummy-key CLAUDE_CONFIG_DIR='{account}' claude")
    wait_until(lambda: "talk-1" in saved(home))
    assert "dummy-key" not in saved(home)
    for count in (2, 3):
        restart(home, signal.SIGKILL)
        wait_until(lambda: len(claude()) == count and home.pane(pane)["agent"])  # noqa: B023
        agent = psutil.Process(home.pane(pane)["pid"]).children()[0]
        assert agent.environ()["CLAUDE_CONFIG_DIR"] == account
        assert claude()[-1][1:] == ["--resume", "talk-1"]


def test_an_agent_that_was_killed_gets_its_conversation_back(home, claude):
    pane = home.create("claude")
    wait_until(lambda: "talk-1" in saved(home))
    os.kill(pid_of_run(home, 1), signal.SIGKILL)
    home.wait(pane, "--exit")
    home.attach().type("\r")
    wait_until(lambda: len(claude()) == 2)
    assert claude()[-1][1:] == ["--resume", "talk-1"]
    home.json("terminal", "restart", "--pane", pane["id"], "--new")
    wait_until(lambda: len(claude()) == 3)
    assert claude()[-1][1:] == []


@pytest.mark.parametrize("in_shell", [False, True])
def test_a_resume_that_fails_is_tried_again(home, claude, in_shell):
    pane = home.create() if in_shell else home.create("claude")
    if in_shell:
        home.send(pane, "claude")
    wait_until(lambda: "talk-1" in saved(home) and pid_of_run(home, 1))
    (home.path / "offline").touch()
    for run in (2, 3):
        restart(home, "stop")
        pid = pid_of_run(home, run)
        wait_until(lambda: not psutil.pid_exists(pid) and not home.pane(pane)["agent"])  # noqa: B023
    (home.path / "offline").unlink()
    home.json("terminal", "restart", "--pane", pane["id"])
    pid_of_run(home, 4)
    assert [run[1:] for run in claude()[1:]] == [["--resume", "talk-1"]] * 3


def test_an_agent_whose_file_has_moved_is_found_on_the_path(home, claude):
    old = home.root / "node-20" / "claude"
    shutil.copytree(home.root / "bin", old.parent)
    home.create(old)
    wait_until(lambda: "talk-1" in saved(home))
    shutil.rmtree(old.parent)
    restart(home, "stop")
    wait_until(lambda: claude()[-1][1:] == ["--resume", "talk-1"])


def test_an_agent_that_was_left_is_not_resumed(home, claude):
    pane = home.create()
    home.send(pane, "claude")
    wait_until(lambda: "talk-1" in saved(home))
    home.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
    wait_until(lambda: home.pane(pane)["agent"] is None)
    restart(home, "stop")
    assert "talk-1" not in saved(home)
    assert len(claude()) == 1


@pytest.mark.parametrize("status", [0, 1])
def test_panes_that_die_just_before_the_server_are_still_restored(home, claude, status):
    agent = home.create("claude")
    shells = [home.create() for _ in range(2)]
    wait_until(lambda: "talk-1" in saved(home))
    for shell in shells:
        home.send(shell, f"trap 'exit {status}' USR1; echo armed-$?")
        home.wait(shell, "--text", "armed-0")
    for pane in (agent, *shells):
        os.kill(pane["pid"], signal.SIGUSR1)
    for shell in shells:
        home.run("terminal", "send", "--pane", shell["id"], "--enter")
    wait_until(lambda: not any(pane["alive"] for pane in home.panes()))
    restart(home, signal.SIGTERM)
    assert [(p["id"], p["alive"]) for p in home.panes()] == [
        (p["id"], True) for p in (agent, *shells)
    ]
    wait_until(lambda: "talk-1" in claude()[-1])


def test_a_closed_pane_stays_closed_after_a_crash(server):
    kept, closed = server.create("cat"), server.create("cat")
    server.json("terminal", "close", "--pane", closed["id"])
    restart(server, signal.SIGKILL)
    assert [pane["id"] for pane in server.panes()] == [kept["id"]]


@pytest.mark.parametrize("group", ["terminal", "workspace"])
def test_a_name_given_just_after_a_program_ended_survives_a_crash(server, group):
    pane = server.create("sh", "-c", "exit 3")
    server.wait(pane, "--exit")
    flags = ["--pane", pane["id"], "--title"] if group == "terminal" else ["--name"]
    server.json(group, "rename", *flags, "kept")
    restart(server, signal.SIGKILL)
    assert "kept" in server.json(group, "list")[0].values()


def test_a_shell_comes_back_with_its_own_screen_and_not_that_of_an_editor(server):
    shell = server.create()
    server.send(shell, "echo kept-$((6*7))")
    scrollback = server.data / "scrollback" / f"{shell['id']}.v1.ansi"
    wait_until(lambda: scrollback.exists() and b"kept-42" in scrollback.read_bytes())
    server.send(shell, "printf '\\033[?1049hpage-%d' 7; cat")
    server.wait(shell, "--text", "page-7")
    restart(server, "stop")
    history = server.read(shell, "--source", "history")
    assert ("kept-42" in history, "page-7" in history) == (True, False)


def test_wait_does_not_take_restored_text_for_the_new_instances(server):
    pane = server.create("sh", "-c", "[ -e ran ] || seq -f Listening-%g 99; touch ran; cat")
    wait_until((server.project / "ran").exists)
    server.wait(pane, "--text", "Listening-99")
    restart(server, "stop")
    server.json("terminal", "restart", "--pane", pane["id"])
    wait = ["terminal", "wait", "--pane", pane["id"], "--timeout", 0.2, "--text", "Listening"]
    assert server.error(*wait)["code"] == "timeout"
    assert "Listening-99" in server.read(pane, "--source", "history")


def test_the_first_format_opens(home):
    home.data.mkdir()
    shutil.copy(SAMPLE, home.data / "layout.json")
    home.start()
    assert [(p["id"], p["title"], p["alive"], p["cols"], p["rows"]) for p in home.panes()] == [
        ("p00000001", "한 shell", True, 28, 28),
        ("p00000002", "top", False, 68, 28),
        ("p00000003", "claude", False, 120, 30),
    ]


def test_a_newer_format_is_refused_untouched(home):
    home.data.mkdir()
    (home.data / "layout.json").write_text('{"version": 2, "future": true}')
    assert "format version 2" in home.error("server", "start")["message"]
    assert saved(home) == '{"version": 2, "future": true}'
