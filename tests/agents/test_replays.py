"""Every captured scenario, replayed with its timing: its states, and its items."""

import shutil
from pathlib import Path

import pytest

from tests.agents.bench import PAYLOADS, append, rows
from vibelink_tui.agents import process_tree
from vibelink_tui.agents.answers import NO_REASON
from vibelink_tui.agents.filer import STOPPED_BECAUSE
from vibelink_tui.agents.speaker import Ancestry, Process
from vibelink_tui.review.items import Reason
from vibelink_tui.wire.errors import Conflict

NOTHING = ""
TURN = "working idle"
ASKED = "working waiting working idle"
REFUSED = "working waiting idle"
LONG = "the long answer"

KEYS = {"Enter": b"\r", "Escape": b"\x1b", "C-c": b"\x03", "C-u": b"\x15", "BTab": b"\x1b[Z"}
IDLE_TITLES = {"claude": "✳ Claude Code", "codex": "Mock title | project", "gemini": "◇  Ready"}


def answer(prompt, text):
    return ("answer", prompt, text)


def error(prompt, text):
    return ("error", prompt, text)


def denied(asked, prompt="zztool"):
    return error(
        prompt, f"{STOPPED_BECAUSE[Reason.DENIED]}\n\n    {asked}: touch made.txt; sleep 3"
    )


def after(word):
    return answer(f"zz{word}", f"Final answer after {word}.")


def kimi(prompt):
    return answer(f"do {prompt}", f"Final answer for {prompt.lower()}: 완료 ✅")


PLAIN = answer("zzplain", "Plain answer. 안녕 👋")
NOTIFIED = "Final answer after notified."
CLAUDE_500 = rows(PAYLOADS / "claude/api-error-500.jsonl")[-1]["stdin"]["last_assistant_message"]
LONG_TEXT = rows(PAYLOADS / "claude/long-answer.jsonl")[-1]["stdin"]["last_assistant_message"]

