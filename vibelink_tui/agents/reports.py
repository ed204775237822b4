"""Reads a hook's report in the light of its adapter."""

from collections.abc import Mapping
from dataclasses import dataclass

from vibelink_tui.adapters.catalog import Adapter, PayloadRules
from vibelink_tui.adapters.evidence import Meaning
from vibelink_tui.adapters.rules import REPORTED_AS
from vibelink_tui.agents.payload import Payload, dig, word_at
from vibelink_tui.agents.transcripts import CONVERSATION_ID
from vibelink_tui.base.text import one_line

MAX_DETAIL_LENGTH = 200
MAX_LABEL_LENGTH = 40
MAX_TURN_ID_LENGTH = 200

_ANY_AGENT = PayloadRules()
_QUESTION_TOOLS = "tool_input.questions"


@dataclass(frozen=True, slots=True)
class Report:
    agent: str
    adapter: Adapter | None
    payload: Payload
    meaning: Meaning
    why: str = ""  # the adapter's reason for the meaning

    @property
    def rules(self) -> PayloadRules:
        return self.adapter.payload if self.adapter else _ANY_AGENT

    @property
    def event(self) -> str:
        return one_line(self.payload.text("hook_event_name"), MAX_LABEL_LENGTH)

    @property
    def may_be_a_subagents(self) -> bool:
        """Some agents' subagents complete in just the words that they do."""
        events = self.adapter.hook_events if self.adapter else ()
        has_children = any(event.means is Meaning.CHILD_STARTED for event in events)
        return has_children and self.meaning is not Meaning.FAILED

    @property
    def answer_may_follow(self) -> bool:
        """Only the agent's own events come in pairs. A plain completion stands alone."""
        return self.rules.answer_may_follow and bool(self.event)

    @property
    def conversation(self) -> str | None:
        conversation = self.payload.text(*self.rules.conversation)
        return conversation if CONVERSATION_ID.fullmatch(conversation) else None

    @property
    def turn(self) -> str | None:
        ids = (word_at(self.payload.fields, path) for path in self.rules.turn)
        return next((turn[:MAX_TURN_ID_LENGTH] for turn in ids if turn), None)

    @property
    def prompt(self) -> str:
        return "" if self.meaning is Meaning.WAKE else self.payload.text("prompt")

    @property
    def child(self) -> str:
        """The subagent that it is about, if it names one."""
        return word_at(self.payload.fields, "agent_id")

    @property
    def background(self) -> list[str]:
        """The ids of the work that goes on after this answer."""
        listed = dig(self.payload.fields, self.rules.background)
        ids = (word_at(each, "id") for each in listed) if isinstance(listed, list) else ()
        return list(filter(None, ids))

    @property
    def stated_reason(self) -> str | None:
        """For an interrupt: the hook's word for it, or "" if it wants nothing filed."""
        if reason := self.payload.text("vibelinkReason"):
            return reason
        return "" if self.payload.fields.get("vibelinkInterrupted") is True else None

    @property
    def answer(self) -> str:
        plain = self.payload.plain_text
        return plain if plain.strip() else self.payload.text(*self.rules.answer)

    @property
    def error(self) -> str:
        return self.payload.text("vibelinkError", "vibelinkError.message", *self.rules.error)

    @property
    def detail(self) -> str:
        """What a waiting agent asks, such as "approve: rm -r dist"."""
        subject = self.payload.text(*self.rules.detail)[: MAX_DETAIL_LENGTH * 2]
        kind = self.payload.text("kind", "details.type")
        if kind in ("question", "ask_user") or dig(self.payload.fields, _QUESTION_TOOLS):
            subject = f"answer: {subject}"
        elif subject and (kind or self.payload.text("tool_name")):
            subject = f"approve: {subject}"
        return one_line(subject, MAX_DETAIL_LENGTH)


def interpret(
    agent: str,
    adapter: Adapter | None,
    state: str | None,
    payload: Payload,
    env: Mapping[str, str],
    *,
    headless_pane: bool = False,
) -> Report:
    """Make sense of `terminal state --state STATE`, or of `terminal complete` if it is None."""
    meaning, why = Meaning(state or Meaning.COMPLETE), ""
    if adapter:
        name = payload.fields.get("hook_event_name")
        for event in adapter.hook_events:
            if event.name == name and event.state == state:
                meaning = event.means
        for rule in adapter.refinements:
            # `state` files nothing, whatever its payload says.
            files_unasked = state and rule.means in REPORTED_AS and not REPORTED_AS[rule.means]
            excused = rule.means is Meaning.NESTED and headless_pane
            if not files_unasked and not excused and rule.matches(payload.fields, env):
                meaning, why = rule.means, rule.why
                break
    if meaning in (Meaning.COMPLETE, Meaning.CONTINUED, Meaning.FAILED, Meaning.IDLE):
        if payload.fields.get("vibelinkInterrupted") is True:
            meaning = Meaning.INTERRUPTED
        elif payload.fields.get("vibelinkError") and state is None:
            meaning = Meaning.FAILED
    return Report(agent, adapter, payload, meaning, why)
