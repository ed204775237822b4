"""Each workspace has its own variables, as a terminal opened in its folder would."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack

import psutil
import pytest

from tests.support import wait_until
from vibelink_tui.panes.variables import has_true_colour, users_own

FROM_AN_AGENT = {"NO_COLOR": "1", "GIT_PAGER": "cat", "GIT_EDITOR": "true"}


def variables_of(pane):
    return psutil.Process(pane["pid"]).environ()


def attach_in(home, name, **env):
    """Run `vibelink` in a project of that name, and return the shell that opens."""
    folder = home.root / name
    folder.mkdir(exist_ok=True)
    home.attach(cwd=folder, env=env)
    return wait_until(lambda: next((p for p in home.panes() if p["cwd"] == str(folder)), None))


def another_pane(home, pane):
    """As a script in `pane` would open it."""
    return home.create("cat", env=home.variables(pane), cwd=pane["cwd"])


def test_nothing_comes_from_another_projects_terminal(home):
    a = attach_in(home, "a", ONLY_A="1")
    b = attach_in(home, "b", AWS_PROFILE="b")
    for pane, expected in ((a, ("1", None)), (b, (None, "b")), (a, ("1", None))):
        env = variables_of(another_pane(home, pane))
        assert (env.get("ONLY_A"), env.get("AWS_PROFILE")) == expected
    into_a = ["--workspace", a["workspaceId"]]
    from_b = home.create("cat", flags=into_a, cwd=b["cwd"], env={"AWS_PROFILE": "b"})
    assert "AWS_PROFILE" not in variables_of(from_b)


def test_a_workspace_without_a_terminal_gets_what_all_agree_on(home):
    home.env["EVERYWHERE"] = "yes"
    home.json("server", "start", env={"STARTER": "1"})
    venv = home.root / "b" / ".venv" / "bin"
    b = attach_in(home, "b", AWS_PROFILE="b", PATH=f"{venv}:/new/bin:/usr/bin:/bin")
    home.json("workspace", "create", "--name", "c", "--folder", home.project)
    env = variables_of(home.create("cat", flags=["--workspace", "c"], env=home.variables(b)))
    assert (env["EVERYWHERE"], env.get("STARTER"), env.get("AWS_PROFILE")) == ("yes", None, None)
    assert env["PATH"].startswith("/new/bin:/usr/bin")


@pytest.mark.parametrize("marker", [{}, {"CLAUDECODE": "1"}])
def test_nothing_comes_from_the_servers_starter_alone(home, marker):
    home.json("server", "start", env=FROM_AN_AGENT | marker | {"STARTER": "1"})
    first = home.create("cat")
    for pane in (first, another_pane(home, first), attach_in(home, "a")):
        assert not variables_of(pane).keys() & {*FROM_AN_AGENT, "STARTER"}


def test_an_agents_habits_go_and_the_users_own_stay():
    assert users_own({"NO_COLOR": "1"}) == {"NO_COLOR": "1"}
    env = FROM_AN_AGENT | {"CODEX_THREAD_ID": "1", "EDITOR": "true", "VISUAL": "vim"}
    assert users_own(env) == {"VISUAL": "vim"}


def test_no_mark_of_the_outer_terminal_comes_in(home):
    marks = dict.fromkeys(["WARP_IS_LOCAL_SHELL_SESSION", "GPG_TTY", "WT_SESSION", "NVIM"], "1")
    assert not variables_of(attach_in(home, "a", **marks)).keys() & marks.keys()


@pytest.mark.parametrize(
    ("env", "expected"),
    [({"WT_SESSION": "x"}, True), ({"LC_TERMINAL": "iTerm2"}, True), ({}, False)],
)
def test_true_colour_is_known_without_colorterm(env, expected):
    assert has_true_colour({"TERM": "xterm-256color", **env}) is expected


def test_what_direnv_loaded_in_the_terminal_is_taken_back(home):
    (home.project / ".envrc").write_text("export SECRET=b CHANGED=new\nunset GONE\nPATH_add bin\n")
    before = home.env | {"CHANGED": "old", "GONE": "here"}
    options = {"cwd": home.project, "env": before, "check": True, "capture_output": True}
    subprocess.run(["direnv", "allow"], **options)  # noqa: PLW1510
    changes = json.loads(subprocess.run(["direnv", "export", "json"], **options).stdout)  # noqa: PLW1510
    loaded = {name: value for name, value in (before | changes).items() if value is not None}
    assert loaded["SECRET"] == "b"
    assert users_own(loaded) == before


def test_old_panes_reach_the_ssh_agent_of_the_latest_open_login(home):
    with ExitStack() as stack:
        folder = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory()))
        home.env["VIBELINK_HOME"] = f"{folder}/data"  # short, as a socket's name must be
        logins = [f"{folder}/agent.{number}" for number in (1, 2)]
        for login in logins:
            stack.enter_context(socket.socket(socket.AF_UNIX)).bind(login)
        stack.callback(home.close)
        link = variables_of(attach_in(home, "a", SSH_AUTH_SOCK=logins[0]))["SSH_AUTH_SOCK"]
        assert os.path.realpath(link) == logins[0]
        attach_in(home, "b", SSH_AUTH_SOCK=logins[1])
        assert os.path.realpath(link) == logins[1]
        os.unlink(logins[1])
        wait_until(lambda: os.path.realpath(link) == logins[0])


def test_git_runs_with_the_callers_path_and_variables(server):
    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *words], cwd=server.project, env=server.env, check=True)

    (server.project / ".gitattributes").write_text("*.txt filter=new\n")
    (server.project / "a.txt").write_text("stored\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "First")
    git("config", "filter.new.smudge", "installed-today")
    tool = server.root / "installed-today"
    tool.write_text('#!/bin/sh\ncat; echo "$LICENCE"\n')
    tool.chmod(0o755)
    server.json("workspace", "create")
    today = {"PATH": f"{server.root}:{server.env['PATH']}", "LICENCE": "valid"}
    tree = server.json("worktree", "create", "--branch", "x", env=today)
    with open(f"{tree['path']}/a.txt") as file:
        assert file.read() == "stored\nvalid\n"
