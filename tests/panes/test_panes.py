import json
import os
import subprocess
import sys

import psutil
import pytest

from tests.support import wait_until
from tests.support.byte_logger import ByteLogger
from vibelink_tui.ptys.processes import is_running


def environment_of(home, pane):
    return psutil.Process(home.pane(pane)["pid"]).environ()


def test_a_pane_has_the_fields_of_the_contract(server):
    pane = server.create("cat", flags=["--title", "[bold]x", "--cols", 91, "--rows", 17])
    assert pane == {
        **pane,
        "title": "[bold]x",
        "alive": True,
        "cwd": str(server.project),
        "cols": 91,
        "rows": 17,
        "agent": None,
        "state": None,
        "stateSince": None,
    }
    assert server.json("workspace", "list")[0]["id"] == pane["workspaceId"]
    assert server.json("terminal", "show", "--pane", "[BOLD]X")["id"] == pane["id"]


def test_a_pane_gets_our_variables_and_loses_the_markers_of_others(home):
    markers = [
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CODEX_THREAD_ID",
        "TMUX",
        "ITERM_SESSION_ID",
    ]
    home.json("server", "start", env=dict.fromkeys(markers, "x") | {"CLAUDE_CONFIG_DIR": "cfg"})
    pane = home.create("cat")
    env = environment_of(home, pane)
    assert not set(markers) & set(env)
    assert (env["CLAUDE_CONFIG_DIR"], env["TERM_PROGRAM"]) == ("cfg", "VibeLink")
    assert home.variables(pane).items() <= env.items()
    bare = subprocess.run(
        [env["VIBELINK_CLI_EXE"], "--json", "status"], env={}, capture_output=True, check=True
    )
    assert json.loads(bare.stdout)["result"]["pid"] == home.pid


def test_a_new_pane_follows_the_latest_client(home):
    home.json("server", "start", env={"SSH_AUTH_SOCK": "/old", "DISPLAY": ":9", "STARTER": "x"})
    terminal = home.attach(env={"SSH_AUTH_SOCK": "/new", "PATH": "/new/bin:/usr/bin:/bin"})
    terminal.wait_for("$")
    for pane in (home.panes()[0], home.create("cat")):
        env = environment_of(home, pane)
        assert (env["SSH_AUTH_SOCK"], env.get("STARTER"), env.get("DISPLAY")) == (
            "/new",
            None,
            None,
        )
    assert environment_of(home, home.panes()[0])["PATH"].startswith("/new/bin:")
    assert environment_of(home, home.create("cat", env={"FROM": "script"}))["FROM"] == "script"


def test_a_pane_does_not_inherit_ignored_signals(server):
    pane = server.create("sh", "-c", "yes | head -1; echo finished")
    server.wait(pane, "--text", "finished")
    assert server.read(pane) == "y\nfinished"


@pytest.mark.parametrize(
    ("flags", "code", "named"),
    [
        (["--program", "no-such-program"], "not_found", "no-such-program"),
        (["--program", "cat", "--cwd", "/no/such/folder"], "not_found", "/no/such/folder"),
        (["--program", "/etc/passwd"], "invalid_arguments", "not an executable"),
        (["--program", "cat", "--cols", "0"], "invalid_arguments", "--cols"),
        (["--program", "cat", "--workspace", "nowhere"], "not_found", "nowhere"),
    ],
)
def test_a_pane_that_cannot_start_leaves_nothing_behind(server, flags, code, named):
    error = server.error("terminal", "create", *flags)
    assert (error["code"], named in error["message"]) == (code, True)
    assert (server.panes(), server.json("workspace", "list")) == ([], [])


def test_a_command_sees_the_settings_that_were_just_written(server):
    for shell in ("cat", "sh", "cat"):
        server.configure(f'shell = "{shell}"')
        assert server.create()["title"] == shell


