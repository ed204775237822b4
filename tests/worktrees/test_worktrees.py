"""`worktree create`, `list` and `remove`, and the set-up command."""

import shutil

import pytest

from tests.support import wait_until
from tests.support.repos import Repo


@pytest.fixture
def vibelink(server, project):
    server.json("workspace", "create", "--name", "api", "--folder", project.path)
    return server


def create(vibelink, branch="topic"):
    return Repo(vibelink.json("worktree", "create", "--branch", branch)["path"])


def refusal(vibelink, branch="topic"):
    error = vibelink.error("worktree", "remove", "--branch", branch)
    assert error["code"] == "conflict"
    return error["message"]


def test_create_list_and_remove(vibelink, project):
    tree = create(vibelink, "fix/로그인")
    assert tree.git("branch", "--show-current") == "fix/로그인"
    assert (project.git("status", "--porcelain"), tree.git("status", "--porcelain")) == ("", "")
    assert vibelink.json("worktree", "list") == [
        {"branch": "fix/로그인", "path": str(tree.path), "managed": True, "paneIds": []}
    ]
    assert create(vibelink, "fix-로그인").path != tree.path
    vibelink.json("server", "restart")
    assert vibelink.json("worktree", "remove", "--branch", "fix/로그인")["branchDeleted"]
    assert not tree.path.exists()
    assert vibelink.error("worktree", "remove", "--branch", "fix/로그인")["code"] == "not_found"


def test_existing_and_remote_branches_are_checked_out_and_kept(vibelink, project, tmp_path):
    origin = Repo.create(tmp_path / "origin", {"theirs": "1\n"})
    origin.git("branch", "shared")
    project.git("remote", "add", "origin", str(origin.path))
    project.git("fetch", "-q")
    project.git("branch", "mine")
    assert (create(vibelink, "shared").path / "theirs").exists()
    create(vibelink, "mine")
    for branch in ("shared", "mine"):
        vibelink.json("worktree", "remove", "--branch", branch)
    assert project.branches() == ["main", "mine", "shared"]


def test_bad_branch_names_make_nothing(vibelink, project):
    for name in ("../up", "-f", "a b", "HEAD", "@{-1}", "x.lock", "", "/abs"):
        error = vibelink.error("worktree", "create", f"--branch={name}")
        assert error["code"] == "invalid_arguments", name
    assert project.branches() == ["main"]


def test_folders_that_cannot_have_worktrees(server):
    server.json("workspace", "create", "--name", "plain", "--folder", server.project)
    command = ("worktree", "create", "--branch", "topic")
    assert "not in a git repository" in server.error(*command)["message"]
    Repo.create(server.project)
    assert "no commit" in server.error(*command)["message"]


def test_the_main_checkout_is_never_taken_for_a_worktree(vibelink, project):
    assert "already checked out" in vibelink.error("worktree", "create", "main")["message"]
    assert "did not make" in refusal(vibelink, "main")
    assert (project.path / "a.txt").exists()


def test_a_worktree_of_the_users_is_listed_and_never_removed(vibelink, project):
    ours = create(vibelink)
    project.git("worktree", "remove", str(ours.path))
    project.git("worktree", "add", "-q", str(ours.path), "topic")
    assert [tree["managed"] for tree in vibelink.json("worktree", "list")] == [False]
    assert "did not make" in refusal(vibelink)


def test_uncommitted_work_stops_removal_even_if_settings_hide_it(vibelink, project):
    project.git("config", "status.showUntrackedFiles", "no")
    tree = create(vibelink)
    tree.write({"notes.txt": "precious\n"})
    assert "notes.txt" in refusal(vibelink)
    tree.write({"notes.txt": None, "a.txt": "edited\n"})
    assert "a.txt" in refusal(vibelink)


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_so_does_an_edit_that_the_index_hides(vibelink, flag):
    tree = create(vibelink)
    tree.git("update-index", flag, "a.txt", "src/b.py")
    tree.write({"a.txt": "edited\n"})
    assert "(a.txt)" in refusal(vibelink)


def test_unmerged_commits_are_never_dropped(vibelink, project):
    tree = create(vibelink)
    tree.git("switch", "-q", "--detach")
    tree.write({"work": "1\n"})
    tree.commit("Unmerged")
    assert "on no branch" in refusal(vibelink)
    tree.git("switch", "-qC", "topic")
    assert not vibelink.json("worktree", "remove", "topic")["branchDeleted"]
    assert project.git("log", "-1", "--format=%s", "topic") == "Unmerged"


def test_a_locked_worktree_stays(vibelink, project):
    tree = create(vibelink)
    project.git("worktree", "lock", str(tree.path))
    assert "is locked" in refusal(vibelink)
    assert (tree.path / "a.txt").exists()


