"""Keeps the open turns on disk, to file those that a stop or a power cut leaves unanswered.

They are filed at the next start and not at the stop, since the spool may yet hold their answers.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vibelink_tui.agents.events import ReportReceived
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.panes.events import TurnEnded, TurnStarted
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Kind, NewItem, Query, Reason
from vibelink_tui.wire.errors import NewerFormat, VibeLinkError

log = logging.getLogger(__name__)

FILE_NAME = "open-turns.json"
FORMAT = FileFormat(1)
SAVE_SECONDS = 0.5  # by then a hook has told the prompt, and many turns are over already
CUT_OFF = "The turn was cut off: VibeLink or its machine stopped before the agent answered."


@dataclass(frozen=True, slots=True)
class _StoredTurn:
    id: str
    instance_id: str
    pane_id: str
    workspace_id: str
    workspace_name: str
    agent: str
    prompt: str
    cwd: str
    started_at: float
    resume: tuple[str, ...] | None


class OpenTurns:
    def __init__(
        self, data_dir: Path, events: EventBus, panes: Panes, workspaces: Workspaces, inbox: Inbox
    ) -> None:
        self._path: Path | None = data_dir / FILE_NAME  # None if it must not be written
        self._events = events
        self._panes = panes
        self._workspaces = workspaces
        self._inbox = inbox
        self._turns: dict[str, _StoredTurn] = {}
        self._written: list[_StoredTurn] = []
        self._started_at: dict[str, float] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._writer = ThreadPoolExecutor(1, "open-turns")
        self._subscriptions: list[Callable[[], None]] = []

    async def start(self) -> None:
        assert self._path
        try:
            self._written = FORMAT.load(self._path, _parse) or []
        except Damaged as error:
            self._events.publish(Notice(f"{FILE_NAME} was damaged; it is now {error.kept_as}."))
        except (NewerFormat, OSError) as error:
            self._path = None
            self._events.publish(Notice(str(error), "error"))
        self._turns = {turn.id: turn for turn in self._written}
        self._subscriptions = [
            self._events.subscribe(TurnStarted, self._on_started),
            self._events.subscribe(ReportReceived, lambda _: self._save_soon()),
            self._events.subscribe(TurnEnded, self._on_ended),
        ]

    async def stop(self) -> None:
        for unsubscribe in self._subscriptions:
            unsubscribe()
        self._save()
        self._path = None
        if self._panes.stop_ends_programs:
            for pane in self._panes:
                if pane.turn:  # so that its diff ends here
                    self._events.publish(TurnEnded(pane, pane.turn.id, Outcome.EXITED))
        await asyncio.to_thread(self._writer.shutdown)

    async def file_those_cut_off(self) -> None:
        """Call this once the spool has been heard, and the living panes have their turns back."""
        for turn in list(self._turns.values()):
            pane = self._panes.get(turn.pane_id)
            if pane and pane.instance_id == turn.instance_id and (pane.turn or pane.alive):
                continue
            try:
                latest = await self._inbox.store.find(Query(pane_id=turn.pane_id), 1)
                if not any(item.created_at >= turn.started_at for item in latest):
                    await self._inbox.file(_item(turn))
            except VibeLinkError as error:  # the next start tries again
                self._events.publish(Notice(str(error), "error"))
                return
            self._turns.pop(turn.id, None)
        self._save()

    def _on_started(self, event: TurnStarted) -> None:
        self._started_at[event.turn_id] = event.at
        self._save_soon()

    def _on_ended(self, event: TurnEnded) -> None:
        self._started_at.pop(event.turn_id, None)
        if self._turns.pop(event.turn_id, None):
            self._save()

    def _save_soon(self) -> None:
        self._timer = self._timer or asyncio.get_running_loop().call_later(SAVE_SECONDS, self._save)

    def _save(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        for pane in self._panes:
            self._note(pane)
        turns = list(self._turns.values())
        if self._path and turns != self._written:
            self._written = turns
            document = {"turns": list(map(asdict, turns))}
            self._writer.submit(FORMAT.write, self._path, document).add_done_callback(_log_failure)

    def _note(self, pane: Pane) -> None:
        turn, status = pane.turn, pane.status
        if not (turn and status):
            return
        earlier, workspace = self._turns.get(turn.id), self._workspaces.get(pane.workspace_id)
        self._turns[turn.id] = _StoredTurn(
            turn.id,
            pane.instance_id,
            pane.id,
            pane.workspace_id,
            workspace.name if workspace else "",
            status.agent,
            turn.prompt,
            pane.cwd,
            earlier.started_at if earlier else self._started_at.get(turn.id, time.time()),
            status.resume if status.conversation else None,
        )


def _log_failure(write: "Future[None]") -> None:
    if error := write.exception():
        log.warning("Cannot write %s: %s", FILE_NAME, error)


def _parse(document: Document) -> list[_StoredTurn]:
    turns = (_StoredTurn(**turn) for turn in document["turns"])
    return [
        replace(turn, started_at=float(turn.started_at), resume=turn.resume and tuple(turn.resume))
        for turn in turns
    ]


def _item(turn: _StoredTurn) -> NewItem:
    return NewItem(
        key=f"{turn.instance_id}/{turn.id}",
        kind=Kind.ERROR,
        reason=Reason.EXITED,
        workspace_id=turn.workspace_id,
        workspace_name=turn.workspace_name,
        pane_id=turn.pane_id,
        agent=turn.agent,
        prompt=turn.prompt,
        text=CUT_OFF,
        turn_id=turn.id,
        cwd=turn.cwd,
        created_at=time.time(),
        resume=turn.resume,
    )
