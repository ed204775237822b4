"""A prompt goes in only when the agent can take it."""

import os
import re
import shlex
import signal
import sys

import pytest

from tests.support import Home, wait_until
from tests.support.fake_agent import COMMAND

START, END = "\x1b[200~", "\x1b[201~"


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("guards"))
    yield home.start()
    home.close()
    assert "  File " not in home.log, home.log


@pytest.fixture
def server(shared_server):
    """Each test here stays within its own panes, so one server does for all."""
    yield shared_server
    for pane in shared_server.panes():
        shared_server.json("terminal", "close", "--pane", pane["id"])


def test_a_prompt_is_one_paste_and_a_separate_enter(agent):
    text = "첫 줄\n" + "long line " * 1000 + "end"
    assert agent.prompt(text)["delivery"] == "delivered"
    assert agent.reads == [START + text + END, "\r"]
    assert agent.queue == []


def test_text_cannot_end_the_paste(agent):
    agent.prompt(f"a{END}\rb\x03")
    assert agent.prompts == ["a␛[201~\nb␃"]


def test_without_bracketed_paste_it_is_one_line(start_agent):
    agent = start_agent("--no-paste")
    agent.prompt("one\ntwo\tthree")
    assert agent.reads == ["one two three", "\r"]


def test_a_starting_agent_gets_it_once_it_is_ready(start_agent):
    agent = start_agent("--slow-start")
    assert agent.prompt("hello")["delivery"] == "queued"
    agent.signal("start")
    agent.wait_for_prompts("hello")


def test_prompts_queue_behind_work_in_order_and_can_be_cancelled(agent, server):
    agent.prompt("!hold")
    replies = [agent.prompt(text) for text in ("one", "two", "three")]
    assert [reply["delivery"] for reply in replies] == ["queued"] * 3
    assert replies[0]["reason"] == "the agent is working"
    assert "two" in server.run("queue", "list").stdout
    server.json("queue", "cancel", replies[1]["promptId"])
    agent.signal()
    agent.wait_for_prompts("!hold", "one", "three")


def test_it_never_answers_a_dialog_and_the_answer_is_no_draft(agent):
    agent.prompt("!ask rm -r dist")
    agent.wait_for_state("waiting")
    assert "dialog" in agent.prompt("do not run that")["reason"]
    assert agent.logged("approved") == []
    agent.type("y")
    agent.wait_for_prompts("!ask rm -r dist", "do not run that")


def test_enter_is_withheld_if_a_dialog_opens_after_the_paste(agent, server):
    agent.signal("stall")
    sender = server.spawn("agent", "prompt", "--pane", agent.id, "--text", "no, do not")
    wait_until(lambda: agent.logged("stalled"))
    server.report(agent.pane, "waiting", "fake")
    agent.signal()
    assert "unconfirmed" in sender.communicate()[0]
    assert agent.reads == [f"{START}no, do not{END}"]
    assert agent.queue[0]["text"] == "no, do not"


def test_keys_typed_between_paste_and_enter_come_after_the_enter(agent, server):
    agent.signal("stall")
    sender = server.spawn("agent", "prompt", "--pane", agent.id, "--text", "go")
    wait_until(lambda: agent.logged("stalled"))
    agent.type("mine")
    agent.signal()
    sender.communicate()
    assert agent.prompts == ["go"]
    agent.prompt("next")
    agent.wait_for_reason("draft")
    assert "".join(agent.reads) == f"{START}go{END}\rmine"


@pytest.mark.parametrize(
    ("flags", "ending", "prompts"),
    [
        (["--no-echo"], "\x7f" * 5, ["go"]),
        (["--no-echo"], "\r", ["draft", "go"]),
        (["--suggestion", "draft"], "\x1b", ["go"]),
    ],
)
def test_a_draft_holds_until_it_is_erased_or_submitted(start_agent, flags, ending, prompts):
    agent = start_agent(*flags)
    agent.type("draft")
    assert "draft" in agent.prompt("go")["reason"]
    agent.type(ending)
    agent.wait_for_prompts(*prompts)


