"""A flag's value is never a subcommand, and is never lost."""

import shlex

import pytest

from vibelink_tui.adapters.catalog import Adapters


@pytest.fixture(scope="module")
def recognise(tmp_path_factory):
    adapters = Adapters.load(tmp_path_factory.mktemp("config"))
    return lambda line: adapters.recognise(shlex.split(line))


@pytest.mark.parametrize(
    ("line", "headless"),
    [
        ("claude -w auth", False),
        ("codex -p review", False),
        ("claude --add-dir a mcp", False),
        ("claude -- -p", False),
        ("codex resume review", False),
        ("claude auth login", True),
        ("claude --model x -p hello", True),
        ("claude --print=json", True),
        ("codex -p work review", True),
        ("codex --search exec hello", True),
    ],
)
def test_only_a_flag_or_the_subcommand_makes_a_run_headless(recognise, line, headless):
    adapter, command = recognise(line)
    assert adapter.program.is_headless(command, adapter.launch) is headless


@pytest.mark.parametrize(
    "flags",
    [
        "--tools '' --model x",
        "--append-system-prompt '- be brief'",
        "--max-budget-usd -1",
        "--add-dir a b c --verbose",
        "-w auth",
        "--worktree=auth",
    ],
)
def test_every_flag_is_kept_with_all_its_values(recognise, flags):
    adapter, command = recognise(f"claude {flags} 'fix it'")
    again = adapter.launch.again(command[1:], "c1", "fix it")
    assert again == [*shlex.split(flags), "--resume", "c1"]


@pytest.mark.parametrize("flags", ["-w --verbose", "--verbose -w"])
def test_a_flag_that_would_make_another_worktree_is_not(recognise, flags):
    adapter, command = recognise(f"claude {flags}")
    assert adapter.launch.again(command[1:], "c1", "") == ["--verbose", "--resume", "c1"]
