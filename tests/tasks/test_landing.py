"""`task land`: what reaches the base, and what stays as it was when nothing does."""

import json
import subprocess

import pytest

from tests.support import wait_until
from tests.support.repos import Repo
from tests.tasks.desk import LINES, lines, state


def messy_task(desk):
    """With a commit, and staged, unstaged, untracked and ignored work."""
    tree = desk.new("topic", {"a.txt": lines(n1="one")}, {"staged": "1\n", "src/b.py": None})
    tree.git("add", "staged")
    tree.write({"staged": "2\n", "logo.png": b"\0\r\n\xff", ".env": "KEY=1"})
    return tree


def test_it_squashes_rebases_checks_and_cleans_up(desk, every_git):
    tree = messy_task(desk)
    pane = desk.home.create("cat", flags=["--cwd", tree.path])
    desk.advance({"a.txt": lines(n9="nine")})
    check = 'grep one a.txt && grep nine a.txt && test -z "$(git status --porcelain)"'
    task = desk.task("land", "--check", check, "--message", "#1 $(Fix) it\n\nWhy.")
    assert (task["status"], task["check"]["state"], task["port"]) == ("landed", "passed", None)
    assert desk.subjects() == ["#1 $(Fix) it", "A teammate's work", "Work"]
    assert (desk.main.path / "a.txt").read_text() == lines(n1="one", n9="nine")
    assert (desk.main.path / "logo.png").read_bytes() == b"\0\r\n\xff"
    assert desk.main.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert (desk.main.git("status", "--porcelain"), desk.home.json("worktree", "list")) == ("", [])
    assert pane["id"] not in [each["id"] for each in desk.home.panes()]
    wait_until(lambda: not list(tree.path.parent.iterdir()))


def test_commits_and_the_worktree_can_be_kept(desk):
    desk.home.configure("[tasks]\nsquash = false\n")
    tree = desk.new("topic", {"one": "1\n"}, {"two": "2\n"}, "--title", "The rest")
    assert desk.task("land", "--keep")["status"] == "landed"
    assert desk.subjects() == ["The rest", "Work on topic", "Work"]
    tree.write({"three": "3\n"})
    assert (desk.task()["status"], desk.task()["files"]) == ("open", 1)


@pytest.mark.parametrize("trouble", ["conflict", "check_failed"])
def test_trouble_leaves_everything_as_it_was(desk, every_git, trouble):
    tree = messy_task(desk)
    desk.advance({"a.txt": lines(n2="two") if trouble == "conflict" else LINES, "new": "1\n"})
    before = state(tree), state(desk.main), desk.main.git("for-each-ref")
    message = desk.refusal("land", "--check", "echo a.txt is wrong; false", code=trouble)
    assert "a.txt" in message
    assert (state(tree), state(desk.main), desk.main.git("for-each-ref")) == before
    assert (desk.task()["status"], desk.task()["note"]) == ("open", message.splitlines()[0])


def test_two_that_pass_alone_and_fail_together_never_both_land(desk):
    for name in "xy":
        desk.new(name, {name: "1\n"})
    check = "! { test -e x && test -e y; } || exit 1"
    runs = [desk.home.spawn("--json", "task", "land", name, "--check", check) for name in "xy"]
    assert sorted(json.loads(run.communicate()[0])["ok"] for run in runs) == [False, True]
    assert len(desk.subjects()) == 2


def test_a_base_that_moves_during_the_check_is_checked_again(desk):
    desk.new("topic", {"new": "1\n"})
    commit = f"cd {desk.main.path} && touch late && git add late && git commit -qm Late"
    desk.task("land", "--check", f"test -e late || {{ {commit}; }}")
    assert desk.subjects() == ["Work on topic", "Late", "Work"]


def test_unrelated_edits_in_the_main_checkout_stay(desk, every_git):
    desk.new("topic", {"new": "1\n"})
    desk.main.write({"a.txt": "staged\n"})
    desk.main.git("add", "a.txt")
    desk.main.write({"src/b.py": "unstaged\n", "untracked": "1\n"})
    before = desk.main.git("status", "--porcelain")
    desk.task("land")
    assert (desk.main.git("status", "--porcelain"), len(desk.subjects())) == (before, 2)


