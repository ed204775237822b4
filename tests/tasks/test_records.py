"""A task's base, title and port, and its whole diff."""

import json
import subprocess

from tests.support.repos import Repo
from tests.tasks.desk import lines


def test_base_and_title_are_recorded_and_outlast_a_crash(desk):
    desk.main.git("branch", "release")
    desk.advance({"later": "1\n"})
    tree = desk.new("topic", None, None, "--base", "release", "--title", "Fix [b]it\x1b[2J")
    assert not (tree.path / "later").exists()
    desk.home.kill()
    desk.home.start()
    task = desk.task()
    assert (task["base"], task["title"], task["guessed"]) == ("release", "Fix [b]it␛[2J", False)
    assert desk.task("rename", "--title", "Another")["title"] == "Another"
    desk.refusal("rename", "--title", " ", code="invalid_arguments")
    desk.refusal("show", branch="nothing", code="not_found")


def test_an_agent_started_from_another_task_begins_at_the_main_branch(launches, desk):
    first = desk.new("first", {"unmerged": "1\n"})
    prompt = ("--prompt", "Fix the race\nIt is in auth.")
    pane = desk.home.json(
        "agent", "start", "claude", "--worktree=topic", *prompt, "--cwd", first.path
    )
    task = desk.task()
    assert (task["title"], task["base"], task["ahead"]) == ("Fix the race", "main", 0)
    assert (task["paneIds"], task["workspaceId"]) == ([pane["id"]], pane["workspaceId"])
    assert desk.home.json("task", "show", env=desk.home.variables(pane))["branch"] == "topic"


def test_a_missing_base_is_named(desk):
    assert desk.home.error("worktree", "create", "topic", "--base=nope")["code"] == "not_found"
    assert desk.main.branches() == ["main"]
    desk.main.git("branch", "release")
    desk.new("topic", {"new": "1\n"}, None, "--base", "release")
    desk.main.git("branch", "-D", "release")
    assert "release no longer exists" in desk.task()["note"]
    assert "release no longer exists" in desk.refusal("diff")
    assert desk.task("base", "--base", "main")["files"] == 1


def test_a_worktree_with_no_record_gets_a_guess(desk):
    desk.new("topic", {"new": "1\n"})
    desk.main.git("worktree", "add", "-q", "-b", "mine", desk.home.root / "mine")
    desk.home.json("server", "stop")
    (desk.home.data / "tasks.json").unlink()
    (task,) = desk.home.start().json("task", "list")
    assert (task["base"], task["title"], task["guessed"]) == ("main", "Work on topic", True)
    assert "main (a guess)" in desk.home.run("task", "list").stdout


def test_a_newer_file_is_refused_untouched(desk):
    desk.home.json("server", "stop")
    (file := desk.home.data / "tasks.json").write_text(newer := json.dumps({"version": 99}))
    desk.home.start()
    desk.new()
    assert "version 99" in desk.refusal("show")
    desk.home.json("server", "stop")
    assert file.read_text() == newer


def test_a_task_follows_its_worktree(desk):
    tree = desk.new()
    tree.git("branch", "-m", "renamed")
    assert [task["branch"] for task in desk.home.json("task", "list")] == ["renamed"]
    desk.main.git("worktree", "remove", tree.path)
    assert desk.home.json("task", "list") == []


def test_the_diff_has_commits_and_uncommitted_work_and_nothing_of_the_base(desk, every_git):
    tree = desk.new("topic", {"a.txt": lines(n1="one")}, {"new\n:name": "1\n", "logo": b"\0\1"})
    tree.git("mv", "src/b.py", "src/c.py")
    Repo.create(tree.path / "no-commit-yet")
    desk.advance({"teammate": "1\n"})
    task, diff = desk.task(), desk.task("diff")
    numbers = [task[name] for name in ("ahead", "behind", "files", "additions", "deletions")]
    assert numbers == [1, 1, 4, 2, 1]
    assert {file["path"]: file["change"] for file in diff["files"]} == {
        "a.txt": "modified",
        "logo": "added",
        "new\n:name": "added",
        "src/c.py": "renamed",
    }
    assert "+one" in diff["patch"]
    tree.write({"dos.txt": "line\r\n"})
    printed = subprocess.check_output(
        [desk.home.executable, "task", "diff", "topic"], env=desk.home.env
    )
    assert b"+line\r\n" in printed


def test_each_task_has_ten_ports_of_its_own(desk):
    def port_in(tree):
        says = ("sh", "-c", "echo port=$VIBELINK_TASK_PORT.")
        desk.home.wait(pane := desk.home.create(*says, flags=["--cwd", tree.path]), "--exit")
        return desk.home.read(pane).strip()

    first, second = desk.new("topic"), desk.new("second")
    assert list(map(port_in, (first, second, desk.main))) == ["port=4010.", "port=4020.", "port=."]
    desk.task("discard")
    desk.new("third")
    assert (desk.task(branch="third")["port"], desk.task("restore")["port"]) == (4010, 4030)
