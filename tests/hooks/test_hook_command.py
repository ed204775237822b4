"""The installed command, run by the shells that agents run it with."""

import re
import shutil
import subprocess

import pytest

from vibelink_tui.hooks.command import hook_command

FLOOD = b"\xff{" * 2_500_000


@pytest.fixture(params=["sh", "bash", "zsh", "fish"])
def shell(request):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not installed")


def run_hook(shell, command, folder, cli, stdin):
    """Fails with a broken pipe unless all of `stdin` is read."""
    env = {"HOME": str(folder), "PATH": "/nonexistent"}
    env |= {} if cli is None else {"VIBELINK_CLI_EXE": str(cli)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    flags = ["--no-config"] if shell.endswith("fish") else []
    with subprocess.Popen([shell, *flags, "-c", command], env=env, cwd=folder, **pipes) as hook:
        hook.stdin.write(stdin)
        hook.stdin.close()
        return hook.stdout.read(), hook.wait()


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_its_text_never_changes():
    assert hook_command("codex", "state", "working") == (
        """/bin/sh -c '[ -x "$VIBELINK_CLI_EXE" ] && "$VIBELINK_CLI_EXE" terminal state"""
        " --agent-id codex --state working --hook-stdin >/dev/null 2>&1"
        " || command -p cat >/dev/null' vibelink-hook"
    )


@pytest.mark.parametrize("expanded", [False, True])
def test_it_passes_the_payload_to_a_cli_at_any_path(shell, tmp_path, expanded):
    script = '#!/bin/sh\necho "$@" > heard; command -p cat >> heard; echo noise'
    cli = program(tmp_path / 'it\'s "a" $HOME `dir`' / "vibelink", script)
    command = hook_command("a", "complete", None, expanded=expanded)
    assert run_hook(shell, command, tmp_path, cli, b"{}") == (b"", 0)
    assert (tmp_path / "heard").read_text() == "terminal complete --agent-id a --hook-stdin\n{}"


@pytest.mark.parametrize(
    "cli",
    [
        lambda path: None,
        lambda path: "",
        lambda path: path,
        lambda path: program(path, "#!/removed/python\n"),
        lambda path: program(path, "#!/bin/sh\necho usage >&2; exit 2"),
    ],
    ids=["outside", "empty", "removed", "its python removed", "failing"],
)
def test_without_vibelink_it_drains_stdin_in_silence(shell, tmp_path, cli):
    command = hook_command("a", "state", "working")
    assert run_hook(shell, command, tmp_path, cli(tmp_path / "vibelink"), FLOOD) == (b"", 0)


def test_gemini_finds_no_variable_to_substitute(machine):
    machine.install("gemini")
    settings = (machine.home / ".gemini/settings.json").read_text()
    # It looks up `$NAME`, `${NAME}` and `${NAME:-default}`, and leaves unknown names as they are.
    assert set(re.findall(r"\$(\w+|\{.*?\})", settings)) == {"{VIBELINK_CLI_EXE-}"}
