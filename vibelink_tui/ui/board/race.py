"""The results of several agents that got one prompt, side by side."""

from collections.abc import Callable
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from vibelink_tui.base.text import duration, one_line
from vibelink_tui.panes.pane import StatusChanged
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.tasks.task import Task, TaskChanged
from vibelink_tui.ui.board import drawing
from vibelink_tui.ui.board.actions import TaskActions, perform
from vibelink_tui.ui.board.cards import Card, Cards
from vibelink_tui.ui.board.results import Results, results_of
from vibelink_tui.ui.document.pieces import wrap
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas, clickable
from vibelink_tui.ui.widgets.screen import AnyScreen, FullScreen, key_hints

MIN_COLUMN = 24  # cells

_HINTS = (("l", "next"), ("d", "diff"), ("C", "check all"), ("L", "land this one"), ("q", "back"))


class RaceScreen(FullScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l,right,tab", "move(1)"),
        Binding("h,left,shift+tab", "move(-1)"),
        Binding("j,down", "scroll(1)"),
        Binding("k,up", "scroll(-1)"),
        Binding("d", "diff"),
        Binding("C", "check_all"),
        Binding("L", "land"),
        Binding("escape,q,ctrl+c", "dismiss(None)"),
    ]

    def __init__(
        self,
        task: Task,
        cards: Cards,
        actions: TaskActions,
        store: ReviewStore,
        diff_of: Callable[[Task], AnyScreen],
    ) -> None:
        super().__init__()
        self._chosen = task
        self._cards = cards
        self._actions = actions
        self._store = store
        self._diff_of = diff_of
        self._rivals = [card.task for card in cards.rivals_of(task) if card.task]
        self._results: dict[str, Results] = {}
        self._top = 0  # the first row of the answers that shows
        self._canvas = Canvas(self._draw)

    def compose(self) -> ComposeResult:
        yield self._canvas

    async def on_mount(self) -> None:
        for cue in (TaskChanged, StatusChanged, ItemsChanged):
            self.listen(cue, lambda _: self.call_later(self._update))
        await self._update()

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        event.stop()
        if clicked := next((task for task in self._rivals if task.id == event.action), None):
            self._chosen = clicked
            self._canvas.redraw()
        else:
            self.app.simulate_key(event.action)

    def action_move(self, step: int) -> None:
        self._chosen = self._rivals[(self._rivals.index(self._chosen) + step) % len(self._rivals)]
        self._canvas.redraw()

    def action_scroll(self, rows: int) -> None:
        self._top = max(0, self._top + rows)
        self._canvas.redraw()

    def action_diff(self) -> None:
        if self._chosen.has_worktree:
            self.app.push_screen(self._diff_of(self._chosen))

    def action_check_all(self) -> None:
        perform(self, self._actions.check_all(self, self._rivals))

    def action_land(self) -> None:
        losers = [task for task in self._rivals if task is not self._chosen and task.has_worktree]
        perform(self, self._actions.pick_winner(self, self._chosen, losers))

    async def _update(self) -> None:
        for task in self._rivals:
            if (card := self._cards.of_task(task)).pane:
                self._results[task.id] = await results_of(card, self._store)
        self._canvas.redraw()

    def _draw(self, width: int, height: int) -> list[Text]:
        count = max(1, min(len(self._rivals), width // MIN_COLUMN))
        first = max(0, self._rivals.index(self._chosen) - count + 1)
        cells, room = width // count, max(1, height - 3)
        shown = [self._cards.of_task(task) for task in self._rivals[first : first + count]]
        rows = zip_longest(*(self._column(card, cells, room) for card in shown), fillvalue=Text())
        counted = f"{self._rivals.index(self._chosen) + 1} of {len(self._rivals)}"
        title = Text.assemble(" ", (self._chosen.title, theme.BOLD), "   ", (counted, theme.DIM))
        keys = Text.assemble(" ", key_hints(_HINTS, width - 1))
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
        answer = drawing.excerpt(results.answer.text if results.answer else "").split("\n")
        rows = [row for line in answer for row in wrap(line, max(1, width - 3))]
        lines += rows[min(self._top, max(0, len(rows) - 1)) :]
        lines += [Text()] * (height - len(lines))
        bar = ("▌", theme.ACCENT) if card.task is self._chosen else ("│", theme.DIM)
        column = [Text.assemble(bar, " ", line) for line in lines[:height]]
        for line in column:
            line.truncate(width, overflow="ellipsis", pad=True)
            clickable(line, card.key)
        return column
