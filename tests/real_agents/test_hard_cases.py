"""Where the real agents' evidence misleads: modes, typing ahead, subagents, jobs and limits."""

import json
import re
import sys
import time

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Hold, Limit, Say
from tests.real_agents.state_log import StateLog

pytestmark = pytest.mark.real_agent

HAVE_SEARCH_AND_VIM = ("claude", "codex", "gemini", "qwen", "copilot")
HAVE_NO_SHELL_MODE = ("cline", "hermes")  # `hermes --tui` has one, and is among the variants
PICKERS = {"opencode": "/models", "kilo": "/models", "omp": "/resume"}
# Runs a shell, and keeps the first paste from it until the Enter, which becomes argument 2.
LAGGING_TERMINAL = r"""
import os, pty, sys
log, state = open(sys.argv[1], "w", 1), "waiting"
def read(descriptor):
    global state
    data = os.read(descriptor, 4096)
    if state == "waiting" and data.startswith(b"\x1b[200~"):
        while not data.endswith(b"\r"):
            data += os.read(descriptor, 4096)
        state, data = "held", data[:-1] + sys.argv[2].encode()
        print(state, file=log)
    elif state == "held" and data == b"\r":
        print("again", file=log)
    return data
pty.spawn(["bash", "-c", "stty rows 40 cols 100; exec bash"], stdin_read=read)
"""
SLOW_GIT = """#!/bin/sh
case "$*" in *diff-files* | *--others*) sleep 0.6 ;; esac
exec /usr/bin/git "$@"
"""


def test_a_picker_a_search_and_a_shell_mode_each_hold_a_reply(pane):
    pane.converse("Warm up", "Warm.")
    pane.command(PICKERS.get(pane.agent.id, "/model"))
    pane.wait_screen(r"(?i)\besc(ape)?\b|Model Picker")
    pane.assert_held_until("menu|dialog", "escape")
    if pane.agent.id in HAVE_SEARCH_AND_VIM:
        pane.press("ctrl+r")
        pane.assert_held_until("search mode", "escape")
    if pane.agent.id not in HAVE_NO_SHELL_MODE:
        pane.type("!")
        leave = "escape" if pane.agent.id in ("gemini", "qwen") else "backspace"
        pane.assert_held_until("shell mode", leave)
        earlier = len(pane.items)
        pane.send("!touch ran")
        pane.wait(lambda: pane.items[earlier:] or "unconfirmed" in str(pane.queue), "an end")
        assert not (pane.home.project / "ran").exists()


@only(*HAVE_SEARCH_AND_VIM)
def test_the_normal_mode_of_vim_holds_a_reply(rig):
    if rig.agent.id == "claude":
        settings = rig.home.path / ".claude/settings.json"
        rig.site.write(settings, json.loads(settings.read_text()) | {"editorMode": "vim"})
    pane = rig.install_hooks().start()
    pane.converse("Warm up", "Warm.")
    if rig.agent.id != "claude":
        pane.command("/vim")
    pane.wait_screen("INSERT|NORMAL")
    if not pane.shows(r"NORMAL\b(?! mode)"):
        pane.press("escape")
    pane.assert_held_until("vim", "i")


@only("claude", "gemini")
def test_a_prompt_typed_ahead_is_a_turn_of_its_own(pane):
    first = pane.begin("First thing", Say("One."))
    second = pane.model.script("Second thing", Hold(), Say("Two."))
    pane.model.script("Third thing", Say("Three."))
    pane.command("Second thing")
    pane.wait(lambda: pane.shows("(?i)queued"), "the prompt to be queued")
    asking = pane.home.spawn("agent", "prompt", "--pane", pane.id, "--text=Third thing", "--wait")
    first.release()
    pane.wait(lambda: second.holding and pane.items, "the second turn")
    pane.wait_state("working")
    assert [prompt["status"] for prompt in pane.queue] == ["queued"]
    second.release()
    assert asking.communicate(timeout=60)[0].strip() == "Three."
    assert [item[1:] for item in pane.items] == [
        ("First thing", "One."),
        ("Second thing", "Two."),
        ("Third thing", "Three."),
    ]


@only("codex")
def test_a_prompt_that_steers_a_turn_joins_its_prompt(pane):
    first = pane.begin("First thing", Say("One."))
    pane.model.script("Second thing", Say("Two."))
    pane.command("Second thing")
    pane.wait(lambda: pane.shows(r"› Ask Codex"), "the prompt to be taken")
    first.release()
    assert pane.wait_items(1) == [("answer", "First thing\n\nSecond thing", "Two.")]


@only("claude")
def test_answers_and_dialogs_beside_background_subagents(pane):
    model, agent = pane.model, pane.agent
    asking = model.script("Child A", Hold(), agent.shell("rm -rf ./build"), Say("A is done."))
    ending = model.script("Child B", Hold(), Say("B is done."))
    model.script("<task-notification>", Say("Heard from B."), Say("Heard from A."))
    model.script("Meanwhile", Say("At once."))
    pane.prompt("Delegate", agent.subagent("Child A"), agent.subagent("Child B"), Say("Red?"))
    pane.wait(lambda: pane.items == [("answer", "Delegate", "Red?")], "the question")
    pane.command("Meanwhile")
    pane.wait(lambda: len(pane.items) == 2, "the answer to the typed prompt")
    assert pane.state == "working"
    asking.release()
    pane.wait_state("waiting")
    ending.release()
    pane.wait(lambda: len(pane.items) == 3, "the answer to B's end")
    assert pane.state == "waiting"
    pane.answer_dialog(agent.dialog, "enter")
    assert [item[1:] for item in pane.wait_items(4)[1:]] == [
        ("Meanwhile", "At once."),
        ("Delegate", "Heard from B."),
        ("Delegate", "Heard from A."),
    ]


