import subprocess
import sys

import pytest

SLOW = {"typing", "dataclasses", "asyncio", "rich", "json", "vibelink_tui.commands.engine.table"}


def run_and_list_imports(home, *args):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", home.executable, *args],
        env=home.env,
        capture_output=True,
        text=True,
        check=True,
    )
    return result.stdout, {line.split("|")[-1].strip() for line in result.stderr.splitlines()}


def test_the_overview_never_loads_the_table(home):
    text, imported = run_and_list_imports(home, "--help")
    assert text == home.json("help")["text"] + "\n"
    assert not imported & SLOW


@pytest.mark.parametrize("line", ["terminal send --help", "review -h", "completion fish"])
def test_a_page_is_written_once(home, line):
    first = home.run(*line.split(), check=True).stdout
    again, imported = run_and_list_imports(home, *line.split())
    assert again == first
    assert not imported & SLOW
    assert not home.data.exists()


def test_a_new_adapter_shows_in_the_completion_script(home):
    assert "newbot" not in home.run("completion", "zsh").stdout
    folder = home.data / "adapters" / "newbot"
    folder.mkdir(parents=True)
    (folder / "adapter.toml").write_text(
        'version = 1\nname = "New"\n[program]\nexecutables = ["newbot"]\n'
    )
    assert "newbot" in home.run("completion", "zsh").stdout
