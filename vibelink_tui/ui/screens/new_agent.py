"""The dialog that starts agents: which ones, with what first prompt, and where."""

import os
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.hosts.places import HostPlace, places_on, refresh_places
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.elsewhere import shown_in
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.starting.starter import Choice, Starter, StartOrder
from vibelink_tui.ui.runner import go_to
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.dialogs import LineInput, box
from vibelink_tui.ui.widgets.prompt_input import PromptInput
from vibelink_tui.ui.widgets.row_list import ListRow, RowList
from vibelink_tui.ui.widgets.screen import Dialog, key_hints
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.worktrees.branch_names import suggest_branch
from vibelink_tui.worktrees.service import Worktrees

OTHER_ROWS = 18  # what the rest of the form may need, an error included
MIN_AGENT_ROWS = 3
MACHINE_ROWS = 3
HERE = ""
NO_AGENTS = (
    "No agent was found on your PATH. Install one, such as claude or codex, "
    "or add a profile to config.toml."
)
_HINTS = {
    "agents": (("↑↓", "pick"), ("space", "several")),
    "prompt": (("ctrl+j", "new line"),),
    "machine": (("↑↓", "pick"),),
    "where": (("↑↓", "pick"),),
    "branch": (),
}
_COMMON_HINTS = (("tab", "next"), ("enter", "start"), ("esc", "cancel"))


class _Field(RowList[str], can_focus=True):
    """A list that Tab stops at."""


