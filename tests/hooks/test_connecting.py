"""`hooks` through the CLI, and the offer to connect through a real terminal."""

import json
import subprocess
import sys

import pytest

from tests.hooks.machine import tree
from tests.support import wait_until

OFFER = "is not connected to Review"


def put_on_path(home, name):
    """A program that says in-band that it is idle, as Claude Code does with no hooks."""
    folder = home.root / "bin"
    folder.mkdir(exist_ok=True)
    status = r"\033]7501;state=idle:app=claude-code\033\\"
    (folder / name).write_text(f"#!/bin/sh\nprintf '{status}ready'\nread line\n")
    (folder / name).chmod(0o755)
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"


@pytest.fixture
def settings(home):
    home.env["PATH"] = str(home.root / "no-programs")  # agents on this machine must not be found
    put_on_path(home, "claude")
    path = home.path / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text('{\n  "model": "[bold]opus"\n}\n')
    return path


def status(home, agent):
    return home.json("hooks", "status", agent)[0]


def test_only_agents_on_this_machine_are_connected(home, settings):
    put_on_path(home, "gemini")
    assert [result["agent"] for result in home.json("hooks", "install")] == ["claude", "gemini"]
    assert sorted(path.name for path in home.path.iterdir()) == [".bashrc", ".claude", ".gemini"]
    assert not any(result["changed"] for result in home.json("hooks", "install"))
    assert home.pid is None


def test_a_dry_run_prints_the_patch_and_writes_nothing(home, settings):
    before = tree(home.root)
    printed = home.run("hooks", "install", "--dry-run", check=True).stdout
    assert tree(home.root) == before
    home.run("hooks", "install", check=True)
    after = [line[1:] for line in printed.splitlines()[4:] if not line.startswith("-")]
    assert after == settings.read_text().splitlines()


def test_one_broken_file_is_a_conflict_and_holds_up_no_other_agent(home, settings):
    settings.write_text('{"model": ')
    error = home.error("hooks", "install", "claude", "cursor")
    assert (error["code"], error["exit"]) == ("conflict", 6)
    assert str(settings) in error["message"]
    assert settings.read_text() == '{"model": '
    assert status(home, "claude")["status"] == "blocked"
    assert status(home, "cursor")["status"] == "installed"


def test_an_unknown_agent_is_refused_before_anything_is_changed(home, settings):
    assert "kimi" in home.error("hooks", "install", "claude", "clod")["message"]
    assert status(home, "claude")["status"] == "not_installed"


def test_the_installed_hook_reaches_the_pane_and_is_remembered_without_a_server(home, settings):
    home.json("hooks", "install")
    assert status(home, "claude")["lastEventAt"] is None
    pane = home.start().create(sys.executable, "-c", "input()")
    hook = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    env = {**home.variables(pane), "VIBELINK_CLI_EXE": home.paths.launcher}
    payload = b'{"hook_event_name": "Stop", "last_assistant_message": "Done."}'
    subprocess.run(["/bin/sh", "-c", hook], input=payload, env=env, check=True)
    wait_until(lambda: home.json("review", "list"))
    seen = wait_until(lambda: status(home, "claude")["lastEventAt"])
    home.kill()
    assert status(home, "claude")["lastEventAt"] == seen
    assert "ago" in home.run("hooks", "status").stdout


def test_doctor_gives_each_agents_fix(home, settings):
    home.json("hooks", "install", "codex")
    printed = home.run("doctor").stdout
    assert "vibelink hooks install claude" in printed
    assert "not yet trusted" in printed


def test_the_offer_shows_the_change_and_one_key_makes_it(home, settings):
    original = settings.read_text()
    terminal = home.attach(80, 24, args=["--", "claude"])
    terminal.wait_for(OFFER)
    terminal.prefix("i")
    terminal.wait_for('+  "model": "[bold]opus",')
    terminal.escape()
    terminal.wait_for(OFFER)
    assert settings.read_text() == original
    terminal.prefix("i")
    terminal.click(*terminal.find("y connect"))
    terminal.wait_for("Claude Code is connected")
    assert status(home, "claude")["status"] == "installed"
    terminal.prefix("i")
    terminal.wait_for("hooks are installed")


def test_a_declined_offer_stays_declined_after_a_restart(home, settings):
    original = settings.read_text()
    terminal = home.attach(args=["--", "claude"])
    terminal.wait_for(OFFER)
    terminal.prefix("i")
    terminal.wait_for("y connect")
    terminal.type("n")
    terminal.wait_for("not be asked again")
    home.json("server", "stop")
    terminal = home.attach(args=["--", "claude"])
    terminal.wait_for("claude idle")
    # Opening the screen does the same reading as the offer, and starts after it.
    terminal.prefix("i")
    terminal.wait_for("y connect")
    terminal.escape()
    terminal.wait_for("d detach")
    assert settings.read_text() == original


def test_the_offer_follows_the_variables_of_the_agent_in_the_pane(home, settings):
    home.json("hooks", "install")
    work = home.path / "work"
    terminal = home.attach(args=["--", "/usr/bin/env", f"CLAUDE_CONFIG_DIR={work}", "claude"])
    terminal.wait_for(OFFER)
    terminal.prefix("i")
    terminal.wait_for("create ~/work/settings.json")
    terminal.type("y")
    wait_until((work / "settings.json").exists)


def test_an_agent_whose_hooks_report_gets_no_offer(home, settings):
    terminal = home.attach(args=["--", "claude"])
    terminal.wait_for(OFFER)
    home.report(home.panes()[-1], "working", agent="claude")
    terminal.wait_gone(OFFER)


def test_the_screen_explains_a_file_that_it_cannot_edit(home, settings):
    settings.chmod(0o444)
    terminal = home.attach(args=["--", "claude"])
    terminal.wait_for(OFFER)
    terminal.prefix("i")
    terminal.wait_for("is read-only")
    assert "y connect" not in terminal.text
