"""The prompts that wait for agents, and what may happen to each.

    queued ──► sending ──► delivered
       ▲          │            ▲
       │          ▼            │ a late report
       └───── unconfirmed ─────┘
       resend, only ever at the user's word

A prompt is stored as `sending` before its first byte is written, and what a crash leaves in that
state comes back as `unconfirmed`. So it is never lost, and never sent twice.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from vibelink_tui.adapters.state import State
from vibelink_tui.base.text import printable
from vibelink_tui.panes.agent_status import AgentStatus
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound

MAX_PROMPT_BYTES = 1024 * 1024
MAX_QUEUED_PER_PANE = 200
KEPT_RECEIPTS = 200  # besides those of prompts that still wait
COMPARED_CHARACTERS = 200


class PromptStatus(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    DELIVERED = "delivered"
    UNCONFIRMED = "unconfirmed"
    CANCELLED = "cancelled"


class Hold(StrEnum):
    """Why a prompt cannot go in now."""

    NO_AGENT = "no agent is running in the pane"
    BACKGROUND = "the agent is not in the foreground"
    STARTING = "the agent is starting"
    WORKING = "the agent is working"
    WAITING = "the agent is waiting at a dialog"
    MENU = "the agent has a menu open"
    SHELL = "the agent is in its shell mode"
    SEARCH = "the agent is in its search mode"
    VIM = "the agent is in vim's normal mode"
    LIMITED = "the agent is at its usage limit"
    DRAFT = "you have a half-typed draft in the pane"
    SETTLING = "it is about to go in"
    BEHIND = "an earlier prompt goes first"
    PAUSED = "an earlier prompt is paused"


class Pause(StrEnum):
    """Why a prompt stays where it is until the user releases it."""

    INTERRUPTED = "paused: the turn before it was interrupted"
    FAILED = "paused: the turn before it failed"
    UNCONFIRMED = "paused: the prompt before it is unconfirmed"
    EXITED = "paused: the agent exited"
    OTHER_AGENT = "paused: another agent runs in the pane now"
    OTHER_CONVERSATION = "paused: the agent was restarted, or is in another conversation"
    CLOSED = "its pane was closed"
    UNSAVED = "paused: the queue could not be saved"
    TOO_LONG = "paused: the program reads by lines, and it is too long for one"


class Doubt(StrEnum):
    """Why a prompt is unconfirmed."""

    NO_REPORT = "the agent did not report taking it"
    NO_ENTER = "Enter was not pressed, as the pane changed after the paste"
    UNREAD = "Enter was not pressed, as the agent did not read the paste"
    OTHER_PROMPT = "the agent took another prompt"
    RESTART = "the server stopped while it was going in"


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    pane_id: str
    agent: str
    text: str
    created_at: float
    status: PromptStatus = PromptStatus.QUEUED
    reason: str = ""  # a Hold, a Pause or a Doubt
    paused: bool = False
    continues: bool = False  # a cut-off turn; it goes first, and is dropped if another turn starts


@dataclass(frozen=True, slots=True)
class PromptReceipt:
    """What became of a request's prompt. A caller that lost its server sends the request again."""

    prompt_id: str
    delivered: bool = False
    turn_id: str | None = None


def clean_text(text: str) -> str:
    """`text` as it will be sent, with nothing left in it that could end a paste or be a key."""
    cleaned = printable(re.sub("\r\n?", "\n", text)).strip("\n")
    if not cleaned.strip():
        raise InvalidArguments("The prompt is empty. Give its text with --text.")
    if len(cleaned.encode()) > MAX_PROMPT_BYTES:
        raise InvalidArguments(
            f"A prompt holds at most {MAX_PROMPT_BYTES // 1024} KiB. "
            "Put the text in a file, and name the file in the prompt."
        )
    return cleaned


def as_typed(text: str, *, bracketed: bool) -> str:
    """What to write so that the Enter after it, and nothing in it, submits `text`."""
    if not bracketed:
        text = re.sub("[\n\t]", " ", text)
    # After a backslash Enter is a newline, and after an @name it picks a file from a menu.
    last_word = text.rpartition(" ")[2].rpartition("\n")[2]
    return f"{text} " if last_word.startswith("@") or last_word.endswith("\\") else text


def is_same_prompt(sent: str, reported: str) -> bool:
    """Whether an agent's report can be of `sent`. Agents trim, cut and expand what they take."""
    if not reported or sent.startswith("/"):
        return True
    ours, theirs = (
        set(re.findall(r"\w+", text[:COMPARED_CHARACTERS])) for text in (sent, reported)
    )
    fewest = min(len(ours), len(theirs))
    return 2 * len(ours & theirs) >= fewest or sent[:COMPARED_CHARACTERS].strip() in reported


