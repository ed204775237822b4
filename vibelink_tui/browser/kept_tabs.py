"""Each pane's own tab, noted with its instance so that it outlasts a link and a server."""

from vibelink_tui.base.events import EventBus
from vibelink_tui.panes.events import PaneClosed, PaneStarted
from vibelink_tui.panes.pane import Pane

_NOTE = "tab.v1"


class KeptTabs:
    """A tab's id holds only within one `run` of Chrome. Some extensions name none."""

    def __init__(self, events: EventBus) -> None:
        self._panes: dict[str, Pane] = {}
        events.subscribe(PaneStarted, lambda event: self._panes.update({event.pane.id: event.pane}))
        events.subscribe(PaneClosed, self._forget)

    def recall(self, run: str | None) -> dict[str | None, int]:
        notes = {pane_id: pane.notes.get(_NOTE) for pane_id, pane in self._panes.items()}
        return {pane_id: note[1] for pane_id, note in notes.items() if note and note[0] == run}

    def note(self, run: str | None, current: dict[str | None, int]) -> None:
        for pane_id, pane in self._panes.items():
            pane.notes.put(_NOTE, [run, current[pane_id]] if run and pane_id in current else None)

    def _forget(self, event: PaneClosed) -> None:
        self._panes.pop(event.pane.id, None)
