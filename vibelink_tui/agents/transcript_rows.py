"""What a row of a transcript says. The shape of the row tells whose format it is in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from vibelink_tui.adapters.usage_rules import RowRule
from vibelink_tui.agents.payload import dig, text_of, word_at

Row = Mapping[str, object]


class TranscriptStep(Enum):
    PROMPT = auto()
    ANSWER = auto()  # text that is the answer unless something follows it
    DRAFT = auto()  # text that is the answer only once it is confirmed
    CONFIRM = auto()
    DISCARD = auto()  # a tool call or an interrupt: what was said before it was not the answer
    DELEGATE = auto()  # a subagent has the floor
    FAIL = auto()


@dataclass(frozen=True, slots=True)
class TranscriptEntry:
    step: TranscriptStep
    text: str = ""
    turn: str = ""  # the agent's own id for the turn
    message: str = ""  # rows that share this are blocks of one message
    row: str = ""  # a later row with this id replaces the earlier one


def entry_of(row: Row, rules: Sequence[RowRule] = ()) -> TranscriptEntry | None:
    """An adapter's own rules, if it has any, take the place of the known formats."""
    if rules:
        rule = next((rule for rule in rules if rule.selects(row)), None)
        return (
            TranscriptEntry(TranscriptStep[rule.means.upper()], text_of(dig(row, rule.text)))
            if rule
            else None
        )
    kind = row.get("type")
    reader = _READERS.get(kind, _chat_message) if isinstance(kind, str) else _chat_message
    return reader(row)


def time_of(row: Row) -> float:
    """When a row was written, as Unix time; zero if it does not say."""
    milliseconds = row.get("time", row.get("ts"))
    try:
        if isinstance(milliseconds, int):
            return milliseconds / 1000
        return datetime.fromisoformat(word_at(row, "timestamp")).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def _has_tool(content: object) -> bool:
    return isinstance(content, list) and any(
        isinstance(part, Mapping)
        and (word_at(part, "type").startswith("tool") or part.keys() & _GEMINI_TOOL_PARTS)
        for part in content
    )


def _chat_message(row: Row) -> TranscriptEntry | None:
    """Claude Code, Cursor, Pi, Gemini's user rows, and any plain log of roles and contents."""
    if "$rewindTo" in row:
        return TranscriptEntry(TranscriptStep.DISCARD)
    if row.get("isSidechain") or row.get("isMeta") or row.get("kind") == "event":
        return None
    inner = row.get("message")
    message = inner if isinstance(inner, Mapping) else row
    role = word_at(message, "role") or word_at(row, "role") or word_at(row, "type")
    content = message.get("content", message.get("text", inner))
    stopped = word_at(message, "stop_reason") or word_at(message, "stopReason")
    if role in ("tool", "toolResult") or _has_tool(content) or stopped in _NOT_AN_ANSWER:
        return TranscriptEntry(TranscriptStep.DISCARD)
    if role in ("user", "human"):
        return TranscriptEntry(
            TranscriptStep.PROMPT,
            text_of(content),
            word_at(row, "promptId"),
            row=word_at(row, "id"),
        )
    if role != "assistant":
        return None
    if row.get("isApiErrorMessage") or stopped == "error":
        return TranscriptEntry(TranscriptStep.FAIL, text_of(message.get("errorMessage") or content))
    if message.get("tool_calls") or row.get("isAbortedMidStream"):
        return TranscriptEntry(TranscriptStep.DISCARD)
    return TranscriptEntry(TranscriptStep.ANSWER, text_of(content), message=word_at(message, "id"))


def _codex_item(row: Row) -> TranscriptEntry | None:
    kind, role = word_at(row, "payload.type"), word_at(row, "payload.role")
    if "_call" in kind or word_at(row, "payload.phase") == "commentary":
        return TranscriptEntry(TranscriptStep.DISCARD)
    step = {"user": TranscriptStep.PROMPT, "assistant": TranscriptStep.ANSWER}.get(role)
    turn = word_at(row, "payload.internal_chat_message_metadata_passthrough.turn_id")
    return step and TranscriptEntry(step, text_of(row.get("payload")), turn)


def _codex_event(row: Row) -> TranscriptEntry | None:
    match word_at(row, "payload.type"):
        case "task_started":
            return TranscriptEntry(TranscriptStep.PROMPT, turn=word_at(row, "payload.turn_id"))
        case "turn_aborted":
            return TranscriptEntry(TranscriptStep.DISCARD)
        case "task_complete" if error := text_of(dig(row, "payload.error.message")):
            return TranscriptEntry(TranscriptStep.FAIL, error)
        case "task_complete":
            return TranscriptEntry(
                TranscriptStep.ANSWER, text_of(dig(row, "payload.last_agent_message"))
            )
    return None


def _gemini_reply(row: Row) -> TranscriptEntry:
    content = row.get("content")
    step = (
        TranscriptStep.DISCARD
        if row.get("toolCalls") or _has_tool(content)
        else TranscriptStep.ANSWER
    )
    return TranscriptEntry(step, text_of(content), row=word_at(row, "id"))


def _gemini_error(row: Row) -> TranscriptEntry | None:
    text = text_of(row.get("content"))
    return TranscriptEntry(TranscriptStep.FAIL, text) if text else None


def _kimi_prompt(row: Row) -> TranscriptEntry:
    return TranscriptEntry(TranscriptStep.PROMPT, text_of(row.get("input")), word_at(row, "turnId"))


def _kimi_event(row: Row) -> TranscriptEntry | None:
    match word_at(row, "event.type"):
        case "content.part" if word_at(row, "event.part.type") == "text":
            return TranscriptEntry(TranscriptStep.DRAFT, text_of(dig(row, "event.part")))
        case "step.end" if word_at(row, "event.finishReason") != "tool_use":
            return TranscriptEntry(TranscriptStep.CONFIRM)
        case "step.begin" | "step.end" | "tool.call":
            return TranscriptEntry(TranscriptStep.DISCARD)
    return None


_GEMINI_TOOL_PARTS = {"functionCall", "functionResponse"}
_NOT_AN_ANSWER = {"tool_use", "toolUse", "aborted"}
_READERS: Mapping[str, Callable[[Row], TranscriptEntry | None]] = {
    "response_item": _codex_item,
    "event_msg": _codex_event,
    "gemini": _gemini_reply,
    "error": _gemini_error,
    "turn.prompt": _kimi_prompt,
    "context.append_loop_event": _kimi_event,
    "subagent.spawned": lambda row: (
        None if row.get("runInBackground") else TranscriptEntry(TranscriptStep.DELEGATE)
    ),
    "subagent.completed": lambda row: TranscriptEntry(TranscriptStep.DISCARD),
    "context.append_message": lambda row: None,  # Kimi's copies, and its reminders to the model
}
