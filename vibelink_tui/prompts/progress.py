"""A caller's view of one prompt, from the queue to the end of the turn that it starts."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.prompts.queue import Hold, Prompt, PromptStatus
from vibelink_tui.wire.errors import Conflict, StaleTarget, VibeLinkError

MAX_SEND_SECONDS = 15.0

_NO_ANSWER: dict[Outcome, tuple[type[VibeLinkError], str]] = {
    Outcome.INTERRUPTED: (Conflict, "The turn was interrupted before the agent answered."),
    Outcome.EXITED: (StaleTarget, "The agent exited before it answered."),
    Outcome.FAILED: (Conflict, "The turn failed. `vibelink terminal read` shows the pane."),
}
_UNREPORTED = (
    Conflict,
    "The turn ended, but no hook reported its answer. `vibelink hooks install` connects the agent.",
)


class PromptProgress:
    def __init__(self, prompt: Prompt, *, wants_answer: bool) -> None:
        self.prompt = prompt
        self.wants_answer = wants_answer
        self.turn_id: str | None = None
        self._result: str | VibeLinkError | None = None
        self._changed = asyncio.Event()

    def update(self, prompt: Prompt, turn_id: str | None = None) -> None:
        self.prompt, self.turn_id = prompt, turn_id
        self._changed.set()

    def end(self, outcome: Outcome, item_id: str | None) -> None:
        kind, message = _NO_ANSWER.get(outcome, _UNREPORTED)
        self.close(item_id or kind(message))

    def agent_gone(self) -> None:
        if self.prompt.status is PromptStatus.DELIVERED:
            self.end(Outcome.EXITED, None)
        elif self.wants_answer:
            problem = f"The agent exited before it took prompt {self.prompt.id}."
            self.close(StaleTarget(f"{problem} `vibelink queue list` still has it."))

    def close(self, result: str | VibeLinkError) -> None:
        self._result = self._result or result
        self._changed.set()

    async def at_rest(self, seconds: float | None = None) -> Prompt:
        """The prompt, once it is confirmed, unconfirmed, or held for more than a moment."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds or MAX_SEND_SECONDS):
                await self._until(lambda: not self._is_moving())
        return self.prompt

    async def answer(self) -> str:
        """The id of the Review item that the prompt's turn filed."""
        await self._until(lambda: False)
        if isinstance(self._result, VibeLinkError):
            raise self._result
        return str(self._result)

    def _is_moving(self) -> bool:
        if self.prompt.status is PromptStatus.QUEUED:
            return self.prompt.reason in ("", Hold.SETTLING)
        return self.prompt.status is PromptStatus.SENDING

    async def _until(self, condition: Callable[[], bool]) -> None:
        while self._result is None and not condition():
            self._changed.clear()
            await self._changed.wait()
