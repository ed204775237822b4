"""How the sources are weighed against each other, in the cases that other tools got wrong."""

import base64
import os

import pytest

from tests.agents.bench import append
from vibelink_tui.agents import transcripts
from vibelink_tui.agents.answers import NO_ANSWER
from vibelink_tui.panes.events import TurnStarted
from vibelink_tui.prompts.queue import Hold, agent_hold

RULE = "─" * 60
INPUT_BOX = f"{RULE}\r\n❯ \r\n{RULE}\r\n  ? for shortcuts"
DIALOG = " Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n Esc to cancel · Tab to amend"
TRUST = (
    " Do you trust this folder?\r\n ❯ 1. Yes, I trust this folder\r\n   2. No\r\n Enter to confirm"
)
CLEAR = "\x1b[2J\x1b[H"


def done(text="Done.", **fields):
    return {"vibelinkFinalResponse": text, **fields}


def claude(event, **fields):
    return {"hook_event_name": event, "session_id": "s1", **fields}


async def animate(bench, seconds):
    for _ in range(int(seconds / 0.2)):
        bench.show(".")
        await bench.advance(0.2)


@pytest.fixture
async def anyone(bench):
    """An agent with no adapter, in the middle of a turn."""
    await bench.open("anyone")
    await bench.report("working", {"prompt": "first"})
    await bench.advance(1)
    return bench


@pytest.mark.parametrize("key", [b"\x1b", b"\x03", b"\x1b[27u", b"\x1b[99;5u"])
async def test_silence_after_escape_is_an_interrupt(anyone, key):
    anyone.press(key)
    await anyone.advance(1.9)
    assert anyone.state == "idle"
    await anyone.advance(2.5)
    assert (anyone.outcomes, await anyone.items()) == (["interrupted"], [])


async def test_escape_that_only_closes_a_menu_is_none(anyone):
    anyone.press(b"\x1b")
    await animate(anyone, 3)
    await anyone.advance(10)
    assert anyone.states == ["working"]


async def test_an_approval_ends_the_wait_but_an_arrow_key_does_not(anyone):
    await anyone.report("waiting", {"message": "rm -r dist", "kind": "permission"})
    anyone.press(b"\x1b[B")
    await animate(anyone, 2)
    assert (anyone.state, anyone.pane.status.detail) == ("waiting", "approve: rm -r dist")
    anyone.press(b"\r")
    await anyone.advance(0.6)
    assert (anyone.state, anyone.pane.status.detail) == ("working", "")


async def test_a_second_dialog_right_after_an_approval_is_still_waiting(anyone):
    await anyone.report("waiting")
    anyone.press(b"\r")
    await anyone.report("waiting")
    await animate(anyone, 2)
    assert anyone.state == "waiting"


async def test_a_report_raised_earlier_does_not_override_a_newer_state(anyone):
    await anyone.report("idle")
    await anyone.report("working", ago=0.3)
    assert anyone.state == "idle"


async def test_seq_breaks_a_tie(anyone):
    await anyone.report("waiting", seq=2)
    await anyone.report("working", seq=1, ago=0.01)
    assert anyone.state == "waiting"


async def test_an_idle_that_overtakes_its_completion_waits_for_it(anyone):
    await anyone.report("idle")
    await anyone.advance(1.8)
    assert (anyone.state, anyone.outcomes) == ("idle", [])
    await anyone.report(None, done(), ago=1.9)
    await anyone.advance(3)
    assert anyone.outcomes == ["answered"]
    assert await anyone.items() == [("answer", "first", "Done.")]


async def test_a_completion_later_still_is_filed_with_its_prompt(anyone):
    await anyone.report("idle")
    await anyone.advance(2.2)
    await anyone.report(None, done(), ago=2.3)
    assert anyone.outcomes == ["interrupted"]
    assert await anyone.items() == [("answer", "first", "Done.")]


@pytest.mark.parametrize("second", [{}, {"prompt": "second"}])
async def test_a_late_completion_leaves_the_next_turn_running(anyone, second):
    await anyone.report("working", second)
    await anyone.report(None, done("One."), ago=0.5)
    assert anyone.state == "working"
    await anyone.report(None, done("Two."))
    assert await anyone.items() == [
        ("answer", "first", "One."),
        ("answer", second.get("prompt", ""), "Two."),
    ]
    await anyone.all_turns_ended()


