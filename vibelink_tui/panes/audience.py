"""Who is looking at the panes, for the services that lie below the user interface."""

from collections.abc import Callable, Mapping

from vibelink_tui.panes.view import View


class Audience:
    def __init__(self) -> None:
        self._views: list[View] = []

    def add(self, view: View) -> None:
        self._views.append(view)

    @property
    def attached(self) -> bool:
        return any(view.attached for view in self._views)

    def is_looking_at(self, pane_id: str) -> bool:
        return any(view.is_looking_at(pane_id) for view in self._views)

    def write(self, sequence: Callable[[Mapping[str, str]], str]) -> None:
        for view in self._views:
            view.write(sequence)

    def set_title(self, title: str | None) -> None:
        for view in self._views:
            view.set_title(title)
