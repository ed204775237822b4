"""Guarded prompts: the service that commands and Review hand their text to."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents.events import ReportReceived
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.events import (
    PaneCaughtUp,
    PaneClosed,
    PaneExited,
    PaneStarted,
    TurnEnded,
    TurnPrompted,
    TurnStarted,
)
from vibelink_tui.panes.pane import Pane, PaneInput, PaneOutput, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.prompts.pacer import Pacer
from vibelink_tui.prompts.pane_feeder import PaneFeeder
from vibelink_tui.prompts.progress import PromptProgress
from vibelink_tui.prompts.queue import Doubt, Pause, Prompt, PromptReceipt, PromptStatus
from vibelink_tui.prompts.stored_queue import QueueChanged, StoredQueue
from vibelink_tui.prompts.writer import PromptWriter
from vibelink_tui.review.items import Item
from vibelink_tui.wire.errors import Conflict, NotFound, Unavailable, VibeLinkError

__all__ = ["Delivery", "QueueChanged"]

_PANE_EVENTS: dict[type, Callable[[PaneFeeder, Any], None]] = {
    PaneCaughtUp: lambda feeder, _: feeder.on_caught_up(),
    PaneInput: PaneFeeder.on_input,
    PaneOutput: lambda feeder, _: feeder.writer.on_output(),
    PaneExited: lambda feeder, _: feeder.on_agent_gone(),
    StatusChanged: PaneFeeder.on_status,
    ReportReceived: lambda feeder, _: feeder.on_report(),
    TurnStarted: PaneFeeder.on_turn_started,
    TurnPrompted: PaneFeeder.on_turn_prompted,
    TurnEnded: PaneFeeder.on_turn_ended,
}


class Delivery:
    def __init__(
        self,
        data_dir: Path,
        events: EventBus,
        panes: Panes,
        agents: Agents,
        adapters: Adapters,
        diffs: Diffs,
        configuration: Configuration,
    ) -> None:
        self._events = events
        self._panes = panes
        self._adapters = adapters
        self._diffs = diffs
        self._configuration = configuration
        self._pacer = Pacer()
        self._stored = StoredQueue(data_dir, events)
        self._new_writer = partial(PromptWriter, agents, adapters)
        self._feeders: dict[str, PaneFeeder] = {}
        self._subscriptions: list[Callable[[], None]] = []

    async def start(self) -> None:
        self._stored.open()
        subscribe = self._events.subscribe
        self._subscriptions = [
            subscribe(PaneStarted, self._on_started),
            subscribe(PaneClosed, self._on_closed),
            *(subscribe(kind, self._route) for kind in _PANE_EVENTS),
            subscribe(TurnEnded, self._on_turn_ended),
        ]

    async def stop(self) -> None:
        for unsubscribe in self._subscriptions:
            unsubscribe()
        for feeder in self._feeders.values():
            feeder.stop()
        for progress in self._stored.followed.values():
            progress.close(Unavailable("The server stopped. Queued prompts go in when it is back."))
        await self._stored.close()

    async def send(self, pane: Pane, text: str) -> Prompt:
        """Queue `text`, and return once it is confirmed, unconfirmed or held."""
        async with self.submit(pane, text, wants_answer=False) as progress:
            return await progress.at_rest()

    @asynccontextmanager
    async def submit(
        self,
        pane: Pane,
        text: str,
        *,
        wants_answer: bool,
        request_id: str = "",
        reply_to: Item | None = None,
    ) -> AsyncIterator[PromptProgress]:
        """Queue `text` and follow it. Leaving early does not take it out of the queue.

        A request that has come before, to an earlier server, follows the prompt that it made then.
        """
        if receipt := self._stored.queue.receipts.get(request_id):
            with self._follow_again(pane, text, receipt, wants_answer) as progress:
                yield progress
            return
        prompt = self._stored.queue.add(pane.id, self._agent_in(pane), text, time.time())
        if request_id:
            self._stored.queue.give_receipt(request_id, prompt)
        if reply_to and not _holds_conversation(pane, reply_to):
            held = replace(prompt, paused=True, reason=Pause.OTHER_CONVERSATION)
            prompt = self._stored.queue.put(held)
        with self._stored.follow(prompt, wants_answer=wants_answer) as progress:
            await self._admit(pane, prompt)
            yield progress

    async def send_first(self, pane: Pane, text: str, agent: str) -> Prompt:
        """Queue `text` for an agent that has yet to start, and return at once."""
        known = agent if self._adapters.get(agent) else ""
        prompt = self._stored.queue.add(pane.id, known, text, time.time())
        await self._admit(pane, prompt)
        return prompt

    async def continue_turn(self, pane: Pane) -> Prompt:
        """Ask the agent to go on with a turn that a limit or an error cut off."""
        agent, status, queue = self._agent_in(pane), pane.status, self._stored.queue
        if status is None or status.busy or not (status.failed or status.limit):
            raise Conflict(
                f"Pane {pane.id} has no cut-off turn to continue, or its agent has gone on."
            )
        if earlier := next((prompt for prompt in queue.of(pane.id) if prompt.continues), None):
            return earlier
        text = self._configuration.settings.limits.continue_prompt
        prompt = queue.put(replace(queue.add(pane.id, agent, text, time.time()), continues=True))
        with self._stored.follow(prompt, wants_answer=False) as progress:
            await self._admit(pane, prompt)
            return await progress.at_rest()

    def prompt_of(self, pane_id: str, turn_id: str, at: float) -> str:
        """For an agent that does not report its prompts: the one that we gave it, or ""."""
        feeder = self._feeders.get(pane_id)
        return feeder.prompt_of(turn_id, at) if feeder else ""

    def pending(self, pane_id: str | None = None) -> list[Prompt]:
        """What is not known to be delivered, oldest first. It outlives its pane."""
        return [
            prompt
            if self._panes.get(prompt.pane_id)
            else replace(prompt, reason=Pause.CLOSED, paused=True)
            for prompt in self._stored.queue
            if pane_id in (None, prompt.pane_id)
        ]

    async def cancel(self, prompt_id: str) -> Prompt:
        prompt = self._stored.move(self._stored.queue.at_rest(prompt_id), PromptStatus.CANCELLED)
        if progress := self._stored.followed.get(prompt_id):
            progress.close(Conflict(f"Prompt {prompt_id} was cancelled."))
        self._withdraw(prompt)
        await self._stored.save()
        return prompt

    async def release(self, pane_id: str) -> list[Prompt]:
        """End a pause, and take the user's word that the input box is empty."""
        self._feeder(self._panes[pane_id]).release()
        await self._stored.save()
        return self.pending(pane_id)

    async def resend(self, prompt_id: str, pane: Pane | None = None) -> Prompt:
        """Queue a prompt again, for its own pane or for another."""
        old = self._stored.queue.at_rest(prompt_id)
        pane = pane or self._panes.get(old.pane_id)
        if pane is None:
            raise NotFound(
                f"The pane of prompt {prompt_id} was closed. "
                f"Send it to another: `vibelink queue resend {prompt_id} --pane PANE`."
            )
        prompt = self._stored.queue.resend(old, pane.id, self._agent_in(pane), time.time())
        self._withdraw(old)
        self._stored.announce([prompt])
        self._feeder(pane).advance()
        await self._stored.save()
        return self._stored.queue.get(prompt_id) or prompt

    @contextmanager
    def _follow_again(
        self, pane: Pane, text: str, receipt: PromptReceipt, wants_answer: bool
    ) -> Iterator[PromptProgress]:
        status = PromptStatus.DELIVERED if receipt.delivered else PromptStatus.CANCELLED
        gone = Prompt(receipt.prompt_id, pane.id, "", text, time.time(), status)
        prompt = self._stored.queue.get(receipt.prompt_id) or gone
        with self._stored.follow(prompt, wants_answer=wants_answer) as progress:
            progress.turn_id = receipt.turn_id
            if prompt.status is PromptStatus.CANCELLED:
                progress.close(Conflict(f"Prompt {prompt.id} was cancelled."))
            elif prompt.reason == Doubt.RESTART:
                progress.close(Conflict(f"Prompt {prompt.id} is unconfirmed: {prompt.reason}."))
            elif not pane.alive:
                progress.agent_gone()
            elif receipt.turn_id and not (pane.turn and pane.turn.id == receipt.turn_id):
                progress.close(Conflict("The turn ended with no answer while no server ran."))
            yield progress

    def _agent_in(self, pane: Pane) -> str:
        """The name of the pane's agent, or "" for a program that may yet turn out to be one."""
        if not pane.alive:
            raise Conflict(f"Nothing runs in pane {pane.id}: {pane.ending}. Restart it first.")
        if self._feeder(pane).writer.at_shell_prompt:
            raise Conflict(
                f"Pane {pane.id} is at a shell prompt, with no agent to take a prompt. "
                "Start the agent there, or type into the shell with `vibelink terminal send`."
            )
        return pane.status.agent if pane.status else ""

    async def _admit(self, pane: Pane, prompt: Prompt) -> None:
        self._stored.announce([prompt])
        try:
            await self._stored.save()
        except VibeLinkError:
            # The caller is told, and still has the text. It must not go in as well.
            current = self._stored.queue.get(prompt.id)
            if current and current.status is PromptStatus.QUEUED:
                self._stored.move(prompt, PromptStatus.CANCELLED)
                raise
        finally:
            self._feeder(pane).advance()

    def _withdraw(self, prompt: Prompt) -> None:
        if feeder := self._feeders.get(prompt.pane_id):
            feeder.forget(prompt)
            feeder.advance()

    def _feeder(self, pane: Pane) -> PaneFeeder:
        if pane.id not in self._feeders:
            self._feeders[pane.id] = PaneFeeder(
                self._events, self._diffs, self._stored, self._pacer, pane, self._new_writer
            )
        return self._feeders[pane.id]

    def _route(self, event: Any) -> None:
        if feeder := self._feeders.get(event.pane.id):
            _PANE_EVENTS[type(event)](feeder, event)

    def _on_turn_ended(self, event: TurnEnded) -> None:
        status, settings = event.pane.status, self._configuration.settings.limits
        cut_off = event.outcome is Outcome.FAILED and status and status.limit and not status.busy
        if cut_off and settings.continue_turn:
            spawn(self.continue_turn(event.pane))

    def _on_started(self, event: PaneStarted) -> None:
        feeder = self._feeder(event.pane)
        if event.adopted:
            feeder.on_adoption()
        else:
            feeder.on_restart()

    def _on_closed(self, event: PaneClosed) -> None:
        if feeder := self._feeders.pop(event.pane.id, None):
            feeder.on_agent_gone()
        if left := self.pending(event.pane.id):
            self._stored.announce(left)
            text = f"Prompts for the closed pane are kept in Review: {len(left)} not delivered."
            self._events.publish(Notice(text, "warning"))


def _holds_conversation(pane: Pane, item: Item) -> bool:
    now = pane.status
    if item.conversation and now and now.conversation:
        return item.conversation == now.conversation
    resumed = item.resume is not None and now is not None and item.resume == now.resume
    return resumed or item.instance_id == pane.instance_id
