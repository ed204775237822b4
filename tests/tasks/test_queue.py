"""`task add`: ten prompts, and then walk away."""

import json

import pytest

from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, logged


@pytest.fixture
def server(home, project, git_identity):
    install_stand_in(home, "claude")
    home.configure("[tasks]\nmax_at_work = 1\nmax_unread = 2\n")
    return home.start()


def add(server, branch, prompt, *flags):
    return server.json("task", "add", "--branch", branch, "--prompt", prompt, *flags)


def statuses(server):
    return {task["branch"]: task["status"] for task in server.json("task", "list")}


def wait_for_items(server, count):
    wait_until(lambda: len(server.json("review", "list")) == count)


def changed_files(server, branch):
    return [file["path"] for file in server.json("task", "diff", branch)["files"]]


def test_a_task_starts_at_once_where_there_is_room(server, project):
    task = server.json("task", "add", "--prompt", "Add the notes\n!write notes.txt hello")
    assert (task["status"], task["title"], task["base"]) == ("open", "Add the notes", "main")
    assert len(task["paneIds"]) == 1
    wait_for_items(server, 1)
    assert changed_files(server, task["branch"]) == ["notes.txt"]
    assert not (project.path / "notes.txt").exists()


def test_the_queue_outruns_neither_the_machine_nor_its_reader(server):
    add(server, "one", "One\n!hold")
    second = add(server, "two", "Two")
    assert (second["status"], second["waitsFor"]) == ("queued", "waits for a slot")
    add(server, "three", "Three")
    (server.root / "go").touch()
    wait_for_items(server, 2)
    wait_until(lambda: all(pane["state"] == "idle" for pane in server.panes()))
    assert add(server, "four", "Four")["waitsFor"] == "waits for you to read"
    assert statuses(server) == {"one": "open", "two": "open", "three": "queued", "four": "queued"}

    server.json("review", "done", server.json("review", "list")[0]["id"])
    wait_for_items(server, 3)
    assert [prompt.split()[0] for prompt in logged(server.root, "prompt")] == [
        "One",
        "Two",
        "Three",
    ]


def test_a_task_that_follows_another_starts_from_its_landed_work(server):
    add(server, "first", "First\n!write first.txt 1")
    wait_for_items(server, 1)
    later = add(server, "later", "Later\n!run cp first.txt copy.txt", "--after", "first")
    assert (later["status"], later["waitsFor"]) == ("queued", "after First")
    server.json("task", "land", "first")
    wait_for_items(server, 2)
    assert changed_files(server, "later") == ["copy.txt"]


def test_the_queue_survives_a_crash_and_starts_each_task_once(server):
    add(server, "first", "First\n!write first.txt 1")
    wait_for_items(server, 1)
    add(server, "later", "Später: $(touch x) [b]", "--after", "first")
    server.kill()
    server.start()
    assert statuses(server)["later"] == "queued"
    server.json("task", "land", "first")
    wait_for_items(server, 2)
    assert logged(server.root, "prompt").count("Später: $(touch x) [b]") == 1


def test_a_queued_task_can_be_started_now_or_taken_out(server):
    add(server, "one", "One\n!hold")
    add(server, "two", "Two")
    add(server, "three", "Three")
    assert server.json("task", "start", "three")["status"] == "open"
    assert server.error("task", "start", "three")["code"] == "conflict"
    server.json("task", "discard", "two")
    assert statuses(server) == {"one": "open", "three": "open"}
    stored = server.data / "task-queue.json"
    wait_until(lambda: json.loads(stored.read_text())["queued"] == [])


def test_a_failed_start_keeps_the_prompt_and_lets_the_next_go(server, project):
    project.git("branch", "release")
    add(server, "one", "One\n!hold")
    add(server, "two", "Two", "--base", "release")
    add(server, "three", "Three")
    project.git("branch", "-D", "release")
    (server.root / "go").touch()
    wait_for_items(server, 2)
    assert statuses(server) == {"one": "open", "two": "queued", "three": "open"}
    project.git("branch", "release")
    server.json("task", "start", "two")
    wait_for_items(server, 3)


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--prompt", " \n"], "invalid_arguments", "empty"),
        (["--prompt", "x", "--agent", "nobody"], "not_found", "nobody"),
        (["--prompt", "x", "--after", "nothing"], "not_found", "nothing"),
        (["--prompt", "x", "--branch", "a..b"], "invalid_arguments", "a..b"),
    ],
)
def test_a_refused_task_leaves_nothing(server, project, flags, code, cause):
    error = server.error("task", "add", *flags)
    assert error["code"] == code
    assert cause in error["message"]
    assert server.json("workspace", "list") == []
    assert project.git("worktree", "list").count("\n") <= 1


def test_a_newer_queue_is_refused_and_left_alone(server):
    server.json("server", "stop")
    stored = server.data / "task-queue.json"
    stored.write_text('{"version": 99}')
    assert "newer" in server.start().error("task", "add", "--prompt", "x")["message"]
    server.json("server", "stop")
    assert stored.read_text() == '{"version": 99}'


def test_a_script_waits_for_a_task_that_is_still_queued(server):
    add(server, "one", "One\n!hold")
    add(server, "two", "Two\n!say Finished")
    assert server.error("task", "wait", "two", "--timeout", 0.3)["code"] == "timeout"
    waiting = server.spawn("--json", "task", "wait", "two")
    (server.root / "go").touch()
    result = json.loads(waiting.communicate(timeout=60)[0])["result"]
    assert (result["state"], result["answer"]) == ("idle", "Finished")
    assert server.json("review", "show", result["itemId"])["status"] == "read"
