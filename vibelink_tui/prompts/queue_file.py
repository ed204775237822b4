"""Keeps the prompt queue on disk."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vibelink_tui.prompts.queue import Prompt, PromptQueue, PromptStatus
from vibelink_tui.wire.errors import NewerFormat, VibeLinkError
from vibelink_tui.wire.files import set_aside, write_atomically

FORMAT = 1
FILE_NAME = "prompts.json"


class Damaged(VibeLinkError):
    """The file made no sense, and has been set aside."""


class PromptFile:
    def __init__(self, folder: str | Path) -> None:
        self.path = Path(folder, FILE_NAME)
        # One thread, so that an older queue can never overwrite a newer one.
        self._writer = ThreadPoolExecutor(1, "prompts")

    def load(self) -> PromptQueue:
        try:
            document = json.loads(self.path.read_bytes())
            if document["version"] > FORMAT:
                raise NewerFormat(self.path, document["version"], FORMAT)
            queue = PromptQueue(map(_prompt, document["prompts"]), int(document["next_id"]))
        except FileNotFoundError:
            return PromptQueue()
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            kept = set_aside(self.path)
            raise Damaged(f"The queued prompts could not be read. They are in {kept}.") from None
        queue.recover()
        return queue

    async def save(self, queue: PromptQueue) -> None:
        """Return once the queue, as it is now, would survive a power cut."""
        write = self._writer.submit(self._write, list(queue), queue.next_id)
        await asyncio.shield(asyncio.wrap_future(write))

    async def close(self) -> None:
        await asyncio.to_thread(self._writer.shutdown)

    def _write(self, prompts: list[Prompt], next_id: int) -> None:
        document = {"version": FORMAT, "next_id": next_id, "prompts": list(map(asdict, prompts))}
        try:
            write_atomically(self.path, json.dumps(document, ensure_ascii=False).encode())
        except OSError as error:
            raise VibeLinkError(
                f"The prompt queue cannot be saved in {self.path}: {error.strerror}. "
                "Nothing is sent until it can be."
            ) from None


def _prompt(stored: dict[str, Any]) -> Prompt:
    return Prompt(
        id=str(stored["id"]),
        pane_id=str(stored["pane_id"]),
        agent=str(stored["agent"]),
        text=str(stored["text"]),
        created_at=float(stored["created_at"]),
        status=PromptStatus(stored["status"]),
        reason=str(stored["reason"]),
        paused=bool(stored["paused"]),
    )
