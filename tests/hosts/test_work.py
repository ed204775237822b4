"""Tasks and turns on a host, by keys. This machine has a twin of each, which must stay as it is."""

import pytest

from tests.hosts.sshd import wait_for_host
from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, logged
from tests.support.repos import Repo, contents

LINES = "".join(f"line {n}\n" for n in range(1, 41))
CHECK = "echo no ok.txt; test -e ok.txt"


def prepare(home):
    (home.path / ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")
    install_stand_in(home, "claude")
    settings = f'[worktree]\ncheck = "{CHECK}"\n'
    Repo.create(home.project, {"a.txt": LINES, ".vibelink.toml": settings})


@pytest.fixture
def server(home):
    prepare(home)
    home.configure('[review.keys]\n"f5" = "task rename --title Renamed"\n')
    home.start().create()
    home.json("worktree", "create", "--branch", "add-notes", "--title", "The twin")
    twin = home.json("task", "show", "add-notes")
    before = contents(home.project), contents(twin["path"])
    yield home
    assert (contents(home.project), contents(twin["path"])) == before
    assert home.json("task", "show", "add-notes") == twin


@pytest.fixture
def box(server, machine):
    prepare(machine)
    editor = machine.root / "bin/editor"
    editor.write_text('#!/bin/sh\necho "editing $1 of ${2##*/} as $HOME"; read _\n')
    editor.chmod(0o755)
    machine.env["EDITOR"] = str(editor)
    machine.start().json("workspace", "create", "--name", "api", "--folder", machine.project)
    machine.add_to(server)
    return machine


def row_of(terminal, title):
    return next((line for line in terminal.lines[1:] if title in line), "")


def test_a_task_goes_from_the_boards_dialog_to_landed(server, box):
    terminal = server.attach(120, 30)
    terminal.prefix("tn")
    terminal.wait_for("shift+tab host")
    terminal.type("\x1b[Z")
    terminal.wait_for("New task in box:api")
    terminal.type("Add notes\n!write notes.txt hello\r")
    terminal.wait_for("(add-notes → main)")
    terminal.escape()
    terminal.wait_until(
        lambda: {"box", "ready", "+1"} <= set(row_of(terminal, "Add notes").split())
    )
    terminal.type("/box\rd")
    terminal.wait_for("notes.txt")
    terminal.wait_for("hello")
    terminal.type("q")
    terminal.wait_for("n new task")
    terminal.type("L")
    terminal.wait_for("Approve the check on box")
    terminal.wait_for(CHECK)
    terminal.type("y")
    terminal.wait_for("F have it fixed")
    terminal.type("F")
    wait_until(lambda: any("no ok.txt" in prompt for prompt in logged(box.root, "prompt")))
    terminal.type("r!write ok.txt fine\r")
    terminal.wait_for("2 files")
    terminal.wait_until(lambda: "ready" in row_of(terminal, "Add notes"))

    box.cable.cut()
    terminal.wait_until(lambda: "offline" in row_of(terminal, "Add notes"))
    terminal.wait_for(f"box is offline. {wait_for_host(server, connected=False)['error'][:12]}")
    assert "L land" not in terminal.text
    box.cable.plugged = True
    terminal.wait_for("L land")
    terminal.type("L")
    terminal.wait_for("Landed Add notes on main.")
    assert (box.project / "notes.txt").read_text() == "hello"
    assert logged(server.root, "prompt") == []


def test_every_key_of_review_acts_on_the_host(server, box):
    prompt = "Add notes\n!run sed -i '5s/.*/five/;30s/.*/thirty/' a.txt; touch ok.txt\n!say Edited"
    task = box.json("task", "add", "--prompt", prompt)
    file = box.path / task["path"] / "a.txt"
    terminal = server.attach(160, 40)
    terminal.prefix("r")
    terminal.wait_for("Edited")
    terminal.type("d")
    terminal.wait_for("thirty")
    edited = file.read_text()
    terminal.type("}}Uh")
    terminal.wait_for("Took back 1 file.")
    assert file.read_text() == edited.replace("thirty", "line 30")
    terminal.type("n\x12")
    terminal.wait_for("Put back 1 file.")
    assert file.read_text() == edited
    file.write_text(edited.replace("five", "FIVE"))
    terminal.type("nUt")
    terminal.wait_for("Later changes clash in a.txt")
    terminal.wait_for("only the 1 clean file")

    terminal.type("no")
    terminal.wait_for(f"editing +30 of a.txt as {box.path}")
    terminal.type("\r")
    terminal.wait_gone("editing")
    terminal.prefix("r")
    terminal.wait_for("thirty")
    terminal.type("!")
    terminal.wait_gone("thirty")
    terminal.type("echo in $VIBELINK_ITEM_ID $PWD | rev\r")
    terminal.wait_for(f"in {box.json('review', 'list')[0]['id']} {task['path']}"[::-1][:100])

    revert = ("review", "revert", box.json("review", "list")[0]["id"], "--file", "a.txt")
    assert box.error(*revert, "--edit=30")["exit"] == 2
    assert box.error(*revert, "--edit=-29,2 +29,2", "--edit=-30,1 +30,1")["exit"] == 2
    approve, agent = ("task", "approve", task["id"], "--check"), box.panes()[0]
    assert box.error(*approve, CHECK, env=box.variables(agent))["code"] == "denied_capability"
    assert box.error(*approve, "another")["code"] == "conflict"

    terminal.prefix("r")
    terminal.wait_for("thirty")
    terminal.type("\x1b[15~")
    terminal.wait_for("Renamed · claude")
    terminal.type("C")
    terminal.wait_for("The repository's check, at box:")
    terminal.type("y")
    terminal.wait_for("The check of add-notes passed.")
    terminal.type("L")
    terminal.wait_for("Land add-notes on main, at box?")
    terminal.type("y")
    terminal.wait_for("add-notes has landed on main.")
    assert "FIVE" in (box.project / "a.txt").read_text()


def test_an_agent_is_started_there_found_everywhere_and_announced_once(server, box):
    told = server.root / "told"
    tell = f'["sh", "-c", "echo $VIBELINK_NOTIFY_KIND $VIBELINK_NOTIFY_WORKSPACE >> {told}"]'
    server.configure(f"[notifications]\nmerge_seconds = 0\ncommand = {tell}\n")
    terminal = server.attach(160, 40)
    terminal.prefix("a")
    terminal.click(*terminal.find("box:api"))
    terminal.wait_for("New agent in box:api")
    terminal.wait_for(str(box.project)[:30])
    terminal.type("Tidy up\n!write new.txt so far\n!hold\n!ask rm -r dist\n!say Tidied\r")
    terminal.wait_until(lambda: "box: claude" in terminal.lines[0])
    terminal.wait_until(lambda: "working" in terminal.lines[0])
    terminal.prefix("r")
    terminal.wait_for("WORKING")
    terminal.type("jd")
    terminal.wait_for("so far")
    terminal.prefix("1")
    (box.root / "go").touch()
    terminal.wait_until(lambda: "waiting" in row_of(terminal, "● claude"))
    wait_until(lambda: told.exists() and told.read_text() == "waiting box\n")

    box.cable.cut()
    terminal.wait_until(lambda: "box offline" in row_of(terminal, "⊘"))
    box.cable.plugged = True
    terminal.wait_until(lambda: "waiting" in row_of(terminal, "● claude"))
    terminal.prefix("wbox\r")
    terminal.wait_until(lambda: any("rm -r dist" in line for line in terminal.lines[1:-1]))
    assert server.json("status")["waiting"] == 1
    terminal.type("y")
    wait_until(lambda: [item["status"] for item in box.json("review", "list")] == ["read"])
    assert told.read_text() == "waiting box\n"
