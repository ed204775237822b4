"""The dialog that queues tasks. It stays open, so that one prompt can follow another."""

import asyncio
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.starting.starter import Starter
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.dialogs import box, hint_row
from vibelink_tui.ui.widgets.prompt_input import PromptInput
from vibelink_tui.ui.widgets.screen import Dialog
from vibelink_tui.wire.errors import VibeLinkError

_HINTS = (("enter", "queue"), ("tab", "agent"), ("ctrl+j", "new line"), ("esc", "done"))


class NewTaskScreen(Dialog[None]):
    CSS_PATH = "new_task.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "queue"),
        Binding("tab", "next_agent", priority=True),
    ]

    def __init__(
        self,
        queue: TaskQueue,
        starter: Starter,
        workspace: Workspace,
        usual_agent: str,
        after: Task | None,
    ) -> None:
        super().__init__()
        self._queue = queue
        self._starter = starter
        self._workspace = workspace
        self._after = after
        self._agent = usual_agent
        self._agents: list[str] = []
        self._in_order = asyncio.Lock()
        self._agent_row = Canvas(self._draw_agents, id="agents")
        self._prompt = PromptInput("What is to be done?")
        self._message = Static(id="message")

    def compose(self) -> ComposeResult:
        place = f"after {self._after.title}" if self._after else f"in {self._workspace.name}"
        with box(f"New task {place}"):
            yield from (self._agent_row, self._prompt, self._message, hint_row(*_HINTS))

    async def on_mount(self) -> None:
        self._agents = [choice.name for choice in await self._starter.choices(self._workspace)]
        self._choose(self._agent or next(iter(self._agents), ""))

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if event.action in self._agents:
            self._choose(event.action)
        else:
            self.app.simulate_key("escape" if event.action == "esc" else event.action)

    def action_next_agent(self) -> None:
        if agents := self._agents:
            position = agents.index(self._agent) if self._agent in agents else -1
            self._choose(agents[(position + 1) % len(agents)])

    def action_queue(self) -> None:
        if prompt := self._prompt.text.strip():
            self._prompt.clear()
            spawn(self._add(prompt, self._agent))  # not a worker: Esc must not lose the prompt

    async def _add(self, prompt: str, agent: str) -> None:
        workspace = self._workspace
        try:
            async with self._in_order:
                task = await self._queue.add(
                    prompt, agent, workspace, workspace.folder, after=self._after
                )
        except VibeLinkError as error:
            if not self.call_later(self._give_back, prompt, str(error)):
                raise
        else:
            said = f"{task.status}: {task.title} ({task.branch} → {task.base})"
            self.call_later(self._message.update, Text(one_line(said), theme.GOOD))

    def _give_back(self, prompt: str, problem: str) -> None:
        self._prompt.insert(prompt + "\n" * bool(self._prompt.text), (0, 0))
        self._message.update(Text(printable(problem), theme.BAD))

    def _choose(self, agent: str) -> None:
        self._agent = agent
        self._agent_row.redraw()

    def _draw_agents(self, *_: int) -> list[Text]:
        # The chosen one comes first, so that it shows however many there are.
        names = sorted(self._agents, key=lambda name: name != self._agent)
        styles = {self._agent: theme.KEY}
        shown = (clickable(Text(one_line(n), styles.get(n, theme.DIM)), n) for n in names)
        return [Text("  ").join(shown) or Text("No agent was found on your PATH.", theme.BAD)]
