"""`kill -9` at each step of a landing, sync, discard or restore: all of it happens, or none."""

import itertools
import os
import shutil

import psutil
import pytest

from tests.support import wait_until
from tests.tasks.desk import lines, state
from tests.tasks.test_landing import messy_task

# Stands in for git. It kills the server right after the nth command that can write.
COUNTING_GIT = """
case " $* " in
  *" reset "*|*" commit "*|*" rebase "*|*" merge "*|*" cherry-pick "*|*" update-ref "*) ;;
  *" worktree add "*|*" read-tree --reset "*|*" branch "*|*" symbolic-ref "*) ;;
  *" --remove-section "*|*" rev-parse HEAD HEAD^{{tree}} "*) ;;
  *) exec {git} "$@" ;;
esac
{git} "$@"; status=$?
if [ -e {fuse} ] && [ "$PPID" = "$(cat {fuse}.pid)" ]; then
  left=$(($(cat {fuse}) - 1)); echo $left > {fuse}
  [ $left = 0 ] && rm {fuse} && kill -9 $PPID
fi
exit $status
"""


def everything(desk, tree):
    tasks = desk.home.json("task", "list")
    return {
        "task": [task["status"] for task in tasks][-1],
        "files": tree.path.exists() and {**state(tree), "head": tree.git("log", "--format=%s %T")},
        "main": (state(desk.main)["files"], state(desk.main)["status"], desk.subjects()),
        "branches": desk.main.branches(),
        "worktrees": desk.main.git("worktree", "list").count("\n"),
    }


def crash_at_each_step(desk, install, git_folder, command):
    home, fuse = desk.home, desk.home.root / "fuse"
    (home.root / "bin/git").unlink()
    install("git", COUNTING_GIT.format(git=f"{git_folder}/git", fuse=fuse))
    tree = messy_task(desk)
    tree.write({".env": None})
    desk.advance({"a.txt": lines(n9="nine"), "theirs": "1\n"})
    if command == "restore":
        desk.task("discard")
    flags = {"failing land": ["--check", "false"], "land": ["--check", "true"]}.get(command, [])
    before, seen = everything(desk, tree), []
    home.json("server", "stop")
    folders = {folder: home.root / f"{folder.name}.copy" for folder in (home.project, home.data)}
    for folder, copy in folders.items():
        shutil.copytree(folder, copy, symlinks=True)
    home.start()
    for step in itertools.count(1):
        fuse.with_suffix(".pid").write_text(str(home.pid))
        fuse.write_text(str(step))
        home.run("task", command.split()[-1], "topic", *flags)
        if fuse.exists():
            break
        wait_until(lambda: home.pid is None)
        home.start()
        seen.append(everything(desk, tree))
        if seen[-1] != before:
            home.json("server", "stop")
            for folder, copy in folders.items():
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(copy, folder, symlinks=True)
            home.start()
    fuse.unlink()
    after = everything(desk, tree)
    assert (after == before) == (command == "failing land")
    assert len(seen) >= 2
    for step, found in enumerate(seen, 1):
        assert found in (before, after), f"step {step}"


COMMANDS = ["land", "failing land", "sync", "discard", "restore"]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_crash_leaves_the_state_before_or_after(desk, install, git_folder, command):
    crash_at_each_step(desk, install, git_folder, command)


@pytest.mark.soak
@pytest.mark.timeout(600)
@pytest.mark.parametrize("command", COMMANDS)
def test_so_it_does_with_every_git(desk, install, git_folder, every_git, command):
    crash_at_each_step(desk, install, git_folder, command)


@pytest.mark.parametrize("hook", ["pre-commit", "post-checkout", "post-rewrite"])
@pytest.mark.parametrize("how", ["kill", "stop"])
def test_the_server_ends_while_git_is_in_a_hook(desk, hook, how):
    tree = messy_task(desk)
    desk.advance({"a.txt": lines(n9="nine")})
    before = everything(desk, tree)
    desk.hook(hook, f"touch {desk.home.root}/inside; trap '' HUP; sleep 600")
    layout = (desk.home.data / "layout.json").read_bytes()
    landing = desk.home.spawn("task", "land", "topic")
    wait_until((desk.home.root / "inside").exists)
    desk.home.kill() if how == "kill" else desk.home.json("server", "stop")
    landing.communicate()
    (desk.home.data / "layout.json").write_bytes(layout)  # as if git's tab had yet to be saved
    desk.home.start()
    assert (everything(desk, tree), desk.home.panes()) == (before, [])


@pytest.mark.parametrize("command", ["land", "sync", "discard"])
def test_a_full_disk_loses_nothing(desk, command):
    tree = messy_task(desk)
    tree.write({"large": os.urandom(50_000)})
    desk.advance({"theirs": "1\n"})
    before = everything(desk, tree)
    limit = (psutil.RLIMIT_FSIZE, (100, psutil.RLIM_INFINITY))
    psutil.Process(desk.home.pid).rlimit(*limit)
    desk.home.expects_failures = True
    desk.refusal(command)
    desk.home.kill()
    desk.home.start()
    assert everything(desk, tree) == before
