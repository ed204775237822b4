"""The installed package does its whole job outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.installed import ROOT, UV, build_wheel


@pytest.fixture
def source(request, tmp_path):
    if request.param == "wheel":
        return str(build_wheel(tmp_path / "dist"))
    copy = tmp_path / "repository"
    for folder in ("vibelink_tui", "adapters", "extension", "scripts"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for action in (["init"], ["add", "."], [*identity, "commit", "-m", "Sample"]):
        subprocess.run(["git", "-C", copy, *action], check=True, capture_output=True)
    return f"git+file://{copy}"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", ["wheel", "git"], indirect=True)
@pytest.mark.parametrize("installer", ["uv", "pipx"])
def test_an_installed_tool_works(home, installer, source):
    tools, programs = home.root / "my tools", home.root / "bin"
    command = {
        "uv": [UV, "tool", "install", "--python", sys.executable, source],
        "pipx": [sys.executable, "-m", "pipx", "install", "--python", sys.executable, source],
    }[installer]
    places = {
        **dict.fromkeys(["UV_TOOL_DIR", "PIPX_HOME", "PIPX_MAN_DIR"], str(tools)),
        **dict.fromkeys(["UV_TOOL_BIN_DIR", "PIPX_BIN_DIR"], str(programs)),
    }
    # The installer alone keeps the real environment, which says where packages come from.
    done = subprocess.run(
        command, env=os.environ | places, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    home.executable = programs / "vibelink"

    terminal = home.attach()
    terminal.wait_for("$")
    terminal.type(
        'echo It works. | "$VIBELINK_CLI_EXE" terminal complete --agent-id a --hook-stdin\r'
    )
    terminal.wait_until(lambda: home.json("review", "list"))
    terminal.prefix("r")
    terminal.wait_for("esc back")
    terminal.wait_for("It works.")
    home.json("hooks", "install", "claude", "opencode")
    assert home.json("browser", "chrome", "--install")["extensionPath"]
    assert "vibelink-terminal" in [skill["id"] for skill in home.json("skill", "list")]
    assert str(ROOT) not in (home.data / "bin" / "vibelink").read_text()
