"""The results of several agents that got one prompt, side by side."""

from collections.abc import Callable
from itertools import zip_longest

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from vibelink_tui.base.text import duration, one_line
from vibelink_tui.panes.events import LayoutChanged
from vibelink_tui.panes.pane import StatusChanged
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.tasks.task import Task, TaskChanged
from vibelink_tui.ui.board import drawing
from vibelink_tui.ui.board.actions import TaskActions
from vibelink_tui.ui.board.cards import Card, Cards
from vibelink_tui.ui.board.keys import BoardKeys, action_of
from vibelink_tui.ui.board.results import Results, results_of
from vibelink_tui.ui.document.pieces import Piece
from vibelink_tui.ui.runner import perform
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.screen import AnyScreen, FullScreen, key_hints
from vibelink_tui.wire.errors import NotFound

MIN_COLUMN = 24  # cells

_NEXT = ("l", "next")
_WORDS = {
    "diff": "diff",
    "check": "check all",
    "land": "land this one",
    "down/up": "scroll",
    "back": "back",
}
_SCROLLING = {"down": 1, "up": -1, "page-down": 10, "page-up": -10}  # rows
_SIDEWAYS = {"l": 1, "right": 1, "tab": 1, "h": -1, "left": -1, "shift+tab": -1}


class RaceScreen(FullScreen):
    """Apart from moving sideways, its keys are the board's."""

    def __init__(
        self,
        task: Task,
        cards: Cards,
        actions: TaskActions,
        keys: BoardKeys,
        store: ReviewStore,
        diff_of: Callable[[Task], AnyScreen],
    ) -> None:
        super().__init__()
        self._chosen = task
        self._cards = cards
        self._actions = actions
        self._keymap = keys
        self._store = store
        self._diff_of = diff_of
        self._shown = list(cards.rivals_of(task))
        self._rivals = [card.task for card in self._shown if card.task]
        self._results: dict[str, Results] = {}
        self._answers: dict[str, list[Piece]] = {}
        self._top = 0  # the first row of the answers that shows
        self._canvas = Canvas(self._draw)

    def compose(self) -> ComposeResult:
        yield self._canvas

    async def on_mount(self) -> None:
        for cue in (TaskChanged, StatusChanged, ItemsChanged, LayoutChanged):
            self.listen(cue, lambda _: self.call_later(self._update))
        await self._update()

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if clicked := next((task for task in self._rivals if task.id == event.action), None):
            self._chosen = clicked
            self._canvas.redraw()
        elif event.action == _NEXT[0]:
            self._move(1)
        else:
            self._act(self._keymap.clicked(event.action, _WORDS))

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if step := _SIDEWAYS.get(event.key):
            self._move(step)
        else:
            self._act(action_of(self._keymap.line_of(event)))

    def _act(self, action: str | None) -> None:
        chosen, rivals = self._chosen, self._rivals
        if rows := _SCROLLING.get(action or ""):
            self._top = max(0, self._top + rows)
            self._canvas.redraw()
        elif action == "diff" and chosen.has_worktree:
            self.app.push_screen(self._diff_of(chosen))
        elif action == "check":
            perform(self.view, self._actions.check_all(self, rivals))
        elif action == "land":
            losers = [task for task in rivals if task is not chosen and task.has_worktree]
            perform(self.view, self._actions.pick_winner(self, chosen, losers))
        elif action == "back":
            self.dismiss(None)

    def _move(self, step: int) -> None:
        self._chosen = self._rivals[(self._rivals.index(self._chosen) + step) % len(self._rivals)]
        self._canvas.redraw()

    async def _update(self) -> None:
        try:
            self._shown = [self._cards.of_task(task) for task in self._rivals]
        except NotFound:  # their host has been removed
            return
        for card in self._shown:
            if card.pane:
                results = self._results[card.key] = await results_of(card, self._store)
                text = results.answer.text if results.answer else ""
                self._answers[card.key] = await drawing.pieces_of(text)
        self._canvas.redraw()

    def _draw(self, width: int, height: int) -> list[Text]:
        count = max(1, min(len(self._rivals), width // MIN_COLUMN))
        first = max(0, self._rivals.index(self._chosen) - count + 1)
        cells, room = width // count, max(1, height - 3)
        shown = self._shown[first : first + count]
        rows = zip_longest(*(self._column(card, cells, room) for card in shown), fillvalue=Text())
        counted = f"{self._rivals.index(self._chosen) + 1} of {len(self._rivals)}"
        title = Text.assemble(" ", (self._chosen.title, theme.BOLD), "   ", (counted, theme.DIM))
        keys = Text.assemble(" ", key_hints([_NEXT, *self._keymap.hints(_WORDS)], width - 1))
        return [title, Text(), *(Text().join(row) for row in rows), keys]

    def _column(self, card: Card, width: int, height: int) -> list[Text]:
        glyph, style = drawing.GLYPHS[card.phase]
        results = self._results.get(card.key, Results())
        branch = card.task.branch if card.task else ""
        time = f"{duration(results.seconds_at_work)} at work" if results.seconds_at_work else ""
        lines = [
            Text.assemble(
                (one_line(card.agent or branch), theme.BOLD), f"  {glyph} ", (card.state, style)
            ),
            drawing.size(card.task) or Text("no changes", theme.DIM),
            drawing.check(card.task) or Text("not checked", theme.DIM),
            Text(time, theme.DIM),
            Text(one_line(results.usage.line) if results.usage else "", theme.DIM),
            Text(),
        ]
        rows = drawing.rows_of(self._answers.get(card.key, ()), width - 3)
        lines += rows[min(self._top, max(0, len(rows) - 1)) :]
        lines += [Text()] * (height - len(lines))
        bar = ("▌", theme.ACCENT) if card.task is self._chosen else ("│", theme.DIM)
        column = [Text.assemble(bar, " ", line) for line in lines[:height]]
        for line in column:
            line.truncate(width, overflow="ellipsis", pad=True)
            clickable(line, card.key)
        return column
