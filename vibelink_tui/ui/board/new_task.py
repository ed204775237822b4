"""The dialog that queues tasks. It stays open, so that one prompt can follow another."""

import asyncio
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from vibelink_tui.base.background import spawn
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.hosts.places import HostPlace, places_on, refresh_places
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.starting.starter import Starter
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.dialogs import box, hint_row
from vibelink_tui.ui.widgets.prompt_input import PromptInput
from vibelink_tui.ui.widgets.screen import Dialog
from vibelink_tui.wire.errors import VibeLinkError


@dataclass(frozen=True, slots=True)
class _Here:
    """A workspace of this machine, which answers as a `HostPlace` does."""

    queue: TaskQueue
    starter: Starter
    workspace: Workspace

    @property
    def label(self) -> str:
        return self.workspace.name

    async def agents(self) -> list[str]:
        return [choice.name for choice in await self.starter.choices(self.workspace)]

    async def add_task(self, prompt: str, agent: str, after: Task | None) -> Task:
        workspace = self.workspace
        return await self.queue.add(prompt, agent, workspace, workspace.folder, after=after)


_Place: TypeAlias = _Here | HostPlace


class NewTaskScreen(Dialog[None]):
    CSS_PATH = "new_task.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "queue"),
        Binding("tab", "next_agent", priority=True),
        Binding("shift+tab", "next_place", priority=True),
    ]

    def __init__(
        self,
        tasks: Tasks,
        queue: TaskQueue,
        starter: Starter,
        hosts: Hosts,
        usual_agent: str,
        after: Task | None,
    ) -> None:
        super().__init__()
        self._hosts = hosts
        self._after = after
        workspace = self.view.workspace
        if after:
            workspace = None if host_of(after.id) else tasks.workspace_of(after)
        self._here = [_Here(queue, starter, workspace)] if workspace else []
        self._place: _Place | None = next(iter(self._places), None)
        self._agent = self._usual_agent = usual_agent
        self._agents: list[str] | None = None  # until the place has told
        self._in_order = asyncio.Lock()
        self._box = box("")
        self._agent_row = Canvas(self._draw_agents, id="agents")
        self._prompt = PromptInput("What is to be done?", self.view.refused_prompts.take())
        self._refusal = ""  # of the prompt that was given back
        self._message = Static(id="message")

    def compose(self) -> ComposeResult:
        hints = [("enter", "queue"), ("tab", "agent"), ("ctrl+j", "new line"), ("esc", "done")]
        if len(self._places) > 1:
            hints.insert(2, ("shift+tab", "host"))
        with self._box:
            yield from (self._agent_row, self._prompt, self._message, hint_row(*hints))

    async def on_mount(self) -> None:
        if isinstance(self._place, _Here):  # a prompt that is typed ahead needs its agent
            await self._move_to(self._place)
        elif self._place:
            self.run_worker(self._move_to(self._place), exclusive=True)
        if not self._after:
            spawn(refresh_places(self._hosts))

    def on_unmount(self) -> None:
        if self._refusal:
            self.view.refused_prompts.keep(self._prompt.text, self._refusal)

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if event.action in (self._agents or ()):
            self._choose(event.action)
        else:
            self.app.simulate_key("escape" if event.action == "esc" else event.action)

    def action_next_agent(self) -> None:
        if agents := self._agents:
            position = agents.index(self._agent) if self._agent in agents else -1
            self._choose(agents[(position + 1) % len(agents)])

    def action_next_place(self) -> None:
        if len(places := self._places) > 1:
            position = places.index(self._place) if self._place in places else -1
            self._place = place = places[(position + 1) % len(places)]
            self._agents = None
            self.run_worker(self._move_to(place), exclusive=True)

    def action_queue(self) -> None:
        if (place := self._place) and (prompt := self._prompt.text.strip()):
            self._prompt.clear()
            self._refusal = ""
            # Not a worker: Esc must not lose the prompt.
            spawn(self._add(place, prompt, "" if self._agents is None else self._agent))

    @property
    def _places(self) -> list[_Place]:
        elsewhere = places_on(self._hosts)
        if after := self._after:
            elsewhere = [place for place in elsewhere if place.workspace_id == after.workspace_id]
        return [*self._here, *elsewhere]

    async def _move_to(self, place: _Place) -> None:
        where = f"after {self._after.title}" if self._after else f"in {place.label}"
        self._box.border_title = Text(one_line(f"New task {where}"), theme.BOLD)
        self._message.update("")
        self._agent_row.redraw()
        try:
            agents = self._agents = list(await place.agents())
        except VibeLinkError as error:
            self._message.update(Text(printable(str(error)), theme.BAD))
        else:
            # The usual one may be on no PATH but its shell's.
            usual = self._usual_agent if isinstance(place, _Here) else ""
            self._choose(self._agent if self._agent in agents else usual or next(iter(agents), ""))

    async def _add(self, place: _Place, prompt: str, agent: str) -> None:
        try:
            async with self._in_order:
                task = await place.add_task(prompt, agent, self._after)
        except VibeLinkError as error:
            if self.is_active:
                self._give_back(prompt, str(error))
            else:
                self.view.refused_prompts.keep(prompt, str(error))
        else:
            said = f"{task.status}: {task.title} ({task.branch} → {task.base})"
            self.call_later(self._message.update, Text(one_line(said), theme.GOOD))

    def _give_back(self, prompt: str, problem: str) -> None:
        self._refusal = problem
        self._prompt.insert(prompt + "\n" * bool(self._prompt.text), (0, 0))
        self._message.update(Text(printable(problem), theme.BAD))

    def _choose(self, agent: str) -> None:
        self._agent = agent
        self._agent_row.redraw()

    def _draw_agents(self, *_: int) -> list[Text]:
        if self._agents is None:
            return [Text("…" if self._place else "There is no workspace for it.", theme.DIM)]
        # The chosen one comes first, so that it shows however many there are.
        names = sorted(self._agents, key=lambda name: name != self._agent)
        styles = {self._agent: theme.KEY}
        shown = (clickable(Text(one_line(n), styles.get(n, theme.DIM)), n) for n in names)
        return [Text("  ").join(shown) or Text("No agent was found on your PATH.", theme.BAD)]
