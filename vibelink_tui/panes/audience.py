"""Who is looking at the panes, for the services that lie below the user interface."""

from collections.abc import Callable, Iterator

from vibelink_tui.base.text import one_line
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspaces import Workspaces


class Audience:
    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._views: list[View] = []
        self._title: str | None = None
        self.on_screen: Callable[[str], str] = lambda pane_id: pane_id  # a host's, in its window

    def __iter__(self) -> Iterator[View]:
        return iter(list(self._views))

    def add(self, view: View) -> None:
        self._views.append(view)

    def remove(self, view: View) -> None:
        self._views.remove(view)

    @property
    def attached(self) -> bool:
        return bool(self._views)

    @property
    def leader(self) -> View | None:
        """The view that a script means: that of the client that typed last."""
        leader = self._workspaces.leader
        return next((view for view in self._views if view.viewpoint is leader), None)

    @property
    def nearest(self) -> View | None:
        """Where the user most likely is: in a focused window, and there where they typed last."""
        leader = self._workspaces.leader

        def nearness(view: View) -> tuple[bool, bool, int]:
            return view.has_focus, view.viewpoint is leader, view.viewpoint.active_at

        return max(self._views, key=nearness, default=None)

    def sees(self, pane_id: str) -> bool:
        """Whether the pane is in sight in a focused window."""
        pane_id = self.on_screen(pane_id)
        return any(view.has_focus and view.shows(pane_id) for view in self._views)

    def is_looking_at(self, pane_id: str) -> bool:
        """Whether it has the keys there as well."""
        pane_id = self.on_screen(pane_id)
        return any(
            view.viewpoint.pane_id == pane_id and view.has_focus and view.shows(pane_id)
            for view in self._views
        )

    def set_title(self, title: str | None) -> None:
        if title is not None or self._title is not None:
            self._title = title or "VibeLink"
            for view in self._views:
                self.send_title(view)

    def send_title(self, view: View) -> None:
        """Also for a terminal that has missed it."""
        if title := self._title:
            view.write(f"\x1b]2;{one_line(title)}\x1b\\")
