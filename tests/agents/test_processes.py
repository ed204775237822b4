"""Agents as processes in real panes: typed into a shell, nested, shared, suspended and resumed."""

import json
import os
import re
import shlex
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.fake_agent import install_stand_in
from tests.support.waiting import wait_until
from vibelink_tui.agents.presence import OUTLIVES_HOOK_SECONDS

GUIDE = (Path(__file__).parents[2] / "docs/extending.md").read_text()
NEW_SESSION = "import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])"


@pytest.fixture
def home(home):
    for name in ("claude", "codex", "acme"):
        install_stand_in(home, name, "--manual")
    install_stand_in(home, "unknown", "--manual", "--agent-id=bot")
    return home


def report(state, **payload):
    return f"!report {state} {json.dumps(payload)}"


def complete(text, **payload):
    return report("complete", last_assistant_message=text, **payload)


def piped(command, *lines):
    """Runs `command` as a tool call would, with these lines as its input."""
    return f"!run printf '%s\\n' {shlex.join(lines)} | {command}"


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
    run(server, pane, report("working"))
    wait_for(server, pane, agent, "working")
    os.kill(psutil.Process(pane["pid"]).children(recursive=True)[-1].pid, signal.SIGKILL)
    wait_for(server, pane, None, None)
    (item,) = wait_until(lambda: server.json("review", "list"))
    assert (item["kind"], item["reason"], item["agent"]) == ("error", "exited", agent)


@pytest.mark.parametrize("in_shell", [False, True])
def test_an_exit_is_seen_without_job_control_too(server, in_shell):
    script = "unknown; exec sh"
    pane = typed(server, f"sh -c '{script}'") if in_shell else server.create("sh", "-c", script)
    run(server, pane, report("working"))
    server.send(pane, "!exit")
    wait_for(server, pane, None, None)


def test_an_exit_is_seen_under_a_script_that_carries_on(server):
    pane = server.create("sh", "-c", "unknown; echo over; exec cat")
    run(server, pane, report("working"), f"!step {2 * OUTLIVES_HOOK_SECONDS} Outlive the hook")
    wait_for(server, pane, "bot", "working")
    server.send(pane, "!exit")
    wait_for(server, pane, None, None)


def test_a_hooks_own_script_ending_is_not_the_agents_exit(server):
    script = "echo '!report working' | unknown; echo reported; exec cat"
    pane = server.create("sh", "-c", script)
    server.wait(pane, "--text", "reported")
    assert explain(server, pane)["state"] == "working"


def test_a_typed_agent_is_known_with_no_hook_and_again_after_a_suspend(server):
    pane = typed(server, "claude")
    wait_for(server, pane, "claude", "idle")
    assert not explain(server, pane)["ready"]
    run(server, pane, report("bind", session_id="s1"))
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+z")
    wait_for(server, pane, None, None)
    server.send(pane, "fg")
    wait_for(server, pane, "claude", "idle")
    assert explain(server, pane)["conversation"] == "s1"


def test_the_input_box_of_an_earlier_run_does_not_make_the_next_one_ready(server):
    box = rf"!show {'─' * 30}\n> \n{'─' * 30}"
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
    run(server, pane, r"!show \e]0;◐ Claude Code\e\ ")
    wait_for(server, pane, "claude", "working")


@pytest.mark.parametrize("inner", ["claude -p", "claude", "unknown"])
def test_a_nested_run_changes_nothing_and_a_new_conversation_rebinds(server, inner):
    pane = server.create(inner.split()[0])
    nested = piped(inner, report("bind", session_id="B"), complete("Nested.", session_id="B"))
    run(server, pane, report("working", session_id="A"), nested)
    shown = explain(server, pane)
    assert (shown["state"], shown["conversation"], summaries(server)) == ("working", "A", [])
    run(server, pane, report("bind", session_id="C"), complete("Own.", session_id="C"), first=3)
    assert (explain(server, pane)["conversation"], summaries(server)) == ("C", ["Own."])


def test_a_nested_run_is_known_though_its_first_report_names_no_conversation(server):
    pane = server.create("unknown")
    nested = piped("unknown", report("bind"), complete("Nested.", session_id="B"))
    run(server, pane, report("working", session_id="A"), nested)
    shown = explain(server, pane)
    assert (shown["state"], shown["conversation"], summaries(server)) == ("working", "A", [])


def test_a_headless_run_counts_when_it_is_the_panes_own_program(server):
    pane = server.create("env", "CLAUDE_CODE_SESSION_ATTENDED=0", "claude", "-p")
    run(server, pane, complete("Mine."))
    assert summaries(server) == ["Mine."]


def test_a_shared_codex_server_is_refused_and_named(server):
    pane = server.create("codex")
    daemon = shlex.join([sys.executable, "-c", NEW_SESSION, "codex", "app-server"])
    run(server, pane, piped(daemon, complete("Whose?", session_id="s2")))
    assert summaries(server) == []
    assert "shared server" in explain(server, pane)["evidence"][-1]["effect"]
    assert psutil.Process(pane["pid"]).environ()["CODEX_EXEC_SERVER_URL"] == ""


def test_a_typed_agent_resumes_in_its_folder_with_its_flags_and_without_its_prompt(server):
    (server.project / "sub").mkdir()
    pane = typed(server, "cd sub && claude --model x 'fix it'")
    run(server, pane, report("working", session_id="s1", prompt="fix it"))
    server.json("server", "stop")
    server.start()
    server.wait(pane, "--text", "started with ['--model', 'x', '--resume', 's1'] in sub")
    wait_for(server, pane, "claude", "idle")
    assert explain(server, pane)["conversation"] == "s1"


def test_the_hook_and_the_adapter_in_the_guide_work(home):
    def example(language):
        return re.search(f"```{language}\n(.*?)```", GUIDE, re.S)[1]

    def event(**fields):
        return piped(f"{sys.executable} hook.py", json.dumps(fields))

    (home.project / "hook.py").write_text(example("python"))
    (home.project / "finish.json").write_text(example("json"))
    (home.data / "adapters/acme").mkdir(parents=True)
    (home.data / "adapters/acme/adapter.toml").write_text(example("toml"))
    server = home.start()
    server.json("agent", "start", "acme", "--prompt", "Say hello")
    (pane,) = server.panes()
    server.wait(pane, "--text", "started with ['--ask', 'Say hello']")
    run(server, pane, r"!show \e]0;Acme is thinking\e\ ")
    wait_for(server, pane, "acme", "working")
    run(server, pane, event(event="ask", message="May I?"), first=2)
    wait_for(server, pane, "acme", "waiting")
    run(server, pane, f"!run {sys.executable} hook.py <finish.json", first=3)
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
