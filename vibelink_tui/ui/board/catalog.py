"""Builds the board and its dialog when first opened, and hands each the services that it uses."""

from collections.abc import Callable
from dataclasses import dataclass

from vibelink_tui.commands.engine.services import Services
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.starting.starter import Starter
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.feedback import Feedback
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.pull_requests import PullRequests
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Task
from vibelink_tui.ui.review.subject import DiffSubject, task_subject
from vibelink_tui.ui.widgets.screen import AnyScreen


@dataclass(frozen=True, slots=True)
class BoardCatalog:
    services: Services
    new_agent: Callable[[], AnyScreen]
    diff: Callable[[DiffSubject], AnyScreen]

    def board(self) -> AnyScreen:
        from vibelink_tui.ui.board.actions import TaskActions
        from vibelink_tui.ui.board.cards import Cards
        from vibelink_tui.ui.board.screen import BoardScreen

        services = self.services
        home = services[Environment].latest.get("HOME", "")
        tasks, queue, panes = services[Tasks], services[TaskQueue], services[Panes]
        actions = TaskActions(
            tasks,
            queue,
            services[Checks],
            services[Landings],
            services[Feedback],
            services[PullRequests],
            panes,
        )
        cards, store = Cards(tasks, queue, panes), services[Inbox].store
        return BoardScreen(
            cards, actions, services[Surveyor], services[Delivery], store, self, home
        )

    def new_task(self, workspace: Workspace, after: Task | None) -> AnyScreen:
        from vibelink_tui.ui.board.new_task import NewTaskScreen

        services = self.services
        agent = services[Configuration].settings.tasks.agent
        return NewTaskScreen(services[TaskQueue], services[Starter], workspace, agent, after)

    def task_diff(self, task: Task) -> AnyScreen:
        pane = self.services[Tasks].agent_pane(task)
        return self.diff(task_subject(task, pane.id if pane else "", self.services[Surveyor]))