def test_what_is_in_the_way_stops_it_and_is_named(desk, every_git):
    tree = desk.new(
        "topic", {"a.txt": lines(n1="one"), "new": "1\n", ".gitignore": "", ".env": "1"}
    )
    desk.main.git("config", "merge.autoStash", "true")
    cases = [("a.txt", lines(n20="end")), ("new", "2\n"), (".env", "2"), (".git/index.lock", "")]
    for name, content in cases:
        desk.main.write({name: content})
        before = state(desk.main), state(tree)
        message = desk.refusal("land")
        assert name in message
        assert str(desk.main.path) in message
        assert (state(desk.main), state(tree)) == before
        desk.main.write({name: LINES if name == "a.txt" else None})


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_an_unfinished_operation_on_either_side_stops_it(desk, every_git, operation):
    tree = desk.new("topic", {"src/b.py": "mine\n"})
    other = desk.new("other", {"a.txt": "other\n", "src/b.py": "other\n"})
    desk.advance({"a.txt": "main\n"})
    for side in (desk.main, tree):
        with pytest.raises(AssertionError):
            side.git(operation, other.git("rev-parse", "HEAD"))
        before = state(side)
        assert f"is unfinished in {side.path}" in desk.refusal("land")
        assert state(side) == before
        side.git(operation, "--abort")


def test_a_base_that_is_checked_out_elsewhere_or_nowhere(desk, every_git):
    desk.main.git("branch", "release")
    desk.new("topic", {"one": "1\n"}, None, "--base", "release")
    desk.task("land")
    desk.main.git("worktree", "add", "-q", third := desk.home.root / "third", "release")
    desk.new("topic", {"two": "2\n"}, None, "--base", "release")
    desk.task("land")
    assert (len(desk.subjects("release")), len(desk.subjects("main"))) == (3, 1)
    assert ((third / "two").exists(), Repo(third).git("status", "--porcelain")) == (True, "")


def test_others_commits_are_never_folded_into_the_squash(desk):
    desk.main.git("clone", "-q", ".", origin := desk.home.root / "origin")
    Repo(origin).write({"theirs": "1\n"})
    Repo(origin).commit()
    desk.main.git("remote", "add", "-f", "origin", origin)
    desk.main.git("branch", "-u", "origin/main")
    desk.new("topic", {"mine": "1\n"}).git("rebase", "-q", "origin/main")
    assert desk.task()["files"] == 1
    assert "Pull main first" in desk.refusal("land")


def test_hooks_run_with_a_terminal_and_the_check_sees_what_they_add(desk, every_git):
    desk.new("topic", None, {"new": "1\n"})
    desk.hook("pre-commit", "echo Passphrase?; read word </dev/tty; echo $word >word; git add word")
    desk.hook("post-merge", f"touch {desk.home.root}/merged")
    landing = desk.home.spawn("task", "land", "topic", "--check", "git grep sesame HEAD")
    pane = desk.pane_titled("git commit topic")
    desk.home.wait(pane, "--text", "Passphrase?")
    desk.home.send(pane, "sesame")
    assert "has landed" in landing.communicate()[0]
    assert (desk.main.path / "word").read_text() == "sesame\n"
    assert ((desk.home.root / "merged").exists(), desk.home.panes()) == (True, [])


def test_hooks_in_an_ignored_folder_of_the_main_checkout_can_refuse(desk, every_git):
    tree = messy_task(desk)
    hook = desk.hook("pre-commit", "echo formatted > a.txt; echo Not in this state; exit 1")
    (desk.main.path / ".worktrees").mkdir()
    hook.rename(desk.main.path / ".worktrees/pre-commit")
    desk.main.git("config", "core.hooksPath", ".worktrees")
    before = state(tree)
    assert "Not in this state" in desk.refusal("land")
    assert state(tree) == before


