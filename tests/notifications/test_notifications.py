import json
import sys

import pytest

from tests.support import wait_until

RECORDER = (
    "import json, os, sys; facts = {k[16:]: v for k, v in os.environ.items() if 'NOTIFY' in k};"
    "open(sys.argv[1], 'a').write(json.dumps(facts) + chr(10))"
)


@pytest.fixture
def start(home):
    """Start a server whose notification command keeps what it is told, for `home.told()`."""
    log = home.root / "told.jsonl"
    log.touch()
    home.told = lambda: [json.loads(line) for line in log.read_text().split("\n")[:-1]]

    def start(settings="merge_seconds = 0"):
        command = json.dumps([sys.executable, "-IS", "-c", RECORDER, str(log)])
        home.configure(f"[notifications]\ncommand = {command}\n{settings}\n")
        return home.start()

    return start


def answer(server, pane, text):
    server.report(pane, "complete", payload={"vibelinkFinalResponse": text})


def test_the_command_runs_while_detached_and_an_answer_stays_text(start):
    server = start()
    pane = server.create("cat")
    answer(server, pane, "$(touch owned); done")
    (told,) = wait_until(server.told)
    assert told["BODY"] == "$(touch owned); done"
    assert (told["KIND"], told["PANE_ID"], told["ATTACHED"]) == ("finished", pane["id"], "0")
    assert server.json("review", "show", told["ITEM_ID"])["agent"] == told["AGENT"] == "bot"


def test_a_hidden_agent_gives_a_toast_a_title_a_bell_and_a_desktop_notification(start):
    server = start()
    hidden, shown = server.create("cat"), server.create("cat")
    terminal = server.attach()
    server.json("terminal", "focus", "--pane", shown["id"])
    answer(server, shown, "Seen already.")
    before = len(terminal.output)
    server.report(hidden, "waiting", payload={"message": "[bold]rm -r dist"})
    terminal.wait_for("bot is waiting")
    terminal.wait_until(lambda: terminal.terminal.title == "1 waiting · VibeLink")
    terminal.wait_until(lambda: b"rm -r dist\x1b\\\x07" in terminal.output[before:])
    assert b"\x1b]9;bot is waiting" in terminal.output
    assert [told["KIND"] for told in wait_until(server.told)] == ["waiting"]


def test_a_vte_terminal_is_told_through_notify_send_and_the_text_stays_text(start, tmp_path):
    program, said = tmp_path / "notify-send", tmp_path / "said"
    program.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > {said}.new; mv {said}.new {said}\n")
    program.chmod(0o755)
    server = start()
    hidden, shown = server.create("cat"), server.create("cat")
    server.attach(env={"VTE_VERSION": "8000", "PATH": f"{tmp_path}:/usr/bin:/bin"})
    server.json("terminal", "focus", "--pane", shown["id"])
    server.report(hidden, "waiting", payload={"message": r"<b>rm \n"})
    wait_until(said.exists)
    assert said.read_text().splitlines()[-1] == r"&lt;b&gt;rm \\n"


def test_each_kind_and_channel_can_be_turned_off(start):
    off = ["on_finished", "toast", "title", "bell", "desktop"]
    server = start("\n".join(["merge_seconds = 0", *(f"{name} = false" for name in off)]))
    hidden, shown = server.create("cat"), server.create("cat", flags=["--title", "shown"])
    terminal = server.attach()
    answer(server, hidden, "Not worth telling.")
    server.report(hidden, "waiting")
    assert [told["KIND"] for told in wait_until(server.told)] == ["waiting"]
    server.send(shown, "all drawn")
    terminal.wait_for("all drawn")
    assert b"is waiting" not in terminal.output
    assert "waiting" not in terminal.terminal.title


def test_a_burst_is_merged(start):
    server = start("merge_seconds = 3")
    panes = [server.create("cat") for _ in range(6)]
    for pane in panes:
        answer(server, pane, "Done.")
    wait_until(lambda: sum(int(told["COUNT"]) for told in server.told()) == len(panes))
    assert len(server.told()) < len(panes)


def test_a_broken_command_is_reported(home):
    home.configure('[notifications]\ncommand = ["no-such-notifier"]\n')
    server = home.start()
    answer(server, server.create("cat"), "Done.")
    wait_until(lambda: "no-such-notifier cannot be run" in server.run("doctor").stdout)
