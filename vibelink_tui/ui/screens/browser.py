"""Browser Control: who did what on which site, the pause, and how to set it up."""

import time
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line, printable
from vibelink_tui.browser import package
from vibelink_tui.browser.activity import Action, Caller
from vibelink_tui.browser.service import PAUSE_CAUSES, BrowserChanged, BrowserService
from vibelink_tui.panes.panes import Panes
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas
from vibelink_tui.ui.widgets.row_list import ListRow, RowList
from vibelink_tui.ui.widgets.screen import FullScreen, key_hints
from vibelink_tui.ui.widgets.summary import Summaries

MAX_NOTES = 3
NO_ACTIONS = "Nothing yet. What agents do with `vibelink browser` will be listed here."
_OUTCOMES = {
    "ok": ("✓", "", theme.GOOD),
    "running": ("◐", "running", theme.WORKING.style),
    "cancelled": ("■", "cancelled", theme.DIM),
    "denied_capability": ("✗", "denied", theme.ATTENTION),
    "unavailable_runtime": ("✗", "no browser", theme.BAD),
    "conflict": ("✗", "blocked", theme.BAD),
}


class BrowserScreen(FullScreen):
    CSS_PATH = "browser.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,ctrl+c", "dismiss(None)"),
        Binding("p", "toggle_pause"),
        Binding("i", "install"),
        Binding("y", "copy_folder"),
        Binding("j,down", "move(1)"),
        Binding("k,up", "move(-1)"),
        Binding("pagedown,space", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]

    def __init__(self, service: BrowserService, panes: Panes, summaries: Summaries) -> None:
        super().__init__()
        self._service, self._panes, self._summaries = service, panes, summaries
        self._summary = Static(id="summary")
        self._actions: RowList[int] = RowList(
            heading=("TIME", "WHO", "SITE", "  WHAT"), id="actions"
        )
        self._keys = Canvas(self._draw_hints, id="keys")

    def compose(self) -> ComposeResult:
        yield from (self._summary, self._actions, self._keys)

    def on_mount(self) -> None:
        self.listen(BrowserChanged, lambda _: self._redraw())
        self._redraw()

    def on_canvas_clicked(self, clicked: Canvas.Clicked) -> None:
        self.app.simulate_key({"esc": "escape", "j/k": "j"}.get(clicked.action, clicked.action))

    def action_toggle_pause(self) -> None:
        spawn(self._service.set_paused(not self._service.paused))

    def action_install(self) -> None:
        if not self._service.connected:
            spawn(self._service.bridge.install())

    def action_copy_folder(self) -> None:
        if self._service.bridge.installed:
            self.view.copy(str(self._service.bridge.folder))

    def action_move(self, rows: int) -> None:
        self._actions.move(rows)

    def _redraw(self) -> None:
        if self._summary.content != (lines := _summary(self._service)):
            self._summary.update(lines)
        self._actions.nothing = NO_ACTIONS if self._service.connected else ""
        newest_first = enumerate(reversed(self._service.control.actions))
        self._actions.show(
            [ListRow(place, _cells(act, self._name_of(act.caller))) for place, act in newest_first]
        )
        self._keys.redraw()

    def _name_of(self, caller: Caller) -> str:
        """An agent's name in the tab bar, if that tells it from others of its kind."""
        if (pane := self._panes.get(caller.pane_id)) and pane.status:
            summary = self._summaries.of_pane(pane)
            if summary.topic:
                return f"{summary.name} · {summary.topic}"
        return caller.name

    def _draw_hints(self, width: int, _: int) -> list[Text]:
        service = self._service
        hints = [("p", "resume" if service.paused else "pause all agents")]
        if not service.connected:
            hints.append(("y", "copy the folder") if service.bridge.installed else ("i", "set up"))
        if self._actions.overflows:
            hints.append(("j/k", "scroll"))
        return [key_hints([*hints, ("esc", "back")], width)]


def _summary(service: BrowserService) -> Text:
    connection, *notes = service.findings()
    bridge, link = service.bridge, service.bridge.link
    if link:
        state = Text.assemble(("● connected", theme.GOOD), (f" · {link.hello.browser}", theme.DIM))
    else:
        state = Text("○ not connected", theme.DIM)
    lines = [Text.assemble(("Browser Control", theme.BOLD), "   ", state)]
    if by := service.control.paused_by:
        paused = f"Paused {PAUSE_CAUSES[by]}. No agent can use the browser."
        lines += [Text(), Text(paused, theme.ATTENTION)]
        notes = notes[1:]
    if bridge.port is None:
        notes.insert(0, connection)
    elif not link:
        lines += [Text(), *_set_up_steps(service)]
    for note in [note for note in notes if not note.ok][:MAX_NOTES]:
        lines += [Text(), Text(one_line(note.text), theme.BAD), Text(note.fix, theme.DIM)]
    return Text("\n").join(lines)


def _set_up_steps(service: BrowserService) -> list[Text]:
    if not service.bridge.installed:
        return [
            Text("Agents can use the Chrome that you are signed in to, through an extension."),
            Text.assemble(
                "Press ", ("i", theme.KEY), " to write it to a folder and see the steps."
            ),
        ]
    steps = enumerate(package.setup_steps(service.bridge.folder), 1)
    return [
        Text("Start Chrome. If the extension is not loaded yet:"),
        *(Text.assemble((f"  {number}. ", theme.KEY), printable(step)) for number, step in steps),
        Text("It then connects by itself.", theme.DIM),
    ]


def _cells(action: Action, who: str) -> list[Text]:
    glyph, word, style = _outcome(action.outcome)
    what = Text.assemble((glyph, style), " ", action.verb)
    if word:
        what.append(f" · {word}", style)
    return [
        Text(time.strftime("%H:%M:%S", time.localtime(action.at)), theme.DIM),
        Text(one_line(who)),
        Text(one_line(action.site)),
        what.append(f" {one_line(action.element)}", theme.DIM),
    ]


def _outcome(code: str) -> tuple[str, str, Style]:
    return _OUTCOMES.get(code, ("✗", code.replace("_", " "), theme.BAD))
