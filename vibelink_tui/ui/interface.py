"""The user interface as a whole: it gives each client a view, and holds what they share.

Textual is imported when the first client attaches. A server that only scripts use never needs it.
"""

import gc
from functools import cached_property
from typing import TYPE_CHECKING

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import FocusChanged, PaneClosed
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.ui.client.arrival import Arrival
from vibelink_tui.ui.client.clipboard import Clipboard
from vibelink_tui.ui.client.connection import Client
from vibelink_tui.ui.client.signals import Signals
from vibelink_tui.ui.main.messages import Messages
from vibelink_tui.ui.widgets.summary import Summaries
from vibelink_tui.wire.request import Request
from vibelink_tui.worktrees.branches import Branches

if TYPE_CHECKING:
    from vibelink_tui.ui.client_view import ClientView
    from vibelink_tui.ui.shared import SharedParts


class Interface:
    def __init__(self, services: Services) -> None:
        self._services = services
        events = self._events = services[EventBus]
        panes = self._panes = services[Panes]
        workspaces = self._workspaces = services[Workspaces]
        self._audience = services[Audience]
        configuration = services[Configuration]
        self._messages = Messages(configuration)
        self._arrival = Arrival(
            panes, workspaces, services[WorkspaceService], services[Environment], configuration
        )
        self._signals = Signals(events, panes, self._audience)
        self._views: list[ClientView] = []
        self._unseen_error: Notice | None = None
        events.subscribe(Notice, self._on_notice)
        events.subscribe(PaneClosed, self._leave_if_empty)

    def stop(self) -> None:
        self._dismiss_all("The server has stopped. `vibelink` starts it and restores the panes.")

    def attach(self, peer: Peer, request: Request, size: tuple[int, int]) -> Client:
        from vibelink_tui.ui.client_view import ClientView

        admission = self._arrival.admit(request)
        view = ClientView(
            self._services, self._shared, admission.viewpoint, peer, request.env, size, self._forget
        )
        self._views.append(view)
        self._audience.add(view)
        view.begin()
        if request.argv or not admission.workspace.tabs:
            view.wait_for(self._arrival.open_pane(view.client, request, admission))
        if notice := self._unseen_error:
            self._unseen_error = None
            view.show_notice(notice)
        return view.client

    @cached_property
    def _shared(self) -> "SharedParts":
        from vibelink_tui.ui.board.catalog import BoardCatalog
        from vibelink_tui.ui.catalog import ScreenCatalog
        from vibelink_tui.ui.client.painter import Echo
        from vibelink_tui.ui.shared import SharedParts

        gc.freeze()  # else every full collection walks all of Textual, between a key and its echo
        services = self._services
        summaries = Summaries(
            self._panes,
            self._workspaces,
            services[Inbox],
            services[Branches],
            services[Desks],
            services[Hosts],
        )
        catalog = ScreenCatalog(services, summaries)
        board_catalog = BoardCatalog(services, catalog.runner, catalog.new_agent, catalog.diff)
        return SharedParts(catalog, board_catalog, summaries, self._messages, Clipboard(), Echo())

    def _forget(self, view: "ClientView") -> None:
        self._views.remove(view)
        self._audience.remove(view)
        self._workspaces.detach(view.viewpoint)
        self._panes.rearrange()
        self._events.publish(FocusChanged())

    def _on_notice(self, notice: Notice) -> None:
        self._messages.keep(notice)
        nearest = self._audience.nearest
        if view := next((each for each in self._views if each is nearest), None):
            view.show_notice(notice)
        elif notice.level == "error":
            self._unseen_error = notice

    def _leave_if_empty(self, _: PaneClosed) -> None:
        # A landing or a discard that closes it is not the user leaving.
        if not self._panes and not any(task.busy for task in self._services[Tasks]):
            self._dismiss_all("The last pane has closed.")

    def _dismiss_all(self, farewell: str) -> None:
        for view in list(self._views):
            view.dismiss(farewell)
