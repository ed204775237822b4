"""Builds the board and its dialog when first opened, and hands each the services that it uses."""

from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.commands.engine.services import Services
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.panes import Panes
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.starting.starter import Starter
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.review.subject import DiffSubject, task_subject
from vibelink_tui.ui.runner import RowRunner
from vibelink_tui.ui.widgets.screen import AnyScreen


@dataclass(frozen=True, slots=True)
class BoardCatalog:
    services: Services
    runner: RowRunner
    new_agent: Callable[[], AnyScreen]
    diff: Callable[[DiffSubject], AnyScreen]

    def board(self) -> AnyScreen:
        from vibelink_tui.ui.board.actions import TaskActions
        from vibelink_tui.ui.board.cards import Cards
        from vibelink_tui.ui.board.keys import BoardKeys
        from vibelink_tui.ui.board.screen import BoardScreen

        services = self.services
        return BoardScreen(
            Cards(services[Desks], services[Hosts], services[Panes]),
            TaskActions(services[Desks]),
            BoardKeys(services[Configuration]),
            self.runner,
            services[Delivery],
            services[Inbox].store,
            self,
            services[Environment].latest.get("HOME", ""),
        )

    def new_task(self, after: Task | None) -> AnyScreen:
        from vibelink_tui.ui.board.new_task import NewTaskScreen

        services = self.services
        agent = services[Configuration].settings.tasks.agent
        return NewTaskScreen(
            services[Tasks], services[TaskQueue], services[Starter], services[Hosts], agent, after
        )

    def task_diff(self, task: Task) -> AnyScreen:
        desks = self.services[Desks]
        pane = desks.agent_pane(task)
        return self.diff(task_subject(task, pane.id if pane else "", desks))