def test_a_draft_typed_in_a_real_terminal_while_the_agent_works(agent, server):
    terminal = server.attach()
    server.json("terminal", "focus", "--pane", agent.id)
    agent.prompt("!hold")
    terminal.type("half a thought")
    terminal.wait_for("> half a thought")
    agent.prompt("go")
    agent.signal()
    agent.wait_for_reason("draft")
    terminal.type("\x15")
    agent.wait_for_prompts("!hold", "go")


def test_a_prompt_that_the_agent_put_back_is_a_draft(agent, server):
    server.error("agent", "prompt", "--pane", agent.id, "--text", "!restore", "--wait")
    assert "draft" in agent.prompt("go")["reason"]
    agent.type("\x1b")
    agent.wait_for_prompts("!restore", "go")


@pytest.mark.parametrize(("ending", "word"), [("\x1b", "interrupted"), (None, "failed")])
def test_an_interrupt_or_failure_pauses_the_queue_until_released(agent, server, ending, word):
    first = "!hold\n!fail Rate limit"
    agent.prompt(first)
    agent.prompt("next")
    agent.type(ending) if ending else agent.signal()
    assert agent.wait_for_reason(word)["paused"]
    assert agent.prompt("later")["reason"] == "an earlier prompt is paused"
    assert agent.prompts == [first]
    server.json("queue", "release", "--pane", agent.id)
    agent.wait_for_prompts(first, "next", "later")


def test_a_reply_to_a_failure_is_not_paused_by_it(agent):
    assert agent.prompt("!fail Rate limit", "--wait")["kind"] == "error"
    assert agent.prompt("try again")["delivery"] == "delivered"


def test_nothing_is_typed_into_the_shell_that_an_agent_left(start_agent, server):
    agent = start_agent(in_shell=True)
    agent.prompt("!hold\n!exit")
    agent.prompt("touch typed-into-the-shell")
    agent.signal()
    agent.wait_for_reason("exited")
    refusal = server.error("agent", "prompt", "--pane", agent.id, "--text", "touch that")
    assert refusal["code"] == "conflict"
    assert "touch" not in agent.screen


@pytest.mark.parametrize("afterwards", ["exec sh", "bash"])
def test_nor_into_a_shell_that_a_wrapper_starts_after_it(server, tmp_path, afterwards):
    program = shlex.join([*COMMAND, "--folder", str(tmp_path)])
    pane = server.create("sh", "-c", f"{program}; PS1='$ ' {afterwards}; true")
    wait_until(lambda: server.pane(pane)["state"] == "idle")
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
    server.wait(pane, "--text", "$")
    assert server.error("agent", "prompt", "--pane", pane["id"], "--text", "x")["exit"] == 6


def test_nor_when_the_reports_came_from_outside_the_pane(server):
    pane = server.create()
    server.send(pane, "cat")
    wait_until(lambda: server.pane(pane)["title"] == "cat")
    server.report(pane, "working")
    server.json("agent", "prompt", "--pane", pane["id"], "--text", "for the agent")
    server.json("terminal", "send", "--pane", pane["id"], "--key", "ctrl+d")
    wait_until(lambda: server.pane(pane)["title"] == "bash")
    server.report(pane, "complete", payload={"vibelinkFinalResponse": "Bye."})
    wait_until(
        lambda: re.search(
            "foreground|exited", server.run("queue", "list", "--pane", pane["id"]).stdout
        )
    )
    assert "for the agent" not in server.read(pane)


def test_a_suspended_agent_gets_nothing(start_agent, server):
    agent = start_agent(in_shell=True)
    os.kill(agent.logged("pid")[0], signal.SIGSTOP)
    wait_until(lambda: "Stopped" in agent.screen)
    assert server.error("agent", "prompt", "--pane", agent.id, "--text", "x")["exit"] == 6


