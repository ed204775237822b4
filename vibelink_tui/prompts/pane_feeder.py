"""Feeds one pane its queued prompts, one turn at a time, and learns what became of each."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from vibelink_tui.adapters.state import State
from vibelink_tui.agents.state_machine import DENIAL_SECONDS
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.events import TurnEnded, TurnPrompted, TurnStarted
from vibelink_tui.panes.pane import Pane, PaneInput, StatusChanged
from vibelink_tui.prompts.attempt import CLOCK_SLACK_SECONDS, Attempt
from vibelink_tui.prompts.handover import Step, last_step, note_step
from vibelink_tui.prompts.pacer import Pacer
from vibelink_tui.prompts.queue import Doubt, Hold, Pause, Prompt, PromptStatus
from vibelink_tui.prompts.stored_queue import StoredQueue
from vibelink_tui.prompts.writer import PromptWriter
from vibelink_tui.wire.errors import Conflict, VibeLinkError

CONFIRM_SECONDS = 5.0
LOOKS_AT_THE_BOX = 3  # within that time
# A caller that waits for the answer gives a slow hook this much longer.
LATE_CONFIRM_SECONDS = 10.0
# An agent's last act may be to spawn the process that carries its answer.
LAST_WORD_SECONDS = 3.0

_PAUSES = {
    Outcome.INTERRUPTED: Pause.INTERRUPTED,
    Outcome.FAILED: Pause.FAILED,
    Outcome.EXITED: Pause.EXITED,
}


class PaneFeeder:
    def __init__(
        self,
        events: EventBus,
        diffs: Diffs,
        stored: StoredQueue,
        pacer: Pacer,
        pane: Pane,
        new_writer: Callable[[Pane], PromptWriter],
    ) -> None:
        self._events = events
        self._diffs = diffs
        self._stored = stored
        self._pacer = pacer
        self._pane = pane
        self._new_writer = new_writer
        self.writer = new_writer(pane)
        self._attempt: Attempt | None = None
        self._catching_up = False  # until then, the agent may be in any state
        self._confirmed = asyncio.Event()
        self._dialog_since: float | None = None  # of the latest one in this turn
        self._dialog_left_at = 0.0
        self._worker: asyncio.Task[None] | None = None

    def advance(self) -> None:
        """The queue has changed."""
        self.writer.wake()
        if self._catching_up:
            return
        if self._worker is None or self._worker.done():
            self._worker = spawn(self._work()) if self._next() else None
        elif any(self._is(PromptStatus.SENDING, p) for p in self._stored.queue.of(self._pane.id)):
            self._explain(Hold.BEHIND)

    def release(self) -> None:
        first = next(iter(self._stored.queue.queued(self._pane.id)), None)
        self.writer.overrule(first.reason if first else "")
        if self._attempt:
            self._attempt.see_rival()
        self._unpause(None)

    def forget(self, prompt: Prompt) -> None:
        """The user has dealt with `prompt`, so no later report is about it."""
        if self._attempt and self._attempt.prompt.id == prompt.id:
            self._attempt = None
            self._unpause(Pause.UNCONFIRMED)

    def prompt_of(self, turn_id: str, at: float) -> str:
        """The text that we delivered for this turn, whose answer was raised `at`, if we did."""
        if (attempt := self._attempt) is None:
            return ""
        trial = replace(attempt)
        if not self.writer.is_open(turn_id):
            trial.see_turn(turn_id, "", at)  # as `on_turn_ended` is about to
        return attempt.prompt.text if trial.turn_id == turn_id else ""

    def stop(self) -> None:
        if self._worker:
            self._worker.cancel()

    def on_restart(self) -> None:
        self.writer.wake()
        self.writer, self._attempt = self._new_writer(self._pane), None
        self.advance()

    def on_adoption(self) -> None:
        """Take up the prompt that the last server was delivering, or had delivered."""
        self._catching_up = True
        self.writer.take_over()
        if turn := self._pane.turn:
            self.writer.on_turn_started()
        self._dialog_since = None
        if (last := last_step(self._pane)) is None:
            return
        attempt, step = last
        prompt = self._stored.queue.get(attempt.prompt.id)
        if prompt and prompt.reason == Doubt.RESTART and step is not Step.PASTING:
            untouched = step is Step.UNTOUCHED
            self._stored.move(prompt, PromptStatus.QUEUED if untouched else PromptStatus.SENDING)
        if step is not Step.UNTOUCHED and (prompt or attempt.turn_id):
            self._attempt = attempt
            if prompt and attempt.turn_id:
                self._confirm(attempt)
            elif turn:
                self._see_turn(turn.id, turn.prompt, time.time())

    def on_caught_up(self) -> None:
        self._catching_up = False
        last, attempt = last_step(self._pane), self._attempt
        if last and attempt and self._is(PromptStatus.SENDING, attempt.prompt):
            self._worker = spawn(self._take_up(attempt, last[1]))
        self.advance()

    async def _take_up(self, attempt: Attempt, step: Step) -> None:
        doubt = await self.writer.submit(attempt, pasted=True) if step is Step.PASTED else None
        await self._conclude(attempt, doubt)
        await self._work()

    def on_input(self, event: PaneInput) -> None:
        submitted = event.source != "delivery" and self.writer.on_input(event.data)
        if submitted and self._attempt and self._is(PromptStatus.UNCONFIRMED, self._attempt.prompt):
            self._attempt.see_rival()

    def on_status(self, event: StatusChanged) -> None:
        self.writer.on_status(event.previous)
        if (status := self._pane.status) and status.state is State.WAITING:
            self._dialog_since = status.since
        if event.previous and event.previous.state is State.WAITING:
            self._dialog_left_at = time.time()
        if self._pane.status is None and not self.writer.is_suspended_mid_turn:
            self.on_agent_gone()

    def on_agent_gone(self) -> None:
        self._pause(Pause.EXITED, time.time())
        for progress in self._stored.followed_in(self._pane.id):
            if progress.prompt.status is PromptStatus.QUEUED:
                progress.agent_gone()
            else:
                asyncio.get_running_loop().call_later(LAST_WORD_SECONDS, progress.agent_gone)

    def on_turn_started(self, event: TurnStarted) -> None:
        self.writer.on_turn_started()
        self._dialog_since = None
        for prompt in self._stored.queue.queued(self._pane.id):
            if prompt.continues:  # the agent has gone on without it
                self._stored.move(prompt, PromptStatus.CANCELLED)
                self._stored.save_soon()
        self.writer.on_prompt_taken(event.prompt)
        self._see_turn(event.turn_id, event.prompt, event.at)

    def on_turn_prompted(self, event: TurnPrompted) -> None:
        self.writer.on_prompt_taken(event.prompt)
        self._see_turn(event.turn_id, event.prompt, time.time())

    def on_turn_ended(self, event: TurnEnded) -> None:
        if not event.was_open and event.item_id:
            self._see_turn(event.turn_id, "", event.at)  # The agent reports only its answers.
        self.writer.on_turn_ended(event.outcome)
        for progress in self._stored.followed_in(self._pane.id):
            if progress.turn_id == event.turn_id:
                progress.end(event.outcome, event.item_id)
        # Behind a usage limit the queue only waits, since nothing is wrong with its prompts.
        limited = event.outcome is Outcome.FAILED and self._pane.status and self._pane.status.limit
        if (why := _PAUSES.get(event.outcome)) and not limited:
            self._pause(why, self._refused_dialog(event) or event.at + CLOCK_SLACK_SECONDS)

    def _refused_dialog(self, event: TurnEnded) -> float | None:
        """When it opened, if that stopped the turn. What was written since says what to do now."""
        waiting = self._pane.status is not None and self._pane.status.state is State.WAITING
        at_dialog = waiting or event.at - self._dialog_left_at < DENIAL_SECONDS
        return self._dialog_since if at_dialog and event.outcome is Outcome.INTERRUPTED else None

    def on_report(self) -> None:
        self.writer.on_report()
        # A /command such as /clear makes the agent report, and starts no turn.
        attempt = self._attempt
        is_command = attempt is not None and attempt.prompt.text.startswith("/")
        if attempt and is_command and attempt.entered_at and attempt.turn_id is None:
            self._confirm(attempt)

    def _next(self) -> Prompt | None:
        first = next(iter(self._stored.queue.queued(self._pane.id)), None)
        if first and first.paused:
            self._explain(Hold.PAUSED)
        return None if first is None or first.paused else first

    async def _work(self) -> None:
        while prompt := self._next():
            if hold := self._hold(prompt):
                self._explain(hold)
                await self.writer.wait_out(hold)
                if hold is Hold.LIMITED and self._pane.status and not self._pane.status.limit:
                    await self._pacer.turn()
                continue
            self._explain(Hold.SETTLING)
            await self._diffs.settled(self._pane.id)
            if (prompt := self._next()) is None or self._hold(prompt):
                continue
            if obstacle := self._obstacle(prompt):
                self._pause(obstacle, prompt.created_at)
            else:
                await self._deliver(prompt)

    def _hold(self, prompt: Prompt) -> Hold | None:
        # With no word of a turn's start, the next answer could be to either prompt.
        earlier = self._attempt
        if (
            earlier
            and earlier.entered_at
            and not self.writer.reports_turn_starts
            and self._is(PromptStatus.UNCONFIRMED, earlier.prompt)
            and any(map(self._stored.is_awaited, (earlier.prompt, prompt)))
        ):
            return Hold.BEHIND
        return self.writer.hold(prompt.text)

    def _obstacle(self, prompt: Prompt) -> Pause | None:
        if self._pane.status and prompt.agent not in ("", self._pane.status.agent):
            return Pause.OTHER_AGENT
        return Pause.TOO_LONG if self.writer.would_cut(prompt.text) else None

    async def _deliver(self, prompt: Prompt) -> None:
        stored = self._stored
        prompt = stored.move(prompt, PromptStatus.SENDING)
        note_step(self._pane, Attempt(prompt), Step.UNTOUCHED)
        try:
            await stored.save()
        except VibeLinkError as error:
            self._events.publish(Notice(str(error), "error"))
            stored.move(prompt, PromptStatus.QUEUED)
            self._pause(Pause.UNSAVED, time.time())
            return
        if self.writer.hold(prompt.text):  # Something happened during the save.
            stored.move(prompt, PromptStatus.QUEUED)
            stored.save_soon()
            return
        self._explain(Hold.BEHIND)
        self._confirmed.clear()
        attempt = self._attempt = Attempt(prompt)
        await self._conclude(attempt, await self.writer.submit(attempt))

    async def _conclude(self, attempt: Attempt, doubt: Doubt | None) -> None:
        if doubt is None:
            await self._await_confirmation(attempt)
        if self._is(PromptStatus.SENDING, attempt.prompt):
            if doubt is None and self.writer.reports_turn_starts:
                self.writer.draft.not_taken()
            self._doubt(attempt, doubt or Doubt.NO_REPORT)

    async def _await_confirmation(self, attempt: Attempt) -> None:
        for looks_left in reversed(range(LOOKS_AT_THE_BOX)):
            with suppress(TimeoutError):
                async with asyncio.timeout(CONFIRM_SECONDS / LOOKS_AT_THE_BOX):
                    await self._confirmed.wait()
                    return
            if attempt.prompt.text.startswith("/") and self.writer.took_command():
                self._confirm(attempt)
                return
            if looks_left:
                self.writer.repeat_enter()

    def _see_turn(self, turn_id: str, reported_prompt: str, at: float) -> None:
        if (attempt := self._attempt) is None:
            return
        before = attempt.turn_id
        attempt.see_turn(turn_id, reported_prompt, at)
        if attempt.turn_id and not before:
            self._confirm(attempt)
        elif before and not attempt.turn_id:
            self._doubt(attempt, Doubt.OTHER_PROMPT)

    def _confirm(self, attempt: Attempt) -> None:
        note_step(self._pane, attempt, Step.ENTERED)
        self._stored.move(attempt.prompt, PromptStatus.DELIVERED, turn_id=attempt.turn_id)
        self._confirmed.set()
        self._unpause(Pause.UNCONFIRMED)

    def _doubt(self, attempt: Attempt, doubt: Doubt) -> None:
        prompt = self._stored.move(attempt.prompt, PromptStatus.UNCONFIRMED, doubt)
        self._pause(Pause.UNCONFIRMED, time.time())
        self._events.publish(
            Notice(f"A prompt is unconfirmed: {doubt}. It is kept in Review.", "warning")
        )
        may_only_report_answers = attempt.entered_at and not self.writer.reports_turn_starts
        if not may_only_report_answers:
            delay = LATE_CONFIRM_SECONDS if attempt.entered_at else 0
            asyncio.get_running_loop().call_later(delay, self._give_up_on, prompt)

    def _give_up_on(self, prompt: Prompt) -> None:
        progress = self._stored.followed.get(prompt.id)
        if progress and self._is(PromptStatus.UNCONFIRMED, prompt):
            problem = f"Prompt {prompt.id} is unconfirmed: {prompt.reason}. Look at the pane"
            progress.close(Conflict(f"{problem}, then use `vibelink queue resend` or `cancel`."))

    def _is(self, status: PromptStatus, prompt: Prompt) -> bool:
        current = self._stored.queue.get(prompt.id)
        return current is not None and current.status is status

    def _explain(self, hold: Hold) -> None:
        self._stored.announce(self._stored.queue.explain(self._pane.id, hold))

    def _pause(self, why: Pause, written_before: float) -> None:
        paused = self._stored.queue.pause(self._pane.id, why, written_before)
        self._stored.announce(paused)
        self.writer.wake()
        if paused or why is Pause.UNCONFIRMED:
            self._stored.save_soon()

    def _unpause(self, why: Pause | None) -> None:
        self._stored.announce(self._stored.queue.release(self._pane.id, why))
        self._stored.save_soon()
        self.advance()
