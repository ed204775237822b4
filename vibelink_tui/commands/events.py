"""`events`: what happens in the server, one JSON line at a time."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated, Any

from vibelink_tui.agents.service import Agents
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.events import (
    PaneClosed,
    PaneExited,
    PaneStarted,
    TurnEnded,
    TurnPrompted,
    TurnStarted,
)
from vibelink_tui.panes.pane import StatusChanged
from vibelink_tui.prompts.stored_queue import QueueChanged
from vibelink_tui.review.events import ItemFiled, ItemsChanged
from vibelink_tui.tasks.task import TaskChanged
from vibelink_tui.wire.envelope import VERSION, json_line
from vibelink_tui.wire.errors import InvalidArguments

MAX_BACKLOG = 2000  # events kept for a reader that is behind; older ones are dropped and counted
MAX_TEXT = 2000
PROMPT_SECONDS = 2.0  # the longest that a hook takes to tell the prompt of a turn

Fields = dict[str, object]


def _state(event: StatusChanged) -> Fields | None:
    now, before = (
        (status.agent, status.state, status.detail) if status else (None, None, "")
        for status in (event.pane.status, event.previous)
    )
    if now == before:
        return None
    return {"state": now[1], "previous": before[1], "detail": now[2][:MAX_TEXT]}


def _turn(event: TurnStarted) -> Fields:
    return {"turnId": event.turn_id, "prompt": event.prompt[:MAX_TEXT]}


def _prompt(event: QueueChanged) -> Fields:
    prompt = event.prompt
    return {
        "paneId": prompt.pane_id,
        "promptId": prompt.id,
        "status": prompt.status,
        "reason": prompt.reason or None,
    }


# Each event's name, and its own fields. None leaves it out.
_EVENTS: dict[type, tuple[str, Callable[[Any], Fields | None]]] = {
    PaneStarted: ("pane.started", lambda event: {"instanceId": event.pane.instance_id}),
    PaneExited: ("pane.exited", lambda event: {"exitCode": event.pane.exit_code}),
    PaneClosed: ("pane.closed", lambda _: {}),
    StatusChanged: ("state.changed", _state),
    TurnStarted: ("turn.started", _turn),
    TurnEnded: (
        "turn.ended",
        lambda event: {"turnId": event.turn_id, "outcome": event.outcome, "itemId": event.item_id},
    ),
    ItemFiled: ("review.filed", lambda event: {"itemId": event.item_id}),
    ItemsChanged: ("review.changed", lambda _: {}),
    QueueChanged: ("prompt.changed", _prompt),
    TaskChanged: (
        "task.changed",
        lambda event: {"taskId": event.task.id, "branch": event.task.branch},
    ),
    Notice: ("notice", lambda event: {"level": event.level, "text": event.text}),
}


def _line(name: str, fields: Fields) -> str:
    return json_line({"version": VERSION, "type": name, "time": iso_time(time.time()), **fields})


class _Feed:
    """One reader's backlog. Adding to it never waits, and never takes more than its limit."""

    def __init__(self, pane_id: str | None) -> None:
        self._pane_id = pane_id
        self._lines: deque[str] = deque(maxlen=MAX_BACKLOG)
        self._dropped = 0
        self._filled = asyncio.Event()

    def add(self, event: object) -> None:
        name, describe = _EVENTS[type(event)]
        if (fields := describe(event)) is None:
            return
        if pane := getattr(event, "pane", None):
            agent = pane.status.agent if pane.status else None
            fields = {"workspaceId": pane.workspace_id, "paneId": pane.id, "agent": agent, **fields}
        if host_of(str(fields.get("paneId"))):
            return  # its own host tells of it
        if self._pane_id in (None, fields.get("paneId")):
            self._dropped += len(self._lines) == MAX_BACKLOG
            self._lines.append(_line(name, fields))
            self._filled.set()

    async def take(self) -> str:
        await self._filled.wait()
        gap = _line("dropped", {"count": self._dropped}) if self._dropped else ""
        text = gap + "".join(self._lines)
        self._lines.clear()
        self._dropped = 0
        self._filled.clear()
        return text


class _TurnStarts:
    """Holds back a start that was seen in band, until the hook with its prompt has come."""

    def __init__(self, feed: _Feed, agents: Agents) -> None:
        self._feed = feed
        self._agents = agents
        self._held: dict[str, TurnStarted] = {}

    def started(self, event: TurnStarted) -> None:
        if event.prompt or not self._agents.expects_prompt(event.pane):
            self._feed.add(event)
        else:
            self._held[event.turn_id] = event
            asyncio.get_running_loop().call_later(PROMPT_SECONDS, self.release, event)

    def release(self, event: TurnStarted | TurnPrompted | TurnEnded) -> None:
        if start := self._held.pop(event.turn_id, None):
            told = event.prompt if isinstance(event, TurnPrompted) else ""
            self._feed.add(replace(start, prompt=told))


def _kinds(wanted: list[str]) -> list[type]:
    names = {kind: {name, name.partition(".")[0]} for kind, (name, _) in _EVENTS.items()}
    words = {word for given in wanted for word in given.split(",")}
    if unknown := words.difference(*names.values()):
        known = ", ".join(name for name, _ in _EVENTS.values())
        raise InvalidArguments(f"There is no event type {min(unknown)!r}. There are: {known}.")
    return [kind for kind, spellings in names.items() if not words or words & spellings]


@command(
    "events",
    examples=["events", "events --type turn.ended --pane reviewer"],
    streams=True,
    timeout=None,
)
async def follow(
    call: Call,
    targets: Targets,
    events: EventBus,
    agents: Agents,
    types: Annotated[list[str], Flag("Only this type or family, such as turn", name="type")],
    pane: Annotated[str | None, Flag("Only the events of this pane")] = None,
) -> Json:
    """Print one JSON line for each event, until interrupted.

    The first line, of type `listening`, says that nothing after it will be missed.
    """
    feed = _Feed(targets.pane(pane).id if pane else None)
    with ExitStack() as subscriptions:
        starts = _TurnStarts(feed, agents)
        subscriptions.callback(events.subscribe(TurnPrompted, starts.release))
        subscriptions.callback(events.subscribe(TurnEnded, starts.release))
        for kind in _kinds(types):
            take = starts.started if kind is TurnStarted else feed.add
            subscriptions.callback(events.subscribe(kind, take))
        await call.write(_line("listening", {}))
        while True:
            await call.write(await feed.take())
