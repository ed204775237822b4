"""Builds the screen that `view NAME` names, and hands it the services that it uses.

The larger screens are imported when first opened. Between them they would add a tenth to the
server's memory.
"""

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.starting.starter import Starter
from vibelink_tui.ui.review.subject import DiffSubject
from vibelink_tui.ui.runner import RowRunner
from vibelink_tui.ui.screens.help import Help
from vibelink_tui.ui.screens.palette import Palette
from vibelink_tui.ui.screens.search import SearchAll
from vibelink_tui.ui.screens.switcher import Switcher
from vibelink_tui.ui.widgets.screen import AnyScreen
from vibelink_tui.ui.widgets.summary import Summaries
from vibelink_tui.worktrees.branches import Branches
from vibelink_tui.worktrees.service import Worktrees


class ScreenCatalog:
    def __init__(self, services: Services, summaries: Summaries) -> None:
        self._services = services
        self._summaries = summaries
        self.runner = RowRunner(
            services[Dispatcher], services[Hosts], services[Panes], services[Workspaces]
        )

    @property
    def _home(self) -> str:
        return self._services[Environment].latest.get("HOME", "")

    def review(self) -> AnyScreen:
        return self.diff(None)

    def diff(self, subject: DiffSubject | None) -> AnyScreen:
        """Review, on one diff alone if there is a `subject`."""
        from vibelink_tui.ui.review.entries import EntryMaker
        from vibelink_tui.ui.review.screen import ReviewScreen

        services = self._services
        return ReviewScreen(
            services[Inbox],
            services[Panes],
            services[Workspaces],
            EntryMaker(
                services[Panes],
                services[Workspaces],
                services[Branches],
                services[Desks],
                services[Hosts],
            ),
            services[Delivery],
            services[Configuration],
            services[Diffs],
            services[BrowserService].turns,
            services[Desks],
            services[Hosts],
            self.runner,
            subject,
        )

    def new_agent(self) -> AnyScreen:
        from vibelink_tui.ui.screens.new_agent import NewAgentScreen

        services = self._services
        return NewAgentScreen(
            services[Starter],
            services[WorkspaceService],
            services[Worktrees],
            services[Hosts],
            self._home,
        )

    def connect(self) -> AnyScreen:
        from vibelink_tui.ui.screens.connect import ConnectScreen

        return ConnectScreen(self._services[HookMonitor], self._services[Adapters], self._home)

    def browser(self) -> AnyScreen:
        from vibelink_tui.ui.screens.browser import BrowserScreen

        return BrowserScreen(self._services[BrowserService], self._services[Panes], self._summaries)

    def skills(self) -> AnyScreen:
        from vibelink_tui.ui.screens.skills import SkillsScreen

        return SkillsScreen(self._services[Adapters], self._services[Environment].for_pane())

    def search_all(self) -> SearchAll:
        return SearchAll(self._services[Panes], self._services[Workspaces], self._summaries)

    def workspaces(self) -> Switcher:
        return Switcher(self._services[Workspaces], self._summaries, self._home)

    def palette(self) -> Palette:
        return Palette(self._services[Configuration].settings)

    def help(self) -> Help:
        return Help(self._services[Configuration].settings)