SCENARIOS = {
    "claude/api-error-429": (
        TURN,
        error("zze429", "API Error: Request rejected (429) · mock failure"),
    ),
    "claude/api-error-500": (TURN, error("zze500", CLAUDE_500)),
    "claude/background-session-from-second-pane": (NOTHING,),
    "claude/background-shell": (f"{ASKED} {TURN}", after("bg"), answer("zzbg", NOTIFIED)),
    "claude/clear": (f"{TURN} {TURN}", PLAIN),
    "claude/compact": (TURN,),
    "claude/exit": (NOTHING,),
    "claude/idle-notification": (TURN, PLAIN),
    "claude/interrupt-before-first-byte": (TURN,),
    "claude/interrupt-ctrl-c-streaming": (TURN,),
    "claude/interrupt-esc-streaming": (TURN,),
    "claude/interrupt-esc-tool": (ASKED,),
    "claude/interrupt-without-status-protocol": (TURN,),
    "claude/long-answer": (TURN, answer("zzlong", LONG_TEXT)),
    "claude/nested-headless": (ASKED, after("nest")),
    "claude/pane-closed": (NOTHING,),
    "claude/permission-approve": (ASKED, after("tool")),
    "claude/permission-approve-with-status-protocol": (ASKED, after("tool")),
    "claude/permission-deny": (REFUSED, denied("approve Bash")),
    "claude/permission-escape": (REFUSED, denied("approve Bash")),
    "claude/plain": (TURN, PLAIN),
    "claude/question": (ASKED, after("ask")),
    "claude/resume": (TURN, PLAIN),
    "claude/startup": (NOTHING,),
    "claude/startup-with-status-protocol": (NOTHING,),
    "claude/subagent": (TURN, after("sub"), answer("zzsub", NOTIFIED)),
    "claude/subagent-permission": (
        ASKED,
        answer("zzsubp", "Final answer after sub."),
        answer("zzsubp", NOTIFIED),
    ),
    "claude/tool-fails": (ASKED, after("fail")),
    "codex/api-error-429": (TURN, error("zze429", NO_REASON)),
    "codex/api-error-500": (TURN, error("zze500", NO_REASON)),
    "codex/clear": (TURN, PLAIN),
    "codex/exit": (NOTHING,),
    "codex/exit-shared-daemon": (NOTHING,),
    "codex/interrupt-ctrl-c-no-daemon": (TURN,),
    "codex/interrupt-ctrl-c-streaming": (TURN,),
    "codex/interrupt-esc-streaming": (TURN,),
    "codex/interrupt-esc-tool": (ASKED,),
    "codex/long-answer": (TURN, answer("zzlong", LONG_TEXT)),
    "codex/nested-headless": (ASKED, after("nest")),
    "codex/permission-approve": (ASKED, after("tool")),
    "codex/permission-deny": (ASKED, denied("approve")),
    "codex/permission-escape": (ASKED, denied("approve")),
    "codex/plain": (TURN, PLAIN),
    "codex/question": (ASKED, after("ask")),
    "codex/resume": (TURN, PLAIN),
    "codex/second-pane-no-daemon": (TURN, PLAIN),
    "codex/startup": ("waiting idle",),
    "codex/subagent": (TURN, after("sub")),
    "codex/tool-fails": (ASKED, after("fail")),
    "gemini/api-error-400": (TURN, error("zze400", NO_REASON)),
    "gemini/api-error-429": (TURN,),
    "gemini/api-error-500": (TURN,),
    "gemini/clear": (TURN, PLAIN),
    "gemini/exit": (NOTHING,),
    "gemini/interrupt-ctrl-c-streaming": (TURN,),
    "gemini/interrupt-esc-streaming": (TURN,),
    "gemini/interrupt-esc-tool": (ASKED,),
    "gemini/long-answer": (TURN, answer("zzlong", LONG_TEXT)),
    "gemini/nested-headless": (ASKED, after("nest")),
    "gemini/permission-approve": (ASKED, after("tool")),
    "gemini/permission-deny": (REFUSED, denied("approve")),
    "gemini/permission-escape": (REFUSED, denied("approve")),
    "gemini/plain": (TURN, PLAIN),
    "gemini/question": (ASKED, after("ask")),
    "gemini/resume": (TURN, PLAIN),
    "gemini/startup": (NOTHING,),
    "gemini/subagent": (TURN, after("sub")),
    "gemini/tool-fails": (ASKED, after("fail")),
    "kimi/api-error": (TURN, error("do FAIL", "400 mock rejected the request")),
    "kimi/api-retry": (TURN, kimi("FLAKY")),
    "kimi/exit": (NOTHING,),
    "kimi/interrupt": (TURN,),
    "kimi/interrupt-tool": (ASKED,),
    "kimi/new-session": (TURN, kimi("PLAIN")),
    "kimi/permission-approve": (ASKED, kimi("SHELL")),
    "kimi/permission-deny": (ASKED, kimi("SHELL")),
    "kimi/permission-escape": (ASKED, kimi("SHELL")),
    "kimi/plain": (TURN, kimi("PLAIN")),
    "kimi/question": (ASKED, kimi("ASK")),
    "kimi/resume": (TURN, kimi("PLAIN")),
    "kimi/subagent": (TURN, kimi("SUB")),
    "kimi/subagent-permission": (ASKED, kimi("NEST")),
}
SHARED_SERVER = "codex/second-pane-shared-daemon"


def payloads_of(scenario):
    path = PAYLOADS / f"{scenario}.jsonl"
    return [row.get("stdin") or row["data"] for row in rows(path)] if path.exists() else []


def timeline_of(scenario):
    agent, name = scenario.split("/")
    if (path := PAYLOADS / agent / "timelines" / f"{name}.jsonl").exists():
        return rows(path)
    return [{"t": n / 2, "hook": True} for n in range(len(payloads_of(scenario)))]


def kimi_wire(bench, payload):
    path = bench.home / ".kimi-code/sessions/wd_app" / payload["session_id"] / "agents/main"
    path.mkdir(parents=True, exist_ok=True)
    return path / "wire.jsonl"


