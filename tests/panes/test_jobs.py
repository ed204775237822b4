"""An agent that VibeLink starts gets what a shell would give it: its set-up, Ctrl+Z and fg."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support import wait_until

# As Claude Code and Codex do: raw mode, its own SIGTSTP on Ctrl+Z, and nothing until SIGCONT.
AGENT = f"""#!{sys.executable} -IS
import os, signal, sys, tty
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
tty.setraw(0)
for name in ("PROJECT", "FROM_RC", "GPG_TTY"):
    print(f"{{name}}={{os.environ.get(name)}}.", end="\\r\\n")
print("ready", flush=True)
while (key := os.read(0, 1)) != b"q":
    if key == b"\\x1a":
        os.kill(0, signal.SIGTSTP)
        signal.sigwait([signal.SIGCONT])
        print("continued", end="\\r\\n", flush=True)
    else:
        print(f"got {{key.decode()}}", end="\\r\\n", flush=True)
sys.exit(7)
"""
RC_FILES = {
    "bash": (".bashrc", "export FROM_RC=yes GPG_TTY=$(tty); PS1='sh> '"),
    "zsh": (".zshrc", "export FROM_RC=yes GPG_TTY=$(tty); PS1='sh> '"),
    "fish": (
        ".config/fish/config.fish",
        "set -x FROM_RC yes; set -x GPG_TTY (tty); function fish_prompt; echo 'sh> '; end",
    ),
}


def install(folder, name="claude"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(AGENT)
    (folder / name).chmod(0o755)
    return folder / name


def use_shell(home, shell):
    name, text = RC_FILES[shell]
    (home.path / name).parent.mkdir(parents=True, exist_ok=True)
    (home.path / name).write_text(f"echo noise\n{text}\n")
    home.env["SHELL"] = f"/usr/bin/{shell}"


def project_with_envrc(home, name):
    folder = home.root / name
    folder.mkdir()
    (folder / ".envrc").write_text(f"export PROJECT={name}\n")
    subprocess.run(["direnv", "allow"], cwd=folder, env=home.env, check=True)
    return folder


def press(home, pane, key):
    home.json("terminal", "send", "--pane", pane["id"], "--key", key)


@pytest.fixture
def home(home):
    home.env["PATH"] = f"{install(home.root / 'bin').parent}:{home.env['PATH']}"
    use_shell(home, "bash")
    return home


def suspend_and_come_back(home, pane):
    press(home, pane, "ctrl+z")
    home.wait(pane, "--regex", "suspended(.|\n)*sh>")
    wait_until(lambda: home.pane(pane)["agent"] is None)
    assert home.error("agent", "prompt", "--pane", pane["id"], "--text", "ls")["code"] == "conflict"
    home.send(pane, "fg")
    home.wait(pane, "--text", "continued")
    press(home, pane, "x")
    home.wait(pane, "--text", "got x")
    wait_until(lambda: home.pane(pane)["agent"] == "claude")


@pytest.mark.parametrize("shell", RC_FILES)
def test_an_agent_has_the_shells_set_up_and_comes_back_with_fg(home, shell):
    use_shell(home, shell)
    folder = project_with_envrc(home, "a")
    pane = home.start().json("agent", "start", "claude", "--cwd", folder)
    home.wait(pane, "--text", "ready")
    terminal = os.readlink(f"/proc/{pane['pid']}/fd/0")  # psutil knows only the ptys it first saw
    assert f"PROJECT=a.\nFROM_RC=yes.\nGPG_TTY={terminal}." in home.read(pane)
    assert (pane["title"], "noise" in home.read(pane)) == ("claude", False)
    suspend_and_come_back(home, pane)
    press(home, pane, "q")
    home.wait(pane, "--exit")
    assert home.pane(pane)["exitCode"] == 7


@pytest.mark.parametrize("typed", [False, True])
def test_a_resumed_agent_has_its_own_folders_variables_and_comes_back(home, typed):
    own, other = project_with_envrc(home, "a"), project_with_envrc(home, "b")
    pane = home.start().create(*([] if typed else ["claude"]), flags=["--cwd", own])
    if typed:
        home.send(pane, "claude")
    home.wait(pane, "--text", "ready")
    wait_until(lambda: home.pane(pane)["agent"] == "claude")
    home.report(pane, "complete", "claude", {"session_id": "s1", "vibelinkFinalResponse": "Hi"})
    home.json("server", "stop")
    start = ["direnv", "exec", other, home.executable, "server", "start"]
    subprocess.run(start, cwd=other, env=home.env, check=True, capture_output=True)
    home.wait(pane, "--regex", r"ready(.|\n)*PROJECT=a\.(.|\n)*ready")
    suspend_and_come_back(home, pane)
    press(home, pane, "q")
    wait_until(
        lambda: home.pane(pane)["title"] == "bash" if typed else not home.pane(pane)["alive"]
    )


def test_any_program_gets_its_folders_variables_and_no_others(home):
    own, plain = project_with_envrc(home, "a"), home.project
    home.start()
    for folder, expected in ((own, "[a]"), (plain, "[]")):
        pane = home.create("sh", "-c", 'echo "[$PROJECT] $$"; cat', flags=["--cwd", folder])
        home.wait(pane, "--text", f"{expected} {pane['pid']}")


def test_an_envrc_that_was_not_allowed_is_not_run(home):
    (home.project / ".envrc").write_text("export PROJECT=untrusted\n")
    pane = home.start().json("agent", "start", "claude")
    home.wait(pane, "--regex", r"is blocked(.|\n)*PROJECT=None")


def test_an_agent_that_only_the_shell_puts_on_the_path_is_found(home):
    folder = install(home.root / "nvm", "codex").parent
    (home.path / ".bashrc").write_text(f"PATH={folder}:$PATH\n")
    home.wait(home.start().json("agent", "start", "codex"), "--text", "ready")


def test_a_start_up_file_that_replaces_the_shell_does_not_cost_the_agent(home):
    (home.path / ".bashrc").write_text("read answer; exec sh\n")
    pane = home.start().json("agent", "start", "claude")
    home.wait(pane, "--regex", "set-up is left out(.|\n)*ready")


def test_a_profiles_variables_count_before_the_shells(home):
    home.configure('[profiles.work]\nagent = "claude"\nenv = { FROM_RC = "profile" }\n')
    home.wait(home.start().json("agent", "start", "work"), "--text", "FROM_RC=profile.")


def test_a_program_that_is_no_known_agent_is_continued_at_once(home):
    pane = home.start().create(install(home.root / "other", "unknown"))
    home.wait(pane, "--text", "ready")
    press(home, pane, "ctrl+z")
    home.wait(pane, "--text", "continued")


@pytest.mark.parametrize("suspended", [False, True])
def test_closing_the_pane_ends_the_agent(home, suspended):
    pane = home.start().json("agent", "start", "claude")
    home.wait(pane, "--text", "ready")
    if suspended:
        press(home, pane, "ctrl+z")
        home.wait(pane, "--text", "sh>")
    below = psutil.Process(pane["pid"]).children()
    home.json("terminal", "close", "--pane", pane["id"])
    assert not [p for p in below if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_a_signal_to_the_panes_pid_reaches_the_agent(home):
    pane = home.start().json("agent", "start", "claude")
    home.wait(pane, "--text", "ready")
    os.kill(pane["pid"], signal.SIGTERM)
    home.wait(pane, "--exit")
    assert home.pane(pane)["exitCode"] == 128 + signal.SIGTERM