def test_selectors(server):
    server.create("cat", flags=["--title", "twin"])
    server.create("cat", flags=["--title", "twin"])
    assert server.error("terminal", "show", "--pane", "twin")["code"] == "ambiguous_selector"
    assert server.error("terminal", "read", "--pane", "nobody")["exit"] == 4
    assert server.error("terminal", "close")["code"] == "invalid_arguments"
    other = server.json("workspace", "create", "--name", "other", "--folder", server.path)
    far = server.create("cat", flags=["--workspace", "other"])
    inside = server.variables(server.panes()[0])
    assert (
        server.json("terminal", "show", "--pane", far["id"], env=inside)["cwd"] == other["folder"]
    )
    assert (len(server.json("terminal", "list", env=inside)), len(server.panes())) == (2, 3)


def test_closing_ends_the_panes_own_session_and_nothing_else(server):
    bystander = server.create("sleep", "1000")
    script = "trap '' HUP TERM; sleep 1001 & nohup sleep 1002 & setsid sleep 1003 & echo up; wait"
    pane = server.create("sh", "-c", script)
    shell = psutil.Process(pane["pid"])
    wait_until(lambda: [child.name() for child in shell.children()] == ["sleep"] * 3)
    children = {child.cmdline()[1]: child for child in shell.children()}
    try:
        server.json("terminal", "close", "--pane", pane["id"])
        assert not shell.is_running()
        assert [name for name, child in children.items() if is_running(child)] == ["1003"]
        assert server.panes() == [server.pane(bystander)]
    finally:
        children["1003"].kill()


def test_a_failed_program_keeps_its_output_and_restarts_as_a_new_instance(server):
    pane = server.create("sh", "-c", "echo run $$; exit 3")
    server.wait(pane, "--exit")
    shown = server.pane(pane)
    assert (shown["alive"], shown["exitCode"], server.read(pane)) == (
        False,
        3,
        f"run {pane['pid']}",
    )
    assert server.error("terminal", "send", "--pane", pane["id"], "--text", "x")["exit"] == 6
    again = server.json("terminal", "restart", "--pane", pane["id"])
    assert (again["id"], again["instanceId"] != pane["instanceId"]) == (pane["id"], True)
    server.wait(pane, "--text", "run")
    assert server.read(pane, "--source", "history") == f"run {pane['pid']}\nrun {again['pid']}"


def test_read_gives_rows_or_joined_history(server):
    script = "seq 100; printf '\\033[31m%050d\\033[m\\n' 7; cat"
    pane = server.create("sh", "-c", script, flags=["--cols", 20, "--rows", 5])
    server.wait(pane, "--regex", "^0+7$")
    assert server.read(pane).split("\n") == ["100", "0" * 20, "0" * 20, "0" * 9 + "7"]
    assert server.read(pane, "--source", "history", "--lines", 2) == f"100\n{7:050}"
    assert server.read(pane, "--source", "history").startswith("1\n2\n")
    assert "31m" in server.run("terminal", "read", "--pane", pane["id"], "--ansi").stdout


def test_send_types_text_keys_and_standard_input(server):
    logger = ByteLogger(server, "\x1b[?1h")
    send = ["terminal", "send", "--pane", logger.pane["id"]]
    server.json(*send, "--text", "-", "--enter", input="한 $(x)")
    logger.expect("한 $(x)\r".encode())
    server.json(*send, "--key", "up", "--key", "ctrl+c")
    logger.expect(b"\x1bOA\x03")
    assert "not a key" in server.error(*send, "--key", "hyperspace")["message"]


def test_wait_times_out_or_fails_when_its_pane_goes(server):
    pane = server.create("cat")
    wait = ["terminal", "wait", "--pane", pane["id"]]
    assert server.error(*wait, "--text", "never", "--timeout", "0.2")["code"] == "timeout"
    assert server.error(*wait, "--regex", "(")["code"] == "invalid_arguments"
    waiting = server.spawn("--json", *wait, "--text", "never", "--timeout", 60)
    server.json("terminal", "close", "--pane", pane["id"])
    assert json.loads(waiting.communicate()[0])["error"]["code"] == "not_found"


