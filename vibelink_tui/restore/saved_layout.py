"""The stored form of the workspaces, their tabs and their panes."""

from dataclasses import dataclass, field
from typing import Any

from vibelink_tui.base.versioned_files import Document, FileFormat
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.layout import Node, Split
from vibelink_tui.panes.workspaces import Tab, Workspace
from vibelink_tui.terminal.size import Size

FORMAT = FileFormat(1)
MAX_SIZE = 1000  # cells, either way


@dataclass(frozen=True, slots=True)
class SavedPane:
    launch: Launch
    cwd: str  # where it was last
    resume: tuple[str, ...] | None = None  # reopens its agent's conversation


@dataclass(frozen=True, slots=True)
class SavedLayout:
    workspaces: list[Workspace]
    current: str | None
    panes: dict[str, SavedPane]
    # For each terminal: its workspace's id, then the panes that it has visited, the latest last.
    terminals: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def encode(self) -> bytes:
        document = {
            "current": self.current,
            "workspaces": [_workspace_json(workspace) for workspace in self.workspaces],
            "panes": {pane_id: _pane_json(pane) for pane_id, pane in self.panes.items()},
            "terminals": self.terminals,
        }
        return FORMAT.encode(document, indent=1)

    @classmethod
    def parse(cls, document: Document) -> "SavedLayout":
        workspaces = [_workspace(entry) for entry in document["workspaces"]]
        panes = {pane_id: _pane(entry) for pane_id, entry in document["panes"].items()}
        placed = [pane_id for workspace in workspaces for pane_id in workspace.pane_ids]
        if sorted(placed) != sorted(panes) or not all(map(str.isalnum, panes)):
            raise ValueError("its tabs and its panes disagree")
        terminals = {name: _words(ids) for name, ids in document.get("terminals", {}).items()}
        return cls(workspaces, document["current"], panes, terminals)


def _workspace_json(workspace: Workspace) -> dict[str, object]:
    return {
        "id": workspace.id,
        "name": workspace.name,
        "folder": workspace.folder,
        "tab": workspace.tabs.index(workspace.tab) if workspace.tab else None,
        "tabs": [_tab_json(tab) for tab in workspace.tabs],
    }


def _workspace(entry: Any) -> Workspace:
    tabs = [_tab(tab) for tab in entry["tabs"]]
    workspace_id, name, folder = _words([entry["id"], entry["name"], entry["folder"]])
    return Workspace(workspace_id, name, folder, tabs, tabs[entry["tab"]] if tabs else None)


def _tab_json(tab: Tab) -> dict[str, object]:
    return {
        "root": _node_json(tab.root),
        "focused": tab.focused,
        "size": tab.size,
        "zoomed": tab.zoomed,
        "synchronized": tab.synchronized,
        "floating": tab.floating,
    }


def _tab(entry: Any) -> Tab:
    size = Size(*(_typed(cells, int) for cells in entry["size"]))
    tab = Tab(_node(entry["root"]), entry["focused"], size, bool(entry["zoomed"]))
    tab.synchronized, tab.floating = bool(entry.get("synchronized")), bool(entry.get("floating"))
    if tab.focused not in tab.pane_ids or not all(0 < cells <= MAX_SIZE for cells in size):
        raise ValueError("a tab has an impossible focus or size")
    return tab


def _node_json(node: Node) -> object:
    if isinstance(node, str):
        return node
    first, second = _node_json(node.first), _node_json(node.second)
    return {"across": node.across, "ratio": node.ratio, "first": first, "second": second}


def _node(entry: Any) -> Node:
    if isinstance(entry, str):
        return entry
    if not 0 <= entry["ratio"] <= 1:
        raise ValueError("a split has an impossible ratio")
    return Split(
        bool(entry["across"]), _node(entry["first"]), _node(entry["second"]), entry["ratio"]
    )


def _pane_json(pane: SavedPane) -> dict[str, object]:
    launch = pane.launch
    return {
        "argv": launch.rerun_argv or launch.argv,  # a first prompt is never stored, nor run again
        "firstRun": launch.first_run,
        "startCwd": launch.cwd,
        "env": dict(launch.env),
        "title": launch.title,
        "cwd": pane.cwd,
        "resume": pane.resume,
    }


def _pane(entry: Any) -> SavedPane:
    env = {name: _typed(value, str) for name, value in entry["env"].items()}
    title = entry["title"] and _typed(entry["title"], str)
    first_run = entry.get("firstRun") and _typed(entry["firstRun"], str)
    argv, start = _words(entry["argv"]), _typed(entry["startCwd"], str)
    launch = Launch(argv, start, env, title, first_run=first_run)
    resume = _words(entry["resume"]) if entry["resume"] else None
    return SavedPane(launch, _typed(entry["cwd"], str), resume)


def _words(value: Any) -> tuple[str, ...]:
    if not _typed(value, list):
        raise ValueError("a command is empty")
    return tuple(_typed(word, str) for word in value)


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value
