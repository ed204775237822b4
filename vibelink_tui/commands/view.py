"""`view`: the screens and modes of the attached terminal, as commands that keys can run."""

from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.panes.view import View
from vibelink_tui.wire.errors import Unavailable

# The name, its help, and its word in the bottom line.
VIEWS = (
    ("new-agent", "Start an agent", "agent"),
    ("review", "Open Review", "review"),
    ("board", "Open the board of tasks", "tasks"),
    ("next", "Next pane that needs me", "next"),
    ("rename", "Rename the tab", ""),
    ("move-tab", "Move the tab", ""),
    ("close", "Close the pane", "close"),
    ("copy", "Scroll back and copy", "copy"),
    ("paste", "Paste what was copied", ""),
    ("search", "Search this pane", ""),
    ("search-all", "Search all panes", ""),
    ("links", "Open a URL or file:line", ""),
    ("workspaces", "Switch workspace", "workspaces"),
    ("sidebar", "Show or hide the sidebar", ""),
    ("connect", "Connect the pane's agent", "connect"),
    ("browser", "Browser Control", ""),
    ("skills", "Manage skills", ""),
    ("messages", "Show recent messages", ""),
    ("palette", "Run any command", "palette"),
    ("detach", "Detach; all keeps running", "detach"),
    ("help", "Show the keys", "help"),
)


def _register(name: str, summary: str, hint: str) -> None:
    async def open_view(view: View | None) -> Json:
        if view is None:
            raise Unavailable("No terminal is attached. Run `vibelink` in one.")
        view.open(name)
        return {"view": name}

    open_view.__doc__ = f"{summary}."
    command(f"view {name}", render=silent, hint=hint)(open_view)


for _view in VIEWS:
    _register(*_view)
