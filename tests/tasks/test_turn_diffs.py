"""A turn's diff shows the agent's own work, and nothing that came in from the base."""

from tests.diffs.test_turn_diffs import Agent, patch_of
from tests.tasks.desk import lines


def changed_lines(patch):
    return [line for line in patch.splitlines() if line[:1] in "+-" and line[:3] not in "+++---"]


def test_a_rebase_in_the_turn(desk, every_git):
    tree = desk.new("topic", {"a.txt": lines(n1="mine")})
    desk.advance({"a.txt": lines(n9="theirs"), "teammate": "1\n", "src/b.py": None, "logo": b"\0"})
    agent = Agent(desk.home, tree.path)
    agent.begin()
    tree.git("rebase", "-q", "main")
    tree.write({"a.txt": lines(n1="mine", n9="theirs", n20="new"), "teammate": "1\n2\n"})
    item = agent.finish()
    diff = desk.home.json("review", "diff", item)
    assert [file["path"] for file in diff["files"]] == ["a.txt", "teammate"]
    assert changed_lines(diff["patch"]) == ["-line 20", "+new", "+2"]
    desk.home.json("review", "revert", item)
    assert tree.git("status", "--porcelain") == ""


def test_a_sync_between_turns(desk):
    tree = desk.new()
    agent = Agent(desk.home, tree.path)
    agent.turn(tree, {"one": "first\n"})
    desk.advance({"teammate": "1\n"})
    desk.task("sync")
    item = agent.turn(tree, {"two": "second\n"})
    assert changed_lines(patch_of(desk.home, item, "--since-done")) == ["+first", "+second"]


def test_work_that_the_agent_merges_into_the_base_is_still_its_own(desk):
    tree = desk.new()
    agent = Agent(desk.home, tree.path)
    agent.begin()
    tree.write({"mine": "own\n"})
    tree.commit()
    desk.main.git("merge", "-q", "topic")
    assert changed_lines(patch_of(desk.home, agent.finish())) == ["+own"]