def test_a_command_from_inside_a_pane_leaves_the_focus_alone(server):
    first = server.create("cat")
    inside = server.variables(first)
    server.json("terminal", "create", "--program", "cat", env=inside)
    server.json("terminal", "split", "--program", "cat", env=inside)
    assert server.json("status")["focusedPaneId"] == first["id"]
    third = server.json("terminal", "create", "--program", "cat", "--focus", env=inside)
    assert server.json("status")["focusedPaneId"] == third["id"]


def test_closing_a_split_while_detached_gives_the_room_back(server):
    first = server.create(flags=["--cols", 100, "--rows", 30])
    second = server.json("terminal", "split", "--pane", first["id"])
    assert (second["cols"], second["rows"]) == (48, 28)
    server.json("terminal", "close", "--pane", second["id"])
    server.send(first, "stty size")
    server.wait(first, "--text", "30 100")


def test_workspaces(server):
    made = server.json("workspace", "create", "--name", "api", "--folder", server.project)
    assert (made["name"], made["folder"]) == ("api", str(server.project))
    assert server.error("workspace", "create", "--name", "API")["code"] == "conflict"
    assert server.error("workspace", "create", "--folder", "/no/such")["code"] == "not_found"
    pane = server.create("cat")
    assert (
        server.json("workspace", "rename", "--workspace", "api", "--name", "web")["id"]
        == made["id"]
    )
    server.json("workspace", "delete", "web")
    assert (server.json("workspace", "list"), server.panes()) == ([], [])
    assert not psutil.pid_exists(pane["pid"])
    assert os.path.isdir(made["folder"])


@pytest.mark.parametrize("wrapped_lines", [0, 600])
def test_after_a_restart_wait_sees_only_the_new_instance(server, wrapped_lines):
    script = (
        f"[ -e ran ] && seq -f %050g {wrapped_lines} || echo first-run; touch ran; "
        "printf 'run %030d\\n' $$; cat"
    )
    pane = server.create("sh", "-c", script, flags=["--cols", 20, "--rows", 10])
    server.wait(pane, "--regex", r"^run \d{30}$")
    again = server.json("terminal", "restart", "--pane", pane["id"])
    server.wait(pane, "--text", f"run {again['pid']:030}")
    wait = ["terminal", "wait", "--pane", pane["id"], "--timeout", 0.2]
    assert server.error(*wait, "--text", "first-run")["code"] == "timeout"
    server.attach()
    wait_until(lambda: server.pane(pane)["cols"] == 100)
    assert server.error(*wait, "--text", "first-run")["code"] == "timeout"
    server.wait(pane, "--text", f"run {again['pid']:030}")


def test_a_pattern_that_backtracks_is_refused_and_stops_nothing(server):
    pane = server.create("sh", "-c", "printf '%070d!' 0; cat")
    server.wait(pane, "--text", "0!")
    error = server.error("terminal", "wait", "--pane", pane["id"], "--regex", "(0+)+$")
    assert (error["code"], "takes too long" in error["message"]) == ("invalid_arguments", True)
    assert server.pane(pane)["alive"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows such a process as a zombie")
def test_a_closed_program_whose_threads_outlive_its_main_one_is_reaped(server):
    program = (
        "import ctypes, signal, threading, time\n"
        "signal.signal(signal.SIGHUP, signal.SIG_IGN)\n"
        "threading.Thread(target=time.sleep, args=[1000]).start()\n"
        "ctypes.CDLL(None).pthread_exit(None)"
    )
    pane = server.create(sys.executable, "-c", program)
    process = psutil.Process(pane["pid"])
    wait_until(lambda: process.num_threads() == 2 and not is_running(process))
    server.json("terminal", "close", "--pane", pane["id"])
    assert not psutil.pid_exists(pane["pid"])


def test_a_value_may_be_the_short_help_flag(server):
    logger = ByteLogger(server)
    server.json("terminal", "send", "--pane", logger.pane["id"], "--text", "-h")
    logger.expect(b"-h")


@pytest.mark.parametrize("first_line", ["#!/no/such/interpreter", "echo hi"])
def test_a_script_that_cannot_run_is_explained(server, first_line):
    script = server.project / "script"
    script.write_text(f"{first_line}\n")
    script.chmod(0o755)
    assert "check its #! line" in server.error("terminal", "create", "--program", script)["message"]