async def test_done_in_band_waits_for_the_completion(anyone):
    anyone.osc("7501;state=working")
    anyone.osc("7501;state=done")
    await anyone.advance(1)
    await anyone.report(None, done())
    await anyone.advance(3)
    assert anyone.outcomes == ["answered"]
    assert sum(isinstance(event, TurnStarted) for event in anyone.turn_events) == 1


@pytest.mark.parametrize("ends_by_hook", [False, True])
async def test_the_moment_of_work_that_a_command_takes_is_no_interrupt(bench, ends_by_hook):
    await bench.open("claude")
    bench.osc("7501;state=working")
    await bench.advance(0.05)
    if ends_by_hook:
        await bench.hook(claude("SessionEnd", reason="clear"))
    bench.osc("7501;state=idle")
    await bench.advance(3)
    assert (bench.outcomes, await bench.items()) == (["unreported"], [])


@pytest.mark.parametrize("sign", ["a prompt", "escape", "a refusal", "longer work"])
async def test_an_in_band_idle_is_an_interrupt_at_any_sign_of_a_real_turn(bench, sign):
    await bench.open("claude")
    bench.osc("7501;state=working")
    await bench.advance(3 if sign == "longer work" else 0.05)
    if sign == "a prompt":
        await bench.hook(claude("UserPromptSubmit", prompt="Tidy up"))
    elif sign == "escape":
        bench.press(b"\x1b")
    elif sign == "a refusal":
        bench.osc("7501;state=blocked")
        bench.press(b"3")
    bench.osc("7501;state=idle")
    await bench.advance(3)
    assert bench.outcomes == ["interrupted"]


async def test_a_slow_failure_hook_does_not_double_an_error_told_in_band(anyone):
    anyone.osc("7501;state=error:msg=" + base64.b64encode(b"Overloaded").decode())
    await anyone.advance(1.5)
    await anyone.all_turns_ended()
    await anyone.report(None, {"vibelinkError": "Overloaded"})
    assert await anyone.items() == [("error", "first", "Overloaded")]


async def test_a_shell_prompt_ends_an_in_band_working(bench):
    await bench.open("anyone")
    bench.osc("7501;state=working:app=builder")
    assert (bench.pane.status.agent, bench.state) == ("builder", "working")
    bench.osc("133;A")
    assert bench.pane.status is None


async def test_closing_a_pane_ends_its_turn(anyone):
    await anyone.panes.close(anyone.pane)
    assert anyone.outcomes == ["exited"]


async def test_a_turn_id_tells_a_repeat_and_equal_text_does_not(anyone):
    for turn in ("a", "a", "b"):
        await anyone.report(None, done(turn_id=turn))
    assert [text for _, _, text in await anyone.items()] == ["Done.", "Done."]


async def test_an_unchanged_transcript_never_gives_its_answer_twice(anyone, monkeypatch):
    monkeypatch.setattr("vibelink_tui.agents.completions.SEARCH_SECONDS", 0)
    monkeypatch.setattr("vibelink_tui.agents.completions.MIN_SEARCH_SECONDS", 0)
    path = anyone.home / "log.jsonl"
    turn = ({"role": "user", "content": "again"}, {"role": "assistant", "content": "Done."})
    append(path, *turn)
    await anyone.report(None, done(transcript_path=str(path)))
    await anyone.report(None, {"transcript_path": str(path)})
    append(path, *turn)
    await anyone.report(None, {"transcript_path": str(path)})
    assert [text for _, _, text in await anyone.items()] == ["Done.", NO_ANSWER, "Done."]


async def test_a_question_with_permissions_skipped_is_waiting(bench):
    await bench.open("claude")
    asks = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": "Red?"}]}}
    await bench.hook(claude("PreToolUse", **asks))
    assert (bench.state, bench.pane.status.detail) == ("waiting", "answer: Red?")


async def test_the_idle_reminder_is_not_a_dialog(bench):
    await bench.open("claude")
    await bench.report("waiting", claude("Notification", notification_type="idle_prompt"))
    assert bench.state == "idle"


