"""Review through a real terminal, by keyboard and by mouse."""

from contextlib import closing

import pytest

from tests.review.samples import new_item
from tests.support import wait_until
from tests.support.fake_agent import FakeAgent
from tests.ui.review.scene import (
    QUIET,
    answer,
    make_repository,
    open_review,
    selected,
    statuses,
    turn,
    working_day,
)
from vibelink_tui.review import queries
from vibelink_tui.review.database import Database


def waiting_agent(server, name, question):
    agent = FakeAgent(server, server.root, "--agent-id", name, "--prompt", f"!ask {question}")
    agent.wait_for_state("waiting")
    return agent


def wait_selected(outer, words):
    outer.wait_until(lambda: words in selected(outer))


def test_two_dialogs_and_three_answers_are_cleared_by_keyboard(server):
    first = waiting_agent(server, "ann", "rm -r dist")
    second = waiting_agent(server, "bob", "git push")
    pane = server.create("cat")
    for text in ("Alpha", "Beta", "Gamma"):
        answer(server, pane, text)
    outer = open_review(server)
    outer.wait_for("2 waiting · 3 unread")
    wait_selected(outer, "ann")
    outer.wait_for("rm -r dist")
    outer.type("\ry")
    wait_selected(outer, "bob")
    assert (first.logged("approved"), second.logged("approved")) == ([True], [])
    outer.type("\r")
    outer.wait_for("Your keys go to bob")
    outer.escape()  # the agent's Esc, and not Review's
    outer.wait_for("4 unread")  # the approved turn has answered too
    outer.wait_for("enter read")
    assert second.logged("approved") == [False]
    outer.type("\re" * 4)
    outer.wait_for("All clear")
    assert list(statuses(server).values()) == ["done"] * 4


def test_keys_typed_in_haste_never_reach_the_next_dialog(server):
    first = server.create("cat")
    server.report(first, "waiting", "ann")
    second = waiting_agent(server, "bob", "git push --force")
    outer = open_review(server)
    outer.type("\r")
    outer.wait_for("Your keys go to ann")
    moved_on = server.spawn(
        *("terminal", "state", "--agent-id", "ann", "--state", "working"),
        env=server.variables(first),
    )
    # Enter is held down from before the dialog closes until well after it.
    held = iter(range(15, -1, -1))
    outer.wait_until(
        lambda: outer.type("\ry" * 3) or ("no longer waiting" in outer.text and not next(held))
    )
    moved_on.communicate()
    wait_selected(outer, "bob")
    outer.wait_for("enter answer")
    assert second.reads == []


def test_the_prefix_takes_the_keys_back_and_a_reply_waits_out_the_dialog(server):
    agent = waiting_agent(server, "ann", "rm -r dist")
    outer = open_review(server)
    outer.type("\r")
    outer.wait_for("Your keys go to ann")
    outer.prefix("rdo not run that\r")
    outer.wait_for("Queued: the agent is waiting at a dialog")
    outer.wait_for("OUTBOX")
    outer.type("x")
    outer.wait_gone("OUTBOX")
    outer.wait_for("Draft · do not run that")
    assert (agent.reads, server.json("queue", "list")) == ([], [])


def test_a_repeated_enter_after_a_reply_does_not_answer_the_dialog(server):
    agent = waiting_agent(server, "ann", "rm -r dist")
    outer = open_review(server)
    outer.type("rdo not run that\r\r\r\r?")
    outer.wait_for("Next item, block or line")
    assert agent.reads == []
    outer.type("?k\rn")
    wait_until(lambda: agent.logged("approved") == [False])


def test_clearing_answers_in_a_rhythm_does_not_run_into_a_dialog(server):
    agent = waiting_agent(server, "ann", "rm -r dist")
    answer(server, server.create("cat"), "Alpha")
    outer = open_review(server)
    wait_selected(outer, "ann")
    outer.type("j\re\re\re\r?")
    outer.wait_for("Next item, block or line")
    assert agent.reads == []


def test_a_draft_begun_at_a_dialog_is_there_when_replying_to_the_answer(server):
    agent = waiting_agent(server, "ann", "rm -r dist")
    outer = open_review(server)
    outer.type("rthen build")
    outer.escape()
    outer.type("\ry")
    outer.wait_for("enter read")
    outer.type("r it\r")
    wait_until(lambda: agent.prompts[1:] == ["then build it"])


