"""The repository's check: its approval, its runs after turns, and what goes back to the agent."""

import psutil
import pytest

from tests.support import wait_until
from tests.support.fake_agent import FakeAgent
from tests.tasks.desk import lines


def name_check(desk, command):
    desk.main.write({".vibelink.toml": f"\ufeff[worktree]\r\ncheck = '''{command}'''\r\n"})


def approve(desk):
    pane = desk.pane_titled("approve check")
    desk.home.wait(pane, "--text", "[y/N]")
    desk.home.json("terminal", "send", "--pane", pane["id"], "--text=y", "--enter")
    wait_until(lambda: not any(p["alive"] for p in desk.home.panes() if p["id"] == pane["id"]))
    desk.home.run("terminal", "close", "--pane", pane["id"])


def turn(desk, pane, tree, files):
    desk.home.report(pane, "working")
    tree.write(files)
    desk.home.report(pane, "complete", payload={"vibelinkFinalResponse": "Done."})


def wait_for_check(desk, state, branch="topic"):
    wait_until(lambda: (desk.task(branch=branch)["check"] or {}).get("state") == state)


def is_running(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_it_runs_after_each_turn_that_changed_files_once_that_text_is_approved(desk):
    runs = desk.home.root / "runs"
    name_check(desk, f"echo $(nice) $VIBELINK_TASK_PORT >> {runs}; grep good new")
    tree = desk.new()
    pane = desk.home.create("cat", flags=["--cwd", tree.path])
    turn(desk, pane, tree, {"new": "good\n", ".vibelink.toml": "[worktree]\ncheck = 'true'\n"})
    desk.pane_titled("approve check")
    assert "approval" in desk.refusal("land", code="denied_capability")
    assert not runs.exists()
    approve(desk)
    wait_for_check(desk, "passed")
    turn(desk, pane, tree, {})
    assert desk.task()["check"]["state"] == "passed"
    tree.write({"new": "bad\n"})
    assert desk.task()["check"]["state"] == "stale"
    turn(desk, pane, tree, {})
    wait_for_check(desk, "failed")
    niceness = min(19, psutil.Process().nice() + 10)
    assert runs.read_text() == f"{niceness} 4010\n" * 2
    name_check(desk, "echo changed")
    assert "approval" in desk.refusal("check", code="denied_capability")


def test_a_failure_ends_with_the_output_as_text(desk):
    desk.new()
    assert "no check" in desk.refusal("check", code="not_found")
    noisy = r"seq 9999; printf '\033[31m[b]red\033[m\a\n10%%\r100%%\n' >&2; exit 3"
    message = desk.refusal("check", "--check", noisy, code="check_failed")
    assert message.startswith("The check of topic failed with status 3.")
    assert message.endswith("9999\n[b]red␇\n100%")
    desk.home.json("server", "restart")
    assert desk.task()["check"]["exitCode"] == 3


def test_a_check_that_hangs_or_floods_is_stopped(desk):
    desk.new("topic", {"new": "1\n"})
    assert "500 MB of output" in desk.refusal("land", "--check", "yes", code="check_failed")
    assert psutil.Process(desk.home.pid).memory_info().rss < 300e6
    desk.home.configure("[tasks]\ncheck_minutes = 0.02\n")
    hangs = f"sleep 600 & echo $! > {desk.home.root}/pid; wait"
    assert "stopped after 1s" in desk.refusal("land", "--check", hangs, code="check_failed")
    wait_until(lambda: not is_running(desk.home.root / "pid"))
    assert len(desk.subjects()) == 1


def test_a_check_does_not_outlive_the_server(desk):
    desk.new()
    pid = desk.home.root / "pid"
    caller = desk.home.spawn("task", "check", "topic", "--check", f"echo $$ > {pid}; sleep 600")
    wait_until(lambda: pid.exists() and pid.read_text())
    desk.home.kill()
    wait_until(lambda: not is_running(pid))
    caller.communicate()


def test_only_a_few_run_at_a_time(desk):
    desk.home.configure("[tasks]\nchecks_at_once = 1\n")
    alone = f"mkdir {desk.home.root}/lock; sleep 0.5; rmdir {desk.home.root}/lock"
    names = [name for name in "xyz" if desk.new(name)]
    runs = [desk.home.spawn("task", "check", name, "--check", alone) for name in names]
    assert [run.communicate()[0] for run in runs] == [f"The check of {n} passed.\n" for n in names]


@pytest.mark.parametrize(
    ("theirs", "told"), [({"a.txt": lines(n1="uno")}, "- a.txt"), ({"new": "1\n"}, "Broken!")]
)
def test_what_stopped_a_landing_goes_to_the_agent(desk, theirs, told):
    tree = desk.new("topic", {"a.txt": lines(n1="one")})
    assert "no failed check" in desk.refusal("fix")
    desk.advance(theirs)
    assert desk.home.error("task", "land", "topic", "--check", "echo Broken!; false")["exit"] == 6
    assert "No agent" in desk.refusal("fix", code="not_found")
    agent = FakeAgent(desk.home, desk.home.root, cwd=tree.path)
    agent.wait_for_state("idle")
    desk.task("fix")
    (prompt,) = wait_until(lambda: agent.prompts)
    assert told in prompt
    assert "rebase on main" in prompt


def test_failures_go_back_by_themselves_for_the_rounds_that_are_set(desk):
    desk.home.configure("[tasks]\nfix_rounds = 2\n")
    name_check(desk, "date +%N > stamp; echo Broken; false")  # so that each turn has new files
    tree = desk.new("topic", {"new": "1\n"})
    desk.refusal("check", code="denied_capability")
    approve(desk)
    terminal = desk.home.attach(120, 24)
    agent = FakeAgent(desk.home, desk.home.root, cwd=tree.path)
    agent.prompt("Go")
    terminal.wait_for("its rounds are used up")
    assert ["Broken" in prompt for prompt in agent.prompts] == [False, True, True]
