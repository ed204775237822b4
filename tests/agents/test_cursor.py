"""Cursor cannot be installed here, so these payloads are built from its documentation."""

import pytest

from tests.agents.bench import append
from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents.answers import NO_ANSWER, NO_REASON
from vibelink_tui.review.items import Query


def event(name, **fields):
    common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "2026.09.1"}
    private = {"user_email": "dev@example.com", "transcript_path": None}
    return {"hook_event_name": name, **common, **private, **fields}


RESPONSE = event("afterAgentResponse", text="Fixed.")
STOP = event("stop", status="completed")


@pytest.fixture
async def cursor(bench):
    await bench.open("cursor")
    await bench.hook(event("sessionStart", session_id="c1"))
    await bench.hook(event("beforeSubmitPrompt", prompt="Fix it"))
    return bench


@pytest.mark.parametrize("ending", [(RESPONSE, STOP), (STOP, RESPONSE)])
async def test_the_response_and_the_stop_make_one_item_in_either_order(cursor, ending):
    for payload in ending:
        await cursor.hook(payload)
    assert cursor.states == ["working", "idle"]
    assert await cursor.items() == [("answer", "Fix it", "Fixed.")]
    assert cursor.outcomes == ["answered"]
    assert cursor.pane.status.resume[1:] == ("--resume", "c1")


async def test_the_users_address_is_not_stored(cursor):
    await cursor.hook(RESPONSE)
    await cursor.hook(STOP)
    (item,) = await cursor.store.find(Query(), 100)
    payload = await cursor.store.payload(item.id)
    assert b"cursor_version" in payload
    assert b"example.com" not in payload


@pytest.mark.parametrize(
    ("status", "items"), [("aborted", []), ("error", [("error", "Fix it", NO_REASON)])]
)
async def test_a_turn_that_does_not_complete(cursor, status, items):
    await cursor.hook(RESPONSE)
    await cursor.hook(event("stop", status=status))
    assert (cursor.state, await cursor.items()) == ("idle", items)


async def test_a_stop_with_no_response_says_so(cursor):
    await cursor.hook(STOP)
    await cursor.advance(2.5)
    await cursor.all_turns_ended()
    assert await cursor.items() == [("answer", "Fix it", NO_ANSWER)]


async def test_the_transcript_stands_in_for_the_response(cursor):
    def said(role, *parts):
        return {"role": role, "message": {"content": list(parts)}}

    append(
        cursor.home / ".cursor/projects/app/agent-transcripts/c1/c1.jsonl",
        said("user", {"type": "text", "text": "Fix it"}),
        said("assistant", {"type": "text", "text": "Looking."}, {"type": "tool_use"}),
        said("assistant", {"type": "text", "text": "Fixed."}),
        {"type": "turn_ended", "status": "success"},
    )
    await cursor.hook(STOP)
    await cursor.hook(RESPONSE)
    assert await cursor.items() == [("answer", "Fix it", "Fixed.")]


async def test_its_dialog_is_read_from_the_screen(cursor):
    cursor.show("Run this command?\r\n → Run (once) (y)\r\n   Skip (esc or n)\r\n")
    await cursor.advance(0.5)
    cursor.show("\x1b[2J")
    await cursor.advance(0.5)
    assert cursor.states == ["working", "waiting", "working"]


@pytest.mark.parametrize(
    ("payload", "env"), [(STOP, {}), ({"hook_event_name": "Stop"}, {"GROK_HOOK_EVENT": "stop"})]
)
async def test_claudes_hooks_run_by_another_agent_are_not_claude(cursor, payload, env):
    cursor.agent = "claude"
    await cursor.report(None, payload, env=env)
    assert (cursor.pane.status.agent, cursor.state, await cursor.items()) == (
        "cursor",
        "working",
        [],
    )


@pytest.mark.parametrize("launcher", ["/bin/cursor-agent", "/bin/agent"])
def test_its_launcher_is_known_and_resumes_without_the_arguments_for_node(tmp_path, launcher):
    script = "/share/cursor-agent/versions/1/index.js"
    adapter, command = Adapters.load(tmp_path).recognise(
        [launcher, "--use-system-ca", script, "-f"]
    )
    assert (adapter.id, command) == ("cursor", (launcher, "-f"))


@pytest.mark.parametrize(
    ("row", "is_shell"),
    [("! Run a command — e.g., git status", True), ("! ls", True), ("→ Add a follow-up", False)],
)
def test_its_shell_mode_is_known(tmp_path, row, is_shell):
    (rule,) = Adapters.load(tmp_path).get("cursor").modes
    assert rule.is_on([f" │ {row} │", "Auto"]) is is_shell