def write_transcript(bench, payload, env, items, is_last):
    """Gemini and Kimi give their answers in a transcript: write it as they do, before the hook."""
    event = payload["hook_event_name"]
    kind, prompt, text = items[0] if items else (None, "", "")
    if event == "AfterAgent" and kind == "answer" and "GEMINI_CLI" not in env:
        append(
            Path(payload["transcript_path"].replace("/home/dev", str(bench.home))),
            {"id": "1", "type": "user", "content": [{"text": prompt}]},
            {"id": "2", "type": "gemini", "content": text.replace("\u200d", "")},
        )
    elif event == "Stop" and bench.agent == "kimi" and not is_last:
        shutil.copy(
            PAYLOADS / "kimi/transcript/wire-at-child-stop.jsonl", kimi_wire(bench, payload)
        )
    elif event == "Stop" and bench.agent == "kimi":
        steps = (
            {"type": "content.part", "part": {"type": "text", "text": text}},
            {"type": "step.end", "finishReason": "end_turn"},
        )
        append(
            kimi_wire(bench, payload),
            {"type": "turn.prompt", "input": [{"type": "text", "text": prompt}], "turnId": 7},
            *({"type": "context.append_loop_event", "event": step} for step in steps),
        )


async def replay(bench, scenario, items, *, hooks=True, signals=True):
    agent, timeline = scenario.split("/")[0], timeline_of(scenario)
    await bench.open(agent)
    if signals and "startup" not in scenario and agent in IDLE_TITLES:
        in_band = any("state=" in step.get("osc", "") for step in timeline)
        bench.osc("7501;state=idle" if in_band else f"0;{IDLE_TITLES[agent]}")
    await bench.advance(1)
    payloads, start = payloads_of(scenario), bench.now
    for step in timeline:
        await bench.advance(start + step["t"] - bench.now)
        if "key" in step:
            bench.press(KEYS.get(step["key"].split()[0], step["key"].encode() + b"\r"))
        elif "osc" in step and signals:
            bench.osc(step["osc"])
        elif "hook" in step and hooks:
            payload, env = payloads.pop(0), step.get("env", {})
            write_transcript(bench, payload, env, items, is_last=not payloads)
            await bench.hook(payload, env)
    await bench.advance(2)
    assert bench.state == "idle"
    await bench.advance(2)
    await bench.all_turns_ended()


def test_every_capture_has_its_expectation():
    files = [*PAYLOADS.glob("*/*.jsonl"), *PAYLOADS.glob("*/timelines/*.jsonl")]
    captured = {f"{path.relative_to(PAYLOADS).parts[0]}/{path.stem}" for path in files}
    assert captured == {*SCENARIOS, SHARED_SERVER}


@pytest.mark.parametrize("scenario", SCENARIOS)
async def test_a_scenario_gives_its_states_and_items(bench, scenario):
    states, *items = SCENARIOS[scenario]
    await replay(bench, scenario, items)
    assert " ".join(bench.states) == states
    assert await bench.items() == items


@pytest.mark.parametrize(
    "scenario",
    [
        "claude/background-shell",
        "claude/permission-approve-with-status-protocol",
        "claude/permission-deny",
        "claude/plain",
        "claude/subagent",
        "codex/permission-approve",
        "codex/question",
        "gemini/permission-approve",
        "gemini/permission-deny",
    ],
)
async def test_the_state_shows_with_no_hooks_installed(bench, scenario):
    await replay(bench, scenario, [], hooks=False)
    assert " ".join(bench.states) == SCENARIOS[scenario][0]
    assert [kind for kind, *_ in await bench.items()] == ["error"] * (
        scenario == "claude/permission-deny"
    )


@pytest.mark.parametrize(
    "scenario",
    [
        "claude/interrupt-esc-streaming",
        "claude/permission-escape",
        "claude/question",
        "claude/subagent-permission",
        "codex/question",
        "codex/subagent",
        "gemini/interrupt-ctrl-c-streaming",
        "gemini/permission-approve",
    ],
)
async def test_hooks_and_keys_do_without_titles_and_status(bench, scenario):
    states, *items = SCENARIOS[scenario]
    await replay(bench, scenario, items, signals=False)
    assert " ".join(bench.states) == states
    if scenario == "claude/permission-escape":  # the hook words the question differently
        items = [denied("approve")]
    assert await bench.items() == items


async def test_a_turn_from_the_shared_codex_server_lands_on_no_pane(bench, monkeypatch):
    await bench.open("codex")
    server = Process(2, ("/opt/codex", "app-server", "--listen"), on_terminal=False)
    monkeypatch.setattr(process_tree, "ancestry_of", lambda *_: Ancestry((server,)))
    for payload in payloads_of(SHARED_SERVER):
        with pytest.raises(Conflict, match="codex --no-daemon"):
            await bench.hook(payload)
    assert (bench.states, await bench.items()) == ([], [])
    assert bench.pane.status.conversation is None
