"""Prefix `a`, through a real terminal."""

import pytest

DOWN = "\x1b[B"


@pytest.fixture
def terminal(home, project, launches):
    return home.attach(80, 24)


def test_enter_alone_starts_the_first_agent_here(home, terminal, launches):
    terminal.prefix("a\r")
    terminal.wait_for("claude is up")
    assert launches(1) == [["claude", str(home.project)]]


def test_a_typed_and_pasted_prompt_in_a_named_worktree(home, terminal, launches):
    terminal.prefix(f"a{DOWN}Fix [b]it\n")
    terminal.paste("첫째\r\n둘째")
    terminal.type(f"\t{DOWN}my-branch\r")
    terminal.wait_for("codex is up")
    (tree,) = home.json("worktree", "list")
    assert tree["branch"] == "my-branch"
    assert launches(1) == [["codex", tree["path"], "--no-daemon", "--", "Fix [b]it\n첫째\n둘째"]]


def test_marking_several_gives_each_a_worktree(home, terminal, launches):
    terminal.prefix(f"a {DOWN} ")
    terminal.wait_for("a worktree each")
    terminal.type("Speed up\r")
    assert sorted(run[0] for run in launches(2)) == ["claude", "codex"]
    branches = sorted(tree["branch"] for tree in home.json("worktree", "list"))
    assert branches == ["speed-up-claude", "speed-up-codex"]


def test_a_refusal_is_shown_and_keeps_the_prompt(home, terminal, launches):
    terminal.prefix(f"aA long thought\t{DOWN}main\r")
    terminal.wait_for("already checked out")
    terminal.type("-2\r")
    assert launches(1)[0][-1] == "A long thought"


@pytest.mark.parametrize("read", [True, False])
def test_a_refused_prompt_outlives_its_dialog(home, terminal, launches, read):
    terminal.prefix(f"aA long thought\t{DOWN}main\r")
    if read:
        terminal.wait_for("already checked out")
    terminal.escape()
    terminal.wait_for("the prompt is kept")
    terminal.prefix("a\r")
    assert launches(1)[0][-1] == "A long thought"


def test_typing_replaces_a_prompt_that_was_kept(home, terminal, launches):
    terminal.prefix(f"aA long thought\t{DOWN}main\r")
    terminal.escape()
    terminal.wait_for("the prompt is kept")
    terminal.prefix("aAnother\r")
    assert launches(1)[0][-1] == "Another"


def test_by_mouse(home, terminal, launches):
    terminal.prefix("a")
    for text in ("codex", "a new worktree"):
        terminal.click(*terminal.find(text))
    terminal.wait_for("Branch")
    terminal.click(*terminal.find("enter start"))
    terminal.wait_for("codex is up")
    assert [tree["branch"] for tree in home.json("worktree", "list")] == ["work"]


def test_with_no_agent_installed_it_says_what_to_do(home):
    terminal = home.attach(80, 24)
    terminal.prefix("a")
    terminal.wait_for("No agent was found")
    terminal.type("\r")
    terminal.escape()
    terminal.wait_gone("No agent was found")
    assert len(home.panes()) == 1


def test_the_branch_on_show_follows_a_checkout(home, terminal):
    terminal.prefix("b")
    terminal.wait_for("main")
    terminal.type("git switch -qc fresh''-branch\r")
    terminal.wait_for("fresh-branch")
