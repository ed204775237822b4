"""The hub that holds every live part of the server, and keeps one part's failure from the rest."""

import asyncio
import logging
import os
import time
from collections import deque
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, Protocol, TypeVar

from vibelink_tui.agents.service import Agents
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.config.configuration import AdapterFolder, Configuration
from vibelink_tui.config.settings import Settings
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hooks.monitor import Connections
from vibelink_tui.notifications.notifier import Notifier
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import EventBus, Level, Notice, SettingsChanged
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspace_service import Projects
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.restore.saving import Saver
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.store import ReviewStore
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.paths import Paths
from vibelink_tui.worktrees.branches import Branches
from vibelink_tui.worktrees.service import Worktrees

log = logging.getLogger(__name__)

Result = TypeVar("Result")

KEPT_PROBLEMS = 20
REPEAT_SECONDS = 5.0  # a failure that repeats faster than this is told once


class Service(Protocol):
    async def start(self) -> None: ...

    async def stop(self) -> None: ...


class Runtime:
    view: View  # the user interface sets this before `start`

    def __init__(self, paths: Paths, check_command: Callable[[str], object]) -> None:
        self.paths = paths
        self.data_dir = Path(paths.data_dir)
        self.started_at = time.time()
        self.problems: deque[tuple[float, str]] = deque(maxlen=KEPT_PROBLEMS)
        self._tasks: set[asyncio.Task[Any]] = set()
        self.events = EventBus(self.report_failure)
        self.configuration = Configuration(paths.config, check_command)
        self.configuration.refresh()
        self.environment = Environment(paths, os.environ)
        self._adapter_folder = AdapterFolder(Path(paths.config_dir))
        self.adapters = self._adapter_folder.adapters
        self.workspaces = Workspaces()
        self.projects = Projects(self)
        self.panes = Panes(self)
        self.inbox = Inbox(self)
        self.branches = Branches(self)
        self.diffs = Diffs(self)
        self.worktrees = Worktrees(self)
        self.agents = Agents(self)
        self.connections = Connections(self)
        self.delivery = Delivery(self)
        self.notifier = Notifier(self)
        self.browser = BrowserService(self)
        self.saver = Saver(self)
        # The saver restores the panes, so it starts last. They stop in reverse, which saves the
        # layout before any pane is ended.
        self._services: tuple[Service, ...] = (
            self.inbox,
            self.panes,
            self.branches,
            self.diffs,
            self.agents,
            self.connections,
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
                self.report_failure(f"stopping {type(service).__name__}", error)

    def reload_adapters(self) -> None:
        if self._adapter_folder.refresh():
            self._tell_of_broken_adapters()

    def reload_settings(self) -> None:
        if self.configuration.refresh():
            self.events.publish(SettingsChanged())

    def spawn(self, work: Coroutine[Any, Any, Result]) -> "asyncio.Task[Result]":
        """Run `work` in the background. If it raises, that is logged and shown."""
        task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def notify(self, text: str, level: Level = "info") -> None:
        """Show a toast. An error is also kept, for `doctor` and for the next client."""
        if level == "error":
            self.problems.append((time.time(), text))
        self.events.publish(Notice(text, level))

    def report_failure(self, doing: str, error: BaseException) -> None:
        if isinstance(error, VibeLinkError):
            text = str(error)
        else:
            text = f"Internal error while {doing}: {type(error).__name__}. See {self.paths.log}."
        now = time.time()
        if not any(text == told and now - at < REPEAT_SECONDS for at, told in self.problems):
            log.error("Failed while %s", doing, exc_info=error)
            self.notify(text, "error")

    def _tell_of_broken_adapters(self) -> None:
        for problem in self.adapters.problems:
            self.notify(problem, "error")

    def _finished(self, task: "asyncio.Task[Any]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report_failure(f"running {task.get_name()}", error)