def test_a_pending_prefix_is_shown(server):
    outer = open_review(server)
    outer.prefix("")
    outer.wait_for("The next key is for the panes")
    outer.escape()
    outer.wait_for("? keys")


def test_a_reply_cancelled_in_the_stored_returns_to_its_answer(server):
    agent = FakeAgent(server, server.root)
    agent.prompt("hello", "--wait")
    agent.prompt("!hold")
    outer = open_review(server)
    outer.type("rlong and precious\r")
    outer.wait_for("OUTBOX")
    outer.type("j")
    wait_selected(outer, "queued")
    outer.type("x")
    outer.wait_for("Draft · long and precious")
    agent.signal()
    agent.wait_for_state("idle")
    outer.type("r, mended\r")
    outer.wait_for("took your reply")
    assert agent.prompts[2:] == ["long and precious, mended"]


def test_a_dialog_taller_than_its_space_says_how_much_is_hidden(server):
    server.report(server.create("sh", "-c", "seq 101 123; cat"), "waiting")
    outer = open_review(server, 80, 12)
    outer.wait_for("↑ 1 more")
    outer.wait_for("123")
    outer.type("b")
    outer.wait_for("↓ 1 more")
    assert "123" not in outer.text


def test_the_end_of_a_wide_command_is_folded_into_view(server):
    command = "echo " + "a" * 55 + " && rm -r END"
    pane = server.create("sh", "-c", 'echo "$0"; cat', command)
    server.report(pane, "waiting")
    open_review(server).wait_for("&& rm -r END")


def test_the_selection_stays_put_as_things_arrive(server):
    pane = server.create("cat")
    for text in ("Older", "Newer"):
        answer(server, pane, text)
    outer = open_review(server)
    outer.type("j")
    wait_selected(outer, "Older")
    answer(server, pane, "Newest")
    server.report(pane, "waiting")
    outer.wait_for("1 waiting · 3 unread")
    assert "Older" in selected(outer)


def test_reading_done_and_undoing(server):
    pane = server.create("cat")
    for text in ("One", "Two", "Three"):
        answer(server, pane, text)
    outer = open_review(server)

    def expect(keys, *wanted):
        outer.type(keys)
        wait_until(lambda: tuple(statuses(server).values()) == wanted)

    expect("\rJ", "read", "read", "unread")
    expect("e", "read", "done", "unread")
    wait_selected(outer, "One")
    expect("z", "read", "read", "unread")
    wait_selected(outer, "Two")
    expect("u", "read", "unread", "unread")
    expect("\r", "read", "read", "unread")
    expect("e", "read", "done", "unread")
    expect("u", "read", "unread", "unread")
    expect("\rE", "done", "done", "unread")
    expect("jz", "read", "read", "unread")


def test_comments_survive_a_crash_and_reach_the_agent_as_one_prompt(server):
    make_repository(server, {"app.py": "a = 1\nb = 2\n"})
    agent = FakeAgent(server, server.root, cwd=server.project)
    agent.prompt("!run sed -i.bak s/2/3/ app.py; rm *.bak\n!say First.\\n\\nSecond.", "--wait")
    outer = open_review(server)
    outer.type("\rjcReally?\rdGc왜 3?\rrSee")
    outer.type("\x1b[13;2u")  # shift+enter
    outer.paste("below\r[/]")
    outer.wait_for("[/]")
    outer.escape()
    outer.type("h")
    outer.wait_until(lambda: "✎" in selected(outer))
    server.json("review", "list")  # the store works in order, so the draft is on disk
    server.kill()
    server.start()
    agent.wait_for_state("idle")
    outer = open_review(server)
    outer.wait_for("Draft · 2 comments · See below [/]")
    outer.type("r\r")
    wait_until(lambda: len(agent.prompts) == 2)
    assert agent.prompts[1] == (
        "See\nbelow\n[/]\n\nPlease address these review comments.\n\n"
        "1. On your answer, line 3:\n> Second.\n\nReally?\n\n"
        "2. On app.py:2:\n> +b = 3\n\n왜 3?"
    )
    outer.wait_gone("Draft")


