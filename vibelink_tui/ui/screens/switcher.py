"""The workspace switcher. Typing a path opens that folder."""

import os
import shlex

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.ui.main.sidebar import agents_of, place_of
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Choice, Picker

MAX_GLYPHS = 8


class Switcher(Picker[str]):
    """Its result is the command line that goes there."""

    placeholder = "a name, or a /path or ~/path to open"

    def __init__(self, runtime: Runtime) -> None:
        self._home = runtime.environment.latest.get("HOME", "")
        # The current one comes last, so that Enter alone goes somewhere.
        ordered = sorted(runtime.workspaces, key=lambda each: each is runtime.workspaces.current)
        choices = [
            Choice(f"workspace open {each.id}", each.name, self._detail(runtime, each))
            for each in ordered
        ]
        super().__init__("Workspaces", choices)

    def matching(self, query: str) -> list[Choice[str]]:
        found = super().matching(query)
        folder = self._home + query[1:] if query.startswith("~") else query
        if os.path.isabs(folder) and os.path.isdir(folder):
            line = shlex.join(["workspace", "open", "--folder", folder])
            found.insert(0, Choice(line, query, "open this folder"))
        return found

    def _detail(self, runtime: Runtime, workspace: Workspace) -> Text:
        agents = agents_of(runtime, workspace)[:MAX_GLYPHS]
        glyphs = Text.assemble(
            *((each.mark.glyph, each.mark.style) for each in agents if each.mark)
        )
        folder = workspace.folder
        if self._home and folder.startswith(self._home + os.sep):
            folder = "~" + folder.removeprefix(self._home)
        parts = (glyphs, place_of(runtime, workspace), Text(one_line(folder), theme.DIM))
        return Text("  ").join(part for part in parts if part)
