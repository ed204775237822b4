"""The hub that holds every live part of the server, and keeps one part's failure from the rest."""

import asyncio
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from vibelink_tui.agents.filer import ItemFiler
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.background import report_failure
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice, Problems
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.services import Services, Uptime
from vibelink_tui.config.configuration import AdapterFolder, Configuration, SettingsChanged
from vibelink_tui.config.settings import Settings
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.notifications.notifier import Notifier
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.restore.saving import Saver
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.starting.starter import Starter
from vibelink_tui.wire.paths import Paths
from vibelink_tui.worktrees.branches import Branches
from vibelink_tui.worktrees.service import Worktrees


class Service(Protocol):
    async def start(self) -> None: ...

    async def stop(self) -> None: ...


class Runtime:
    view: View  # the user interface sets this before `start`

    def __init__(self, paths: Paths, check_command: Callable[[str], object]) -> None:
        self.paths = paths
        self.data_dir = Path(paths.data_dir)
        self.started_at = time.time()
        self.events = EventBus()
        self.problems = Problems(self.events, paths.log)
        asyncio.get_running_loop().set_exception_handler(self.problems.handle_exception)
        self.configuration = Configuration(paths.config, check_command)
        self.configuration.refresh()
        self.environment = Environment(paths, os.environ)
        self._adapter_folder = AdapterFolder(Path(paths.config_dir))
        self.adapters = self._adapter_folder.adapters
        data_dir, events, configuration = self.data_dir, self.events, self.configuration
        adapters, environment = self.adapters, self.environment
        audience = self.audience = Audience()
        workspaces = self.workspaces = Workspaces()
        panes = self.panes = Panes(
            workspaces, events, configuration, environment, adapters, audience
        )
        self.workspace_service = WorkspaceService(workspaces, panes, events, audience)
        branches = self.branches = Branches(events)
        diffs = self.diffs = Diffs(data_dir, events, configuration)
        worktrees = self.worktrees = Worktrees(data_dir, panes, events)
        inbox = self.inbox = Inbox(data_dir, panes, workspaces, branches, diffs, audience, events)

        def delivered_prompt(pane_id: str, turn_id: str, at: float) -> str:
            return self.delivery.prompt_of(pane_id, turn_id, at)

        filer = ItemFiler(inbox, panes, workspaces, delivered_prompt)
        agents = self.agents = Agents(
            data_dir, events, workspaces, filer, diffs, adapters, environment
        )
        self.hook_monitor = HookMonitor(data_dir, events, panes, adapters, environment)
        self.delivery: Delivery = Delivery(data_dir, events, panes, agents, adapters, diffs)
        self.starter = Starter(
            panes, workspaces, worktrees, diffs, self.delivery, adapters, configuration, environment
        )
        self.notifier = Notifier(events, inbox, workspaces, audience, configuration, environment)
        self.browser = BrowserService(data_dir, events, configuration)
        self.saver = Saver(data_dir, events, panes, workspaces)
        self.services = Services(
            *(Uptime(self.started_at), events, self.problems, configuration, environment, adapters),
            *(audience, workspaces, panes, self.workspace_service, branches, diffs, worktrees),
            *(inbox, agents, self.delivery, self.starter, self.browser),
        )
        self.services.provide(View, lambda call: call.view or self.view)
        self.dispatcher = Dispatcher(
            self.services,
            paths,
            environment,
            self.reload_settings,
            self.reload_adapters,
            self.saver.flush,
        )
        self.services.add(paths, self.hook_monitor, self.dispatcher)
        # The saver restores the panes, so it starts last. They stop in reverse, which saves the
        # layout before any pane is ended.
        self._services: tuple[Service, ...] = (
            self.inbox,
            self.panes,
            self.branches,
            self.diffs,
            self.agents,
            self.hook_monitor,
            self.delivery,
            self.notifier,
            self.browser,
            self.saver,
        )

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    @property
    def store(self) -> ReviewStore:
        return self.inbox.store

    async def start(self) -> None:
        self._tell_of_broken_adapters()
        for service in self._services:
            await service.start()

    async def stop(self) -> None:
        for service in reversed(self._services):
            try:
                await service.stop()
            except Exception as error:
                report_failure(f"stopping {type(service).__name__}", error)

    def reload_adapters(self) -> None:
        if self._adapter_folder.refresh():
            self._tell_of_broken_adapters()

    def reload_settings(self) -> None:
        if self.configuration.refresh():
            self.events.publish(SettingsChanged())

    def _tell_of_broken_adapters(self) -> None:
        for problem in self.adapters.problems:
            self.events.publish(Notice(problem, "error"))
