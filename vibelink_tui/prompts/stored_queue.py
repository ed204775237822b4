"""The prompt queue, kept in step with its file, the callers that follow it and the screens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.versioned_files import Damaged
from vibelink_tui.prompts.progress import PromptProgress
from vibelink_tui.prompts.queue import Prompt, PromptQueue, PromptStatus
from vibelink_tui.prompts.queue_file import PromptFile


@dataclass(frozen=True, slots=True)
class QueueChanged:
    """A prompt was added or moved on, or is no longer in the queue."""

    pane_id: str
    prompt: Prompt


class StoredQueue:
    def __init__(self, data_dir: Path, events: EventBus) -> None:
        self._events = events
        self._file = PromptFile(data_dir)
        self.queue = PromptQueue()
        self.followed: dict[str, PromptProgress] = {}

    def open(self) -> None:
        """A file that is newer, or cannot be read just now, stops the start and stays as it is."""
        try:
            self.queue = self._file.load()
        except Damaged as error:
            problem = f"The queued prompts could not be read. They are in {error.kept_as}."
            self._events.publish(Notice(problem, "error"))

    async def close(self) -> None:
        await self._file.close()

    async def save(self) -> None:
        await self._file.save(self.queue)

    def save_soon(self) -> None:
        spawn(self.save())

    def move(
        self, prompt: Prompt, status: PromptStatus, reason: str = "", turn_id: str | None = None
    ) -> Prompt:
        prompt = self.queue.put(replace(prompt, status=status, reason=reason, paused=False))
        if status is PromptStatus.DELIVERED:
            self.queue.note_delivery(prompt, turn_id)
        self.announce([prompt], turn_id)
        return prompt

    def announce(self, prompts: list[Prompt], turn_id: str | None = None) -> None:
        for prompt in prompts:
            if progress := self.followed.get(prompt.id):
                progress.update(prompt, turn_id)
            self._events.publish(QueueChanged(prompt.pane_id, prompt))

    @contextmanager
    def follow(self, prompt: Prompt, *, wants_answer: bool) -> Iterator[PromptProgress]:
        progress = self.followed[prompt.id] = PromptProgress(prompt, wants_answer=wants_answer)
        try:
            yield progress
        finally:
            del self.followed[prompt.id]

    def followed_in(self, pane_id: str) -> list[PromptProgress]:
        return [
            progress for progress in self.followed.values() if progress.prompt.pane_id == pane_id
        ]

    def is_awaited(self, prompt: Prompt) -> bool:
        return prompt.id in self.followed and self.followed[prompt.id].wants_answer
