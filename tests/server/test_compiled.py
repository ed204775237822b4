import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.compile_terminal import compile_terminal
from vibelink_tui.terminal.compiled import PLAIN_PYTHON_VARIABLE

ROOT = Path(__file__).parents[2]
PROBE = """
from vibelink_tui.terminal import Terminal, is_compiled
terminal = Terminal(20, 2)
terminal.feed(b"\\x1b[1mworks")
print(is_compiled(), terminal.screen_text())
"""
pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler"),
]


@pytest.fixture
def copy(tmp_path):
    assert compile_terminal()
    for folder in ("vibelink_tui", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def python(folder, *arguments, **env):
    env |= {"PATH": os.defpath, "HOME": str(folder)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)


def test_the_build_is_used_unless_a_variable_forbids_it(copy):
    assert python(copy, "-c", PROBE).stdout == "True works\n"
    assert python(copy, "-c", PROBE, **{PLAIN_PYTHON_VARIABLE: "1"}).stdout == "False works\n"


def test_edited_sources_run_as_they_are_where_no_compiler_works(copy):
    with open(copy / "vibelink_tui/terminal/pen.py", "a") as source:
        source.write("# edited\n")
    assert "uncompiled" in python(copy, "-m", "scripts.compile_terminal", CC="false").stderr
    assert python(copy, "-c", PROBE).stdout == "False works\n"


def test_doctor_says_when_the_emulator_is_not_compiled(home):
    home.env[PLAIN_PYTHON_VARIABLE] = "1"
    assert "It is not compiled" in home.start().run("doctor").stdout