def test_an_ignored_enter_is_unconfirmed_and_repeated_only_when_asked(agent, server):
    agent.signal("deaf")
    reply = agent.prompt("hello")
    assert reply["delivery"] == "unconfirmed"
    assert "draft" in agent.prompt("second")["reason"]
    assert agent.reads == [f"{START}hello{END}", "\r"]
    (agent.folder / "deaf").unlink()
    server.json("queue", "resend", reply["promptId"])
    agent.wait_for_prompts("hello", "second")


def test_a_line_that_the_terminal_would_cut_is_not_sent(server):
    pane = server.create(sys.executable, "-c", "input()")
    server.report(pane, "idle")
    reply = server.json("agent", "prompt", "--pane", pane["id"], "--text", "x" * 5000)
    assert "too long" in reply["reason"]


@pytest.mark.skipif(sys.platform != "linux", reason="other terminals keep shorter lines")
def test_a_program_that_reads_by_lines_gets_the_longest_line_whole(server):
    pane = server.create(sys.executable, "-c", "print('got', len(input())); input()")
    server.report(pane, "idle")
    server.json("agent", "prompt", "--pane", pane["id"], "--text", "x" * 4095, "--timeout", 1)
    server.wait(pane, "--text", "got 4095")


SLOW_HOOK = """
import os, subprocess, tty
tty.setraw(0)
print("up", flush=True)
os.read(0, 100)
hook = 'sleep 0.6; "$VIBELINK_CLI_EXE" terminal state --agent-id bot --state waiting'
subprocess.run(["sh", "-c", hook])
print("the dialog got", os.read(0, 100), flush=True)
"""


def test_enter_waits_for_a_hook_that_is_slow_to_tell_of_a_dialog(server):
    pane = server.create(sys.executable, "-c", SLOW_HOOK)
    server.wait(pane, "--text", "up")
    server.report(pane, "idle")
    reply = server.json("agent", "prompt", "--pane", pane["id"], "--text", "do not run that")
    assert reply["delivery"] == "unconfirmed"
    server.json("terminal", "send", "--pane", pane["id"], "--text", "n")
    server.wait(pane, "--text", "the dialog got b'n'")


def test_a_report_after_the_agent_has_left_does_not_open_its_shell_to_prompts(start_agent, server):
    agent = start_agent(in_shell=True)
    agent.prompt("!exit")
    agent.wait_for_state(None)
    server.report(agent.pane, "idle")
    assert "shell" in server.error("agent", "prompt", "--pane", agent.id, "--text", "x")["message"]


def test_nor_does_a_first_report_that_outlived_its_agent(server):
    pane = server.create()
    server.send(pane, "echo agent-$((6*7))")
    server.wait(pane, "--regex", r"agent-42\n\$")
    item = server.report(pane, "complete", payload={"vibelinkFinalResponse": "Bye."})["itemId"]
    assert "shell" in server.error("review", "reply", item, "--text", "touch that")["message"]


def test_bad_requests_say_what_is_wrong(agent, server):
    assert server.error("agent", "prompt", "--pane", agent.id, "--text", " ")["exit"] == 2
    assert server.error("agent", "prompt", "--pane", "nowhere", "--text", "x")["exit"] == 4
    assert server.error("queue", "cancel", "9999")["exit"] == 4
    shell = server.create()
    assert (
        "shell" in server.error("agent", "prompt", "--pane", shell["id"], "--text", "x")["message"]
    )


@pytest.mark.parametrize("wrapping", ["{}", f"{START}{{}}\r{END}"])
def test_a_large_paste_is_a_draft(start_agent, server, wrapping):
    agent = start_agent("--no-echo")
    text = wrapping.format("word " * 2000)
    server.json("terminal", "send", "--pane", agent.id, "--text", "-", input=text.encode())
    assert "draft" in agent.prompt("go")["reason"]
