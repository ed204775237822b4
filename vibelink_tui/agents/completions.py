"""Turns the completions of one instance into Review items: exactly one for each turn."""

import asyncio
import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.evidence import Meaning, Source, Stamp
from vibelink_tui.agents import payload, transcripts
from vibelink_tui.agents.answers import Answer, Search
from vibelink_tui.agents.filer import Author, ItemFiler
from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.limits import Account
from vibelink_tui.agents.metering import Reading, TurnMeter
from vibelink_tui.agents.payload import Payload
from vibelink_tui.agents.reports import Report
from vibelink_tui.agents.state_machine import ANSWER_GRACE_SECONDS
from vibelink_tui.agents.tracker import Tracker
from vibelink_tui.agents.turns import Ending, Turn
from vibelink_tui.base.background import spawn
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.environment import Environment
from vibelink_tui.ptys import processes
from vibelink_tui.ptys.processes import unix_time
from vibelink_tui.wire.request import Request

# Counted from the reporter's start, which waits no more than 1.65 s for its reply.
SEARCH_SECONDS = 1.2
MIN_SEARCH_SECONDS = 0.6  # a report that comes late still deserves a wait; at worst it is spooled
REMEMBERED_KEYS = 256
# An agent may write its transcript after its hook. A failure waits, as it may be a usage limit.
LIMIT_SECONDS = 0.6
USAGE_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Completion:
    report: Report
    request: Request
    stamp: Stamp

    @property
    def turn_key(self) -> str | None:
        report = self.report
        if report.turn is None or report.meaning is Meaning.CONTINUED:
            return None
        return f"{report.conversation}/{report.turn}"

    @property
    def lasting_key(self) -> str:
        """The same in every replay, and in every repeat that names its turn."""
        return self.turn_key or self.request.invocation


