"""The board as a screen: its rows, the details of one, and its keys."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar, Protocol

from rich.text import Text
from textual.binding import Binding, BindingType

from vibelink_tui.agents.limits import LimitsChanged
from vibelink_tui.panes.events import PaneClosed, PaneExited
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Task, TaskChanged, TaskStatus
from vibelink_tui.ui.board import drawing
from vibelink_tui.ui.board.actions import TaskActions, ask, perform
from vibelink_tui.ui.board.cards import Card, Cards, Phase
from vibelink_tui.ui.board.race import RaceScreen
from vibelink_tui.ui.board.results import results_of
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import TextQuestion
from vibelink_tui.ui.widgets.list_detail import ListDetailScreen
from vibelink_tui.ui.widgets.screen import AnyScreen, FullScreen

EMPTY = (
    "Nothing is in flight.\n\n"
    "A task is one piece of work, done by an agent in a worktree of its own. "
    "Press n and type a prompt. You can type as many as you like: each starts when a slot is free."
)
AGE_SECONDS = 1.0
MARGIN = 4  # columns beside the details: the padding and the scroll bar
DETAIL_ROWS = 11  # kept for the details and the keys, however long the list is

_CUES = (TaskChanged, StatusChanged, ItemsChanged, LimitsChanged, PaneExited, PaneClosed)
_ALWAYS = (("n", "new task"), ("a", "agent"))


class BoardExits(Protocol):
    """The screens that open from the board."""

    @property
    def new_agent(self) -> Callable[[], AnyScreen]: ...

    def new_task(self, workspace: Workspace, after: Task | None) -> AnyScreen: ...

    def task_diff(self, task: Task) -> AnyScreen: ...


class BoardScreen(ListDetailScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "press('enter')"),
        Binding("exclamation_mark", "press('!')"),
        *(Binding(key, f"press({key!r})") for key in "adnrsvACFLMPRSUX"),
    ]
    hint_rows = 3  # all keys can be clicked, even at 80 columns

    def __init__(
        self,
        cards: Cards,
        actions: TaskActions,
        surveyor: Surveyor,
        delivery: Delivery,
        store: ReviewStore,
        exits: BoardExits,
        home: str,
    ) -> None:
        super().__init__("Tasks", "", home)
        self._cards = cards
        self._actions = actions
        self._surveyor = surveyor
        self._delivery = delivery
        self._store = store
        self._exits = exits
        self._shown: dict[str, Card] = {}
        self._update_due = False

    async def on_mount(self) -> None:
        for cue in _CUES:
            self.listen(cue, self._update_soon)
        self.set_interval(AGE_SECONDS, self._update_ages)
        await self._update()
        perform(self, self._measure())

    def on_resize(self, _: object) -> None:
        self._update_soon()

    def action_press(self, key: str) -> None:
        if key == "n":
            self._add_tasks(after=None)
        elif key == "a":
            self.app.push_screen(self._exits.new_agent())
        elif card := self._shown.get(self.listed.selected or ""):
            if offer := self._offers(card).get(key):
                offer[1]()
            else:
                self.view.tell(f"{key} does nothing here. The keys that apply are at the foot.")

    async def describe(self, value: str) -> None:
        card = self._shown[value]
        results = await results_of(card, self._store)
        text = results.answer.text if results.answer else ""
        answer = await drawing.answer(text, self.view.size.cols - MARGIN)
        if self.listed.selected != value:
            return
        paragraphs = []
        if task := card.task:
            lines = [drawing.facts(task), drawing.troubles(task, card.clashes)]
            if results.usage:
                lines.insert(1, Text(self.tidy(results.usage.line), theme.DIM))
            paragraphs.append(Text("\n").join(filter(None, lines)))
        if len(card.state) > drawing.MAX_STATE:
            paragraphs.append(Text(card.state, drawing.GLYPHS[card.phase][1]))
        if card.pane and card.pane.turn:
            paragraphs.append(drawing.excerpt(card.pane.turn.prompt))
        elif results.answer:
            paragraphs.append(answer)
        elif task:
            paragraphs.append(drawing.excerpt(self._cards.prompt_of(task)))
        hints = [(key, word) for key, (word, _) in self._offers(card).items()]
        self.show_detail(paragraphs, [*hints, *_ALWAYS])

    def _offers(self, card: Card) -> dict[str, tuple[str, Callable[[], object]]]:
        """The keys that apply to `card`, most useful first, each with its word and its deed."""
        pane, task, actions = card.pane, card.task, self._actions
        offers: dict[str, tuple[str, Callable[[], object]]] = {}

        def offer(
            key: str, word: str, action: Callable[[FullScreen, Task], Awaitable[str]]
        ) -> None:
            assert task
            offers[key] = (word, lambda: perform(self, action(self, task)))

        if pane:
            offers["enter"] = ("go", partial(self._go_to, pane))
        if task and task.has_worktree:
            offers["d"] = ("diff", lambda: self.app.push_screen(self._exits.task_diff(task)))
        if pane and pane.status:
            offers["r"] = ("reply", lambda: perform(self, self._reply(card.title, pane)))
        if task is None or task.busy:
            return offers
        if self._actions.queue.entry_of(task):
            offer("s", "start now", actions.start)
        if task.status is TaskStatus.OPEN:
            if pane and actions.feedback.prompt_for(task):
                offer("F", "have it fixed", actions.fix)
            if len(self._cards.rivals_of(task)) > 1:
                offers["v"] = ("compare", partial(self._compare, task))
            offer("L", "land", actions.land)
            offer("C", "check", actions.check)
            offer("S", "sync", actions.sync)
            offer("P", "pull request", actions.pull_request)
            offer("M", "land as…", actions.land_with_message)
        if task.status is TaskStatus.LANDED and task.has_worktree:
            offer("L", "clean up", actions.land)
        if task.status is TaskStatus.DISCARDED:
            offer("U", "restore", actions.restore)
        if card.phase < Phase.LANDED:
            offer("X", "discard", actions.discard)
            offer("R", "rename", actions.rename)
            offers["A"] = ("task after", partial(self._add_tasks, task))
        if task.has_worktree:
            offer("!", "shell", actions.open_shell)
        return offers

    def _go_to(self, pane: Pane) -> None:
        self.view.go_to(pane)
        self.dismiss(None)

    def _add_tasks(self, after: Task | None) -> None:
        if workspace := self._actions.tasks.workspace_of(after) if after else self.view.workspace:
            self.app.push_screen(self._exits.new_task(workspace, after))

    def _compare(self, task: Task) -> None:
        race = RaceScreen(task, self._cards, self._actions, self._store, self._exits.task_diff)
        self.app.push_screen(race)

    async def _reply(self, title: str, pane: Pane) -> str:
        if not (text := await ask(self, TextQuestion("Reply"))):
            return ""
        prompt = await self._delivery.send(pane, text)
        if prompt.status is PromptStatus.DELIVERED:
            return f"Sent to {title}."
        return f"The reply is {prompt.status}: {prompt.reason}."

    async def _measure(self) -> str:
        """The user may have edited or committed by hand since the last turn."""
        await self._surveyor.refresh([task for task in self._actions.tasks if task.has_worktree])
        return ""

    def _update_soon(self, _: object = None) -> None:
        if not self._update_due:
            self._update_due = True
            self.call_later(self._update)

    def _update_ages(self) -> None:
        if self.is_current and any(card.pane for card in self._shown.values()):
            self._update_soon()

    async def _update(self) -> None:
        self._update_due = False
        cards, (columns, rows) = self._cards.all(), self.view.size
        self._shown = {card.key: card for card in cards}
        self.max_list_rows = max(rows // 3, rows - DETAIL_ROWS)
        self.show_subtitle(drawing.tally(cards))
        await self.show_rows([drawing.row(card, columns) for card in cards])
        if not cards:
            self.show_detail([Text(EMPTY)], _ALWAYS)
