"""The real services in this process, on a clock that the test moves, with one stand-in agent."""

import asyncio
import json
import os
import time
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents.filer import ItemFiler
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Problems
from vibelink_tui.panes.events import TurnEnded, TurnStarted
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import PaneInput, PaneOutput, StatusChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.ptys import processes
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Query
from vibelink_tui.server import build_services
from vibelink_tui.wire.paths import Paths
from vibelink_tui.wire.request import Request
from vibelink_tui.worktrees.branches import Branches

PAYLOADS = Path(__file__).parent / "payloads"
HOOK_START_UP = 0.02  # how long before a hook's logged time its process began
STEP = 0.1


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def append(path, *new_rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in new_rows)


class Bench:
    def __init__(self, folder, monkeypatch):
        self.home = folder / "home"
        self.home.mkdir()
        self.now = 1000.0
        self.states, self.turn_events = [], []
        self._raised = self.now
        loop, origin = asyncio.get_running_loop(), self.now
        real_time = loop.time
        monkeypatch.setattr(loop, "time", lambda: real_time() + self.now - origin)
        monkeypatch.setattr(processes, "clock", lambda: self.now)
        monkeypatch.setattr(processes, "started_at", lambda pid: self._raised)
        monkeypatch.setattr(os, "environ", {"HOME": str(self.home), "PATH": os.defpath})
        self.services = services = build_services(Paths(str(folder), str(folder)))
        self.events, self.panes, self.agents = services[EventBus], services[Panes], services[Agents]
        self.store = services[Inbox].store
        self.events.subscribe(StatusChanged, self._note_state)
        self.events.subscribe(TurnStarted, self.turn_events.append)
        self.events.subscribe(TurnEnded, self.turn_events.append)
        self._services = (services[Inbox], self.panes, self.agents)

    async def __aenter__(self):
        for service in self._services:
            await service.start()
        return self

    async def __aexit__(self, *_):
        for service in (*reversed(self._services), self.services[Branches]):
            await service.stop()
        assert not list(self.services[Problems])

    async def open(self, agent, *args):
        """A pane whose program bears the agent's name, and only waits."""
        self.agent, self.adapter = agent, self.services[Adapters].get(agent)
        name = self.adapter.program.executables[0] if self.adapter else agent
        program = self.home / name
        program.write_text("read -r line\n")
        launch = Launch(("/bin/sh", str(program), *args), str(self.home))
        self.pane = self.panes.open(launch, self.services[WorkspaceService].create(str(self.home)))
        while self.adapter and not self.agents.in_foreground(self.pane):
            await asyncio.sleep(0.01)
        self.states.clear()

    async def advance(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self.now = min(end, self.now + STEP)
            for _ in range(2):  # once for the timers that are due, once for what they set off
                await asyncio.sleep(0)

    def show(self, text):
        self.pane.show(text.encode())

    def osc(self, body):
        self.show(f"\x1b]{body}\x07")

    def press(self, data):
        """A key, and the redraw that it causes."""
        self.events.publish(PaneInput(self.pane, data, "user"))
        self.events.publish(PaneOutput(self.pane))

    async def report(self, state, payload=None, *, env=None, ago=0.0, seq=0):
        """`terminal state`, or `terminal complete` if `state` is None."""
        self.now += 0.01
        self._raised = self.now - ago
        body = json.dumps(payload or {}).replace("/home/dev", str(self.home)).encode()
        request = Request([], env or {}, str(self.home), payload=body, raised_at=time.time())
        instance = self.agents.instances.get(self.pane.instance_id)
        return await self.agents.report(instance, self.agent, state, seq, request)

    async def hook(self, payload, env=None):
        """Run the hook that the installer registers for this payload's event, if there is one."""
        for event in self.adapter.hook_events:
            if event.name == payload["hook_event_name"]:
                await self.report(event.state, payload, env=env, ago=HOOK_START_UP)

    @property
    def state(self):
        return self.pane.status and self.pane.status.state

    @property
    def outcomes(self):
        return [event.outcome for event in self.turn_events if isinstance(event, TurnEnded)]

    async def items(self):
        """(kind, prompt, text) of each, oldest first."""
        await self.services[ItemFiler].finish()
        store = self.store
        found = [await store.get(item.id) for item in await store.find(Query(), 100)]
        return [(item.kind, item.prompt, item.text) for item in sorted(found, key=_position)]

    async def all_turns_ended(self):
        """Wait for the items of turns that ended by the clock; then each must have ended once."""
        started = [e.turn_id for e in self.turn_events if isinstance(e, TurnStarted)]
        async with asyncio.timeout(30):
            while not set(started) <= set(ended := self._ended()):
                await asyncio.sleep(0.005)
        assert len(set(ended)) == len(ended)
        assert len(set(started)) == len(started)

    def _ended(self):
        return [event.turn_id for event in self.turn_events if isinstance(event, TurnEnded)]

    def _note_state(self, event):
        status = event.pane.status
        if status and status.state != (event.previous and event.previous.state):
            self.states.append(status.state)


def _position(item):
    return item.position
