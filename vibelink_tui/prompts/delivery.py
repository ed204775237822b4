"""Guarded prompts: the service that commands and Review hand their text to."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vibelink_tui.panes import events
from vibelink_tui.prompts.pane_feeder import Lane
from vibelink_tui.prompts.progress import Ticket
from vibelink_tui.prompts.queue import Pause, Prompt, PromptStatus
from vibelink_tui.prompts.stored_queue import Outbox, QueueChanged
from vibelink_tui.wire.errors import Conflict, NotFound, Unavailable, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.commands.engine.runtime import Runtime
    from vibelink_tui.panes.pane import Pane

__all__ = ["Delivery", "QueueChanged"]

_PANE_EVENTS: dict[type, Callable[[Lane, Any], None]] = {
    events.PaneInput: Lane.on_input,
    events.PaneOutput: lambda lane, _: lane.courier.on_output(),
    events.PaneExited: lambda lane, _: lane.on_agent_gone(),
    events.StatusChanged: Lane.on_status,
    events.ReportReceived: lambda lane, _: lane.on_report(),
    events.TurnStarted: Lane.on_turn_started,
    events.TurnPrompted: Lane.on_turn_prompted,
    events.TurnEnded: Lane.on_turn_ended,
}


class Delivery:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._outbox = Outbox(runtime)
        self._lanes: dict[str, Lane] = {}
        self._subscriptions: list[Callable[[], None]] = []

    async def start(self) -> None:
        self._outbox.open()
        subscribe = self._runtime.events.subscribe
        self._subscriptions = [
            subscribe(events.PaneStarted, lambda event: self._lane(event.pane).on_restart()),
            subscribe(events.PaneClosed, self._on_closed),
            *(subscribe(kind, self._route) for kind in _PANE_EVENTS),
        ]

    async def stop(self) -> None:
        for unsubscribe in self._subscriptions:
            unsubscribe()
        for lane in self._lanes.values():
            lane.stop()
        for ticket in self._outbox.tickets.values():
            ticket.close(Unavailable("The server stopped. Queued prompts go in when it is back."))
        await self._outbox.close()

    async def send(self, pane: "Pane", text: str) -> Prompt:
        """Queue `text`, and return once it is confirmed, unconfirmed or held."""
        async with self.submit(pane, text, wants_answer=False) as ticket:
            return await ticket.at_rest()

    @asynccontextmanager
    async def submit(self, pane: "Pane", text: str, *, wants_answer: bool) -> AsyncIterator[Ticket]:
        """Queue `text` and follow it. Leaving early does not take it out of the queue."""
        prompt = self._outbox.queue.add(pane.id, self._agent_in(pane), text, time.time())
        with self._outbox.ticket(prompt, wants_answer=wants_answer) as ticket:
            await self._admit(pane, prompt)
            yield ticket

    async def send_first(self, pane: "Pane", text: str, agent: str) -> Prompt:
        """Queue `text` for an agent that has yet to start, and return at once."""
        known = agent if self._runtime.adapters.get(agent) else ""
        prompt = self._outbox.queue.add(pane.id, known, text, time.time())
        await self._admit(pane, prompt)
        return prompt

    def prompt_of(self, pane_id: str, turn_id: str, at: float) -> str:
        """For an agent that does not report its prompts: the one that we gave it, or ""."""
        lane = self._lanes.get(pane_id)
        return lane.prompt_of(turn_id, at) if lane else ""

    def pending(self, pane_id: str | None = None) -> list[Prompt]:
        """What is not known to be delivered, oldest first. It outlives its pane."""
        return [
            prompt
            if self._runtime.panes.get(prompt.pane_id)
            else replace(prompt, reason=Pause.CLOSED, paused=True)
            for prompt in self._outbox.queue
            if pane_id in (None, prompt.pane_id)
        ]

    async def cancel(self, prompt_id: str) -> Prompt:
        prompt = self._outbox.move(self._outbox.queue.at_rest(prompt_id), PromptStatus.CANCELLED)
        if ticket := self._outbox.tickets.get(prompt_id):
            ticket.close(Conflict(f"Prompt {prompt_id} was cancelled."))
        self._withdraw(prompt)
        await self._outbox.save()
        return prompt

    async def release(self, pane_id: str) -> list[Prompt]:
        """End a pause, and take the user's word that the input box is empty."""
        self._lane(self._runtime.panes[pane_id]).release()
        await self._outbox.save()
        return self.pending(pane_id)

    async def resend(self, prompt_id: str, pane: "Pane | None" = None) -> Prompt:
        """Queue a prompt again, for its own pane or for another."""
        old = self._outbox.queue.at_rest(prompt_id)
        pane = pane or self._runtime.panes.get(old.pane_id)
        if pane is None:
            raise NotFound(
                f"The pane of prompt {prompt_id} was closed. "
                f"Send it to another: `vibelink queue resend {prompt_id} --pane PANE`."
            )
        prompt = self._outbox.queue.resend(old, pane.id, self._agent_in(pane), time.time())
        self._withdraw(old)
        self._outbox.announce([prompt])
        self._lane(pane).advance()
        await self._outbox.save()
        return self._outbox.queue.get(prompt_id) or prompt

    def _agent_in(self, pane: "Pane") -> str:
        """The name of the pane's agent, or "" for a program that may yet turn out to be one."""
        if not pane.alive:
            raise Conflict(f"Nothing runs in pane {pane.id}: {pane.ending}. Restart it first.")
        if self._lane(pane).courier.at_shell_prompt:
            raise Conflict(
                f"Pane {pane.id} is at a shell prompt, with no agent to take a prompt. "
                "Start the agent there, or type into the shell with `vibelink terminal send`."
            )
        return pane.status.agent if pane.status else ""

    async def _admit(self, pane: "Pane", prompt: Prompt) -> None:
        self._outbox.announce([prompt])
        try:
            await self._outbox.save()
        except VibeLinkError:
            # The caller is told, and still has the text. It must not go in as well.
            current = self._outbox.queue.get(prompt.id)
            if current and current.status is PromptStatus.QUEUED:
                self._outbox.move(prompt, PromptStatus.CANCELLED)
                raise
        finally:
            self._lane(pane).advance()

    def _withdraw(self, prompt: Prompt) -> None:
        if lane := self._lanes.get(prompt.pane_id):
            lane.forget(prompt)
            lane.advance()

    def _lane(self, pane: "Pane") -> Lane:
        if pane.id not in self._lanes:
            self._lanes[pane.id] = Lane(self._runtime, self._outbox, pane)
        return self._lanes[pane.id]

    def _route(self, event: Any) -> None:
        if lane := self._lanes.get(event.pane.id):
            _PANE_EVENTS[type(event)](lane, event)

    def _on_closed(self, event: events.PaneClosed) -> None:
        if lane := self._lanes.pop(event.pane.id, None):
            lane.on_agent_gone()
        if left := self.pending(event.pane.id):
            self._outbox.announce(left)
            text = f"Prompts for the closed pane are kept in Review: {len(left)} not delivered."
            self._runtime.notify(text, "warning")
