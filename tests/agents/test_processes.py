"""Agents as processes in real panes: typed into a shell, nested, shared, suspended and resumed."""

import os
import re
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import wait_until
from vibelink_tui.agents.presence import OUTLIVES_HOOK_SECONDS

STAND_IN = (Path(__file__).parent / "stand_in.py").read_text()
GUIDE = (Path(__file__).parents[2] / "docs/extending.md").read_text()


@pytest.fixture
def home(home):
    folder = home.root / "bin"
    folder.mkdir()
    for name in ("claude", "codex", "unknown", "acme"):
        (folder / name).write_text(f"#!{sys.executable}\n{STAND_IN}")
        (folder / name).chmod(0o755)
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"
    return home


def run(server, pane, *lines, first=1):
    for number, line in enumerate(lines, first):
        server.send(pane, line)
        server.wait(pane, "--text", f"ok {number}")


def typed(server, command):
    pane = server.create()
    server.send(pane, command)
    server.wait(pane, "--text", "started with")
    return pane


def wait_for(server, pane, agent, state):
    def holds():
        shown = server.pane(pane)
        return (shown["agent"], shown["state"]) == (agent, state)

    wait_until(holds, describe=lambda: explain(server, pane))


def explain(server, pane):
    return server.json("agent", "explain", "--pane", pane["id"])


def summaries(server):
    return [item["summary"] for item in server.json("review", "list")]


@pytest.mark.parametrize(
    ("command", "agent"),
    [("claude", "claude"), ("unknown", "bot"), ("sh -c 'claude; :'", "claude")],
)
def test_an_agent_that_crashes_in_a_shell_is_no_longer_working(server, command, agent):
    pane = typed(server, command)
    run(server, pane, f"state('working', agent={agent!r})")
    wait_for(server, pane, agent, "working")
    os.kill(psutil.Process(pane["pid"]).children(recursive=True)[-1].pid, signal.SIGKILL)
    wait_for(server, pane, None, None)
    assert summaries(server) == []


@pytest.mark.parametrize("in_shell", [False, True])
def test_an_exit_is_seen_without_job_control_too(server, in_shell):
    script = "unknown; exec sh"
    pane = typed(server, f"sh -c '{script}'") if in_shell else server.create("sh", "-c", script)
    run(server, pane, "state('working', agent='bot')")
    server.send(pane, "sys.exit()")
    wait_for(server, pane, None, None)


def test_an_exit_is_seen_under_a_script_that_carries_on(server):
    pane = server.create("sh", "-c", "unknown; echo over; exec cat")
    outlive = f"import time; time.sleep({2 * OUTLIVES_HOOK_SECONDS})"
    run(server, pane, f"state('working', agent='bot'); {outlive}")
    wait_for(server, pane, "bot", "working")
    server.send(pane, "sys.exit()")
    wait_for(server, pane, None, None)


def test_a_hooks_own_script_ending_is_not_the_agents_exit(server):
    script = "echo \"state('working', agent='bot')\" | unknown; echo reported; exec cat"
    pane = server.create("sh", "-c", script)
    server.wait(pane, "--text", "reported")
    assert explain(server, pane)["state"] == "working"


def test_a_typed_agent_is_known_with_no_hook_and_again_after_a_suspend(server):
    pane = typed(server, "claude")
    wait_for(server, pane, "claude", "idle")
    assert not explain(server, pane)["ready"]
    run(server, pane, "state('bind', session_id='s1')")
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+z")
    wait_for(server, pane, None, None)
    server.send(pane, "fg")
    wait_for(server, pane, "claude", "idle")
    assert explain(server, pane)["conversation"] == "s1"


def test_the_input_box_of_an_earlier_run_does_not_make_the_next_one_ready(server):
    box = r"print('\u2500' * 30, '> ', '\u2500' * 30, sep='\n')"
    pane = typed(server, "claude")
    run(server, pane, box)
    assert explain(server, pane)["ready"]
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
    wait_for(server, pane, None, None)
    server.send(pane, "claude again")
    server.wait(pane, "--text", "started with ['again']")
    assert not explain(server, pane)["ready"]
    server.send(pane, box)
    wait_until(lambda: explain(server, pane)["ready"])


def test_a_title_reveals_an_agent_under_a_wrapper(server):
    pane = typed(server, "sh -c 'claude; :'")
    run(server, pane, r"print('\x1b]0;\u25d0 Claude Code\x07')")
    wait_for(server, pane, "claude", "working")