class Completions:
    def __init__(
        self,
        filer: ItemFiler,
        adapters: Adapters,
        environment: Environment,
        instance: Instance,
        tracker: Tracker,
        publish: Callable[[], None],
    ) -> None:
        self._filer = filer
        self._adapters = adapters
        self._environment = environment
        self._instance = instance
        self._tracker = tracker
        self._machine = tracker.machine
        self._publish = publish
        self._filings: dict[str, asyncio.Task[str | None]] = {}
        self._previous: Answer | None = None
        self._interim: Completion | None = None
        self._interim_came = asyncio.Event()
        self._awaiting_text: asyncio.Task[str | None] | None = None
        self._failure_filed: Turn | None = None
        self._early_filing: asyncio.Task[str | None] | None = None
        self._meter = TurnMeter()

    @property
    def unfinished(self) -> list["asyncio.Task[str | None]"]:
        tasks = (*self._filings.values(), self._awaiting_text)
        return [task for task in tasks if task and not task.done()]

    async def complete(self, completion: Completion) -> str | None:
        """File the turn's item and return its id; None if nothing new was filed."""
        if earlier := self._filing(completion.request.invocation):
            await asyncio.shield(earlier)
            return None
        if earlier := self._filing(completion.turn_key):
            await asyncio.shield(earlier)
            self._repeated(completion)
            return None
        # In a task of its own, so that a reporter that gives up cannot cancel it.
        turn = self._machine.turns.current
        if completion.report.meaning is Meaning.EARLY_ANSWER and turn and turn.ending is None:
            filing = self._early_filing = spawn(self._file_early(completion, turn))
        else:
            filing = spawn(self._complete(completion))
        self._remember(completion.request.invocation, filing)
        self._remember(completion.turn_key, filing)
        return await asyncio.shield(filing)

    async def keep_interim(self, completion: Completion) -> None:
        """Keep an answer in case the turn ends without a later one."""
        if self._awaiting_text or not self._filing(completion.turn_key):
            self._interim = completion
            self._interim_came.set()
        if self._awaiting_text:
            await asyncio.shield(self._awaiting_text)

    async def before_prompt(self, from_user: bool) -> None:
        """Let the last answer reach Review before anything is made of the next prompt."""
        if self._early_filing and not self._early_filing.done():
            await asyncio.wait([self._early_filing])
        if from_user:
            await self.file_interim()

    async def file_interim(self) -> None:
        """The user has moved on, so the answer that was kept is the one they saw."""
        if interim := self._interim:
            self._interim = None
            await self.complete(interim)

    def turn_ended(self, turn: Turn, outcome: Outcome, at: float) -> None:
        if outcome in (Outcome.INTERRUPTED, Outcome.EXITED) and not turn.silent:
            self._filer.file_stop(self._author(), turn, outcome, at)
        if outcome is Outcome.UNREPORTED and self._interim:
            spawn(self.file_interim())
        else:
            self._interim = None

    def file_unreported_failure(self, turn: Turn, ending: Ending) -> None:
        self._failure_filed = turn
        self._remember(turn.id, spawn(self._file_failure(turn, ending)))

    async def _complete(self, completion: Completion) -> str | None:
        report, stamp = completion.report, completion.stamp
        turn = self._machine.turn_at(stamp)
        if report.meaning is Meaning.FAILED and turn and turn is self._failure_filed:
            return None
        answer = None
        if report.may_be_a_subagents:
            # Only the transcript can tell, and until it does the turn must stay open.
            answer = await self._search(completion, turn)
            if self._is_a_subagents(answer):
                self._machine.note(Source.HOOK, report.event, "ignored: a subagent's", stamp.time)
                return None
            if answer.seen_before and not (turn and turn.asked and not turn.item_id):
                self._repeated(completion)
                return None
        turn = self._machine.claim(stamp, report.turn)
        self._publish()
        try:
            answer = answer or await self._search(completion, turn)
        except BaseException:
            self._finish(turn, stamp, Outcome.UNREPORTED, None)
            raise
        if report.answer_may_follow and not answer.text and not answer.failed:
            self._machine.complete(stamp, report.event or "complete")
            self._publish()
            self._awaiting_text = spawn(self._await_text(completion, turn))
            return None
        return await self._file(completion, turn, answer)

    async def _await_text(self, completion: Completion, turn: Turn) -> str | None:
        self._interim_came.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._interim_came.wait(), ANSWER_GRACE_SECONDS)
        try:
            return await self._file(completion, turn, await self._search(completion, turn))
        finally:
            self._awaiting_text = None

    async def _search(self, completion: Completion, turn: Turn | None) -> Answer:
        report, request = completion.report, completion.request
        prompt = report.prompt or (turn.prompt if turn and not turn.item_id else "")
        interim = self._interim if report.answer_may_follow else None
        if interim and interim.report.turn == report.turn and report.meaning is Meaning.COMPLETE:
            report = interim.report
        search = Search(
            report,
            self._adapters,
            self._environment.latest | request.env,
            request.cwd,
            prompt,
            self._previous,
            as_of=request.raised_at if request.spooled else math.inf,
            asked_at=unix_time(turn.start.time) if turn and turn.start and turn.prompt else 0.0,
        )
        left = max(MIN_SEARCH_SECONDS, completion.stamp.time + SEARCH_SECONDS - processes.clock())
        return await search.run(0.0 if request.spooled or report.answer_may_follow else left)

    def _is_a_subagents(self, answer: Answer) -> bool:
        occupant = self._tracker.occupant
        return answer.delegated or bool(occupant and occupant.children and not answer.text)

    async def _file(self, completion: Completion, turn: Turn, answer: Answer) -> str | None:
        item_id, outcome = None, Outcome.UNREPORTED
        try:
            item_id = await self._store(completion, turn, answer)
            outcome = Outcome.FAILED if answer.failed else Outcome.ANSWERED
        finally:
            self._finish(turn, completion.stamp, outcome, item_id, completion.report.event)
        return item_id

    async def _file_early(self, completion: Completion, turn: Turn) -> str | None:
        report, stamp = completion.report, completion.stamp
        answer = await self._search(completion, turn)
        item_id = turn.early_item_id = await self._store(completion, turn, answer)
        self._machine.note(Source.HOOK, report.event, f"filed; {report.why}", stamp.time)
        self._machine.start_typed_ahead(turn, stamp)
        self._publish()
        return item_id

    async def _store(self, completion: Completion, turn: Turn, answer: Answer) -> str | None:
        report, request, stamp = completion.report, completion.request, completion.stamp
        if answer.text:
            self._previous = answer.remembered()
        self._interim = None
        self._tracker.prompt_seen(answer.prompt)
        author, as_of = self._author(report.agent), unix_time(stamp.time)
        item = self._filer.item(author, completion.lasting_key, turn, answer, stamp.time)
        kept = payload.without(request.payload, report.rules.private)
        item = replace(item, payload=kept, payload_cut=request.payload_cut)
        may_be_limit = answer.failed and report.adapter and report.adapter.limit.match
        patience = LIMIT_SECONDS if may_be_limit and not request.spooled else 0.0
        reading = await self._meter.read(report, answer.transcript, as_of, patience)
        item_id = await self._filer.file(author, item, reading)
        if item_id and not reading.is_final:
            recount = self._recount(author, item_id, report, answer.transcript, as_of)
            self._filer.in_background(recount)
        return item_id

    async def _recount(
        self, author: Author, item_id: str, report: Report, transcript: Path | None, as_of: float
    ) -> None:
        reading = await self._meter.read(report, transcript, as_of, USAGE_SECONDS)
        if reading.usage and reading.is_final:
            await self._filer.correct_usage(author, item_id, reading.usage)

    def _author(self, agent: str | None = None) -> Author:
        occupant = self._tracker.last_occupant
        if occupant is None or agent not in (None, occupant.agent):
            return Author(self._instance, Account(agent or "agent"))
        resume = occupant.resume if occupant.conversation else None
        return Author(self._instance, occupant.account, resume)

    async def _file_failure(self, turn: Turn, ending: Ending) -> str | None:
        item_id = None
        try:
            text, reading = await self._failure_in_transcript(ending)
            author, answer = self._author(), Answer(text, failed=True, prompt=turn.prompt)
            item = self._filer.item(author, turn.id, turn, answer, ending.at)
            item_id = await self._filer.file(author, item, reading)
        finally:
            self._machine.turns.finish(turn, Outcome.FAILED, ending.at, item_id)
            self._publish()
        return item_id

    async def _failure_in_transcript(self, ending: Ending) -> tuple[str, Reading]:
        occupant = self._tracker.occupant
        if occupant is None or (path := occupant.transcript) is None:
            return ending.message, Reading()
        last = await asyncio.to_thread(transcripts.read_last_turn, path, occupant.adapter)
        report = Report(occupant.agent, occupant.adapter, Payload(), Meaning.FAILED)
        reading = await self._meter.read(report, path, unix_time(ending.at))
        return ending.message or (last.error if last else ""), reading

    def _finish(
        self, turn: Turn, stamp: Stamp, outcome: Outcome, item_id: str | None, event: str = ""
    ) -> None:
        self._machine.turns.finish(turn, outcome, stamp.time, item_id)
        self._machine.complete(stamp, event or "complete")
        self._publish()

    def _repeated(self, completion: Completion) -> None:
        """A repeat files nothing, but still ends the work, unless that is another turn's."""
        current = self._machine.turns.current
        if current is None or current.agent_turn in (None, completion.report.turn):
            self._machine.complete(completion.stamp, "a repeated completion")
            self._publish()

    def _filing(self, key: str | None) -> "asyncio.Task[str | None] | None":
        """The filing under `key`, unless it failed and so deserves another try."""
        task = self._filings.get(key or "")
        return None if task and task.done() and (task.cancelled() or task.exception()) else task

    def _remember(self, key: str | None, filing: "asyncio.Task[str | None]") -> None:
        if key:
            self._filings[key] = filing
        if len(self._filings) > REMEMBERED_KEYS:
            del self._filings[next(iter(self._filings))]
