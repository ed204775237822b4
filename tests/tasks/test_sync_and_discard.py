"""`task sync`, `discard` and `restore`, and the worktrees that must not be removed."""

import os
import subprocess

import pytest

from tests.support.repos import Repo
from tests.tasks.desk import lines, state
from tests.tasks.test_landing import messy_task
from vibelink_tui.tasks.ignored_files import MAX_BYTES


def test_sync_keeps_what_is_staged_unstaged_and_untracked_apart(desk, every_git):
    tree = messy_task(desk)
    tree.write({"a.txt": lines(n1="one", n5="five")})
    before = tree.git("status", "--porcelain")
    desk.advance({"a.txt": lines(n7="seven")})
    task = desk.task("sync")
    assert (task["ahead"], task["behind"], tree.git("status", "--porcelain")) == (1, 0, before)
    assert (tree.path / "a.txt").read_text() == lines(n1="one", n5="five", n7="seven")
    assert (tree.git("show", ":staged"), (tree.path / "staged").read_text()) == ("1", "2\n")


@pytest.mark.parametrize("theirs", [{"a.txt": lines(n1="uno")}, {"logo.png": b"\0other"}])
def test_a_sync_that_conflicts_changes_nothing(desk, every_git, theirs):
    tree = messy_task(desk)
    desk.advance({**theirs, "new": "1\n"})
    before = state(tree)
    assert f"conflicts with main in {next(iter(theirs))}" in desk.refusal("sync")
    assert state(tree) == before


def test_sync_keeps_what_was_resolved_in_a_merge(desk, every_git):
    tree = desk.new("topic", {"mine": "1\n"})
    desk.advance({"first": "1\n"})
    tree.git("merge", "-q", "--no-commit", "main")
    tree.write({"resolved": "1\n"})
    tree.commit("Merge")
    desk.advance({"second": "2\n"})
    assert (desk.task("sync")["behind"], (tree.path / "resolved").exists()) == (0, True)


def test_a_discarded_task_comes_back_whole_after_gc(desk, every_git):
    desk.main.git("config", "core.autocrlf", "input")
    desk.main.write({".worktreeinclude": ".env\n", ".env": "KEY=1"})
    tree = messy_task(desk)
    tree.write({"dos.txt": "one\r\ntwo\r\n", "run.sh": "true\n", ".env": "KEY=its own"})
    (tree.path / "run.sh").chmod(0o755)
    (tree.path / "link").symlink_to("nowhere")
    before = state(tree)
    desk.home.create("cat", flags=["--cwd", tree.path])
    assert desk.task("discard")["status"] == "discarded"
    assert (tree.path.exists(), desk.main.branches(), desk.home.panes()) == (False, ["main"], [])
    desk.main.git("reflog", "expire", "--expire=now", "--all")
    desk.main.git("gc", "-q", "--prune=now")
    desk.home.json("server", "restart")
    assert desk.task("restore")["status"] == "open"
    assert state(tree) == before
    assert "nothing to restore" in desk.refusal("restore")


def test_an_ignored_folder_comes_back_too_unless_it_is_too_large(desk):
    tree = desk.new("topic", {".gitignore": "notes/\nmodules/\n"})
    tree.write({"notes/plan.md": "Step 1", "modules/small": "1", "modules/large": ""})
    os.truncate(tree.path / "modules/large", MAX_BYTES)
    os.mkfifo(tree.path / "notes/pipe")
    assert desk.task("discard")["note"] == "Ignored, and too large to keep: modules/."
    desk.task("restore")
    assert (tree.path / "notes/plan.md").read_text() == "Step 1"
    assert not (tree.path / "modules").exists()
    assert not list((desk.home.data / "discarded").iterdir())


def test_restore_never_takes_a_name_that_is_in_use_again(desk):
    desk.new("topic", {"mine": "1\n"})
    desk.task("discard")
    desk.main.git("branch", "topic")
    assert "Rename it first" in desk.refusal("restore")
    desk.main.git("branch", "-m", "topic", "other")
    assert desk.task("restore")["files"] == 1


def test_a_branch_that_was_there_before_the_task_stays(desk):
    desk.main.git("branch", "topic")
    desk.new("topic", {"mine": "1\n"})
    for action in ("discard", "restore", "land"):
        desk.task(action)
        assert desk.main.branches() == ["main", "topic"]


@pytest.mark.parametrize("make", [("worktree", "add", "-q"), ("clone", "-q", ".")])
def test_a_repository_in_an_ignored_folder_is_unsaved_work(desk, every_git, make):
    tree = desk.new("topic", {"mine": "1\n"})
    tree.git(*make, ".worktrees/inner")
    tree.write({".worktrees/inner/a.txt": "precious\n"})
    for command in ("task land", "task discard", "worktree remove"):
        assert ".worktrees/inner" in desk.home.error(*command.split(), "topic")["message"]
    assert desk.task("land", "--keep")["status"] == "landed"
    assert ".worktrees/inner" in desk.refusal("land")
    assert (tree.path / ".worktrees/inner/a.txt").read_text() == "precious\n"


def test_a_submodule_stops_removal_only_while_it_has_work_of_its_own(desk, every_git):
    library = Repo.create(desk.home.root / "library", {"lib.py": "1\n"})
    desk.main.git("submodule", "add", "-q", library.path, "lib")
    desk.main.commit()
    tree = desk.new()
    tree.git("submodule", "update", "-q", "--init")
    inner = Repo(tree.path / "lib")
    inner.git("switch", "-qc", "unpushed")
    inner.write({"lib.py": "2\n"})
    inner.commit()
    inner.git("switch", "-q", "--detach", "origin/main")
    assert "(lib)" in desk.home.error("worktree", "remove", "topic")["message"]
    inner.git("branch", "-D", "unpushed")
    assert desk.home.json("worktree", "remove", "topic")["branchDeleted"]


def test_git_crypt(desk, every_git):
    subprocess.run(["git-crypt", "init"], cwd=desk.main.path, env=desk.home.env, check=True)
    desk.advance({".gitattributes": "secret filter=git-crypt diff=git-crypt\n", "secret": "one\n"})
    tree = desk.new()
    assert (tree.path / "secret").read_text() == "one\n"
    tree.write({"secret": "two\n"})
    desk.task("land")
    assert (desk.main.path / "secret").read_text() == "two\n"
    assert "GITCRYPT" in desk.main.git("cat-file", "blob", "main:secret")


def test_a_checkout_that_fails_leaves_no_branch(desk, every_git):
    desk.advance({".gitattributes": "a.txt filter=broken\n"})
    desk.main.git("config", "filter.broken.smudge", "false")
    desk.main.git("config", "filter.broken.required", "true")
    assert "broken" in desk.home.error("worktree", "create", "topic")["message"]
    assert (desk.main.branches(), desk.home.json("worktree", "list")) == (["main"], [])


def test_new_worktrees_have_no_space_in_their_path(home, project):
    del home.env["VIBELINK_HOME"]
    home.env["XDG_DATA_HOME"] = str(home.root / "A S")
    home.start().json("workspace", "create", "--name", "api", "--folder", project.path)
    assert home.json("worktree", "create", "topic")["path"].startswith(f"{home.path}/.vibelink/")
