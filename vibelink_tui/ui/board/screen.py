"""The board as a screen: its rows, the details of one, and its keys."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from rich.text import Text
from textual import events

from vibelink_tui.agents.limits import LimitsChanged
from vibelink_tui.commands.board import BoardActionAsked
from vibelink_tui.commands.engine.parsing import split_words
from vibelink_tui.config.configuration import SettingsChanged
from vibelink_tui.panes.events import LayoutChanged, PaneClosed, PaneExited
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.tasks.feedback import prompt_to_fix
from vibelink_tui.tasks.task import Task, TaskChanged, TaskStatus
from vibelink_tui.ui.board import drawing
from vibelink_tui.ui.board.actions import TaskActions, ask
from vibelink_tui.ui.board.cards import Card, Cards, Phase
from vibelink_tui.ui.board.keys import BoardKeys, action_of
from vibelink_tui.ui.board.race import RaceScreen
from vibelink_tui.ui.board.results import results_of
from vibelink_tui.ui.runner import RowRunner, go_to, perform
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import Canvas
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

_CUES = (
    *(TaskChanged, StatusChanged, ItemsChanged, LimitsChanged, PaneExited, PaneClosed),
    *(SettingsChanged, LayoutChanged),  # the last also tells of the hosts
)
_ALWAYS = {"new-task": "new task", "new-agent": "agent"}
_NAVIGATION = {"down/up": "move", "page-down": "scroll", "back": "back", "filter": "filter"}


class BoardExits(Protocol):
    """The screens that open from the board."""

    @property
    def new_agent(self) -> Callable[[], AnyScreen]: ...

    def new_task(self, after: Task | None) -> AnyScreen: ...

    def task_diff(self, task: Task) -> AnyScreen: ...


class _Offer(NamedTuple):
    word: str
    deed: Callable[[], object]


class BoardScreen(ListDetailScreen[str]):
    hint_rows = 3  # all keys can be clicked, even at 80 columns

    def __init__(
        self,
        cards: Cards,
        actions: TaskActions,
        keys: BoardKeys,
        runner: RowRunner,
        delivery: Delivery,
        store: ReviewStore,
        exits: BoardExits,
        home: str,
    ) -> None:
        super().__init__("Tasks", "", home)
        self._cards = cards
        self._actions = actions
        self._keymap = keys
        self._runner = runner
        self._delivery = delivery
        self._store = store
        self._exits = exits
        self._shown: dict[str, Card] = {}
        self._update_due = False
        self._anywhere: dict[str, Callable[[], object]] = {
            "down": partial(self.action_move, 1),
            "up": partial(self.action_move, -1),
            "page-down": partial(self.action_page, 1),
            "page-up": partial(self.action_page, -1),
            "filter": self.action_filter,
            "back": self.action_back,
            "new-task": lambda: self.app.push_screen(exits.new_task(None)),
            "new-agent": lambda: self.app.push_screen(exits.new_agent()),
        }

    async def on_mount(self) -> None:
        for cue in _CUES:
            self.listen(cue, self._update_soon)
        self.listen(BoardActionAsked, self._on_action_asked)
        self.set_interval(AGE_SECONDS, self._update_ages)
        await self._update()
        perform(self.view, self._actions.measure())

    def on_resize(self, _: object) -> None:
        self._update_soon()

    def on_key(self, event: events.Key) -> None:
        if self.focused:  # the filter, whose keys are fixed
            return
        event.stop()
        event.prevent_default()
        if action := action_of(line := self._keymap.line_of(event)):
            self._act(action)
        elif line:
            self._run(split_words(line))

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        if not self.focused:
            event.stop()
            event.prevent_default()
            if action := self._keymap.clicked(event.action, self._words(self._card) | _NAVIGATION):
                self._act(action)

    def navigation_hints(self) -> Sequence[tuple[str, str]]:
        return self._keymap.hints(_NAVIGATION)

    async def describe(self, value: str) -> None:
        card = self._shown[value]
        results = await results_of(card, self._store)
        text = results.answer.text if results.answer else ""
        answer = await drawing.answer(text, self.view.size.cols - MARGIN)
        if self.listed.selected != value:
            return
        paragraphs = [Text(card.offline, theme.BAD)]
        lines = [Text(self.tidy(results.usage.line) if results.usage else "", theme.DIM)]
        if task := card.task:
            lines = [drawing.facts(task), *lines, drawing.troubles(task, card.clashes)]
        paragraphs.append(Text("\n").join(filter(None, lines)))
        if len(card.state) > drawing.MAX_STATE:
            paragraphs.append(Text(card.state, drawing.GLYPHS[card.phase][1]))
        if card.pane and card.pane.turn:
            paragraphs.append(drawing.excerpt(card.pane.turn.prompt))
        else:
            first_prompt = card.pane.status.first_prompt if card.pane and card.pane.status else ""
            paragraphs.append(answer or drawing.excerpt(card.prompt or first_prompt))
        self.show_detail(paragraphs, self._keymap.hints(self._words(card)))

    @property
    def _card(self) -> Card | None:
        return self._shown.get(self.listed.selected or "")

    def _on_action_asked(self, asked: BoardActionAsked) -> None:
        if asked.view is self.view and self.is_active:
            asked.taken = True
            self.call_later(self._act, asked.action)

    def _act(self, action: str) -> None:
        if deed := self._anywhere.get(action):
            deed()
        elif (card := self._card) is None:
            return
        elif offer := self._offers(card).get(action):
            offer.deed()
        elif card.offline:
            self.view.tell(card.offline, "warning")
        else:
            self.view.tell("That key does nothing here. The keys that apply are at the foot.")

    def _run(self, words: Sequence[str]) -> None:
        pane_id = workspace_id = None
        if (card := self._card) and card.pane:
            pane_id, workspace_id = card.pane.id, card.pane.workspace_id
        elif card and card.task:
            workspace_id = card.task.workspace_id or card.key  # either says on which machine
        perform(self.view, self._runner.run(self.view, words, pane_id, workspace_id))

    def _words(self, card: Card | None) -> dict[str, str]:
        offers = self._offers(card) if card else {}
        return {action: offer.word for action, offer in offers.items()} | _ALWAYS

    def _offers(self, card: Card) -> dict[str, _Offer]:
        """The actions that apply to `card`, most useful first."""
        pane, task, offers = card.pane, card.task, {}
        if card.offline:
            offers["go"] = _Offer(
                "connect", partial(self._run, ["host", "connect", f"{card.host}"])
            )
        elif pane:
            offers["go"] = _Offer("go", partial(self._go_to, pane))
        if task and task.has_worktree and not card.offline:
            offers["diff"] = _Offer(
                "diff", lambda: self.app.push_screen(self._exits.task_diff(task))
            )
        if pane and (pane.status or card.offline):
            offers["reply"] = _Offer("reply", lambda: perform(self.view, self._reply(card, pane)))
        if task and not (task.busy or card.offline):
            offers |= self._offers_for_task(card, task)
        return offers

    def _offers_for_task(self, card: Card, task: Task) -> dict[str, _Offer]:
        actions, offers = self._actions, {}

        def offer(
            action: str, word: str, work: Callable[[FullScreen, Task], Awaitable[str]]
        ) -> None:
            offers[action] = _Offer(word, lambda: perform(self.view, work(self, task)))

        if card.prompt:
            offer("start", "start now", actions.start)
        if task.status is TaskStatus.OPEN:
            if card.pane and prompt_to_fix(task):
                offer("fix", "have it fixed", actions.fix)
            if len(self._cards.rivals_of(task)) > 1:
                offers["compare"] = _Offer("compare", partial(self._compare, task))
            offer("land", "land", actions.land)
            offer("check", "check", actions.check)
            offer("sync", "sync", actions.sync)
            offer("pull-request", "pull request", actions.pull_request)
            offer("land-as", "land as…", actions.land_with_message)
        if task.status is TaskStatus.LANDED and task.has_worktree:
            offer("land", "clean up", actions.land)
        if task.status is TaskStatus.DISCARDED:
            offer("restore", "restore", actions.restore)
        if card.phase < Phase.LANDED:
            offer("discard", "discard", actions.discard)
            offer("rename", "rename", actions.rename)
            offers["task-after"] = _Offer(
                "task after", lambda: self.app.push_screen(self._exits.new_task(task))
            )
        if task.has_worktree:
            offer("shell", "shell", actions.open_shell)
        return offers

    def _go_to(self, pane: Pane) -> None:
        if go_to(self.view, pane):
            self.dismiss(None)

    def _compare(self, task: Task) -> None:
        self.app.push_screen(
            RaceScreen(
                task, self._cards, self._actions, self._keymap, self._store, self._exits.task_diff
            )
        )

    async def _reply(self, card: Card, pane: Pane) -> str:
        if not (text := await ask(self, TextQuestion("Reply"))):
            return ""
        prompt = await self._delivery.send(pane, text)
        if prompt.status is PromptStatus.DELIVERED:
            return f"Sent to {card.title}."
        if not prompt.reason:
            return f"The reply is on its way to {card.title}."
        return f"The reply is {prompt.status}: {prompt.reason}."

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
        self.show_subtitle(drawing.tally(cards, self._cards.offline_hosts))
        await self.show_rows([drawing.row(card, columns) for card in cards])
        if not cards:
            self.show_detail([Text(EMPTY)], self._keymap.hints(_ALWAYS))
