"""Keeps the prompt queue on disk."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from vibelink_tui.base.versioned_files import Document, FileFormat
from vibelink_tui.prompts.queue import (
    Doubt,
    Hold,
    Pause,
    Prompt,
    PromptQueue,
    PromptReceipt,
    PromptStatus,
)
from vibelink_tui.wire.errors import VibeLinkError

FILE_NAME = "prompts.json"

# The file holds a code such as "pause.exited", so that a reason can be reworded.
_REASONS = {
    f"{kind.__name__}.{reason.name}".lower(): reason.value
    for kind in (Hold, Pause, Doubt)
    for reason in kind
}
_CODES = {reason: code for code, reason in _REASONS.items()}

# Version 1 held the sentences. They are spelled out here, as that release worded them.
_CODES_OF_VERSION_1 = {
    "no agent is running in the pane": "hold.no_agent",
    "the agent is not in the foreground": "hold.background",
    "the agent is starting": "hold.starting",
    "the agent is working": "hold.working",
    "the agent is waiting at a dialog": "hold.waiting",
    "the agent has a menu open": "hold.menu",
    "you have a half-typed draft in the pane": "hold.draft",
    "it is about to go in": "hold.settling",
    "an earlier prompt goes first": "hold.behind",
    "an earlier prompt is paused": "hold.paused",
    "paused: the turn before it was interrupted": "pause.interrupted",
    "paused: the turn before it failed": "pause.failed",
    "paused: the prompt before it is unconfirmed": "pause.unconfirmed",
    "paused: the agent exited": "pause.exited",
    "paused: another agent runs in the pane now": "pause.other_agent",
    "its pane was closed": "pause.closed",
    "paused: the queue could not be saved": "pause.unsaved",
    "paused: the program reads by lines, and it is too long for one": "pause.too_long",
    "the agent did not report taking it": "doubt.no_report",
    "Enter was not pressed, as the pane changed after the paste": "doubt.no_enter",
    "Enter was not pressed, as the agent did not read the paste": "doubt.unread",
    "the agent took another prompt": "doubt.other_prompt",
    "the server stopped while it was going in": "doubt.restart",
}


def _sentences_to_codes(document: Document) -> Document:
    for prompt in document["prompts"]:
        prompt["reason"] = _CODES_OF_VERSION_1.get(prompt["reason"])
    return document


FORMAT = FileFormat(2, {1: _sentences_to_codes})


class PromptFile:
    def __init__(self, folder: str | Path) -> None:
        self.path = Path(folder, FILE_NAME)
        # One thread, so that an older queue can never overwrite a newer one.
        self._writer = ThreadPoolExecutor(1, "prompts")

    def load(self) -> PromptQueue:
        queue = FORMAT.load(self.path, _queue) or PromptQueue()
        queue.recover()
        return queue

    async def save(self, queue: PromptQueue) -> None:
        """Return once the queue, as it is now, would survive a power cut."""
        write = self._writer.submit(self._write, list(queue), queue.next_id, dict(queue.receipts))
        await asyncio.shield(asyncio.wrap_future(write))

    async def close(self) -> None:
        await asyncio.to_thread(self._writer.shutdown)

    def _write(
        self, prompts: list[Prompt], next_id: int, receipts: dict[str, PromptReceipt]
    ) -> None:
        stored = [asdict(prompt) | {"reason": _CODES.get(prompt.reason)} for prompt in prompts]
        requests = {key: asdict(receipt) for key, receipt in receipts.items()}
        try:
            FORMAT.write(self.path, {"next_id": next_id, "prompts": stored, "requests": requests})
        except OSError as error:
            raise VibeLinkError(
                f"The prompt queue cannot be saved in {self.path}: {error.strerror}. "
                "Nothing is sent until it can be."
            ) from None


def _queue(document: Document) -> PromptQueue:
    queue = PromptQueue(map(_prompt, document["prompts"]), int(document["next_id"]))
    requests = document.get("requests", {})
    queue.receipts = {key: PromptReceipt(**receipt) for key, receipt in requests.items()}
    return queue


def _prompt(stored: Document) -> Prompt:
    return Prompt(
        id=str(stored["id"]),
        pane_id=str(stored["pane_id"]),
        agent=str(stored["agent"]),
        text=str(stored["text"]),
        created_at=float(stored["created_at"]),
        status=PromptStatus(stored["status"]),
        reason=_REASONS.get(stored["reason"], ""),
        paused=bool(stored["paused"]),
        continues=bool(stored.get("continues")),
    )