def agent_hold(status: AgentStatus | None) -> Hold | None:
    if status is None:
        return Hold.NO_AGENT
    if status.busy:
        return Hold.WAITING if status.state is State.WAITING else Hold.WORKING
    if status.limit:
        return Hold.LIMITED
    if status.menu_open:
        return Hold.MENU
    return Hold.STARTING if status.starting else None


class PromptQueue:
    """Every prompt that is not yet known to be delivered, oldest first."""

    def __init__(self, prompts: Iterable[Prompt] = (), next_id: int = 1) -> None:
        self.next_id = next_id
        self.receipts: dict[str, PromptReceipt] = {}  # by request id
        self._prompts = {prompt.id: prompt for prompt in prompts}

    def __iter__(self) -> Iterator[Prompt]:
        return iter(list(self._prompts.values()))

    def get(self, prompt_id: str) -> Prompt | None:
        return self._prompts.get(prompt_id)

    def at_rest(self, prompt_id: str) -> Prompt:
        """A prompt that the user may cancel or resend."""
        if (prompt := self.get(prompt_id)) is None:
            raise NotFound(
                f"No prompt {prompt_id!r} is in the queue: it may have been delivered. "
                "See `vibelink queue list`."
            )
        if prompt.status is PromptStatus.SENDING:
            raise Conflict(f"Prompt {prompt_id} is going in just now. Try again in a moment.")
        return prompt

    def of(self, pane_id: str) -> list[Prompt]:
        return [prompt for prompt in self._prompts.values() if prompt.pane_id == pane_id]

    def queued(self, pane_id: str) -> list[Prompt]:
        """A pane's unsent prompts, in the order in which they go in."""
        unsent = (prompt for prompt in self.of(pane_id) if prompt.status is PromptStatus.QUEUED)
        return sorted(unsent, key=lambda prompt: not prompt.continues)

    def add(self, pane_id: str, agent: str, text: str, now: float) -> Prompt:
        if len(self.of(pane_id)) >= MAX_QUEUED_PER_PANE:
            raise Conflict(
                f"{MAX_QUEUED_PER_PANE} prompts already wait for this pane. "
                "See `vibelink queue list`."
            )
        prompt = Prompt(str(self.next_id), pane_id, agent, clean_text(text), now)
        self.next_id += 1
        return self.put(prompt)

    def put(self, prompt: Prompt) -> Prompt:
        if prompt.status in (PromptStatus.DELIVERED, PromptStatus.CANCELLED):
            self._prompts.pop(prompt.id, None)
        else:
            self._prompts[prompt.id] = prompt
        return prompt

    def give_receipt(self, request_id: str, prompt: Prompt) -> None:
        self.receipts[request_id] = PromptReceipt(prompt.id)
        over = [key for key, kept in self.receipts.items() if kept.prompt_id not in self._prompts]
        for key in over[:-KEPT_RECEIPTS]:
            del self.receipts[key]

    def note_delivery(self, prompt: Prompt, turn_id: str | None) -> None:
        for key, receipt in self.receipts.items():
            if receipt.prompt_id == prompt.id:
                self.receipts[key] = PromptReceipt(prompt.id, True, turn_id)

    def resend(self, old: Prompt, pane_id: str, agent: str, now: float) -> Prompt:
        if old.pane_id != pane_id:
            del self._prompts[old.id]  # It joins the end of the other pane's queue.
        return self.put(Prompt(old.id, pane_id, agent, old.text, now))

    def pause(self, pane_id: str, why: Pause, written_before: float) -> list[Prompt]:
        """Pause what was written in ignorance of `why`. A later prompt is the answer to it."""
        return [
            self.put(replace(prompt, paused=True, reason=why))
            for prompt in self.queued(pane_id)
            if prompt.created_at <= written_before and not prompt.paused
        ]

    def release(self, pane_id: str, why: Pause | None = None) -> list[Prompt]:
        """End the pause for `why`, or else every pause, whichever agent is in the pane now."""
        return [
            self.put(replace(prompt, paused=False, reason="", agent=prompt.agent if why else ""))
            for prompt in self.queued(pane_id)
            if prompt.paused and why in (None, prompt.reason)
        ]

    def explain(self, pane_id: str, hold: Hold) -> list[Prompt]:
        """Note on each of a pane's prompts why it waits, and give those for which it is news."""
        changed = []
        for place, prompt in enumerate(self.queued(pane_id)):
            reason = Hold.BEHIND if place and hold is not Hold.PAUSED else hold
            if not prompt.paused and prompt.reason != reason:
                changed.append(self.put(replace(prompt, reason=reason)))
        return changed

    def recover(self) -> None:
        """Put right what a stopped server left. Its agents come back, so their exit is no news."""
        for prompt in self:
            if prompt.status is PromptStatus.SENDING:
                self.put(replace(prompt, status=PromptStatus.UNCONFIRMED, reason=Doubt.RESTART))
            elif prompt.reason == Pause.EXITED:
                self.put(replace(prompt, paused=False, reason=""))
