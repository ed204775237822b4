import os
import signal

import psutil
import pytest

from tests.support import wait_until


@pytest.fixture
def demo(home):
    home.temporary = home.root / "tmp"
    home.temporary.mkdir()
    terminal = home.attach(80, 24, args=["demo"], env={"TMPDIR": str(home.temporary)}, ready=False)
    terminal.wait_for("scripted")
    return terminal


def demo_processes(home):
    (lock,) = home.temporary.glob("*/.vibelink/server.lock")
    server = psutil.Process(int(lock.read_text()))
    return [server, *server.children(recursive=True)]


def assert_nothing_is_left(home, processes):
    wait_until(lambda: not any(home.temporary.iterdir()))
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in processes))
    assert not home.data.exists()
    assert [path.name for path in home.path.iterdir()] == [".bashrc"]
    assert not any(home.project.iterdir())


def test_the_guide_leads_through_the_whole_loop(demo, home):
    processes = demo_processes(home)
    demo.wait_for("▸ 2")
    demo.prefix("r")
    demo.wait_for("May I run this?")
    demo.type("\r")
    demo.wait_for("keys go to tidybot")
    demo.type("y")
    demo.wait_for("Removed two")
    demo.type("/bitter\r")
    demo.wait_for("black tea")
    demo.type("d")
    demo.wait_for("TEAS[kind]")
    demo.wait_for("teapot/brew.py")
    demo.type("r")
    demo.wait_for("Reply to bugbot")
    demo.type("Add jasmine\r")
    demo.prefix("t")
    demo.wait_for("n new task")
    demo.type("/Fix the bitter\r")
    demo.wait_for("Noted!")
    demo.wait_for("check ✓")
    demo.type("L")
    demo.wait_for("Landed Fix the bitter tea")
    assert "Add jasmine" in (next(home.temporary.iterdir()) / "teapot/NOTES.md").read_text()
    demo.type("/\x15tip\r")
    demo.wait_for("The README now says")
    demo.prefix("d")
    assert demo.wait_exit() == 0
    assert "has removed itself" in demo.text
    assert not any(home.temporary.iterdir())
    assert_nothing_is_left(home, processes)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_it_removes_itself_however_it_ends(demo, home, number):
    processes = demo_processes(home)
    os.kill(demo.pid, number)
    assert_nothing_is_left(home, processes)


def test_it_needs_a_terminal(home):
    assert "needs a terminal" in home.error("demo")["message"]
