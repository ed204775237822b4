"""The diff of a turn, from hook reports to `review diff`."""

import json
import random
import shutil
import time

import pytest

from tests.support import wait_until
from tests.support.repos import Repo, fingerprint
from vibelink_tui.diffs.turn_history import TurnHistory
from vibelink_tui.diffs.turn_journal import RecordedTurn


class Agent:
    def __init__(self, home, folder=None, name="bot"):
        self.home, self.name = home, name
        self.pane = home.create("cat", flags=["--cwd", folder or home.project])

    def begin(self):
        """A report waits a second for its snapshot, which a loaded machine may not manage."""
        recorded = self.recorded_turns()
        self.home.report(self.pane, "working", self.name)
        wait_until(lambda: self.recorded_turns() - recorded)

    def finish(self):
        self.home.report(self.pane, "complete", self.name, {"last_assistant_message": "Done."})
        item = self.home.json("review", "list")[0]["id"]
        diff_of(self.home, item)  # waits for the end snapshot
        return item

    def turn(self, repo, files):
        self.begin()
        repo.write(files)
        return self.finish()

    def recorded_turns(self):
        journal = self.home.data / "snapshots/turns.jsonl"
        lines = journal.read_text().split("\n")[1:-1] if journal.exists() else []
        return {turn["id"] for turn in map(json.loads, lines) if turn["pane_id"] == self.pane["id"]}


def diff_of(home, item, *flags):
    """Everything that the command says, whether or not there is a diff."""
    return home.run("--json", "review", "diff", item, *flags).stdout


def patch_of(home, item, *flags):
    return home.json("review", "diff", item, *flags)["patch"]


def test_each_turn_has_its_own_patch_also_after_a_crash(server, project):
    agent = Agent(server, project.path / "src")
    project.write({"dirty.txt": "mine\n"})
    first = agent.turn(project, {"a.txt": "two\n"})
    project.write({"between.txt": "mine too\n"})
    second = agent.turn(project, {"src/new.py": "new\n"})
    before = fingerprint(project.path)
    patches = [patch_of(server, item) for item in (first, second)]
    assert "-one\n+two\n" in patches[0]
    assert "b/src/new.py" in patches[1]
    assert [patch.count("diff --git") for patch in patches] == [1, 1]
    server.kill()
    server.start()
    assert [patch_of(server, item) for item in (first, second)] == patches
    assert fingerprint(project.path) == before


def test_another_agent_in_the_same_checkout_is_named(server, project, tmp_path):
    ours, neighbour = Agent(server), Agent(server, project.path / "src", "neighbour")
    elsewhere = Agent(server, Repo.create(tmp_path / "other").path, "stranger")
    elsewhere.begin()
    assert "meanwhile" not in diff_of(server, ours.turn(project, {"a.txt": "1\n"}))
    ours.begin()
    neighbour.turn(project, {"theirs": "x\n"})
    assert "Another agent (neighbour) worked in this checkout" in diff_of(server, ours.finish())


def test_an_escape_in_one_file_is_shown_as_a_sign_and_spoils_no_other(server, project):
    item = Agent(server).turn(project, {"dos.txt": "one\r\n", "red.txt": "\x1b[31m\n"})
    printed = server.run("review", "diff", item, input=b"").stdout.decode()
    assert printed.startswith("# Control characters")
    assert ("+one\r\n" in printed, "+␛[31m\n" in printed) == (True, True)
    assert "+\x1b[31m\n" in patch_of(server, item)


def test_outside_git_it_says_so(server):
    item = Agent(server).turn(Repo(server.project), {"a": "1\n"})
    assert "is not in a git repository" in diff_of(server, item)


def test_a_folder_that_the_repository_ignores_has_no_diff(server, project):
    project.write({".gitignore": "scratch/\n", "scratch/x": ""})
    item = Agent(server, project.path / "scratch").turn(project, {"scratch/x": "1\n"})
    assert "ignores" in diff_of(server, item)


def test_a_completion_with_no_start_has_no_diff(server, project):
    assert "its start was not reported" in diff_of(server, Agent(server).finish())


@pytest.mark.parametrize(("edit_early", "said"), [(True, "not taken in time"), (False, "+two")])
def test_a_slow_start_snapshot_counts_only_if_no_edit_beat_it(
    home, project, install, edit_early, said
):
    gate = home.root / "gate"
    install("git", f'until [ -e {gate} ]; do sleep 0.02; done; exec {shutil.which("git")} "$@"')
    agent = Agent(home.start())
    home.report(agent.pane, "working")
    if edit_early:
        project.write({"src/b.py": "early\n"})
    gate.touch()
    wait_until(agent.recorded_turns)
    project.write({"a.txt": "two\n"})
    answer = diff_of(home, agent.finish())
    assert said in answer
    assert ("diff --git" in answer) != edit_early


def test_an_edit_between_a_spooled_answer_and_the_next_server_is_not_the_turns(server, project):
    agent = Agent(server)
    agent.begin()
    server.kill()
    complete = ("terminal", "complete", "--agent-id", "bot", "--hook-stdin")
    server.run(*complete, input="Done.", env=server.variables(agent.pane))
    time.sleep(0.1)  # a report's time is known only to a clock tick
    project.write({"a.txt": "the user's edit\n"})
    (item,) = server.start().json("review", "list")
    assert "diff --git" not in diff_of(server, item["id"])


def test_snapshots_can_be_turned_off(home, project):
    home.configure("[snapshots]\nenabled = false\n")
    item = Agent(home.start()).turn(project, {"a.txt": "two\n"})
    assert "snapshots.enabled" in diff_of(home, item)
    assert not list(home.data.glob("snapshots/*/objects"))


def test_old_snapshots_are_pruned(server, project):
    item = Agent(server).turn(project, {"a.txt": "two\n"})
    server.configure("[snapshots]\nmax_age_days = 0\n")
    server.json("server", "stop")
    server.start()
    wait_until(lambda: not list(server.data.glob("snapshots/*/")))
    assert "pruned" in diff_of(server, item)
    assert server.json("review", "show", item)["text"] == "Done."


def test_the_oldest_turns_go_when_snapshots_outgrow_their_limit(home, project):
    home.configure("[snapshots]\nmax_megabytes = 1\n")
    agent, chance = Agent(home.start()), random.Random(1)
    items = [agent.turn(project, {"a.txt": chance.randbytes(200_000).hex()}) for _ in range(6)]
    wait_until(lambda: "pruned" in diff_of(home, items[0]))
    assert "diff --git" in patch_of(home, items[-1])


def test_a_damaged_store_is_replaced(server, project):
    agent = Agent(server)
    item = agent.turn(project, {"a.txt": "two\n"})
    for file in server.data.glob("snapshots/*/objects/*/*"):
        file.unlink()
        file.write_bytes(b"")
    assert "cannot be read" in diff_of(server, item)
    wait_until(lambda: not list(server.data.glob("snapshots/*/")))
    assert "-two\n+three\n" in patch_of(server, agent.turn(project, {"a.txt": "three\n"}))


def test_the_turns_since_a_reviewed_one():
    history = TurnHistory()
    for number, pane in enumerate("abaaba"):
        history.put(RecordedTurn(str(number), pane, "bot", number, number + 0.5))

    def since(reviewed):
        return [turn.id for turn in history.leading_up_to(history.get("3"), reviewed)]

    assert (since(None), since("0"), since("2")) == (["0", "2", "3"], ["2", "3"], ["3"])
    assert (since("3"), since("pruned")) == (["0", "2", "3"], ["0", "2", "3"])
