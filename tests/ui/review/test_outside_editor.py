"""Writing a reply in $EDITOR."""

from pathlib import Path

import pytest

from tests.support import wait_until
from tests.support.fake_agent import FakeAgent
from tests.ui.review.scene import answer, open_review

APPEND = "printf ', edited\\nin two lines\\n' >> \"$1\""


def start_editing(server, script):
    editor = server.root / "editor"
    editor.write_text(f"#!/bin/sh\n{script}\n")
    editor.chmod(0o755)
    outer = open_review(server, cols=250, env={"EDITOR": str(editor), "TMPDIR": str(server.root)})
    outer.type("rBegun here\x07")
    return outer


def left_behind(server):
    return list(server.root.glob("vibelink-reply-*"))


def test_a_reply_is_written_in_the_editor(server):
    agent = FakeAgent(server, server.root)
    agent.prompt("hello", "--wait")
    outer = start_editing(server, APPEND)
    outer.wait_for("in two lines")
    outer.type("\r")
    wait_until(lambda: agent.prompts[1:] == ["Begun here, edited\nin two lines"])
    assert left_behind(server) == []


def test_an_editor_that_fails_changes_nothing(server):
    answer(server, server.create("cat"), "Done.")
    outer = start_editing(server, "exit 3")
    outer.wait_for("exited with status 3")
    outer.wait_for("Begun here")


def test_what_was_saved_before_the_terminal_closed_is_in_the_draft(server):
    answer(server, server.create("cat"), "Done.")
    outer = start_editing(server, f"{APPEND}; echo saved; read key")
    outer.wait_for("saved")
    outer.process.fileobj.close()
    outer.close()
    another = server.attach()
    another.prefix("r")
    another.wait_for("in two lines")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_with_no_server_to_take_the_text_its_file_is_kept_and_named(server, ending):
    answer(server, server.create("cat"), "Done.")
    outer = start_editing(server, f"echo editing; read key; {APPEND}")
    outer.wait_for("editing")
    server.kill() if ending == "kill" else server.json("server", "stop")
    outer.type("\r")
    if ending == "kill":
        outer.wait_for("ended unexpectedly")
        outer.prefix("d")
    outer.wait_exit()
    (kept,) = left_behind(server)
    assert str(kept) in outer.text
    assert Path(kept).read_text() == "Begun here, edited\nin two lines\n"