def test_a_reply_to_a_closed_pane_stays_a_draft(server):
    server.create("cat")
    pane = server.create("cat")
    answer(server, pane, "Bye")
    server.json("terminal", "close", "--pane", pane["id"])
    outer = open_review(server)
    outer.type("rprecious words\r")
    outer.wait_for("has been closed")
    outer.escape()
    outer.wait_for("Draft · precious words")
    outer.type("X")
    outer.wait_for("Press X again")
    outer.type("X")
    outer.wait_gone("precious words")


def test_a_paused_reply_is_released(server):
    agent = FakeAgent(server, server.root)
    agent.prompt("hello", "--wait")
    agent.prompt("!hold")
    outer = open_review(server)
    outer.type("rthen this\r")
    outer.wait_for("Queued: the agent is working")
    server.json("terminal", "send", "--pane", agent.id, "--key", "escape")
    outer.wait_for("Paused: the turn before it was interrupted")
    outer.type("R")
    wait_until(lambda: agent.prompts[-1] == "then this")
    outer.wait_gone("OUTBOX")


def test_an_unconfirmed_reply_is_shown_and_can_be_sent_again(server):
    pane = server.create("cat")
    turn(server, pane, "Hello", {})
    outer = open_review(server)
    outer.type("ranyone there\r")
    outer.wait_for("! Unconfirmed")
    outer.wait_for("R send again  x dismiss")
    before = server.read(pane).count("anyone there")
    outer.type("R")
    wait_until(lambda: server.read(pane).count("anyone there") > before)


def test_the_diff_since_done_spans_the_turns_after_it(server):
    make_repository(server, {"README": "x\n"})
    pane = server.create("cat")
    items = [turn(server, pane, name, {f"{name}.txt": "x\n"}) for name in ("one", "two", "three")]
    server.json("review", "done", items[0]["id"])
    outer = open_review(server)
    outer.type("d")
    outer.wait_for("three.txt added")
    assert "two.txt" not in outer.text
    outer.type("D")
    outer.wait_for("two.txt added")
    outer.wait_for("three.txt added")
    assert "one.txt" not in outer.text


def test_search_and_filters(server):
    pane = server.create("cat")
    answer(server, pane, "First\n\n토큰을 고쳤다", "ann")
    answer(server, pane, 'Second\n\n"quoted" 토큰', "bob")
    answer(server, pane, "Third", "bob")
    outer = open_review(server)
    outer.type("/토큰")
    outer.wait_for("2 found")
    outer.type("\ra")
    outer.wait_for("1 found")
    assert "First" in selected(outer)
    outer.type("ws")
    outer.wait_for(" ann   project   unread ")
    outer.type("s")
    outer.wait_for("Nothing matches")
    outer.escape()
    outer.wait_for("3 unread")
    outer.type("ㅓ")  # j, on a Korean layout
    wait_selected(outer, "Second")


def test_a_search_scrolls_to_its_match(server):
    answer(server, server.create("cat"), "Filler.\n\n" * 60 + "The Needle is here.")
    outer = open_review(server)
    outer.type("/needle")
    outer.wait_for("The Needle is here.")


def test_the_keys_come_back_when_the_pane_closes_mid_dialog(server):
    server.create("cat")
    agent = waiting_agent(server, "ann", "rm -r dist")
    outer = open_review(server)
    outer.type("\r")
    outer.wait_for("Your keys go to ann")
    server.json("terminal", "close", "--pane", agent.id)
    outer.wait_for("The agent exited before it answered.")
    outer.type("?")
    outer.wait_for("Next item, block or line")


def test_moving_down_fetches_more_items(home):
    home.configure(QUIET)
    with closing(Database(home.data / "review.db", pytest.fail)) as database:
        database.run(lambda db: [queries.add(db, new_item(f"Answer {n}")) for n in range(150)])
    outer = open_review(home)
    outer.type("G" * 3)
    wait_selected(outer, "Answer 0 ")


def test_copying_all_or_one_block(server):
    text = "Run this:\n\n```sh\nmake\ttest\n```\n"
    answer(server, server.create("cat"), text)
    outer = open_review(server)
    outer.type("y\rjY")
    outer.wait_until(lambda: len(outer.clipboard) == 2)
    assert [copied.strip() for copied in outer.clipboard] == [text.strip(), "make\ttest"]


def test_markup_and_escape_sequences_show_as_text(server):
    nasty = "[bold]x[/] \x1b]2;owned\x07"
    answer(server, server.create("cat"), nasty, prompt=nasty)
    outer = open_review(server, 160, 45)
    outer.wait_until(lambda: outer.text.count("[bold]x[/] ␛]2;owned␇") >= 3)
    assert b"\x1b]2;owned" not in outer.output


