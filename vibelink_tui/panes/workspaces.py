"""Workspaces, their tabs, and which pane has the focus. Panes are known here by id alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from vibelink_tui.panes import layout
from vibelink_tui.panes.layout import Node, Rect, Split
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import Conflict


@dataclass(eq=False, slots=True)
class Tab:
    root: Node
    focused: str
    size: Size  # kept while hidden: a tab takes the client's size only when it is shown
    zoomed: bool = False

    @property
    def pane_ids(self) -> list[str]:
        return layout.panes(self.root)

    @property
    def area(self) -> Rect:
        return Rect(0, 0, *self.size)

    @property
    def bordered(self) -> bool:
        return isinstance(self.root, Split) and not self.zoomed

    def frames(self) -> dict[str, Rect]:
        """Where each visible pane stands, its border included."""
        return {self.focused: self.area} if self.zoomed else layout.arrange(self.root, self.area)

    def contents(self) -> dict[str, Rect]:
        """Where each visible pane's own cells stand."""
        frames = self.frames()
        return {pane: rect.inset() for pane, rect in frames.items()} if self.bordered else frames

    def split(self, pane_id: str, new_id: str, *, across: bool) -> None:
        root = layout.substitute(self.root, {pane_id: Split(across, pane_id, new_id)})
        if layout.minimum_span(root, across) > self.area.span(across)[1]:
            raise Conflict("There is no room for another split in this tab. Open a new tab.")
        self.root = root
        self.zoomed = False


@dataclass(eq=False, slots=True)
class Workspace:
    id: str
    name: str
    folder: str
    tabs: list[Tab] = field(default_factory=list)
    tab: Tab | None = None  # the one on show

    @property
    def pane_ids(self) -> list[str]:
        return [pane_id for tab in self.tabs for pane_id in tab.pane_ids]

    def add_tab(self, tab: Tab) -> None:
        self.tabs.append(tab)
        self.tab = self.tab or tab


class Workspaces:
    def __init__(self) -> None:
        self._all: dict[str, Workspace] = {}
        self.current: Workspace | None = None
        self._recent: list[str] = []  # pane ids, the latest to have the focus last

    def __iter__(self) -> Iterator[Workspace]:
        return iter(list(self._all.values()))

    def __len__(self) -> int:
        return len(self._all)

    def get(self, workspace_id: str) -> Workspace | None:
        return self._all.get(workspace_id)

    @property
    def tab(self) -> Tab | None:
        return self.current.tab if self.current else None

    @property
    def focused_pane_id(self) -> str | None:
        return self.tab.focused if self.tab else None

    @property
    def last_pane_id(self) -> str | None:
        return next((pane for pane in reversed(self._recent) if pane != self.focused_pane_id), None)

    def add(self, workspace: Workspace) -> None:
        self._all[workspace.id] = workspace
        self.current = self.current or workspace

    def remove(self, workspace: Workspace) -> None:
        del self._all[workspace.id]
        if self.current is workspace:
            self.current = self._fallback() or next(iter(self), None)

    def unused_name(self, wanted: str) -> str:
        taken = {workspace.name.casefold() for workspace in self}
        candidates = (wanted if n == 1 else f"{wanted}-{n}" for n in range(1, len(taken) + 2))
        return next(name for name in candidates if name.casefold() not in taken)

    def locate(self, pane_id: str) -> tuple[Workspace, Tab]:
        for workspace in self:
            for tab in workspace.tabs:
                if pane_id in tab.pane_ids:
                    return workspace, tab
        raise KeyError(pane_id)

    def focus(self, pane_id: str) -> None:
        workspace, tab = self.locate(pane_id)
        for recent in (self.focused_pane_id, pane_id):
            if recent is not None:
                self._forget(recent)
                self._recent.append(recent)
        tab.zoomed = tab.zoomed and tab.focused == pane_id
        self.current, workspace.tab, tab.focused = workspace, tab, pane_id

    def remove_pane(self, pane_id: str) -> None:
        """Take a pane out. The focus goes back to where it was before, as near as can be."""
        workspace, tab = self.locate(pane_id)
        self._forget(pane_id)
        if (root := layout.remove(tab.root, pane_id)) is not None:
            tab.root = root
            if tab.focused == pane_id:
                tab.focused = self._latest(tab.pane_ids)
                tab.zoomed = False
            tab.zoomed = tab.zoomed and isinstance(root, Split)
            return
        workspace.tabs.remove(tab)
        if workspace.tab is tab:
            left = workspace.pane_ids
            workspace.tab = self.locate(self._latest(left))[1] if left else None
        if self.current is workspace and not workspace.tabs:
            self.current = self._fallback() or workspace

    def _fallback(self) -> Workspace | None:
        left = [pane_id for workspace in self for pane_id in workspace.pane_ids]
        return self.locate(self._latest(left))[0] if left else None

    def _latest(self, pane_ids: list[str]) -> str:
        return next((pane for pane in reversed(self._recent) if pane in pane_ids), pane_ids[0])

    def _forget(self, pane_id: str) -> None:
        if pane_id in self._recent:
            self._recent.remove(pane_id)