async def test_a_hook_that_trails_its_answered_dialog_does_not_reopen_it(bench):
    await bench.open("claude")
    for state in ("working", "blocked", "working"):
        bench.osc(f"7501;state={state}")
        await bench.advance(0.05)
    await bench.hook(claude("PermissionRequest", tool_name="Bash"))
    assert bench.state == "working"


async def test_a_subagents_dialog_outlasts_its_parents_answer(bench):
    await bench.open("codex")
    await bench.hook(claude("UserPromptSubmit", prompt="go"))
    await bench.hook(claude("PermissionRequest", agent_id="child"))
    await bench.hook(claude("Stop", last_assistant_message="Delegated."))
    assert (bench.state, len(await bench.items())) == ("waiting", 1)
    await bench.hook(claude("PostToolUse", agent_id="child"))
    assert bench.state == "idle"


async def test_an_answer_is_filed_at_once_though_a_subagent_works_on(bench):
    await bench.open("claude")
    running = [{"type": "subagent", "status": "running"}]
    await bench.hook(claude("UserPromptSubmit", prompt="one", prompt_id="1"))
    await bench.hook(
        claude("Stop", prompt_id="1", last_assistant_message="A", background_tasks=running)
    )
    assert (bench.state, await bench.items()) == ("working", [("answer", "one", "A")])
    await bench.hook(claude("UserPromptSubmit", prompt="two", prompt_id="2"))
    await bench.hook(claude("Stop", prompt_id="2", last_assistant_message="B"))
    assert await bench.items() == [("answer", "one", "A"), ("answer", "two", "B")]


async def test_an_answer_after_another_hook_refused_the_stop_is_kept(bench):
    await bench.open("claude")
    await bench.hook(claude("Stop", prompt_id="1", last_assistant_message="Almost."))
    await bench.hook(
        claude("Stop", prompt_id="1", last_assistant_message="Now.", stop_hook_active=True)
    )
    assert [text for _, _, text in await bench.items()] == ["Almost.", "Now."]


async def test_an_answer_that_quotes_a_dialog_is_not_one(bench):
    await bench.open("claude")
    bench.show(f"Would you like to open a PR? If yes, I will push.\r\n{DIALOG}\r\n{INPUT_BOX}")
    await bench.advance(1)
    assert (bench.states, bench.pane.status.ready) == ([], True)


async def test_a_denial_shows_on_the_screen_when_nothing_else_tells(bench):
    await bench.open("claude")
    bench.osc("0;◐ Claude Code")
    await bench.advance(1)
    bench.osc("0;✳ Claude Code")
    bench.show(DIALOG)
    await bench.advance(5)
    assert bench.states == ["working", "waiting"]
    bench.show(CLEAR + INPUT_BOX)
    await bench.advance(2)
    assert bench.state == "idle"


async def test_an_agent_is_not_ready_at_start_up_or_at_a_trust_dialog(bench):
    await bench.open("claude")
    assert not bench.pane.status.ready
    bench.osc("0;✳ Claude Code")
    bench.show(TRUST)
    await bench.advance(1)
    status = bench.pane.status
    assert (status.state, status.detail, status.ready) == ("waiting", "trust this folder?", False)
    bench.show(CLEAR + INPUT_BOX)
    await bench.advance(1)
    assert (bench.state, bench.pane.status.ready, bench.turn_events) == ("idle", True, [])


async def test_a_conversation_is_resumed_only_once_it_is_on_disk(bench):
    await bench.open("claude", "--model", "x", "fix it")
    path = bench.home / ".claude/projects/app/s1.jsonl"
    await bench.hook(claude("SessionStart", transcript_path=str(path)))
    assert bench.pane.status.resume[1:] == ("--model", "x")
    await bench.hook(claude("UserPromptSubmit", prompt="fix it"))
    status = bench.pane.status
    assert status.resume[1:] == ("--model", "x", "--resume", "s1")
    assert (status.first_prompt, bench.pane.cwd) == ("fix it", str(bench.home))