def test_a_signing_key_asks_for_its_passphrase(desk, every_git):
    key = desk.home.root / "key"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "sesame", "-f", key], check=True)
    desk.new("topic", {"new": "1\n"})
    desk.advance({"later": "1\n"})
    for setting in ("commit.gpgSign true", "gpg.format ssh", f"user.signingKey {key}"):
        desk.main.git("config", *setting.split())
    landing = desk.home.spawn("task", "land", "topic")
    for step in ("commit", "rebase"):
        pane = desk.pane_titled(f"git {step} topic")
        desk.home.wait(pane, "--text", "passphrase")
        desk.home.send(pane, "sesame")
    assert "has landed" in landing.communicate()[0]
    assert "SSH SIGNATURE" in desk.main.git("cat-file", "commit", "main")


def test_closing_the_tab_of_a_hook_calls_it_off(desk):
    tree = messy_task(desk)
    before = state(tree)
    desk.hook("pre-commit", "echo Waiting; cat /dev/tty")
    landing = desk.home.spawn("--json", "task", "land", "topic")
    desk.home.wait(pane := desk.pane_titled("git commit"), "--text", "Waiting")
    assert desk.task()["status"] == "landing"
    desk.home.json("terminal", "close", "--pane", pane["id"])
    assert json.loads(landing.communicate()[0])["error"]["code"] == "conflict"
    assert state(tree) == before


def test_what_is_written_during_the_check_is_never_lost(desk):
    tree = desk.new("topic", {"new": "1\n"})
    desk.advance({"later": "1\n"})
    desk.refusal("land", "--check", "echo edit >> a.txt; false", code="check_failed")
    assert (tree.path / "a.txt").read_text().endswith("edit\n")
    assert "worktree is kept" in desk.task("land", "--check", "echo more >> a.txt")["note"]
    assert "report" in desk.task("land", "--check", "echo 1 > report")["note"]
    assert not tree.path.exists()
    desk.task("restore")
    assert tree.git("status", "--porcelain") == "?? report"


def test_an_ignored_file_in_the_task_is_not_overwritten_by_the_base(desk):
    tree = messy_task(desk)
    desk.advance({".gitignore": "", ".env": "theirs"})
    before = state(tree)
    for action in ("land", "sync"):
        assert "(.env)" in desk.refusal(action)
        assert state(tree) == before


def test_a_task_lands_itself_only_with_the_setting(desk):
    tree = desk.new("topic", {"new": "1\n"})
    pane = desk.home.create("cat", flags=["--cwd", tree.path])
    desk.home.report(pane, "working")
    own = desk.home.variables(pane)
    assert "bot is working" in desk.refusal("land")
    assert "land_from_own_pane" in desk.refusal("land", code="denied_capability", env=own)
    desk.home.configure("[tasks]\nland_from_own_pane = true\n")
    assert desk.home.json("task", "land", env=own)["status"] == "landed"
    assert desk.home.pane(pane)["alive"]


def test_nothing_to_land_and_a_task_that_builds_on_another(desk):
    desk.new("topic")
    assert "no changes" in desk.refusal("land")
    desk.new("first", {"one": "1\n"})
    desk.new("second", {"two": "2\n"}, None, "--base", "first")
    desk.task("land", branch="first")
    assert desk.task("land", branch="second")["base"] == "main"
    assert (desk.main.path / "two").exists()


def test_an_undone_landing_does_not_count_as_work_of_the_task(desk):
    tree = desk.new("topic", None, {"new": "1\n"})
    for _ in range(2):
        desk.refusal("land", "--check", "false", code="check_failed")
    tree.write({"new": None})
    assert desk.task()["status"] == "open"


def test_odd_names_and_a_repository_among_the_fixtures(desk):
    files = {"fixture.git/HEAD": "", "fixture.git/objects/x": "", "fixture.git/refs/x": ""}
    desk.new("fix/로그인;$(x)", files, {"caf\udce9": "1\n", "-rf": "1\n", ":(top)": "1\n"})
    assert len(desk.task("diff", branch="fix/로그인;$(x)")["files"]) == 6
    desk.task("land", branch="fix/로그인;$(x)")
    assert (desk.main.path / "caf\udce9").exists()
