"""Builds the screen that `view NAME` names, and hands it the services that it uses.

The larger screens are imported when first opened. Between them they would add a tenth to the
server's memory.
"""

from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.ui.screens.help import Help
from vibelink_tui.ui.screens.palette import Palette
from vibelink_tui.ui.screens.search import SearchAll
from vibelink_tui.ui.screens.switcher import Switcher
from vibelink_tui.ui.widgets.screen import AnyScreen
from vibelink_tui.ui.widgets.summary import Summaries


class ScreenCatalog:
    def __init__(self, services: Runtime, summaries: Summaries) -> None:
        self._services = services
        self._summaries = summaries

    @property
    def _home(self) -> str:
        return self._services.environment.latest.get("HOME", "")

    def review(self) -> AnyScreen:
        from vibelink_tui.ui.review.screen import ReviewScreen

        have = self._services
        return ReviewScreen(
            have.inbox,
            have.panes,
            have.workspaces,
            have.branches,
            have.delivery,
            have.configuration,
            have.dispatcher,
        )

    def new_agent(self) -> AnyScreen:
        from vibelink_tui.ui.screens.new_agent import NewAgentScreen

        services = self._services
        return NewAgentScreen(
            services.starter, services.workspace_service, services.branches, self._home
        )

    def connect(self) -> AnyScreen:
        from vibelink_tui.ui.screens.connect import ConnectScreen

        return ConnectScreen(self._services.hook_monitor, self._services.adapters, self._home)

    def browser(self) -> AnyScreen:
        from vibelink_tui.ui.screens.browser import BrowserScreen

        return BrowserScreen(self._services.browser, self._services.panes, self._summaries)

    def skills(self) -> AnyScreen:
        from vibelink_tui.ui.screens.skills import SkillsScreen

        return SkillsScreen(self._services.adapters, self._services.environment.for_pane())

    def search_all(self) -> SearchAll:
        return SearchAll(self._services.panes, self._services.workspaces, self._summaries)

    def workspaces(self) -> Switcher:
        return Switcher(self._services.workspaces, self._summaries, self._home)

    def palette(self) -> Palette:
        return Palette(self._services.configuration.settings)

    def help(self) -> Help:
        return Help(self._services.configuration.settings)
