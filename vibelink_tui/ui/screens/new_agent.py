"""The dialog that starts agents: which ones, with what first prompt, and where."""

import os
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.starting.starter import Choice, Order, Starter
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.dialogs import LineInput, box
from vibelink_tui.ui.widgets.screen import Dialog, key_hints
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.worktrees.branch_names import suggest_branch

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


class _List(Canvas, can_focus=True):
    """The screen draws it, and handles its keys."""


class _PromptInput(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter,alt+enter", "new_line")]

    def __init__(self) -> None:
        super().__init__(
            id="prompt", placeholder="optional", compact=True, highlight_cursor_line=False
        )
        self.cursor_blink = False

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()  # it bubbles up to the screen, which starts the agent

    def on_paste(self, event: events.Paste) -> None:
        event.text = _typeable(event.text)  # TextArea's own handler runs next, and inserts it
        event.stop()


class NewAgentScreen(Dialog[None]):
    AUTO_FOCUS = "#agents"
    CSS_PATH = "new_agent.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._home = runtime.environment.latest.get("HOME") or os.path.expanduser("~")
        self._workspace = runtime.workspaces.current
        self._folder = self._workspace.folder if self._workspace else self._home
        if (pane := runtime.panes.focused) is not None:
            pane.check_foreground()
            self._folder = pane.cwd
        self._choices: list[Choice] = []
        self._index = self._top = 0
        self._marked: list[str] = []
        self._wants_worktree = self._in_git = self._starting = False
        self._agents = _List(self._draw_agents, id="agents")
        self._prompt = _PromptInput()
        self._where = _List(self._draw_where, id="where")
        self._branch = LineInput()
        self._branch.id = "branch"
        self._branch_row = _row("Branch", self._branch)
        self._message = Static(id="message")
        self._hints = Canvas(self._draw_hints).add_class("hints")

    def compose(self) -> ComposeResult:
        with box(f"New agent in {self._workspace.name}" if self._workspace else "New agent"):
            yield _row("Agent", self._agents)
            yield _row("Prompt", self._prompt).add_class("apart")
            yield _row("Where", self._where).add_class("apart")
            yield self._branch_row
            yield self._message
            yield self._hints

    async def on_mount(self) -> None:
        self._choices = await Starter(self.runtime).choices()
        self._in_git = await self.runtime.branches.read(self._folder) is not None
        room = max(MIN_AGENT_ROWS, self.app.size.height - OTHER_ROWS)
        self._agents.styles.height = min(room, len(self._choices) or 1)
        self._say("" if self._choices else NO_AGENTS)
        self._update()

    @property
    def _names(self) -> list[str]:
        return self._marked or [choice.name for choice in self._choices[self._index :][:1]]

    @property
    def _uses_worktree(self) -> bool:
        return self._wants_worktree or len(self._names) > 1

    def on_key(self, event: events.Key) -> None:
        if not (isinstance(self.focused, _List) and event.is_printable and event.character):
            return
        event.stop()
        if event.key != "space":
            self._type(event.character)
        elif self.focused is self._agents:
            self._toggle_mark()
        else:
            self._choose_worktree(not self._wants_worktree)

    def on_paste(self, event: events.Paste) -> None:
        if isinstance(self.focused, _List):
            self._type(event.text)

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        match event.action.split():
            case ["agent", index]:
                self._index = int(index)
            case ["mark", index]:
                self._index = int(index)
                self._toggle_mark()
            case ["scroll", rows]:
                self._move_pointer(int(rows))
            case ["here" | "worktree" as place]:
                self._choose_worktree(place == "worktree")
            case ["tab"]:
                self.focus_next()
            case ["enter"]:
                self.action_start()
            case ["esc"]:
                self.dismiss(None)
        self._update()

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.action_start()

    def on_text_area_changed(self) -> None:
        self._update()

    def on_descendant_focus(self) -> None:
        self._update()

    def action_move(self, rows: int) -> None:
        if self.focused is self._agents:
            self._move_pointer(rows)
        else:
            self._choose_worktree(rows > 0)

    def action_start(self) -> None:
        if self._names and not self._starting:
            self._starting = True
            self._say("Making the worktree…" if self._uses_worktree else "", failed=False)
            spawn(self._start())  # not a worker: Esc must not leave it half done

    async def _start(self) -> None:
        runtime = self.runtime
        prompt = self._prompt.text.strip() or None
        branch = self._branch.value.strip() if self._uses_worktree else None
        try:
            workspace = self._workspace or runtime.workspace_service.for_folder(self._folder)
            order = Order(self._names, workspace, self._folder, prompt, branch)
            started = await Starter(runtime).start(order)
        except VibeLinkError as error:
            if not self.is_attached:
                raise
            self.call_later(self._say, str(error))  # the form stays, and so does the prompt
            return
        finally:
            self._starting = False
        if self.is_attached and self.is_current:
            runtime.panes.focus(started[0].pane)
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
            self._prompt.insert(_typeable(text))

    def _move_pointer(self, rows: int) -> None:
        self._index = max(0, min(len(self._choices) - 1, self._index + rows))
        self._update()

    def _toggle_mark(self) -> None:
        for choice in self._choices[self._index :][:1]:
            if choice.name in self._marked:
                self._marked.remove(choice.name)
            else:
                self._marked.append(choice.name)
        self._update()

    def _choose_worktree(self, wanted: bool) -> None:
        self._wants_worktree = wanted and self._in_git
        self._update()

    def _say(self, message: str, *, failed: bool = True) -> None:
        self._message.update(Text(printable(message), theme.BAD if failed else theme.DIM))
        self._message.display = bool(message)

    def _update(self) -> None:
        self._branch_row.display = self._uses_worktree
        stem = suggest_branch(self._prompt.text)
        self._branch.placeholder = f"{stem}-<agent>" if len(self._names) > 1 else stem
        for row in self.query(".row"):
            row.set_class(self.focused in row.children, "current")
        for canvas in (self._agents, self._where, self._hints):
            canvas.redraw()

    def _draw_agents(self, width: int, height: int) -> list[Text]:
        if not self._choices:
            return [Text("none", theme.DIM)]
        self._top = max(self._index - height + 1, min(self._top, self._index))
        column = max(Text(one_line(choice.name)).cell_len for choice in self._choices)
        rows = []
        for index, choice in list(enumerate(self._choices))[self._top :][:height]:
            chosen = choice.name in self._names
            pointed = index == self._index and self.focused is self._agents
            name = Text(one_line(choice.name), theme.BOLD if chosen else theme.PLAIN)
            name.stylize(theme.REVERSE if pointed else theme.PLAIN)
            gap = " " * (column - name.cell_len + 2)
            label = Text.assemble(name, gap, (_describe(choice), theme.DIM))
            mark = Text("[x] ", theme.ACCENT) if chosen else Text("[ ] ", theme.DIM)
            row = Text.assemble(
                clickable(mark, f"mark {index}"), clickable(label, f"agent {index}")
            )
            rows.append(_fit(row, width))
        below = len(self._choices) - self._top - height
        for row, arrow, count in ((rows[0], "↑", self._top), (rows[-1], "↓", below)):
            if count > 0:
                more = Text(f" {arrow} {count} more", theme.DIM)
                row.truncate(max(1, width - more.cell_len), overflow="ellipsis", pad=True)
                row.append_text(clickable(more, f"scroll {height if arrow == '↓' else -height}"))
        return rows

    def _draw_where(self, width: int, _: int) -> list[Text]:
        folder = self._folder
        if (folder + os.sep).startswith(self._home + os.sep):
            folder = "~" + folder.removeprefix(self._home)
        several = len(self._names) > 1
        detail = "from the last commit" if self._in_git else "needs a git repository"
        options = (
            ("here", "this folder", "for one agent only" if several else one_line(folder)),
            ("worktree", "a worktree each" if several else "a new worktree", detail),
        )
        rows = []
        for action, label, note in options:
            chosen = (action == "worktree") == self._uses_worktree
            name = Text(f"{label:<15}", theme.BOLD if chosen else theme.PLAIN)
            if chosen and self.focused is self._where:
                name.stylize(theme.REVERSE, 0, len(label))
            mark = ("(•) ", theme.ACCENT) if chosen else ("( ) ", theme.DIM)
            rows.append(
                _fit(clickable(Text.assemble(mark, name, "  ", (note, theme.DIM)), action), width)
            )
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


def _fit(row: Text, width: int) -> Text:
    row.truncate(width, overflow="ellipsis")
    return row


def _typeable(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))
