import subprocess

import pytest

from vibelink_tui.commands import terminal
from vibelink_tui.commands.engine.invocation import bind
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.table import all_commands
from vibelink_tui.wire.argv import REPORT_VALUE_FLAGS


def test_a_direct_call_is_what_its_command_line_parses_into():
    parsed = parse_binding("terminal split --direction down -- make test")
    assert bind(terminal.split, direction="down", args=["make", "test"]) == parsed
    assert bind("view close") == parse_binding("view close")


@pytest.mark.parametrize("arguments", [{}, {"title": "a", "colour": "red"}])
def test_a_direct_call_with_wrong_arguments_is_refused(arguments):
    with pytest.raises(TypeError, match="terminal rename"):
        bind(terminal.rename, **arguments)


@pytest.mark.parametrize(
    "value", ["--json", "--help", "-h", "--timeout", "--timeout=1", "--", "--enter", "--flavor"]
)
def test_a_flags_value_is_never_a_flag(value):
    parsed = parse_binding(f"terminal send --text {value} --enter")
    assert parsed.arguments == {"text": value, "enter": True}
    assert (parsed.json, parsed.timeout) == (False, parsed.command.timeout)


def test_values_that_look_like_flags_reach_the_pane(server):
    pane = server.create("cat")
    for value in ("--json", "--help", "--timeout"):
        sent = server.run("terminal", "send", "--pane", pane["id"], "--text", value, "--enter")
        assert (sent.returncode, sent.stdout) == (0, "")
        server.wait(pane, "--text", value)
    assert "Usage: vibelink terminal send" in server.run("terminal", "send", "--enter", "-h").stdout


def test_the_hook_client_knows_which_flags_of_a_report_take_a_value():
    parameters = all_commands()["terminal state"].parameters
    assert {p.flag for p in parameters if p.kind is not bool} == set(REPORT_VALUE_FLAGS)


@pytest.mark.parametrize(
    "line",
    [
        ("terminal", "create", "--program", ""),
        ("terminal", "create", "--program", "no-such-program"),
        ("terminal", "create", "--cwd", "no-such-folder"),
        ("agent", "start", "no-such-agent"),
    ],
)
def test_a_pane_that_cannot_start_leaves_no_workspace(server, line):
    server.error(*line)
    assert server.json("workspace", "list") == []


def test_an_agent_that_cannot_start_leaves_no_worktree(server):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "First"]):
        subprocess.run([*git, *words], cwd=server.project, env=server.env, check=True)
    server.configure('[profiles.big]\ncommand = ["cat"]\nargs = ["%s"]\n' % ("x" * 200_000))
    server.json("workspace", "create")
    server.error("agent", "start", "big", "--worktree", "doomed")
    assert server.json("worktree", "list") == []
    assert not (server.project / ".git/refs/heads/doomed").exists()


def test_doctor_does_not_count_an_agents_parting_report_as_a_failure(server):
    closed, stopped = server.create("cat"), server.create("cat")
    report = ("terminal", "state", "--agent-id", "bot", "--state", "idle")
    server.json("terminal", "close", "--pane", closed["id"])
    server.run(*report, env=server.variables(closed))
    assert server.error(*report, env=server.variables(closed))["code"] == "stale_target"
    server.json("server", "stop")
    server.run(*report, env=server.variables(stopped))
    failures = [f for f in server.start().json("doctor")["findings"] if f["area"] == "failure"]
    assert [f["text"] for f in failures] == ["None lately."]