@pytest.mark.parametrize(
    ("program", "agent", "inner_args"),
    [("claude", "claude", ", '-p'"), ("claude", "claude", ""), ("unknown", "bot", "")],
)
def test_a_nested_run_changes_nothing_and_a_new_conversation_rebinds(
    server, program, agent, inner_args
):
    def ids(session):
        return f"agent={agent!r}, session_id={session!r}"

    pane = server.create(program)
    nested = f"state('bind', {ids('B')}); complete('Nested.', {ids('B')})"
    run(server, pane, f"state('working', {ids('A')})", f"child({nested!r}{inner_args})")
    shown = explain(server, pane)
    assert (shown["state"], shown["conversation"], summaries(server)) == ("working", "A", [])
    run(server, pane, f"state('bind', {ids('C')}); complete('Own.', {ids('C')})", first=3)
    assert (explain(server, pane)["conversation"], summaries(server)) == ("C", ["Own."])


def test_a_nested_run_is_known_though_its_first_report_names_no_conversation(server):
    pane = server.create("unknown")
    nested = "state('bind', agent='bot'); complete('Nested.', agent='bot', session_id='B')"
    run(server, pane, "state('working', agent='bot', session_id='A')", f"child({nested!r})")
    shown = explain(server, pane)
    assert (shown["state"], shown["conversation"], summaries(server)) == ("working", "A", [])


def test_a_headless_run_counts_when_it_is_the_panes_own_program(server):
    pane = server.create("claude", "-p")
    run(server, pane, "os.environ['CLAUDE_CODE_SESSION_ATTENDED'] = '0'; complete('Mine.')")
    assert summaries(server) == ["Mine."]


def test_a_shared_codex_server_is_refused_and_named(server):
    pane = server.create("codex")
    turn = "complete('Whose?', agent='codex', session_id='s2')"
    run(server, pane, f"child({turn!r}, 'app-server', start_new_session=True)")
    assert summaries(server) == []
    assert "shared server" in explain(server, pane)["evidence"][-1]["effect"]
    assert psutil.Process(pane["pid"]).environ()["CODEX_EXEC_SERVER_URL"] == ""


def test_a_typed_agent_resumes_in_its_folder_with_its_flags_and_without_its_prompt(server):
    (server.project / "sub").mkdir()
    pane = typed(server, "cd sub && claude --model x 'fix it'")
    run(server, pane, "state('working', session_id='s1', prompt='fix it')")
    server.json("server", "restart")
    server.wait(pane, "--text", "started with ['--model', 'x', '--resume', 's1'] in sub")
    wait_for(server, pane, "claude", "idle")
    assert explain(server, pane)["conversation"] == "s1"


def test_the_hook_and_the_adapter_in_the_guide_work(home):
    def example(language):
        return re.search(f"```{language}\n(.*?)```", GUIDE, re.S)[1]

    def event(**fields):
        return f"subprocess.run([sys.executable, 'hook.py'], text=True, input=json.dumps({fields}))"

    (home.project / "hook.py").write_text(example("python"))
    (home.project / "finish.json").write_text(example("json"))
    (home.data / "adapters/acme").mkdir(parents=True)
    (home.data / "adapters/acme/adapter.toml").write_text(example("toml"))
    server = home.start()
    server.json("agent", "start", "acme", "--prompt", "Say hello")
    (pane,) = server.panes()
    server.wait(pane, "--text", "started with ['--ask', 'Say hello']")
    run(server, pane, r"print('\x1b]0;Acme is thinking\x07')")
    wait_for(server, pane, "acme", "working")
    run(server, pane, event(event="ask", message="May I?"), first=2)
    wait_for(server, pane, "acme", "waiting")
    run(
        server,
        pane,
        "subprocess.run([sys.executable, 'hook.py'], stdin=open('finish.json'))",
        first=3,
    )
    wait_for(server, pane, "acme", "idle")
    (item,) = server.json("review", "list")
    assert (item["agent"], item["prompt"], item["summary"]) == ("acme", "Say hello", "Hello.")
    assert explain(server, pane)["resume"][1:] == ["--resume", "c41"]


def test_an_adapter_is_read_when_it_is_saved(server):
    def name():
        kinds = server.json("agent", "kinds")
        return next((kind["name"] for kind in kinds if kind["id"] == "acme"), None)

    file = server.data / "adapters/acme/adapter.toml"
    file.parent.mkdir(parents=True)
    outer, pane = server.attach(cols=250), server.create()
    file.write_text('version = 1\nname = "Acme"\n')
    server.send(pane, "acme")
    wait_for(server, pane, "acme", "idle")
    file.write_text('version = 1\nnaem = "Acme 2"\n')
    outer.wait_for("naem")
    assert name() == "Acme"
    file.write_text('version = 1\nname = "Acme 2"\n')
    assert name() == "Acme 2"
    file.unlink()
    assert name() is None