class NewAgentScreen(Dialog[None]):
    AUTO_FOCUS = "#agents"
    CSS_PATH = "new_agent.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(
        self,
        starter: Starter,
        workspace_service: WorkspaceService,
        worktrees: Worktrees,
        hosts: Hosts,
        home: str,
    ) -> None:
        super().__init__()
        self._starter, self._worktrees = starter, worktrees
        self._workspace_service, self._workspace = workspace_service, self.view.workspace
        self._home = home or os.path.expanduser("~")
        self._folder = self._workspace.folder if self._workspace else self._home
        if (pane := self.view.pane) is not None:
            pane.check_foreground()
            self._folder = pane.cwd
        self._hosts = hosts
        self._choices: dict[str, str] = {}  # what each agent is, by name
        self._asked: str | None = None  # the machine that they are of
        self._marked: list[str] = []
        self._local_base: str | None = None  # None outside a repository
        self._starting = False
        self._refusal = ""  # of the last try
        self._agents = _Field(nothing="none", id="agents")
        self._prompt = PromptInput("optional", self.view.refused_prompts.take())
        self._machine = _Field(id="machine")
        self._machine_row = _row("Host", self._machine).add_class("apart")
        self._machine_row.display = bool(self._places)
        self._where = _Field(id="where")
        self._branch = LineInput()
        self._branch.id = "branch"
        self._branch_row = _row("Branch", self._branch)
        self._rows = (
            _row("Agent", self._agents),
            _row("Prompt", self._prompt).add_class("apart"),
            self._machine_row,
            _row("Where", self._where).add_class("apart"),
            self._branch_row,
        )
        self._box = box("New agent")
        self._message = Static(id="message")
        self._hints = Canvas(self._draw_hints).add_class("hints")

    def compose(self) -> ComposeResult:
        with self._box:
            yield from self._rows
            yield self._message
            yield self._hints

    async def on_mount(self) -> None:
        shown = self.view.pane and shown_in(self.view.pane)
        there = self._hosts.remote_pane(shown) if shown else None
        self._machine.show(self._machine_rows(), select=there.workspace_id if there else None)
        self._asked = self._machine.selected
        with suppress(VibeLinkError):
            self._local_base = await self._worktrees.default_base(self._folder)
        if self._place:
            self.run_worker(self._look_around(), group="look", exclusive=True)
        else:  # keys that are typed ahead need the agents
            await self._look_around()
        self.run_worker(self._refresh_places())

    def on_unmount(self) -> None:
        if self._refusal:
            self.view.refused_prompts.keep(self._prompt.text, self._refusal)

    async def _refresh_places(self) -> None:
        await refresh_places(self._hosts)
        self._update()

    async def _look_around(self) -> None:
        """What can be started on the chosen machine."""
        place, problem = self._place, ""
        name = place.label if place else self._workspace and self._workspace.name
        self._box.border_title = Text(
            one_line(f"New agent{f' in {name}' if name else ''}"), theme.BOLD
        )
        try:
            if place:
                self._choices = await place.agents()
            else:
                choices = await self._starter.choices(self._workspace)
                self._choices = {choice.name: _describe(choice) for choice in choices}
        except VibeLinkError as error:
            self._choices, problem = {}, str(error)
        self._marked = [name for name in self._marked if name in self._choices]
        others = OTHER_ROWS + (MACHINE_ROWS + 1) * bool(self._places)
        room = max(MIN_AGENT_ROWS, self.app.size.height - others)
        self._agents.styles.height = min(room, len(self._choices) or 1)
        self._say(problem or ("" if self._choices else NO_AGENTS))
        self._update()

    @property
    def _places(self) -> dict[str, HostPlace]:
        return {place.workspace_id or place.label: place for place in places_on(self._hosts)}

    @property
    def _place(self) -> HostPlace | None:
        """None for this machine."""
        return self._places.get(self._machine.selected or HERE)

    @property
    def _base(self) -> str | None:
        return "its repository" if self._place else self._local_base

    @property
    def _names(self) -> list[str]:
        return self._marked or ([self._agents.selected] if self._agents.selected else [])

    @property
    def _uses_worktree(self) -> bool:
        return bool(self._base and self._where.selected == "worktree") or len(self._names) > 1

    def on_key(self, event: events.Key) -> None:
        if not (isinstance(self.focused, _Field) and event.is_printable and event.character):
            return
        event.stop()
        if event.key != "space":
            self._type(event.character)
        elif self.focused is self._agents:
            self._toggle_mark()
        else:
            field = self.focused
            field.move(1 if field.index + 1 < len(field.rows) else -field.index)

    def on_paste(self, event: events.Paste) -> None:
        if isinstance(self.focused, _Field):
            self._type(event.text)

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        match event.action:
            case "mark":
                self._toggle_mark()
            case "tab":
                self.focus_next()
            case "enter":
                self.action_start()
            case "esc":
                self.dismiss(None)

    def on_row_list_moved(self) -> None:
        if self._machine.selected != self._asked:
            self._asked = self._machine.selected
            self.run_worker(self._look_around(), group="look", exclusive=True)
        self._update()

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.action_start()

    def on_text_area_changed(self) -> None:
        self._update()

    def on_descendant_focus(self) -> None:
        self._update()

    def action_move(self, rows: int) -> None:
        (self.focused if isinstance(self.focused, _Field) else self._where).move(rows)

    def action_start(self) -> None:
        if self._names and not self._starting:
            self._starting, self._refusal = True, ""
            self._say("Making the worktree…" if self._uses_worktree else "", failed=False)
            spawn(self._start())  # not a worker: Esc must not leave it half done

    async def _start(self) -> None:
        prompt = self._prompt.text.strip() or None
        branch = self._branch.value.strip() if self._uses_worktree else None
        try:
            if place := self._place:
                pane = await place.start(self._names, prompt, branch)
            else:
                workspace = self._workspace or self._workspace_service.for_folder(self._folder)
                order = StartOrder(self._names, workspace, self._folder, prompt, branch)
                pane = (await self._starter.start(order))[0].pane
        except VibeLinkError as error:
            if self.is_active:  # the form stays, and so does the prompt
                self._refusal = str(error)
                self._say(self._refusal)
            else:
                self.view.refused_prompts.keep(prompt or "", str(error))
            return
        finally:
            self._starting = False
        if self.is_attached and self.is_current:
            go_to(self.view, pane)
            self.call_later(self._leave)

    def _leave(self) -> None:
        if self.is_active:
            self.dismiss(None)

    def _type(self, text: str) -> None:
        """Text that is typed on a list can only be meant for the field below it."""
        if self.focused is self._where and self._uses_worktree:
            self.set_focus(self._branch)
            self._branch.insert_text_at_cursor(one_line(text))
        else:
            self.set_focus(self._prompt)
            self._prompt.type(text)

    def _toggle_mark(self) -> None:
        if (name := self._agents.selected) in self._marked:
            self._marked.remove(name)
        elif name:
            self._marked.append(name)
        self._update()

    def _say(self, message: str, *, failed: bool = True) -> None:
        self._message.update(Text(printable(message), theme.BAD if failed else theme.DIM))
        self._message.display = bool(message)

    def _update(self) -> None:
        self._branch_row.display = self._uses_worktree
        stem = suggest_branch(self._prompt.text)
        self._branch.placeholder = f"{stem}-<agent>" if len(self._names) > 1 else stem
        for row in self._rows:
            row.set_class(self.focused in row.children, "current")
        self._agents.show([self._agent_row(*choice) for choice in self._choices.items()])
        self._machine.show(self._machine_rows())
        self._machine.styles.height = min(MACHINE_ROWS, len(self._machine.rows))
        self._where.show(self._place_rows())
        self._hints.redraw()

    def _agent_row(self, name: str, description: str) -> ListRow[str]:
        chosen = name in self._names
        mark = Text("[x] ", theme.ACCENT) if chosen else Text("[ ] ", theme.DIM)
        label = Text.assemble(clickable(mark, "mark"), one_line(name))
        return ListRow(name, [label, Text(description, theme.DIM)])

    def _machine_rows(self) -> list[ListRow[str]]:
        chosen = self._machine.selected
        rows = [_option(HERE, "this machine", "", chosen=not chosen)]
        for key, place in self._places.items():
            note = "" if place.followed.host.connected else theme.OFFLINE.word
            rows.append(_option(key, place.label, note, chosen=key == chosen))
        return rows

    def _place_rows(self) -> list[ListRow[str]]:
        folder = self._folder
        if place := self._place:
            folder = place.folder
        elif (folder + os.sep).startswith(self._home + os.sep):
            folder = "~" + folder.removeprefix(self._home)
        several = len(self._names) > 1
        detail = one_line(f"from {self._base}") if self._base else "needs a git repository"
        options = (
            ("here", "this folder", "for one agent only" if several else one_line(folder)),
            ("worktree", "a worktree each" if several else "a new worktree", detail),
        )
        return [
            _option(key, label, note, chosen=(key == "worktree") == self._uses_worktree)
            for key, label, note in options
        ]

    def _draw_hints(self, width: int, _: int) -> list[Text]:
        own = _HINTS.get(self.focused.id or "", ()) if self.focused else ()
        return [key_hints((*own, *_COMMON_HINTS), width)]


def _row(label: str, field: Widget) -> Horizontal:
    return Horizontal(Static(label, classes="label"), field, classes="row")


def _option(key: str, label: str, note: str, *, chosen: bool) -> ListRow[str]:
    mark = ("(•) ", theme.ACCENT) if chosen else ("( ) ", theme.DIM)
    return ListRow(key, [Text.assemble(mark, f"{label:<15}"), Text(note, theme.DIM)])


def _describe(choice: Choice) -> str:
    if choice.profile is None:
        return one_line(choice.adapter.name) if choice.adapter else ""
    program, *words = choice.command
    return one_line(" ".join([os.path.basename(program), *words, *choice.profile.args]))
