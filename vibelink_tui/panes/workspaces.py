"""Workspaces, their tabs, and where each terminal is among them. Panes are known by id alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import count

from vibelink_tui.panes import layout
from vibelink_tui.panes.layout import Node, Rect, Split
from vibelink_tui.terminal import Colours
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import Conflict

DEFAULT_STAGE = Size(120, 30)
REMEMBERED_TERMINALS = 16
POPUP_SHARE = 0.8
MIN_POPUP = Size(66, 16)


@dataclass(eq=False, slots=True)
class Tab:
    """Its focus, size and zoom are as last used. `Viewpoint.layout_of` gives a view's own."""

    root: Node
    focused: str
    size: Size
    zoomed: bool = False
    synchronized: bool = False  # what is typed goes to all its panes
    floating: bool = False  # a popup: while it has one pane, that is drawn over the tab before
    broken_from: "tuple[Tab, Node] | None" = None  # the tab that its pane left, and its layout then

    @property
    def pane_ids(self) -> list[str]:
        return layout.panes(self.root)

    @property
    def area(self) -> Rect:
        cols, rows = self.size
        if not self.is_popup:
            return Rect(0, 0, cols, rows)
        width = min(cols, max(MIN_POPUP.cols, round(cols * POPUP_SHARE)))
        height = min(rows, max(MIN_POPUP.rows, round(rows * POPUP_SHARE)))
        return Rect((cols - width) // 2, (rows - height) // 2, width, height)

    @property
    def is_popup(self) -> bool:
        return self.floating and isinstance(self.root, str)

    @property
    def bordered(self) -> bool:
        return self.is_popup or (isinstance(self.root, Split) and not self.zoomed)

    def frames(self) -> dict[str, Rect]:
        """Where each visible pane stands, its border included."""
        return {self.focused: self.area} if self.zoomed else layout.arrange(self.root, self.area)

    def contents(self) -> dict[str, Rect]:
        """Where each visible pane's own cells stand."""
        frames = self.frames()
        return {pane: rect.inset() for pane, rect in frames.items()} if self.bordered else frames

    def sizes(self) -> dict[str, Size]:
        """The size of each pane. Those hidden by a zoom keep the size of their place."""
        hidden = {pane: rect.inset() for pane, rect in layout.arrange(self.root, self.area).items()}
        return {pane: Size(*rect[2:]) for pane, rect in (hidden | self.contents()).items()}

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
    tab: Tab | None = None  # the one last used

    @property
    def pane_ids(self) -> list[str]:
        return [pane_id for tab in self.tabs for pane_id in tab.pane_ids]

    def tab_of(self, pane_id: str | None) -> Tab | None:
        for tab in self.tabs:  # asked for at every key, and most tabs have one pane
            if tab.root == pane_id if isinstance(tab.root, str) else pane_id in tab.pane_ids:
                return tab
        return None

    def add_tab(self, tab: Tab) -> None:
        self.tabs.append(tab)
        self.tab = self.tab or tab

    def take_out(self, pane_id: str, of: Tab | None = None) -> None:
        """A tab goes with its last pane."""
        tab = of or self.tab_of(pane_id)
        assert tab is not None
        if (root := layout.remove(tab.root, pane_id)) is None:
            self.tabs.remove(tab)
            if self.tab is tab:
                self.tab = next(iter(self.tabs), None)
            return
        shared = isinstance(root, Split)
        tab.root, tab.floating = root, False
        tab.zoomed = tab.zoomed and tab.focused != pane_id and shared
        tab.synchronized = tab.synchronized and shared
        if tab.focused == pane_id:
            tab.focused = tab.pane_ids[0]


@dataclass(eq=False, slots=True)
class Viewpoint:
    """Where one terminal is, and has been. It outlives the client, for when that comes back."""

    terminal: str = ""  # what a client that attaches is recognised by
    workspace: Workspace | None = None
    pane_id: str | None = None  # the one with the focus
    recent: list[str] = field(default_factory=list)  # pane ids, the latest to have the focus last
    zoomed: set[str] = field(default_factory=set)  # panes that fill their tabs
    stage: Size = DEFAULT_STAGE  # its room for panes
    colours: Colours | None = None
    attached_at: int = 0  # these moments are counted, not timed; 0 is never, or not now
    active_at: int = 0
    typed_at: dict[str, int] = field(default_factory=dict)  # by pane id

    @property
    def tab(self) -> Tab | None:
        return self.workspace.tab_of(self.pane_id) if self.workspace else None

    @property
    def layout(self) -> Tab | None:
        return self.layout_of(tab) if (tab := self.tab) else None

    @property
    def last_tab(self) -> Tab | None:
        """The one before this, in this workspace. A popup floats over it."""
        if (workspace := self.workspace) is None:
            return None
        here = self.tab
        visited = filter(None, map(workspace.tab_of, reversed(self.recent)))
        return next((tab for tab in visited if tab is not here and not tab.is_popup), None)

    def layout_of(self, tab: Tab) -> Tab:
        """A copy of the tab with the focus, size and zoom that it has from here."""
        focused = self._latest(tab.pane_ids) or tab.focused
        zoomed = focused in self.zoomed and isinstance(tab.root, Split)
        return replace(tab, focused=focused, size=self.stage, zoomed=zoomed)

    def pane_in(self, workspace: Workspace) -> str | None:
        """The pane that gets the focus on going to that workspace."""
        return self._latest(workspace.pane_ids) or (
            workspace.tab.focused if workspace.tab else None
        )

    def go_to(self, workspace: Workspace | None, pane_id: str | None = None) -> None:
        self.workspace = workspace
        self.pane_id = pane_id or (self.pane_in(workspace) if workspace else None)
        if self.pane_id and (tab := self.tab):
            self.recent = [*(each for each in self.recent if each != self.pane_id), self.pane_id]
            self.zoomed -= set(tab.pane_ids) - {self.pane_id}

    def forget(self, pane_id: str) -> None:
        self.recent = [each for each in self.recent if each != pane_id]
        self.zoomed.discard(pane_id)
        self.typed_at.pop(pane_id, None)

    def _latest(self, pane_ids: list[str]) -> str | None:
        return next((pane for pane in reversed(self.recent) if pane in pane_ids), None)


# Whose key the running command is for. A list, so that tasks which inherit it see it end.
_acting: ContextVar[list[Viewpoint]] = ContextVar("acting")


class Workspaces:
    """`current`, `tab` and the focus are those of the `leader`."""

    def __init__(self) -> None:
        self._all: dict[str, Workspace] = {}
        self._moments = count(1)
        self.viewpoints = [Viewpoint()]  # scripts move this one until a terminal attaches

    def __iter__(self) -> Iterator[Workspace]:
        return iter(list(self._all.values()))

    def __len__(self) -> int:
        return len(self._all)

    def get(self, workspace_id: str) -> Workspace | None:
        return self._all.get(workspace_id)

    @property
    def leader(self) -> Viewpoint:
        """The one whose key is being obeyed, else the one that typed last, else left last."""
        if acting := _acting.get(None):
            return acting[0]
        return max(self.viewpoints, key=lambda v: (v.attached_at > 0, v.active_at, v.attached_at))

    @property
    def current(self) -> Workspace | None:
        return self.leader.workspace

    @current.setter
    def current(self, workspace: Workspace) -> None:
        self.leader.go_to(workspace)

    @property
    def tab(self) -> Tab | None:
        return self.leader.tab

    @property
    def focused_pane_id(self) -> str | None:
        return self.leader.pane_id

    @property
    def last_pane_id(self) -> str | None:
        here = self.leader
        return next((pane for pane in reversed(here.recent) if pane != here.pane_id), None)

    def add(self, workspace: Workspace) -> None:
        self._all[workspace.id] = workspace
        for viewpoint in self.viewpoints:
            viewpoint.zoomed |= {tab.focused for tab in workspace.tabs if tab.zoomed}
            if viewpoint.workspace is None:
                viewpoint.go_to(workspace)

    def remove(self, workspace: Workspace) -> None:
        del self._all[workspace.id]
        for viewpoint in self.viewpoints:
            if viewpoint.workspace is workspace:
                viewpoint.go_to(self._fallback(viewpoint) or next(iter(self), None))

    def unused_name(self, wanted: str) -> str:
        taken = {workspace.name.casefold() for workspace in self}
        candidates = (wanted if n == 1 else f"{wanted}-{n}" for n in range(1, len(taken) + 2))
        return next(name for name in candidates if name.casefold() not in taken)

    def locate(self, pane_id: str) -> tuple[Workspace, Tab]:
        for workspace in self:
            if tab := workspace.tab_of(pane_id):
                return workspace, tab
        raise KeyError(pane_id)

    def add_tab(self, workspace: Workspace, tab: Tab) -> None:
        """Whoever looks at the empty workspace now looks at the tab."""
        workspace.add_tab(tab)
        for viewpoint in self.viewpoints:
            if viewpoint.workspace is workspace and viewpoint.pane_id is None:
                viewpoint.go_to(workspace)

    def focus(self, pane_id: str, viewpoint: Viewpoint | None = None) -> None:
        viewpoint = viewpoint or self.leader
        viewpoint.go_to(self.locate(pane_id)[0], pane_id)
        self._leave_mark(viewpoint)

    def zoom(self, pane_id: str, zoomed: bool) -> None:
        """Focus the pane within its tab, and have it fill the tab or not."""
        here = self.leader
        tab, shown = self.locate(pane_id)[1], here.pane_id
        self.focus(pane_id)
        (here.zoomed.add if zoomed else here.zoomed.discard)(pane_id)
        self._leave_mark(here)
        if shown is not None and shown not in tab.pane_ids:
            self.focus(shown)

    def remove_pane(self, pane_id: str) -> None:
        """Take a pane out. Each focus that it had goes back to where it was, as near as can be."""
        workspace, tab = self.locate(pane_id)
        workspace.take_out(pane_id)
        for viewpoint in self.viewpoints:
            viewpoint.forget(pane_id)
            if isinstance(tab.root, str):
                viewpoint.zoomed.discard(tab.root)
            if viewpoint.pane_id == pane_id and tab in workspace.tabs:
                viewpoint.go_to(workspace, viewpoint.layout_of(tab).focused)
            elif viewpoint.pane_id == pane_id:
                elsewhere = None if workspace.tabs else self._fallback(viewpoint)
                viewpoint.go_to(elsewhere or workspace)
        self._leave_mark(self.leader)

    # Terminals come and go.

    def remember(self, terminal: str, workspace: Workspace, recent: list[str]) -> None:
        """Say where a terminal was before the server started."""
        viewpoint = Viewpoint(terminal, recent=recent, zoomed=set(self.leader.zoomed))
        viewpoint.go_to(workspace)
        self.viewpoints.append(viewpoint)

    def left_by(self, terminal: str) -> Viewpoint | None:
        left = (each for each in self.viewpoints if not each.attached_at)
        return next((each for each in left if each.terminal == terminal), None)

    def attach(self, terminal: str) -> Viewpoint:
        """The terminal's own viewpoint. A new one starts where the last to leave was."""
        if (viewpoint := self.left_by(terminal)) is None:
            left = [each for each in self.viewpoints if not each.attached_at and each.active_at]
            model = max(left, key=lambda each: each.active_at, default=self.leader)
            recent, zoomed = list(model.recent), set(model.zoomed)
            viewpoint = Viewpoint(terminal, model.workspace, model.pane_id, recent, zoomed)
            self.viewpoints.append(viewpoint)
        viewpoint.attached_at, viewpoint.active_at = next(self._moments), 0
        return viewpoint

    def detach(self, viewpoint: Viewpoint) -> None:
        viewpoint.attached_at, viewpoint.active_at = 0, next(self._moments)
        left = [each for each in self.viewpoints if not each.attached_at]
        for oldest in sorted(left, key=lambda each: each.active_at)[:-REMEMBERED_TERMINALS]:
            self.viewpoints.remove(oldest)

    def lead(self, viewpoint: Viewpoint) -> None:
        """Its user has pressed a key or clicked."""
        was_leading = self.leader is viewpoint
        viewpoint.active_at = next(self._moments)
        if not was_leading:
            self._leave_mark(viewpoint)

    @contextmanager
    def acting_for(self, viewpoint: Viewpoint) -> Iterator[None]:
        """Keep it the leader for this task, although another terminal may type meanwhile."""
        acting = [viewpoint]
        token = _acting.set(acting)
        try:
            yield
        finally:
            acting.clear()
            _acting.reset(token)

    def note_typing(self, viewpoint: Viewpoint, pane_id: str) -> bool:
        """True if that takes the pane from another terminal."""
        own = viewpoint.typed_at.get(pane_id, 0)
        others = (each for each in self.viewpoints if each.attached_at and each is not viewpoint)
        taken = any(each.typed_at.get(pane_id, 0) >= own for each in others)
        viewpoint.typed_at[pane_id] = next(self._moments)
        return taken

    def typists(self, tab: Tab) -> dict[str, Viewpoint]:
        """For each pane on show, the terminal whose size it takes: the last to type in it.

        Failing that it is the last to type in the tab, and then the first to attach.
        """
        showing = [each for each in self.viewpoints if each.attached_at and each.tab is tab]
        pane_ids = tab.pane_ids

        def claim(viewpoint: Viewpoint, pane_id: str) -> tuple[int, int, int]:
            typed = viewpoint.typed_at
            in_tab = max(typed.get(each, 0) for each in pane_ids)
            return typed.get(pane_id, 0), in_tab, -viewpoint.attached_at

        typists: dict[str, Viewpoint] = {}
        for viewpoint in showing:
            for pane_id in viewpoint.layout_of(tab).frames():
                rival = typists.setdefault(pane_id, viewpoint)
                if claim(viewpoint, pane_id) > claim(rival, pane_id):
                    typists[pane_id] = viewpoint
        return typists

    def _leave_mark(self, viewpoint: Viewpoint) -> None:
        """What is saved, and what a terminal finds that has never been there."""
        if viewpoint.workspace and (tab := viewpoint.tab):
            own = viewpoint.layout_of(tab)
            viewpoint.workspace.tab, tab.focused, tab.zoomed = tab, own.focused, own.zoomed

    def _fallback(self, viewpoint: Viewpoint) -> Workspace | None:
        in_use = [workspace for workspace in self if workspace.tabs]
        visited = (w for pane in reversed(viewpoint.recent) for w in in_use if w.tab_of(pane))
        return next(visited, next(iter(in_use), None))