async def test_an_answer_that_is_flushed_while_the_hook_waits_is_found(anyone, monkeypatch):
    path = anyone.home / "log.jsonl"
    append(path, {"role": "assistant", "content": "A"}, {"role": "user", "content": "first"})
    read = transcripts.read_last_turn

    def read_and_then_flush(*args):
        turn = read(*args)
        append(path, {"role": "assistant", "content": "B"})
        return turn

    monkeypatch.setattr(transcripts, "read_last_turn", read_and_then_flush)
    monkeypatch.setattr("vibelink_tui.agents.completions.SEARCH_SECONDS", 30)
    await anyone.report(None, {"transcript_path": str(path)})
    assert await anyone.items() == [("answer", "first", "B")]


async def test_a_turn_that_ended_before_the_prompt_is_not_its_answer(anyone, monkeypatch):
    """Even if it was never filed, and the transcript has been written to since."""
    monkeypatch.setattr("vibelink_tui.agents.completions.SEARCH_SECONDS", 0)
    monkeypatch.setattr("vibelink_tui.agents.completions.MIN_SEARCH_SECONDS", 0)
    path, long_ago = anyone.home / "log.jsonl", {"timestamp": "2020-01-01T00:00:00Z"}
    append(path, {"role": "user", "content": "earlier", **long_ago})
    append(path, {"role": "assistant", "content": "Old.", **long_ago}, {"type": "hook.start"})
    os.utime(path, (2**32, 2**32))
    await anyone.report(None, {"transcript_path": str(path)})
    assert await anyone.items() == [("answer", "first", NO_ANSWER)]


@pytest.mark.parametrize(("then", "state"), [("", "idle"), ("7501;state=working", "working")])
async def test_an_in_band_idle_that_never_saw_the_turn_counts_unless_corrected(anyone, then, state):
    anyone.osc("7501;state=idle")
    await anyone.advance(0.3)
    assert anyone.state == "working"
    anyone.osc(then)
    await anyone.advance(1)
    assert anyone.state == state


async def test_an_in_band_working_that_outlasts_the_answer_does_not_wake_the_pane(anyone):
    anyone.osc("7501;state=working")
    await anyone.report(None, done())
    anyone.osc("7501;state=working:progress=50")
    await anyone.advance(3)
    assert anyone.states == ["working", "idle"]


async def test_geminis_input_box_is_believed_only_once_no_trust_dialog_has_followed(bench):
    box = " >   Type your message or @path/to/file"
    trust = " │ Do you trust the files in this folder?\r\n │ ● 1. Trust folder (app)\r\n ╰──────"
    await bench.open("gemini")
    readiness = []
    for screen, seconds in [(box, 2), (trust, 10), (box, 2), (None, 3)]:
        if screen:
            bench.show(CLEAR + screen)
        await bench.advance(seconds)
        readiness.append(bench.pane.status.ready)
    assert readiness == [False, False, False, True]


async def test_a_resumed_gemini_is_not_ready_while_it_loads_its_conversation(bench):
    await bench.open("gemini", "--resume", "s1")
    await bench.hook(claude("SessionStart"))
    assert not bench.pane.status.ready
    bench.show("⠋ Resuming session...")
    await bench.advance(10)
    assert not bench.pane.status.ready
    bench.show(CLEAR)
    await bench.advance(5)
    assert bench.pane.status.ready


async def test_a_menu_holds_prompts_back_though_the_status_says_idle(bench):
    await bench.open("codex")
    bench.osc("7501;state=idle")
    bench.show("› PreToolUse  1\r\n  Stop  1\r\n  t trust all · enter review · esc close")
    await bench.advance(1)
    assert (bench.state, agent_hold(bench.pane.status)) == ("idle", Hold.MENU)
    bench.show(CLEAR + "› Ask Codex to do anything\r\n  ? for shortcuts")
    await bench.advance(1)
    assert bench.pane.status.ready


async def test_a_turn_starts_though_its_dialog_overtook_its_prompt(bench):
    await bench.open("anyone")
    await bench.report("waiting")
    await bench.report("working", {"prompt": "clean up"}, ago=0.3)
    assert bench.state == "waiting"
    assert [event.prompt for event in bench.turn_events] == ["clean up"]
    await bench.report(None, done())
    assert await bench.items() == [("answer", "clean up", "Done.")]
