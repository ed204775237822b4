"""Conflicts that are foreseen, and tasks that turn out to have landed."""

import pytest

from tests.support.repos import contents
from tests.tasks.desk import LINES, lines

RENAMED = {"a.txt": None, "moved.txt": LINES}
# One task's edits, the other's, and the files in which they clash.
PAIRS = [
    ({"a.txt": lines(n5="x")}, {"a.txt": lines(n5="y")}, ["a.txt"]),
    ({"a.txt": lines(n5="x")}, {"a.txt": lines(n6="y")}, ["a.txt"]),
    ({"a.txt": lines(n5="x")}, {"a.txt": lines(n7="y")}, []),
    ({"a.txt": lines(n5="x")}, {"a.txt": lines(n5="x")}, []),
    ({"a.txt": lines(n5="x")}, {"src/b.py": "y\n"}, []),
    ({"a.txt": lines(n5="x")}, {"a.txt": None}, ["a.txt"]),
    ({"a.txt": lines(n5="x")}, RENAMED, []),
    ({"a.txt": lines(n5="x")}, {"a.txt": None, "moved.txt": lines(n5="y")}, ["moved.txt"]),
    ({"a.txt": None, "else.txt": LINES}, RENAMED, ["a.txt", "else.txt", "moved.txt"]),
    ({"새 파일": "x\n"}, {"새 파일": "y\n"}, ["새 파일"]),
    ({"logo": b"\0x"}, {"logo": b"\0y"}, ["logo"]),
    ({"place": "x\n"}, {"place/file": "y\n"}, ["place"]),
    ({"src/b.py": None, "lib/b.py": LINES}, {"src/new.py": "y\n"}, ["lib/new.py"]),
]


def test_uncommitted_work_of_two_tasks(desk, every_git):
    trees = desk.new("topic"), desk.new("other")
    for *edits, files in PAIRS:
        for tree, edit in zip(trees, edits, strict=True):
            tree.git("reset", "-q", "--hard")
            tree.git("clean", "-qfd")
            tree.write(edit)
        assert desk.task()["conflicts"] == [{"with": "other", "files": files}] * bool(files), edits


def test_a_conflict_with_the_base_is_not_blamed_on_a_newer_task(desk, every_git):
    desk.new("topic", None, {"a.txt": lines(n1="mine"), "src/b.py": lines(n1="mine")})
    desk.advance({"a.txt": lines(n1="theirs")})
    desk.new("newer", {"src/b.py": lines(n9="newer")})
    assert desk.task()["conflicts"] == [{"with": "main", "files": ["a.txt"]}]


def test_looking_changes_nothing_and_runs_no_hook_or_driver(desk, every_git):
    sprung = desk.home.root / "sprung"
    desk.advance({".gitattributes": "a.txt merge=own\n"})
    trees = [desk.new(name, None, {"a.txt": f"{name}\n"}) for name in ("topic", "other")]
    desk.advance({"a.txt": "main\n"})
    desk.main.git("config", "merge.own.driver", f"touch {sprung}")
    desk.hook("post-index-change", f"touch {sprung}")
    folders = [desk.main.path / ".git", desk.main.path, *(tree.path for tree in trees)]
    before = list(map(contents, folders))
    assert [len(task["conflicts"]) for task in desk.home.json("task", "list")] == [2, 2]
    desk.task("diff")
    assert (list(map(contents, folders)), sprung.exists()) == (before, False)


@pytest.mark.parametrize("way", ["--ff-only", "--no-ff", "--squash"])
def test_a_task_merged_elsewhere_has_landed_and_can_be_cleaned_up(desk, every_git, way):
    tree = desk.new("topic", {"a.txt": lines(n1="one")})
    tree.write({"new": "1\n"})
    tree.commit()
    desk.new("empty")
    desk.main.git("merge", "-q", way, "topic")
    desk.main.git("commit", "-q", "--allow-empty", "-m", "Merged")
    desk.advance({"a.txt": lines(n1="changed again")})
    assert [task["status"] for task in desk.home.json("task", "list")] == ["landed", "open"]
    head = desk.main.git("rev-parse", "HEAD")
    if way == "--no-ff":
        desk.task("land")
    else:
        assert desk.home.json("worktree", "remove", "topic")["branchDeleted"]
    assert (desk.main.branches(), desk.main.git("rev-parse", "HEAD")) == (["empty", "main"], head)
    assert desk.task()["status"] == "landed"


def test_a_change_of_white_space_after_the_squash_has_not_landed(desk):
    tree = desk.new("topic", {"a.txt": lines(n1="one")})
    desk.advance({"a.txt": lines(n1="one")})
    tree.write({"a.txt": lines(n1="    one")})
    tree.commit()
    assert desk.task()["status"] == "open"
    assert not desk.home.json("worktree", "remove", "topic")["branchDeleted"]