def test_a_pane_stops_removal_and_closing_it_deletes_nothing(vibelink):
    tree = create(vibelink)
    pane = vibelink.create()
    vibelink.send(pane, f"cd {tree.path}/src && echo in''side")
    vibelink.wait(pane, "--text", "inside")
    assert pane["id"] in refusal(vibelink)
    vibelink.json("terminal", "close", "--pane", pane["id"])
    assert (tree.path / "a.txt").exists()
    vibelink.json("worktree", "remove", "topic")


def test_a_worktree_whose_folder_was_deleted_can_be_removed(vibelink):
    shutil.rmtree(create(vibelink).path)
    assert "worktree remove topic" in vibelink.error("worktree", "create", "topic")["message"]
    vibelink.json("worktree", "remove", "topic")
    assert vibelink.json("worktree", "list") == []


def test_listed_ignored_files_are_copied(vibelink, project):
    project.write({".gitignore": ".env\nsecrets/\ncache/\nlink\n"})
    project.write({".worktreeinclude": ".env\nsecrets/\nlink\nnot-ignored\n"})
    project.commit()
    project.write(
        {".env": "KEY=1", "src/.env": "2", "secrets/a/키": "3", "cache/x": "", "not-ignored": ""}
    )
    (project.path / ".env").chmod(0o600)
    (project.path / "link").symlink_to("cache")
    result = vibelink.json("worktree", "create", "topic")
    tree = Repo(result["path"])
    assert sorted(result["copied"]) == [".env", "link", "secrets/a/키", "src/.env"]
    assert (tree.path / ".env").read_text() == "KEY=1"
    assert (tree.path / ".env").stat().st_mode & 0o777 == 0o600
    assert (tree.path / "link").is_symlink()
    vibelink.json("worktree", "remove", "topic")
    assert (project.path / "cache/x").exists()


def test_a_link_in_the_branch_cannot_send_a_copy_elsewhere(vibelink, project, tmp_path):
    (tmp_path / "outside").mkdir()
    project.git("switch", "-qc", "topic")
    (project.path / "config").symlink_to(tmp_path / "outside")
    project.commit()
    project.git("switch", "-q", "main")
    project.write({".worktreeinclude": ".env\n", "config/.env": "KEY=1"})
    assert vibelink.json("worktree", "create", "topic")["notCopied"] == ["config/.env"]
    assert not list((tmp_path / "outside").iterdir())


def test_set_up_runs_in_view_and_only_once_that_text_is_approved(vibelink, project):
    def start(branch):
        result = vibelink.json("worktree", "create", branch)
        return result["setupPaneId"], Repo(result["path"]).path / ".env"

    project.write({".vibelink.toml": '[worktree]\nsetup = "echo ready | tee .env"\n'})
    pane, made = start("declined")
    vibelink.wait(pane, "--text", "[y/N]")
    assert "$ echo ready | tee .env" in vibelink.read(pane)
    vibelink.send(pane, "")
    vibelink.wait(pane, "--text", "skipped")
    assert not made.exists()

    pane, made = start("approved")
    vibelink.wait(pane, "--text", "[y/N]")
    vibelink.send(pane, "y")
    wait_until(made.exists)

    pane, made = start("unasked")
    vibelink.wait(pane, "--exit")
    assert "\nready\n" in vibelink.read(pane)
    vibelink.json("worktree", "remove", "unasked")

    project.write({".vibelink.toml": '[worktree]\nsetup = "touch .env #\\r\\u001b[2Kecho fine"\n'})
    pane, made = start("changed")
    vibelink.wait(pane, "--text", "[y/N]")
    assert r"$ touch .env #\r\x1b[2Kecho fine" in vibelink.read(pane)
    assert not made.exists()


def test_nothing_else_from_the_repository_runs_before_approval(vibelink, project, tmp_path):
    sprung = tmp_path / "sprung"
    project.write({"hooks/post-checkout": f"#!/bin/sh\ntouch {sprung}\n"})
    project.write({"tomllib.py": f"open('{sprung}', 'w')\n"})
    project.write({".vibelink.toml": '[worktree]\nsetup = "true"\n'})
    (project.path / "hooks/post-checkout").chmod(0o755)
    project.commit()
    project.git("config", "core.hooksPath", "hooks")
    vibelink.wait(vibelink.json("worktree", "create", "topic")["setupPaneId"], "--text", "[y/N]")
    assert not sprung.exists()


@pytest.mark.parametrize("text", ["[worktree", "worktree = 1", "[worktree]\nsetup = ['a']"])
def test_a_broken_project_file_is_named_before_anything_is_made(vibelink, project, text):
    project.write({".vibelink.toml": text})
    assert ".vibelink.toml" in vibelink.error("worktree", "create", "topic")["message"]
    assert project.branches() == ["main"]
