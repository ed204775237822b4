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
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.starting.starter import Choice, Starter, StartOrder
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.dialogs import LineInput, box
from vibelink_tui.ui.widgets.prompt_input import PromptInput, typeable
from vibelink_tui.ui.widgets.row_list import ListRow, RowList
from vibelink_tui.ui.widgets.screen import Dialog, key_hints
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.worktrees.branch_names import suggest_branch
from vibelink_tui.worktrees.service import Worktrees

OTHER_ROWS = 18  # what the rest of the form may need, an error included
MIN_AGENT_ROWS = 3
NO_AGENTS = (
    "No agent was found on your PATH. Install one, such as claude or codex, "
    "or add a profile to config.toml."
)
_HINTS = {
    "agents": (("↑↓", "pick"), ("space", "several")),
    "prompt": (("ctrl+j", "new line"),),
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
        self._choices: list[Choice] = []
        self._marked: list[str] = []
        self._base: str | None = None  # None outside a repository
        self._starting = False
        self._agents = _Field(nothing="none", id="agents")
        self._prompt = PromptInput("optional")
        self._where = _Field(id="where")
        self._branch = LineInput()
        self._branch.id = "branch"
        self._branch_row = _row("Branch", self._branch)
        self._rows = (
            _row("Agent", self._agents),
            _row("Prompt", self._prompt).add_class("apart"),
            _row("Where", self._where).add_class("apart"),
            self._branch_row,
        )
        self._message = Static(id="message")
        self._hints = Canvas(self._draw_hints).add_class("hints")

    def compose(self) -> ComposeResult:
        with box(f"New agent in {self._workspace.name}" if self._workspace else "New agent"):
            yield from self._rows
            yield self._message
            yield self._hints

    async def on_mount(self) -> None:
        self._choices = await self._starter.choices(self._workspace)
        with suppress(VibeLinkError):
            self._base = await self._worktrees.default_base(self._folder)
        room = max(MIN_AGENT_ROWS, self.app.size.height - OTHER_ROWS)
        self._agents.styles.height = min(room, len(self._choices) or 1)
        self._say("" if self._choices else NO_AGENTS)
        self._update()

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
            self._where.move(-1 if self._where.index else 1)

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
        self._update()

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.action_start()

    def on_text_area_changed(self) -> None:
        self._update()

    def on_descendant_focus(self) -> None:
        self._update()

    def action_move(self, rows: int) -> None:
        (self._agents if self.focused is self._agents else self._where).move(rows)

    def action_start(self) -> None:
        if self._names and not self._starting:
            self._starting = True
            self._say("Making the worktree…" if self._uses_worktree else "", failed=False)
            spawn(self._start())  # not a worker: Esc must not leave it half done

    async def _start(self) -> None:
        prompt = self._prompt.text.strip() or None
        branch = self._branch.value.strip() if self._uses_worktree else None
        try:
            workspace = self._workspace or self._workspace_service.for_folder(self._folder)
            order = StartOrder(self._names, workspace, self._folder, prompt, branch)
            started = await self._starter.start(order)
        except VibeLinkError as error:
            if not self.is_attached:
                raise
            self.call_later(self._say, str(error))  # the form stays, and so does the prompt
            return
        finally:
            self._starting = False
        if self.is_attached and self.is_current:
            self.view.go_to(started[0].pane)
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
            self._prompt.insert(typeable(text))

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
        self._agents.show([self._agent_row(choice) for choice in self._choices])
        self._where.show(self._place_rows())
        self._hints.redraw()

    def _agent_row(self, choice: Choice) -> ListRow[str]:
        chosen = choice.name in self._names
        mark = Text("[x] ", theme.ACCENT) if chosen else Text("[ ] ", theme.DIM)
        name = Text.assemble(clickable(mark, "mark"), one_line(choice.name))
        return ListRow(choice.name, [name, Text(_describe(choice), theme.DIM)])

    def _place_rows(self) -> list[ListRow[str]]:
        folder = self._folder
        if (folder + os.sep).startswith(self._home + os.sep):
            folder = "~" + folder.removeprefix(self._home)
        several = len(self._names) > 1
        detail = one_line(f"from {self._base}") if self._base else "needs a git repository"
        options = (
            ("here", "this folder", "for one agent only" if several else one_line(folder)),
            ("worktree", "a worktree each" if several else "a new worktree", detail),
        )
        rows = []
        for place, label, note in options:
            chosen = (place == "worktree") == self._uses_worktree
            mark = ("(•) ", theme.ACCENT) if chosen else ("( ) ", theme.DIM)
            name = Text.assemble(mark, f"{label:<15}")
            rows.append(ListRow(place, [name, Text(note, theme.DIM)]))
        return rows

    def _draw_hints(self, width: int, _: int) -> list[Text]:
        own = _HINTS.get(self.focused.id or "", ()) if self.focused else ()
        return [key_hints((*own, *_COMMON_HINTS), width)]


def _row(label: str, field: Widget) -> Horizontal:
    return Horizontal(Static(label, classes="label"), field, classes="row")


def _describe(choice: Choice) -> str:
    if choice.profile is None:
        return one_line(choice.adapter.name) if choice.adapter else ""
    program, *words = choice.command
    return one_line(" ".join([os.path.basename(program), *words, *choice.profile.args]))
