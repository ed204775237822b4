"""`agent start`: agents, profiles, first prompts and worktrees."""

import json
from pathlib import Path

from tests.support import wait_until
from tests.support.fake_agent import COMMAND

PROMPT = "-x $(touch pwned) 'fix' \"it\"\n두 번째 줄"


def test_the_first_prompt_is_an_argument_and_never_runs_again(home, launches):
    pane = home.start().json("agent", "start", "claude", f"--prompt={PROMPT}", "--", "--model", "x")
    start = ["claude", str(home.project), "--model", "x"]
    assert pane["firstPrompt"] == "argument"
    assert launches(1) == [[*start, "--", PROMPT]]
    home.json("terminal", "restart", "--pane", pane["id"])
    assert launches(2)[1] == start
    home.json("server", "restart")
    home.json("terminal", "restart", "--pane", pane["id"])
    assert all(PROMPT not in launch for launch in launches(3)[1:])


def test_agents_are_found_on_the_callers_path(home, launches):
    home.json("server", "start", env={"PATH": "/usr/bin:/bin"})
    home.json("agent", "start", "codex")
    assert launches(1) == [["codex", str(home.project), "--no-daemon"]]


def test_mistakes_are_named_and_leave_nothing_behind(home, project, launches):
    home.configure('[profiles.lost]\ncommand = "no-such-program"\n')
    home.start()
    for arguments, code, words in [
        ((), "invalid_arguments", "claude"),
        (("clod",), "not_found", "Choose from"),
        (("claude", "lost"), "not_found", "no-such-program"),
        (("claude", "--prompt", " "), "invalid_arguments", "empty"),
        (("claude", "--worktree", "main"), "conflict", "already checked out"),
        (("claude", "codex", "--worktree", "a..b"), "invalid_arguments", "branch name"),
    ]:
        error = home.error("agent", "start", *arguments)
        assert (error["code"], words in error["message"]) == (code, True), error
    assert "not installed" in home.error("agent", "start", "kimi", env={"PATH": "/none"})["message"]
    assert (home.json("workspace", "list"), project.branches()) == ([], ["main"])


def test_a_profile_adds_arguments_and_environment(home, launches):
    home.configure('[profiles.plan]\nagent = "claude"\nargs = ["-a"]\nenv = { FLAVOUR = "mint" }\n')
    pane = home.start().json("agent", "start", "plan", "--", "-b")
    home.wait(pane, "--text", "claude is up mint")
    assert launches(1)[0][2:] == ["-a", "-b"]


def test_without_a_prompt_argument_it_waits_through_set_up_and_start_up(home, project):
    folder = home.root / "agent"
    folder.mkdir()
    command = [*COMMAND, "--folder", str(folder), "--slow-start"]
    home.configure(f"[profiles.slow]\ncommand = {json.dumps(command)}\n")
    project.write({".vibelink.toml": '[worktree]\nsetup = "echo installed"\n'})
    pane = home.start().json("agent", "start", "slow", "--prompt", "yes", "--worktree", "topic")
    assert pane["firstPrompt"] == "queued"
    home.wait(pane, "--text", "[y/N]")
    assert [prompt["text"] for prompt in home.json("queue", "list")] == ["yes"]
    home.send(pane, "y")
    home.wait(pane, "--text", "Set-up is done")
    (folder / "start").touch()
    (item,) = wait_until(lambda: home.json("review", "list"))
    assert item["summary"] == "echo: yes"


def test_set_up_runs_at_the_top_before_the_agent_starts_in_its_subfolder(home, project, launches):
    project.write({".vibelink.toml": '[worktree]\nsetup = "touch here; false"\n'})
    pane = home.start().json("agent", "start", "claude", "--worktree", "topic", "--cwd", "src")
    tree = Path(pane["worktree"]["path"])
    home.wait(pane, "--text", "[y/N]")
    home.send(pane, "y")
    home.wait(pane, "--text", "Start the agent anyway?")
    assert ((tree / "here").exists(), launches(0)) == (True, [])
    home.send(pane, "y")
    assert launches(1) == [["claude", str(tree / "src")]]


def test_a_first_prompt_outlives_a_crash_during_set_up_and_runs_once(home, project, launches):
    project.write({".vibelink.toml": '[worktree]\nsetup = "echo installed"\n'})
    pane = home.start().json("agent", "start", "claude", "--worktree", "a", "--prompt", "Go on")
    home.wait(pane, "--text", "[y/N]")
    home.power_cut()
    home.start().json("terminal", "restart", "--pane", pane["id"])
    home.wait(pane, "--text", "[y/N]")
    home.send(pane, "y")
    assert launches(1)[0][-1] == "Go on"
    home.json("terminal", "restart", "--pane", pane["id"])
    assert launches(2)[1][2:] == []


def test_several_agents_get_one_prompt_and_a_new_worktree_each(home, project, launches):
    project.git("branch", "fix-login-codex")
    panes = home.start().json(
        "agent", "start", "claude", "codex", "claude", "--prompt", "Fix the login!"
    )
    trees = [pane["worktree"] for pane in panes]
    branches = ["fix-login-claude", "fix-login-codex-2", "fix-login-claude-2"]
    assert [tree["branch"] for tree in trees] == branches
    assert {(run[1], run[-1]) for run in launches(3)} == {
        (tree["path"], "Fix the login!") for tree in trees
    }


def test_an_agent_started_from_a_pane_takes_the_focus_only_if_asked(home, launches):
    terminal = home.attach()
    (shell,) = home.panes()
    started = home.json("agent", "start", "claude", env=home.variables(shell))
    home.wait(started, "--text", "is up")
    terminal.type("echo still''here\r")
    terminal.wait_for("stillhere")
    home.json("agent", "start", "codex", "--focus", env=home.variables(shell))
    terminal.wait_for("codex is up")