@only("claude", "codex")
def test_a_suspended_turn_goes_on_after_fg(rig):
    pane = rig.install_hooks().start_in_shell()
    script = pane.begin("Write an essay", Say("Written."))
    pane.suspend()
    rig.home.send(pane.id, "sleep 2.5; fg")  # longer than any grace for a turn's end
    pane.wait_state("working")
    rig.model.script("Carry on", Say("Carried on."))
    assert pane.send("Carry on")["reason"] == "the agent is working"
    script.release()
    assert [item[1:] for item in pane.wait_items(2)] == [
        ("Write an essay", "Written."),
        ("Carry on", "Carried on."),
    ]


@only("claude", "codex", "gemini", "opencode2")
def test_the_start_of_a_turn_is_told_with_its_prompt(pane):
    with pane.home.spawn("events", "--type", "turn.started") as events:
        try:
            events.stdout.readline()
            pane.converse("Warm up", "Warm.")
            assert json.loads(events.stdout.readline())["prompt"] == "Warm up"
        finally:
            events.kill()


@only("claude", "codex", "gemini")
def test_an_agent_under_a_pty_wrapper_takes_replies(rig):
    pane = rig.install_hooks().start_in_shell("script", "--quiet", "/dev/null")
    pane.wait_state("idle")
    pane.converse("Warm up", "Warm.")


@only("hermes", "cline", "opencode")  # whose dialogs are read from the screen
def test_a_resize_does_not_restart_a_wait(pane):
    pane.prompt("Tidy up", pane.agent.shell("rm -rf ./build"), Say("All tidy."))
    pane.wait_screen(pane.agent.dialog)
    pane.wait_state("waiting")
    with StateLog(pane) as log:
        for cols in (80, 110):
            terminal = pane.home.attach(cols, 36)
            time.sleep(1.5)  # the span that is judged: longer than any grace for a redraw
            terminal.close()
        assert [state for _, state in log.changes] == ["waiting"]


@only("gemini", "kimi")
def test_an_enter_that_is_swallowed_is_pressed_again(rig):
    enters = rig.home.root / "enters"
    # Gemini swallows one that comes with the paste. Kimi cannot be made to, so the terminal does.
    enter = "\r" if rig.agent.id == "gemini" else ""
    pane = rig.install_hooks().start_in_shell(sys.executable, "-c", LAGGING_TERMINAL, enters, enter)
    pane.converse("Warm up", "Warm.")
    assert len(pane.items) == 1
    assert enters.read_text() == "held\nagain\n"


@only("opencode", "opencode2", "pi", "hermes")
def test_an_edit_at_once_is_in_the_diff_though_the_snapshot_is_slow(rig):
    slow_git = rig.home.path / "bin/git"
    rig.site.write(slow_git, SLOW_GIT)
    slow_git.chmod(0o755)
    rig.home.env["PATH"] = f"{slow_git.parent}:{rig.home.env['PATH']}"
    pane = rig.install_hooks().start()
    pane.converse("Warm up", "Warm.")
    pane.prompt("Be quick", rig.agent.shell("echo early > a.txt"), Say("Written."))
    pane.wait_items(2)
    diff = rig.home.json("review", "diff", pane.whole_items[1]["id"])
    assert "+early" in diff["patch"], diff


@only("omp")
def test_a_long_paste_goes_in_whole(pane):
    text = "\n".join(f"Line {number}" for number in range(220))
    pane.converse(text, "Read.")


@only("claude", "codex")
def test_the_queue_waits_out_a_usage_limit(rig):
    if rig.agent.id == "claude":  # only a subscription has such limits
        login = {"accessToken": "dummy-key", "expiresAt": 4e12, "scopes": ["user:inference"]}
        rig.site.write(".claude/.credentials.json", {"claudeAiOauth": login})
        del rig.home.env["ANTHROPIC_API_KEY"]
    pane = rig.install_hooks().start()
    pane.converse("Warm up", "Warm.")
    reset = int(time.time()) + 15
    pane.prompt("Go on all night", Limit(resets_at=reset), Say("Went on."))
    rig.model.script("Carry on", Say("Carried on."))
    pane.send("Carry on")
    assert pane.wait_items(2)[1][:2] == ("limit", "Go on all night")
    (agent,) = rig.home.json("agent", "list")
    assert agent["label"].startswith("limited until ")
    assert agent["limitedUntil"] == pane.whole_items[1]["resetsAt"]
    pane.wait(lambda: ("answer", "Carry on", "Carried on.") in pane.items, "the queue to go on")
    assert time.time() > reset


@only("codex")
def test_the_setting_that_a_sandboxed_command_names_lets_it_through(rig):
    def status_as_a_tool():
        pane = rig.start()
        call = Call("exec_command", {"cmd": "vibelink --json status", "login": False})
        script = pane.prompt(f"Look from {pane.id}", call, Say("Looked."))
        pane.wait_items(1)
        return script.requests[-1]["input"][-1]["output"]

    rig.home.env["PATH"] += f":{rig.home.executable.parent}"
    rig.install_hooks()
    rule = re.search(r"prefix_rule\(.*\)", status_as_a_tool())[0].replace("\\", "")
    rig.site.write(".codex/rules/vibelink.rules", rule)
    assert '"running"' in status_as_a_tool()
