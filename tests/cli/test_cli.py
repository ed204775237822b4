import json
import subprocess
from pathlib import Path

import pytest

from vibelink_tui import __version__
from vibelink_tui.cli.command import LOCAL_COMMANDS, LOCAL_GROUPS
from vibelink_tui.commands.engine.help import describe
from vibelink_tui.commands.engine.overview import GROUPS
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.table import all_commands
from vibelink_tui.config.keymap import DEFAULT_KEYS
from vibelink_tui.wire.envelope import json_line
from vibelink_tui.wire.errors import InvalidArguments


def test_version_and_help_need_no_server(home):
    assert home.run("--version").stdout == f"vibelink {__version__}\n"
    assert "vibelink demo" in home.run("--help").stdout
    assert "Examples:\n  vibelink terminal send" in home.run("terminal", "send", "--help").stdout
    assert "--hook-stdin" in home.run("terminal", "complete", "--help").stdout
    assert not home.data.exists()


def test_the_envelope_is_one_exact_line(home):
    result = home.run("status", "--json")
    assert (result.returncode, result.stderr) == (3, "")
    assert result.stdout == (
        '{"version":1,"ok":false,"error":{"code":"unavailable_runtime","message":'
        '"No VibeLink server is running. Run `vibelink` or `vibelink server start`."}}\n'
    )
    home.start()
    assert home.run("--json", "terminal", "list").stdout == '{"version":1,"ok":true,"result":[]}\n'


def test_json_keeps_controls_and_line_separators_escaped():
    text = "a\x1b\x9b\u2028\udc80한"
    line = json_line(text)
    assert line == '"a\\u001b\\u009b\\u2028\\udc80한"\n'
    assert json.loads(line) == text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("termnal list", "Did you mean `terminal`?"),
        ("terminal", "An action is missing"),
        ("terminal lst", "Did you mean `list`?"),
        ("terminal read --line 3", "Did you mean `--lines`?"),
        ("terminal read --lines many", "--lines takes a whole number"),
        ("terminal read --source all", "must be one of screen, history"),
        ("terminal read --pane a --pane b", "given twice"),
        ("terminal read --pane", "needs a value"),
        ("terminal read --ansi=yes", "takes no value"),
        ("terminal rename", "--title is required"),
        ("status now", "Unexpected argument"),
        ("status -- x", "nothing after `--`"),
        ("status --timeout -1", "positive number"),
        ("status --timeout nan", "positive number"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(InvalidArguments, match=None) as caught:
        parse_binding(line)
    assert message in str(caught.value)


def test_global_flags_stand_anywhere_and_values_may_begin_with_a_dash():
    parsed = parse_binding("--timeout 3 terminal --json send --text '-n --enter' --key=up --key x")
    assert (parsed.timeout, parsed.arguments) == (3, {"text": "-n --enter", "key": ["up", "x"]})
    parsed = parse_binding("terminal create --request-timeout-seconds=4 --program x -- --json -h")
    assert (parsed.timeout, parsed.arguments["args"]) == (4, ["--json", "-h"])


def test_bad_arguments_are_told_before_the_missing_server(home):
    assert home.error("terminal", "read", "--bogus")["exit"] == 2
    result = home.run("nonsense")
    assert (result.returncode, result.stdout) == (2, "")
    assert "Unknown command 'nonsense'" in result.stderr


def test_the_client_knows_which_groups_are_local():
    for name, command in all_commands().items():
        assert command.local == (name.split()[0] in LOCAL_GROUPS or name in LOCAL_COMMANDS), name


def test_every_command_has_help_and_every_example_and_key_parses():
    assert list(GROUPS) == sorted({name.split()[0] for name in all_commands()})
    for command in all_commands().values():
        assert command.summary in describe(command)
        for example in command.examples:
            words = example.split(" | ")[0].split(" > ")[0].split(" < ")[0]
            assert parse_binding(words).command is command, example
    assert all(parse_binding(line) for line in DEFAULT_KEYS.values())


def test_a_hook_imports_only_the_wire(server):
    pane = server.create("cat")
    script = Path(server.paths.launcher).read_text().replace(" -ISc ", " -X importtime -ISc ")
    launcher = ["/bin/sh", "-c", script, "vibelink"]
    result = subprocess.run(
        [*launcher, "terminal", "state", "--agent-id", "bot", "--state", "working"],
        env=server.variables(pane),
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    ours = {name.split(".")[1] for name in imported if name.startswith("vibelink_tui.")}
    assert ours == {"cli", "wire"}
    assert not imported & {"json", "re", "enum", "typing", "socket", "asyncio", "pathlib"}
    assert server.pane(pane)["state"] == "working"


def test_doctor_works_with_and_without_a_server_and_shows_hook_failures(home):
    assert "✗ server" in home.run("doctor").stdout
    home.start()
    pane = home.create("cat")
    stale = {**home.variables(pane), "VIBELINK_PANE_INSTANCE_ID": "old"}
    silent = home.run("terminal", "state", "--agent-id", "a", "--state", "idle", env=stale)
    assert (silent.returncode, silent.stdout, silent.stderr) == (0, "", "")
    findings = home.json("doctor")["findings"]
    assert [f["ok"] for f in findings if f["area"] == "server"] == [True]
    assert any(f["area"] == "failure" and "terminal state" in f["text"] for f in findings)


def test_doctor_counts_a_spooled_answer_as_a_failure_only_until_it_is_filed(server):
    def verdicts():
        findings = server.json("doctor")["findings"]
        return [(f["ok"], f["fix"] or "") for f in findings if "Spooled" in f["text"]]

    pane = server.create("cat")
    server.kill()
    complete = ("terminal", "complete", "--agent-id", "a", "--hook-stdin")
    server.run(*complete, input="Done.", env=server.variables(pane))
    assert verdicts() == [(False, "")]
    server.start()
    assert verdicts() == [(True, "")]


def test_config_check_names_a_shell_that_is_missing(home):
    home.configure('shell = "/no/zsh"')
    assert "/no/zsh does not exist" in home.error("config", "check")["message"]