@pytest.mark.parametrize(
    ("opening", "unit"),
    [("", "A *line* of prose.\n\n"), ("```py\n", "x = f(1)\n"), ("a|b\n-|-\n", "one|two\n" * 9)],
    ids=["prose", "code", "table"],
)
def test_a_megabyte_answer_can_be_read_to_its_end(server, opening, unit):
    padded = unit.replace("\n", " " * 60 + "\n")
    answer(server, server.create("cat"), opening + padded * (2**20 // len(padded)) + "The end")
    outer = open_review(server)
    outer.type("\rG")
    outer.wait_for("The end", timeout=120)


def test_the_mouse_selects_reads_and_presses_keys(server):
    working_day(server)
    outer = open_review(server, 160, 45)
    outer.click(*outer.find("claude  Fixed"))
    outer.click(*outer.find("I also removed"))
    outer.wait_for("esc list")
    outer.click(*outer.find("c comment"))
    outer.type("Why?\r")
    _, y = outer.find("comment: Why?")
    assert "I also removed" in outer.lines[y - 1]
    outer.click(*outer.find(" Diff "))
    outer.wait_for("import threading")
    outer.click(*outer.find(" Answer "))
    outer.wait_for("UNREAD")
    outer.mouse(65, 5, y)  # the wheel, over the list
    wait_selected(outer, "gemini")
    outer.wait_for("enter read")
    outer.click(*outer.find("done  g go"))
    wait_until(lambda: statuses(server)["Rate limit hit"] == "done")
    outer.wait_for("z undoes it")
    outer.click(*outer.find("esc back"))
    outer.wait_gone("NEEDS YOU")


def test_every_mode_draws_at_any_size(server):
    working_day(server)
    outer = open_review(server)
    for keys in ("", "\r", "\x02j", "\rcnote", "\rd", "r" + "word " * 30, "\x1b[27u/e", "\r?"):
        outer.type(keys)
        for cols, rows in [(20, 5), (59, 12), (250, 70), (80, 24)]:
            outer.wipe()
            outer.resize(cols, rows)
            outer.wait_until(lambda: "Review" in outer.lines[0] and outer.lines[-1].strip())
    assert "Failed" not in server.log


def test_an_answer_in_the_pane_being_looked_at_is_read(server):
    other, pane = server.create("cat"), server.create("cat")
    outer = server.attach()
    assert answer(server, pane, "Seen")["status"] == "read"
    assert answer(server, other, "Elsewhere")["status"] == "unread"
    outer.prefix("r")
    outer.wait_for("? keys")
    assert answer(server, pane, "Covered")["status"] == "unread"


def test_prefix_o_goes_round_the_panes_that_need_me(server):
    names = ("answered", "waited-long", "waited", "idle")
    panes = [server.create("sh", "-c", f"echo in {name}.; cat") for name in names]
    answer(server, panes[0], "Hello")
    server.report(panes[1], "waiting")
    server.report(panes[2], "waiting")
    outer = server.attach()
    for name in ("waited-long", "waited", "answered", "waited-long", "waited", "waited-long"):
        outer.prefix("o")
        outer.wait_for(f"in {name}.")
    assert statuses(server) == {"Hello": "read"}


def test_prefix_o_puts_a_new_wait_before_the_rest_of_its_round(server):
    names = ("first", "second", "answered", "idle")
    panes = [server.create("sh", "-c", f"echo in {name}.; cat") for name in names]
    answer(server, panes[2], "Hello")
    for pane in panes[:2]:
        server.report(pane, "waiting")
    outer = server.attach()
    outer.prefix("o")
    outer.prefix("o")
    outer.wait_for("in second.")
    for state in ("working", "waiting"):
        server.report(panes[0], state)
    outer.prefix("o")
    outer.wait_for("in first.")


def test_g_goes_to_the_pane_in_another_workspace(server):
    pane = server.create("sh", "-c", "echo over here; cat")
    answer(server, pane, "Hello")
    other = server.json("workspace", "create", "--name", "web", "--folder", server.root)
    server.create("cat", flags=["--workspace", other["id"], "--focus"])
    outer = open_review(server)
    outer.type("gtyped")
    outer.wait_for("over here")
    server.wait(pane, "--text", "typed")
